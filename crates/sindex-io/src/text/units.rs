//! Telling a row of units from a row of names, by its form and with no list of units.

use std::collections::HashSet;

use super::cells::Cell;
use super::number::Content;
use super::row::Row;

/// What people write as the unit of a pure number.
const NO_UNIT: [&str; 3] = ["-", "–", "1"];

fn is_no_unit(cell: &Cell) -> bool {
    NO_UNIT.contains(&cell.text)
}

/// Whether `row` has units, or marks for none, where `sample` has numbers.
pub(super) fn may_be_units(row: &Row, sample: &Row) -> bool {
    let is_unit = |cell: &Cell| cell.is_empty() || is_no_unit(cell) || cell.content() == Content::Text;

    let above_numbers = row.cells.iter().zip(&sample.cells);
    let words = above_numbers
        .filter(|(above, under)| under.content() == Content::Number && above.content() != Content::Number)
        .filter(|(above, _)| !above.is_empty())
        .count();
    row.cells.iter().all(is_unit) && words >= row.numbers.max(1)
}

/// Names differ from each other. Only an index, on the left, may lack one.
pub(super) fn could_be_names(row: &Row) -> bool {
    let mut seen = HashSet::new();
    let mut cells = row.cells[..row.extent].iter().skip_while(|cell| cell.is_empty());

    cells.all(|cell| !cell.is_empty() && cell.text != "-" && seen.insert(cell.text))
}

/// Units are in brackets, or else could not be names. One word throughout may be a mark for a failed measurement.
pub(super) fn are_surely_units(row: &Row) -> bool {
    if !row.is_words() {
        return false;
    }

    let entries = || row.cells.iter().filter(|cell| !cell.is_empty()).map(|cell| cell.text);
    let is_bracketed = |text: &str| text.starts_with(['[', '(']) && text.ends_with([']', ')']);
    let are_varied = entries().collect::<HashSet<_>>().len() > 1;
    entries().all(is_bracketed) || (are_varied && !could_be_names(row))
}
