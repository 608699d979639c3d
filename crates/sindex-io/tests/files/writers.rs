//! The bytes that the writers produce.

use std::fs;
use std::io::{self, Cursor, Read, Write};
use std::path::Path;

use sindex_io::{Array, IoError, write_atomically, write_csv, write_npy, write_npz};

use crate::common::*;

fn written(write: impl FnOnce(&Path) -> Result<(), IoError>) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/folder/file");
    write(&path).unwrap();
    fs::read(path).unwrap()
}

/// The dictionary without its spaces, and the data, of a file that keeps the rules of version 1.0.
#[track_caller]
fn split_npy(file: &[u8]) -> (String, &[u8]) {
    assert_eq!(&file[..8], b"\x93NUMPY\x01\x00");
    let data_start = 10 + usize::from(u16::from_le_bytes([file[8], file[9]]));
    assert_eq!(data_start % 64, 0, "the data is aligned");

    let header = std::str::from_utf8(&file[10..data_start]).unwrap();
    let dictionary = header.strip_suffix('\n').expect("a header ends its line");
    (dictionary.replace(' ', ""), &file[data_start..])
}

#[test]
fn a_matrix_is_written_as_numpy_writes_it() {
    let file = written(|path| write_npy(path, &fixture_x()));

    let (dictionary, data) = split_npy(&file);
    let (numpy_dictionary, numpy_data) = split_npy(NUMPY_MATRIX);
    // Python allows a comma after a tuple's last item.
    assert_eq!(dictionary.replace(",)", ")"), numpy_dictionary);
    assert_eq!(data, numpy_data);
}

#[test]
fn a_shape_is_a_python_tuple_and_single_precision_stays_single() {
    let cases: [(Array, &str, &str, &[u8]); 3] = [
        (array(&[], vec![-2.5f32]), "<f4", "()", &[0, 0, 0x20, 0xc0]),
        (
            Array::vector(vec![-2.5]),
            "<f8",
            "(1,)",
            &[0, 0, 0, 0, 0, 0, 0x04, 0xc0],
        ),
        (array(&[0, 3], Vec::<f64>::new()), "<f8", "(0,3,)", &[]),
    ];

    for (array, dtype, shape, data) in cases {
        let file = written(|path| write_npy(path, &array));
        let dictionary = format!("{{'descr':'{dtype}','fortran_order':False,'shape':{shape},}}");
        assert_eq!(split_npy(&file), (dictionary, data));
    }
}

#[test]
fn a_header_is_aligned_whatever_its_length() {
    // An axis adds three bytes, so 64 of them pass through every remainder.
    for axes in 0..64 {
        let file = written(|path| write_npy(path, &array(&vec![1; axes], vec![7.0])));

        let (dictionary, data) = split_npy(&file);
        assert!(dictionary.ends_with(&format!("({}),}}", "1,".repeat(axes))));
        assert_eq!(data, 7f64.to_le_bytes());
    }
}

#[test]
fn a_header_too_long_for_its_length_field_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");

    assert_refused(write_npy(&path, &array(&vec![1; 30_000], vec![7.0])), "too many axes");
    assert!(!path.exists());
}

#[test]
fn an_npz_holds_an_npy_for_each_array() {
    let (x, y) = (fixture_x(), array(&[2], vec![7f32, -8.0]));
    let arrays = [("X", &x), ("y", &y)];

    let file = written(|path| write_npz(path, &arrays));

    let mut archive = zip::ZipArchive::new(Cursor::new(&file)).unwrap();
    assert_eq!(archive.len(), 2);
    for (name, array) in arrays {
        let mut member = Vec::new();
        let mut stream = archive.by_name(&format!("{name}.npy")).unwrap();
        stream.read_to_end(&mut member).unwrap();

        assert_eq!(member, written(|path| write_npy(path, array)));
        assert_eq!(&load(&open_archive(&file), name).unwrap(), array);
    }
}

#[test]
fn csv_is_quoted_and_formulas_are_defused() {
    let lines = [["a,b", "say \"x\"", ""], ["=1+1", "-1e-3", "-x"], ["@cell", "+2", "é"]];

    let file = written(|path| write_csv(path, lines));

    let expected = "\"a,b\",\"say \"\"x\"\"\",\n'=1+1,-1e-3,'-x\n'@cell,+2,é\n";
    assert_eq!(String::from_utf8(file).unwrap(), expected);
}

#[test]
fn a_failed_write_leaves_the_older_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    fs::write(&path, "older").unwrap();

    let failure = write_atomically(&path, |out| {
        out.write_all(b"half of the newer")?;
        out.flush()?;
        Err(io::Error::other("the disk is full"))
    });

    assert_refused(failure, "file: the disk is full");
    assert_eq!(fs::read(&path).unwrap(), b"older");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);

    write_atomically(&path, |out| out.write_all(b"newer")).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"newer");
}
