//! The columns that are carried from a table to what is written about its rows.

use super::columns::Columns;

/// A column that identifies rows, as it was written.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct IdColumn {
    /// Its name, or `id` if it has none.
    pub name: String,
    /// One for each row.
    pub cells: Vec<String>,
}

impl IdColumn {
    /// Those of `candidates` that are no remarks.
    pub(super) fn among(columns: Columns, candidates: impl IntoIterator<Item = usize>) -> Vec<Self> {
        let of_column = |column: usize| Self {
            name: columns.sole_name(&[column]).unwrap_or("id".into()),
            cells: columns.table.spellings(column),
        };
        let kept = candidates.into_iter().filter(|&column| !columns.holds_remarks(column));
        kept.map(of_column).collect()
    }
}
