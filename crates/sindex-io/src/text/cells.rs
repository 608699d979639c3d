//! A column of a table as numbers, words and missing values.

use super::content::{Content, is_complex, is_none};
use crate::memory::cell::Cell;
use crate::memory::table::Table;

impl Table {
    /// The cells down a column.
    pub fn cells(&self, column: usize) -> Vec<Cell<'_>> {
        let of_number = |value: f64| match value {
            _ if value.is_nan() => Cell::Missing,
            _ if value.is_infinite() => Cell::Malformed("inf"),
            _ => Cell::Number(value),
        };
        let mut cells: Vec<Cell> = self.column(column).map(of_number).collect();
        for (row, text) in self.written(column) {
            if cells[row] == Cell::Missing {
                cells[row] = cell_of_text(text);
            }
        }
        cells
    }
}

/// What a cell holds, if it was not read as a number.
fn cell_of_text(text: &str) -> Cell<'_> {
    let is_damaged = text.contains(char::REPLACEMENT_CHARACTER) || is_complex(text);
    match Content::of(text) {
        _ if is_none(text) => Cell::Nothing(text),
        Content::Number => Cell::Malformed(text),
        _ if is_damaged => Cell::Malformed(text),
        Content::Word | Content::Missing => Cell::Word(text),
    }
}
