//! Writing CSV that is safe to open in a spreadsheet.

use std::path::Path;

use super::atomic::write_atomically;
use crate::error::IoError;

/// A spreadsheet may run a cell that opens with one of these.
const FORMULA_OPENERS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// Writes lines of cells as CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe.
pub fn write_csv(
    path: &Path,
    lines: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
) -> Result<(), IoError> {
    write_atomically(path, |out| {
        let mut writer = csv::Writer::from_writer(out);
        for line in lines {
            writer.write_record(line.into_iter().map(|cell| defused(cell.as_ref())))?;
        }
        writer.flush()
    })
}

fn defused(cell: &str) -> String {
    let is_formula = cell.starts_with(FORMULA_OPENERS) && cell.parse::<f64>().is_err();
    if is_formula { format!("'{cell}") } else { cell.into() }
}
