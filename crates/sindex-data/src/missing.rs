//! Leaving out the rows that have a missing value.

use sindex_io::Table;

use super::names::listed;
use super::source::Source;
use crate::error::DataError;

/// Keeps the rows that have all of `columns` and an entry in each of `beside`, so that all stay in step. Returns for
/// each row whether it was kept.
pub(super) fn drop_incomplete(
    source: Source,
    table: &mut Table,
    columns: &[usize],
    beside: Vec<&mut Vec<f64>>,
    notes: &mut Vec<String>,
) -> Result<Vec<bool>, DataError> {
    let mut is_kept = table.complete_rows(columns);
    for values in &beside {
        for (is_kept, value) in is_kept.iter_mut().zip(values.iter()) {
            *is_kept &= !value.is_nan();
        }
    }
    keep_rows(source, table, &is_kept)?;

    for values in beside {
        let mut marks = is_kept.iter();
        values.retain(|_| marks.next() == Some(&true));
    }
    notes.extend(dropped_rows(&is_kept).map(|rows| format!("left out {rows}")));
    Ok(is_kept)
}

/// The numbers, from 1, of the rows whose mark is `wanted`.
pub(super) fn numbers_where(marks: &[bool], wanted: bool) -> Vec<usize> {
    (1..=marks.len()).filter(|number| marks[number - 1] == wanted).collect()
}

pub(super) fn keep_rows(source: Source, table: &mut Table, is_kept: &[bool]) -> Result<(), DataError> {
    if !is_kept.contains(&true) {
        return Err(source.error("every row has a missing value, so none is left; fill some in"));
    }
    table.retain_rows(is_kept);
    Ok(())
}

/// How many rows were dropped, why and which, if any were.
pub(super) fn dropped_rows(is_kept: &[bool]) -> Option<String> {
    let dropped = numbers_where(is_kept, false);
    if dropped.is_empty() {
        return None;
    }

    let (count, total) = (dropped.len(), is_kept.len());
    let rows = listed(dropped.iter().map(|number| format!("row {number}")));
    Some(format!(
        "{count} of {total} rows for a missing value: {rows} (counting samples from 1)"
    ))
}
