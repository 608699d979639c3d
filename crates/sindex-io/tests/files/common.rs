//! Fixtures, and opening bytes as a file.

use std::fmt::{Debug, Display};
use std::io::{Cursor, Write};

use sindex_io::{Archive, Array, Contents, IoError, Reader, Table, Variable};

pub const NUMPY_MATRIX: &[u8] = include_bytes!("fixtures/matrix.npy");
pub const NUMPY_ARCHIVES: [&[u8]; 2] = [
    include_bytes!("fixtures/stored.npz"),
    include_bytes!("fixtures/compressed.npz"),
];
pub const SCIPY_ARCHIVES: [&[u8]; 2] = [
    include_bytes!("fixtures/stored.mat"),
    include_bytes!("fixtures/compressed.mat"),
];

/// The matrix `X` of every fixture.
pub fn fixture_x() -> Array {
    array(&[2, 3], vec![1.5, -2.0, 3.0, 4.0, 5.25, -6.0])
}

pub fn array(shape: &[usize], values: impl Into<sindex_io::Values>) -> Array {
    Array::new(shape.to_vec(), values).unwrap()
}

/// Opens a file named `data` that holds these bytes.
pub fn open_with(reader: &Reader, bytes: impl AsRef<[u8]>) -> Result<Contents, IoError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("data");
    std::fs::write(&path, bytes).unwrap();
    reader.open(&path)
}

pub fn open(bytes: impl AsRef<[u8]>) -> Result<Contents, IoError> {
    open_with(&Reader::new(), bytes)
}

#[track_caller]
pub fn open_array(bytes: impl AsRef<[u8]>) -> Array {
    match open(bytes) {
        Ok(Contents::Array(array)) => array,
        other => panic!("not an array: {other:?}"),
    }
}

#[track_caller]
pub fn open_archive(bytes: impl AsRef<[u8]>) -> Archive {
    match open(bytes) {
        Ok(Contents::Archive(archive)) => archive,
        other => panic!("not an archive: {other:?}"),
    }
}

#[track_caller]
pub fn open_table(bytes: impl AsRef<[u8]>) -> Table {
    match open(&bytes) {
        Ok(Contents::Table(table)) => table,
        other => panic!(
            "{:?} is not a table: {other:?}",
            String::from_utf8_lossy(bytes.as_ref())
        ),
    }
}

pub fn load(archive: &Archive, name: &str) -> Result<Array, IoError> {
    let variable = archive.variables().iter().find(|variable| variable.name() == name);
    archive.load(variable.unwrap())
}

/// The variables as they display, such as `` `X` (2 × 3) ``.
pub fn listing(archive: &Archive) -> String {
    let variables: Vec<String> = archive.variables().iter().map(Variable::to_string).collect();
    variables.join(", ")
}

pub fn real_names(archive: &Archive) -> Vec<&str> {
    let real = archive.variables().iter().filter(|variable| variable.is_real());
    real.map(Variable::name).collect()
}

#[track_caller]
pub fn assert_refused<T: Debug>(result: Result<T, impl Display>, cause: &str) {
    match result {
        Ok(read) => panic!("expected “{cause}”, but read {read:?}"),
        Err(error) => assert!(error.to_string().contains(cause), "expected “{cause}” in “{error}”"),
    }
}

/// A file of version 1.0: the signature, the version, the header's length in two bytes, the header and the data.
pub fn npy_with_header(header: &str, data: &[u8]) -> Vec<u8> {
    let length = u16::try_from(header.len()).unwrap().to_le_bytes();
    [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes(), data].concat()
}

/// A file in C order.
pub fn npy(dtype: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': {shape}, }}\n");
    npy_with_header(&header, data)
}

/// A ZIP archive, not compressed.
pub fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let options = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for &(name, bytes) in members {
        archive.start_file(name, options).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn little_endian(values: &[f64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}
