//! What each column of a table looks like, from its name and its values.

use sindex_io::Table;

use super::annotations::{Annotation, numbered};
use super::identifiers::{Identifier, Identifies};
use super::names::{
    are_words_or_whole, identifies_things, is_default_name, is_label_name, is_remark_name, is_row_name,
    is_row_number_name, is_unnamed, listed, matching,
};
use super::source::{DROP_MISSING, Source};
use crate::error::DataError;

/// Fewer rows could count up by chance.
const FEWEST_COUNTED_ROWS: usize = 4;
/// It takes this many numbers to show that an index is one of numbers.
const FEWEST_INDEX_NUMBERS: usize = 2;
/// Numbers of rows, some of which were deleted, still fill this share of their range.
const LEAST_FILLED_SHARE: f64 = 0.5;

/// Of a cell in a message.
const SHOWN_LETTERS: usize = 40;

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

    /// The name of `columns`, if that is one column and has one.
    pub(super) fn sole_name(self, columns: &[usize]) -> Option<String> {
        match *columns {
            [column] if !self.name(column).is_empty() => Some(self.name(column).into()),
            _ => None,
        }
    }

    /// A column as messages name it.
    pub(super) fn describe(self, column: usize) -> String {
        self.table.describe(column)
    }

    /// The `problem` completes “line 3, column 2 holds `x`, …”.
    pub(super) fn fault_at(self, row: usize, column: usize, problem: &str) -> DataError {
        let cell: String = self.table.spellings(column)[row].chars().take(SHOWN_LETTERS).collect();
        let problem = format!("holds `{}`, {problem}", cell.escape_debug());
        self.source.error(self.table.fault_at(row, column, problem))
    }

    pub(super) fn list(self, columns: &[usize]) -> String {
        listed(columns.iter().map(|&column| self.describe(column)))
    }

    /// The column with this name, or failing that with this number from 1.
    pub(super) fn find_target(self, target: &str) -> Result<usize, DataError> {
        let width = self.table.width();
        let named = matching(0..width, |column| self.name(column), target);
        let numbered = || self.table.numbered(target.parse().ok()?);
        if let Some(column) = self.sole_label(&named)?.or_else(numbered) {
            return Ok(column);
        }

        Err(self.not_found(target, "the target"))
    }

    /// The same for the column of an annotation.
    pub(super) fn find_annotation(self, annotation: Annotation, name: &str) -> Result<usize, DataError> {
        let option = format!("⟦{}⟧", annotation.name());
        let named = matching(0..self.table.width(), |column| self.name(column), name);
        if named.len() > 1 {
            let problem = format!("{} share a name; give one's number in {option}", self.list(&named));
            return Err(self.source.error(problem));
        }

        let numbered = || self.table.numbered(name.parse().ok()?);
        named
            .first()
            .copied()
            .or_else(numbered)
            .ok_or_else(|| self.not_found(name, &option))
    }

    /// The checked values of an annotation's column, with a number for each group.
    pub(super) fn read_annotation(self, annotation: Annotation, column: usize) -> Result<Vec<f64>, DataError> {
        if annotation != Annotation::Groups {
            self.source.check_cells(self.table, &[column])?;
            return Ok(self.table.column(column).collect());
        }

        let keys = self.table.keys(column);
        if let Some(row) = keys.iter().position(Option::is_none)
            && !self.source.options.drops_missing
        {
            return Err(self.source.error(format!(
                "{} names no group in row {} (counting samples from 1); fill it in; {DROP_MISSING}",
                self.describe(column),
                row + 1
            )));
        }
        let groups = numbered(&keys).into_iter().zip(&keys);
        Ok(groups
            .map(|(group, key)| if key.is_some() { group as f64 } else { f64::NAN })
            .collect())
    }

    /// `asker` completes “… must be a number”.
    pub(super) fn not_found(self, name: &str, asker: &str) -> DataError {
        if let Some(problem) = self.garbled_names() {
            return self.source.error(format!("no column is named `{name}`, and {problem}"));
        }

        let all: Vec<usize> = (0..self.table.width()).collect();
        let problem = if self.table.names().is_some() {
            format!("no column is named `{name}`; there are {}", self.list(&all))
        } else {
            let last = self.table.number_in_file(all.len().saturating_sub(1));
            let first = self.table.number_in_file(0);
            format!("there is no header, so {asker} must be a number from {first} to {last}, not `{name}`")
        };
        self.source.error(problem)
    }

    /// What is wrong with the header, if some of it could not be decoded.
    pub(super) fn garbled_names(self) -> Option<&'a str> {
        self.table.text_facts()?.garbled_names.as_deref()
    }

    /// The one candidate for the labels, if there is any. Several are an error.
    pub(super) fn sole_label(self, candidates: &[usize]) -> Result<Option<usize>, DataError> {
        if candidates.len() > 1 {
            let candidates = self.list(candidates);
            let problem = format!("{candidates} could each be the labels; give one's number as ⟦target⟧");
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
        let has_row_names = self.table.text_facts().is_some_and(|facts| facts.has_row_names);

        (has_row_names && column == 0)
            || self.is_unnamed(column)
            || self.is_named_index(column)
            || self.is_bare_counter(column)
    }

    /// Whether it is the index that pandas writes without a header. Years and doses go up by one too, but not from 0.
    pub(super) fn is_bare_counter(self, column: usize) -> bool {
        let is_nameless = match self.table.names() {
            Some(_) => is_default_name(self.name(column)),
            None => column == 0,
        };
        is_nameless && self.counts_rows_from(column, 0.0)
    }

    fn counts_rows_from(self, column: usize, first: f64) -> bool {
        self.table.column(column).next() == Some(first) && self.counts_rows(column)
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

    /// Measurements can have an index's name too, as a refractive index does, so the values must bear the name out.
    fn is_named_index(self, column: usize) -> bool {
        let (name, values) = (self.name(column), self.table.column(column));

        identifies_things(name, values.clone())
            || (is_row_name(name) && are_words_or_whole(values))
            || (is_row_number_name(name) && self.numbers_rows(column))
    }

    /// Whether no two rows share a value, and any numbers are whole and leave few gaps.
    fn numbers_rows(self, column: usize) -> bool {
        let mut numbers: Vec<f64> = self.table.column(column).filter(|value| !value.is_nan()).collect();
        numbers.sort_by(f64::total_cmp);
        let (Some(least), Some(greatest)) = (numbers.first(), numbers.last()) else {
            let keys = self.table.keys(column);
            let words = numbered(keys.iter().flatten());
            return words.iter().copied().eq(0..words.len());
        };

        let is_dense = numbers.len() as f64 >= LEAST_FILLED_SHARE * (greatest - least + 1.0);
        is_dense && numbers.is_sorted_by(|a, b| a < b) && are_words_or_whole(numbers.iter().copied())
    }

    /// Whether its name is that of an index, whatever its values say.
    pub(super) fn has_index_name(self, column: usize) -> bool {
        is_row_number_name(self.name(column))
    }

    /// A column that is no data, as what identifies the rows. Remarks do not.
    pub(super) fn identifier(self, column: usize) -> Option<Identifier> {
        let name = self.name(column);
        let kind = if identifies_things(name, self.table.column(column)) {
            Identifies::Thing
        } else if self.counts_rows_from(column, 0.0) || self.counts_rows_from(column, 1.0) {
            Identifies::Place
        } else {
            Identifies::Row
        };

        (!self.holds_remarks(column)).then(|| Identifier {
            name: name.into(),
            description: self.describe(column),
            kind,
            keys: self.table.keys(column),
            may_repeat: !self.table.column(column).is_sorted_by(|a, b| a < b),
        })
    }

    /// Any other column of words may be a category.
    pub(super) fn holds_remarks(self, column: usize) -> bool {
        is_remark_name(self.name(column)) && !self.has_numbers(column)
    }

    pub(super) fn has_numbers(self, column: usize) -> bool {
        !self.table.column(column).all(f64::is_nan)
    }

    /// Whether it holds text such as dates, and no number.
    pub(super) fn holds_words(self, column: usize) -> bool {
        !self.has_numbers(column) && self.table.check_present(&[column]).is_err()
    }

    /// Whether it goes up by one in each row, from any whole number. A row without a number may be counted or not.
    pub(super) fn counts_rows(self, column: usize) -> bool {
        let mut numbers = self
            .table
            .column(column)
            .enumerate()
            .filter(|(_, value)| !value.is_nan());
        let Some((mut last_row, mut last)) = numbers.next().filter(|(_, first)| first.fract() == 0.0) else {
            return false;
        };

        let mut counted = 1;
        for (row, value) in numbers {
            if value - last != 1.0 && value - last != (row - last_row) as f64 {
                return false;
            }
            (last_row, last) = (row, value);
            counted += 1;
        }

        // Only a row that is to be dropped may lack its number.
        let has_all = counted == self.table.rows();
        counted >= FEWEST_COUNTED_ROWS && (has_all || self.source.allows_missing(self.table, &[column]))
    }

    /// An index of numbers that ends in something else marks a summary row, in whatever language.
    pub(super) fn check_no_summary(self, index: usize) -> Result<(), DataError> {
        let Some(first_text) = self.table.column(index).position(f64::is_nan) else {
            return Ok(());
        };

        let is_last_row = first_text + 1 == self.table.rows();
        if is_last_row && first_text >= FEWEST_INDEX_NUMBERS {
            return self.table.check(&[index]).map_err(|fault| self.source.error(fault));
        }
        Ok(())
    }
}
