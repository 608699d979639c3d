//! Writing CSV that is safe to open in a spreadsheet.

use std::borrow::Cow;
use std::path::Path;

use super::atomic::write_atomically;
use crate::error::IoError;

/// A spreadsheet may run a cell that opens with one of these.
const FORMULA_OPENERS: &[u8] = b"=+-@\t\r";

/// Writes lines of cells as CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe.
pub fn write_csv(
    path: &Path,
    lines: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
) -> Result<(), IoError> {
    write_atomically(path, |out| {
        let mut writer = csv::Writer::from_writer(out);
        for line in lines {
            for cell in line {
                writer.write_field(defused(cell.as_ref()).as_bytes())?;
            }
            writer.write_record(None::<&[u8]>)?;
        }
        writer.flush()
    })
}

fn defused(cell: &str) -> Cow<'_, str> {
    let has_opener = cell
        .as_bytes()
        .first()
        .is_some_and(|byte| FORMULA_OPENERS.contains(byte));
    let is_formula = has_opener && cell.parse::<f64>().is_err();
    if is_formula {
        format!("'{cell}").into()
    } else {
        cell.into()
    }
}
