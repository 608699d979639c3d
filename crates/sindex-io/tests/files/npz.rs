//! `.npz` archives.

use crate::common::*;

#[test]
fn archives_from_numpy_are_listed_and_loaded() {
    for file in NUMPY_ARCHIVES {
        let archive = open_archive(file);

        assert_eq!(
            listing(&archive),
            "`X` (2 × 3), `y` (2), `mask` (2 × 3), `z` (2 × 3), `cube` (2 × 2 × 2), `note`"
        );
        assert_eq!(real_names(&archive), ["X", "y", "mask"]);

        let mask = array(&[2, 3], vec![1f32, 0.0, 1.0, 1.0, 1.0, 0.0]);
        assert_eq!(load(&archive, "mask").unwrap(), mask);
        assert_eq!(load(&archive, "X").unwrap(), fixture_x());
        assert_eq!(load(&archive, "y").unwrap(), array(&[2], vec![7f32, -8.0]));

        assert_refused(load(&archive, "z"), "`z` is complex");
        assert_refused(load(&archive, "cube"), "`cube` is an array of more than two dimensions");
        assert_refused(load(&archive, "note"), "`note` is not an array of ordinary numbers");
    }
}

#[test]
fn a_bad_member_matters_only_when_it_is_loaded() {
    let huge = npy("<f8", "(1000000, 1000000)", &[]);
    let archive = open_archive(zip(&[
        ("junk.npy", b"not an array"),
        ("huge.npy", &huge),
        ("README", b"no variable"),
        ("X.npy", NUMPY_MATRIX),
    ]));

    assert_eq!(listing(&archive), "`junk`, `huge` (1000000 × 1000000), `X` (2 × 3)");
    assert_eq!(load(&archive, "X").unwrap(), fixture_x());
    assert_refused(load(&archive, "junk"), "signature or version is unknown");
    assert_refused(load(&archive, "huge"), "promises 8000000000000 bytes");
}

#[test]
fn a_changed_number_fails_the_checksum() {
    let mut file = zip(&[("X.npy", NUMPY_MATRIX)]);
    let entry = 5.25f64.to_le_bytes();
    let place = file.windows(entry.len()).position(|bytes| bytes == entry).unwrap();
    file[place] ^= 1;

    assert_refused(load(&open_archive(file), "X"), "not a readable .npz file");
}

#[test]
fn other_zip_archives_are_named() {
    let cases: [(&[&str], &str); 6] = [
        (&[], "an empty archive"),
        (&["table.csv"], "no NumPy arrays; unpack it"),
        (&["[Content_Types].xml"], "no .xlsx workbook; save"),
        (&["mimetype", "content.xml"], "not a readable .ods file"),
        (&["model/data.pkl"], "a PyTorch file"),
        (&["format.npy", "shape.npy", "data.npy"], "scipy.sparse.save_npz"),
    ];

    for (names, cause) in cases {
        let members: Vec<_> = names.iter().map(|&name| (name, NUMPY_MATRIX)).collect();
        assert_refused(open(zip(&members)), cause);
    }
}
