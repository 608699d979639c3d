//! Files that are recognised, and not read.

use std::io::ErrorKind;

use sindex_io::{Fault, Reader};

use crate::common::*;

#[test]
fn foreign_formats_are_named_with_a_remedy() {
    let mat_7_3 = [format!("{:124}", "MATLAB 7.3 MAT-file").as_bytes(), b"\0\x02IM"].concat();
    let cases: [(&[u8], &str); 17] = [
        (b"", "an empty file; save"),
        (b"\x89HDF\r\n\x1a\n", "an HDF5 file; read it with h5py"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "an Excel .xls workbook; save the sheet"),
        (b"\x1f\x8b\x08", "not a readable gzip file"),
        (b"BZh91AY&SY", "a bzip2 file; unpack"),
        (b"\xfd7zXZ\0", "an xz file; unpack"),
        (b"\x28\xb5\x2f\xfd", "a Zstandard file; unpack"),
        (b"PAR1\x15\x04", "a Parquet file; convert"),
        (b"ARROW1\0\0", "a Feather file; convert"),
        (b"\x80\x04\x95", "a Python pickle; load"),
        (b"# Created by Octave 9\n1 2\n", "Octave's own text format; load"),
        (b"Octave-1-L", "Octave's own binary format; load"),
        (b"%%MatrixMarket matrix", "a Matrix Market file; read"),
        (b"%PDF-1.7", "a PDF document; save"),
        (include_bytes!("fixtures/version4.mat"), "a MAT 4 file; load"),
        (&mat_7_3, "not a readable MAT 7.3 file"),
        (b"1\0,\x002\0", "UTF-16 text with no byte-order mark; save"),
    ];

    for (file, cause) in cases {
        assert_refused(open(file), cause);
    }
}

#[test]
fn a_missing_file_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("absent.csv");

    let error = Reader::new().open(&path).unwrap_err();

    assert_eq!(error.path, path);
    assert!(matches!(error.fault, Fault::System(cause) if cause.kind() == ErrorKind::NotFound));
}
