//! What all stored files share.

use std::io::Write;
use std::path::Path;

use serde::Serialize;
use sindex_io::IoError;

/// The format version of every printed JSON value, and of `settings.json`, `fit.json` and a report's sections. It
/// rises only if a key goes or changes its meaning. A sweep's folder has a version of its own, in `sweep.json`.
pub const FORMAT: u32 = 1;

/// Writes `value` indented, whole or not at all.
pub fn write_json(path: &Path, value: &impl Serialize) -> Result<(), IoError> {
    sindex_io::write_atomically(path, |out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        writeln!(out)
    })
}

/// A number as a CSV cell that reads back exactly; empty for none.
pub fn csv_number(value: Option<f64>) -> String {
    value
        .filter(|value| value.is_finite())
        .map_or_else(String::new, |value| format!("{value:?}"))
}
