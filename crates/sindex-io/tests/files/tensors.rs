//! Complex arrays and stacks of frames.

use std::io::Write;

use num_complex::Complex64;
use sindex_io::{Contents, Entries, IoError, Reader, Tensor};

use crate::common::{NUMPY_ARCHIVES, SCIPY_ARCHIVES};

const MAT_7_3: &[u8] = include_bytes!("fixtures/version73.mat");
const PAGES: &[u8] = include_bytes!("fixtures/pages.tif");
const PLANES: &[u8] = include_bytes!("fixtures/planes.tif");
const TILES: &[u8] = include_bytes!("fixtures/tiles.tif");
const FRAME: &[u8] = include_bytes!("fixtures/frame.png");

/// The file's one tensor, or its variables that load.
fn tensors(bytes: &[u8], memory: u64) -> Result<Vec<Tensor>, IoError> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();

    Ok(match Reader::new().with_memory(memory).open_tensor(file.path())? {
        Contents::Tensor(tensor) => vec![tensor],
        Contents::Archive(archive) => archive
            .variables()
            .iter()
            .filter_map(|variable| archive.load_tensor(variable).ok())
            .collect(),
        _ => Vec::new(),
    })
}

const MEMORY: u64 = 1 << 20;

fn counting(shape: [usize; 3], step: f64) -> Tensor {
    let values = (0..shape.iter().product()).map(|index: usize| step * index as f64);
    Tensor::new(shape.into(), Entries::Real(values.collect())).unwrap()
}

#[test]
fn frames_are_their_counts() {
    assert_eq!(tensors(PAGES, MEMORY).unwrap(), [counting([3, 2, 4], 2000.0)]);
    assert_eq!(tensors(PLANES, MEMORY).unwrap(), [counting([3, 2, 4], 2000.0)]);
    assert_eq!(tensors(TILES, MEMORY).unwrap(), [counting([4, 18, 20], 1.0)]);
    assert_eq!(tensors(FRAME, MEMORY).unwrap(), [counting([1, 2, 4], 2000.0)]);
    assert!(tensors(PAGES, 400).unwrap_err().to_string().contains("page 3 of"));
}

#[test]
fn complex_variables_have_both_parts_in_row_order() {
    let cube = (0..24).map(|index| Complex64::new(1.0, -0.5) * f64::from(index));
    assert!(
        tensors(MAT_7_3, MEMORY)
            .unwrap()
            .contains(&Tensor::new(vec![3, 2, 4], Entries::Complex(cube.collect())).unwrap())
    );

    let z = [1.5, -2.0, 3.0, 4.0, 5.25, -6.0].map(|re| Complex64::new(re, 1.0));
    let z = Tensor::new(vec![2, 3], Entries::Complex(z.into())).unwrap();
    for archive in [NUMPY_ARCHIVES, SCIPY_ARCHIVES].concat() {
        assert!(tensors(archive, MEMORY).unwrap().contains(&z));
    }
}

#[test]
fn no_damage_makes_a_reader_panic() {
    for file in [MAT_7_3, PAGES, PLANES, TILES, FRAME, SCIPY_ARCHIVES[0]] {
        let whole = tensors(file, MEMORY).unwrap();
        // Most of an HDF5 file is empty room.
        let places =
            (0..file.len()).filter(|&place| file[place.saturating_sub(3)..=place].iter().any(|&byte| byte != 0));

        for place in places {
            let cut = tensors(&file[..place], MEMORY).unwrap_or_default();
            assert!(cut.iter().all(|tensor| whole.contains(tensor)), "cut at {place}");

            for byte in [0, 0x7f, 0xff] {
                let mut damaged = file.to_vec();
                damaged[place] = byte;
                tensors(&damaged, MEMORY).ok();
            }
        }
    }
}
