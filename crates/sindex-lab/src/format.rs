//! What all stored files share.

use std::io::Write;
use std::path::Path;

use serde::Serialize;

use crate::error::LabError;

/// The format version of every JSON value and stored folder.
pub const FORMAT: u32 = 1;

pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<(), LabError> {
    sindex_io::write_atomically(path, |out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        writeln!(out)
    })
    .map_err(LabError::writing)
}

/// A number as a CSV cell that reads back exactly; empty for none.
pub(crate) fn csv_number(value: Option<f64>) -> String {
    value
        .filter(|value| value.is_finite())
        .map_or_else(String::new, |value| format!("{value:?}"))
}
