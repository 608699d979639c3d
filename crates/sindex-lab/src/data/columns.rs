//! What each column of a table looks like, from its name and its values.

use sindex_io::Table;

use super::names::{is_index_name, is_label_name, is_remark_name, is_unnamed, listed, matching};
use super::source::Source;
use crate::error::LabError;

/// Fewer rows could count up by chance.
const FEWEST_COUNTED_ROWS: usize = 4;
/// It takes this many numbers to show that an index is one of numbers.
const FEWEST_INDEX_NUMBERS: usize = 2;

/// The columns of a table, counting from 0.
#[derive(Clone, Copy)]
pub(super) struct Columns<'a> {
    pub(super) source: Source<'a>,
    pub(super) table: &'a Table,
}

impl<'a> Columns<'a> {
    /// Empty if there is none.
    pub(super) fn name(self, column: usize) -> &'a str {
        self.table.names().map_or("", |names| &names[column])
    }

    pub(super) fn names(self, columns: &[usize]) -> Vec<String> {
        columns.iter().map(|&column| self.name(column).into()).collect()
    }

    /// A column as messages name it.
    pub(super) fn describe(self, column: usize) -> String {
        self.table.describe(column)
    }

    pub(super) fn list(self, columns: &[usize]) -> String {
        listed(columns.iter().map(|&column| self.describe(column)))
    }

    /// The column with this name, or failing that with this number from 1.
    pub(super) fn find_target(self, target: &str) -> Result<usize, LabError> {
        let width = self.table.width();
        let named = matching(0..width, |column| self.name(column), target);
        let numbered = || self.table.numbered(target.parse().ok()?);
        if let Some(column) = self.sole_label(&named)?.or_else(numbered) {
            return Ok(column);
        }

        let problem = if self.table.names().is_some() {
            let all: Vec<usize> = (0..width).collect();
            format!("no column is named `{target}`; there are {}", self.list(&all))
        } else {
            format!("there is no header, so the target must be a number from 1 to {width}, not `{target}`")
        };
        Err(self.source.error(problem))
    }

    /// The one candidate for the labels, if there is any. Several are an error.
    pub(super) fn sole_label(self, candidates: &[usize]) -> Result<Option<usize>, LabError> {
        if candidates.len() > 1 {
            let candidates = self.list(candidates);
            let problem = format!("{candidates} could each be the labels; give one's number as --target");
            return Err(self.source.error(problem));
        }
        Ok(candidates.first().copied())
    }

    pub(super) fn has_label_name(self, column: usize) -> bool {
        let name = self.name(column);
        name.eq_ignore_ascii_case("y") || is_label_name(name)
    }

    /// Whether a column that comes before all the data identifies the rows. Less evidence is enough there.
    pub(super) fn is_leading_index(self, column: usize) -> bool {
        self.is_unnamed(column) || self.is_named_index(column) || self.counts_rows(column)
    }

    /// Whether a column identifies the rows, wherever it stands.
    pub(super) fn is_index(self, column: usize) -> bool {
        if self.is_unnamed(column) {
            return self.counts_rows(column);
        }
        self.is_named_index(column)
    }

    /// Whether a header leaves it without a name.
    fn is_unnamed(self, column: usize) -> bool {
        self.table.names().is_some() && is_unnamed(self.name(column))
    }

    /// Measurements can have an index's name too, as a refractive index does, but they are not all whole.
    fn is_named_index(self, column: usize) -> bool {
        let is_text_or_whole = |value: f64| value.is_nan() || value.fract() == 0.0;
        is_index_name(self.name(column)) && self.table.column(column).all(is_text_or_whole)
    }

    /// Any other column of words may be a feature that has to be coded, so it is a fault.
    pub(super) fn holds_remarks(self, column: usize) -> bool {
        is_remark_name(self.name(column)) && self.table.column(column).all(f64::is_nan)
    }

    /// Whether it goes up by one in each row, from any whole number.
    pub(super) fn counts_rows(self, column: usize) -> bool {
        let Some(first) = self.table.column(column).next() else {
            return false;
        };
        if self.table.rows() < FEWEST_COUNTED_ROWS || first.fract() != 0.0 {
            return false;
        }

        let mut values = self.table.column(column).enumerate();
        values.all(|(row, value)| value - first == row as f64)
    }

    /// An index of numbers that ends in something else marks a summary row, in whatever language.
    pub(super) fn check_no_summary(self, index: usize) -> Result<(), LabError> {
        let Some(first_text) = self.table.column(index).position(f64::is_nan) else {
            return Ok(());
        };

        let is_last_row = first_text + 1 == self.table.rows();
        if is_last_row && first_text >= FEWEST_INDEX_NUMBERS {
            return self.source.check_cells(self.table, &[index]);
        }
        Ok(())
    }
}
