//! Rows of numbers whose columns may have names.

use super::array::{Array, Values, place_in_matrix};
use super::facts::TextFacts;
use super::key::Key;
use crate::error::{Fault, excerpt};

/// A matrix with what its file says about the columns, which count from 0 here and from 1 in messages.
///
/// A cell that is not a number reads as NaN, and is a fault only in a column that is [checked](Table::check).
#[derive(Debug, Clone, Default)]
pub struct Table {
    pub(crate) rows: usize,
    pub(crate) width: usize,
    pub(crate) values: Values,
    /// Empty unless the table came from text.
    pub(crate) text_columns: Vec<TextColumn>,
    pub(crate) names: Option<Vec<String>>,
    pub(crate) notes: Vec<String>,
    pub(crate) may_start_with_header: bool,
    pub(crate) facts: Option<TextFacts>,
    /// Each row that is not on the line after that of the row above, with its line.
    pub(crate) lines: Vec<(usize, usize)>,
}

/// What is known about a column of a text file.
#[derive(Debug, Clone, Default)]
pub(crate) struct TextColumn {
    /// Its place in the file, from 0, where empty columns count.
    pub(crate) place: usize,
    /// An empty cell, a word such as `NA`, or a spreadsheet's error.
    pub(crate) first_missing_cell: Option<BadCell>,
    /// Anything else that is not a finite number.
    pub(crate) first_wrong_cell: Option<BadCell>,
    /// The cells that a number cannot stand for, each after its row: words, and whole numbers too long for an `f64`.
    pub(crate) texts: Vec<(usize, Key)>,
    /// Those that its value does not spell: numbers with zeros in front, and the word `none`.
    pub(crate) spellings: Vec<(usize, Key)>,
}

impl TextColumn {
    fn first_fault(&self, missing: Missing) -> Option<&BadCell> {
        let missing_cell = self.first_missing_cell.iter().filter(|_| missing == Missing::Refused);
        missing_cell.chain(&self.first_wrong_cell).min_by_key(|cell| cell.row)
    }
}

/// What a check makes of a missing value.
#[derive(Clone, Copy, PartialEq)]
enum Missing {
    Refused,
    Allowed,
}

/// A cell that is not a finite number.
#[derive(Debug, Clone)]
pub(crate) struct BadCell {
    pub(crate) row: usize,
    pub(crate) problem: String,
}

impl From<Array> for Table {
    /// The first axis gives the rows, so a vector is one column.
    fn from(array: Array) -> Self {
        let (rows, width) = match array.shape() {
            [] => (1, 1),
            // An empty array may claim any width.
            [0, ..] => (0, 0),
            [rows, others @ ..] => (*rows, others.iter().copied().fold(1, usize::saturating_mul)),
        };

        Self {
            rows,
            width,
            values: array.into_values(),
            ..Self::default()
        }
    }
}

impl Table {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The header, if there is one. A column of row names has an empty name.
    pub fn names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    /// The choices made in reading the file that its owner should see.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Whether the table is one column whose first row is a bare `0`, which is also pandas' header for a series.
    ///
    /// The `0` is read as a value. Only a caller who knows how many rows to expect can tell that it is none.
    pub fn may_start_with_header(&self) -> bool {
        self.may_start_with_header
    }

    /// `None` unless the table came from text.
    pub fn text_facts(&self) -> Option<&TextFacts> {
        self.facts.as_ref()
    }

    /// The values down a column. There are none past the last column.
    pub fn column(&self, column: usize) -> impl Iterator<Item = f64> + Clone + '_ {
        let rows = if column < self.width { self.rows } else { 0 };
        (0..rows).filter_map(move |row| self.values.get(row * self.width + column))
    }

    /// The cells of a column as names, be they numbers or words. A missing value is `None`.
    pub fn keys(&self, column: usize) -> Vec<Option<Key>> {
        let mut keys: Vec<Option<Key>> = self.column(column).map(Key::of_number).collect();
        for (row, key) in self.text_columns.get(column).map_or(&[][..], |column| &column.texts) {
            keys[*row] = Some(key.clone());
        }
        keys
    }

    /// The column that the file's owner knows by this number: from 1, and counting the empty columns that were dropped.
    pub fn numbered(&self, number: usize) -> Option<usize> {
        (0..self.width).find(|&column| self.number_in_file(column) == number)
    }

    /// A column as messages name it, such as ``column 3 (`y`)``.
    pub fn describe(&self, column: usize) -> String {
        let number = self.number_in_file(column);

        match self.names().and_then(|names| names.get(column)) {
            Some(name) if !name.is_empty() => format!("column {number} (`{}`)", excerpt(name)),
            _ => format!("column {number}"),
        }
    }

    /// The inverse of [`Table::numbered`].
    pub fn number_in_file(&self, column: usize) -> usize {
        let place = self.text_columns.get(column).map_or(column, |column| column.place);
        place.saturating_add(1)
    }

    /// Refuses the first cell of these columns, in the file's order, that is not a finite number.
    pub fn check(&self, columns: &[usize]) -> Result<(), Fault> {
        self.check_text(columns, Missing::Refused)?;
        self.check_values(columns, Missing::Refused)
    }

    /// The same, but a missing value passes: an empty cell, a word such as `NA`, a spreadsheet's error, or NaN.
    pub fn check_present(&self, columns: &[usize]) -> Result<(), Fault> {
        self.check_text(columns, Missing::Allowed)?;
        self.check_values(columns, Missing::Allowed)
    }

    /// For each row, whether it has a number in each of these columns.
    pub fn complete_rows(&self, columns: &[usize]) -> Vec<bool> {
        let is_wanted = self.marks(columns);

        let mut is_complete = vec![true; self.rows];
        for (index, _) in self
            .values
            .not_finite()
            .filter(|(index, _)| is_wanted[index % self.width])
        {
            is_complete[index / self.width] = false;
        }
        is_complete
    }

    /// Keeps the rows that are marked `true`, in the table's own memory.
    pub fn retain_rows(&mut self, is_kept: &[bool]) {
        let kept = || {
            (0..self.rows)
                .zip(is_kept)
                .filter(|&(_, &is_kept)| is_kept)
                .map(|(row, _)| row)
        };
        match &mut self.values {
            Values::F64(values) => keep_rows(values, self.width, kept()),
            Values::F32(values) => keep_rows(values, self.width, kept()),
        }
        let old_rows: Vec<usize> = kept().collect();
        self.rows = old_rows.len();

        // The missing value that was remembered may be gone. Any that is left is still found, as a NaN.
        for column in &mut self.text_columns {
            column.first_missing_cell = None;
            let moved = |(row, key)| Some((old_rows.binary_search(&row).ok()?, key));
            column.texts = column.texts.drain(..).filter_map(moved).collect();
            column.spellings = column.spellings.drain(..).filter_map(moved).collect();
        }
    }

    /// For each column, whether it is among these.
    fn marks(&self, columns: &[usize]) -> Vec<bool> {
        let mut is_wanted = vec![false; self.width];
        for &column in columns.iter().filter(|&&column| column < self.width) {
            is_wanted[column] = true;
        }
        is_wanted
    }

    fn check_text(&self, columns: &[usize], missing: Missing) -> Result<(), Fault> {
        let bad_cell = |&column: &usize| {
            let cell = self.text_columns.get(column)?.first_fault(missing)?;
            Some((column, cell))
        };
        let bad_cells = columns.iter().filter_map(bad_cell);
        let Some((column, cell)) = bad_cells.min_by_key(|&(column, cell)| (cell.row, column)) else {
            return Ok(());
        };

        Err(self.fault_at(cell.row, column, &cell.problem))
    }

    /// The fault of one cell, named by its line if it has one. The `problem` completes “line 3, column 2 …”.
    pub fn fault_at(&self, row: usize, column: usize, problem: impl ToString) -> Fault {
        let before = &self.lines[..self.lines.partition_point(|(first, _)| *first <= row)];
        let place = match before.last() {
            Some((first, line)) => format!("line {}", line + row - first),
            None => format!("row {}", row + 1),
        };
        Fault::Cell {
            place: format!("{place}, {}", self.describe(column)),
            problem: problem.to_string(),
        }
    }

    fn check_values(&self, columns: &[usize], missing: Missing) -> Result<(), Fault> {
        let is_wanted = self.marks(columns);

        let is_fault = |(_, value): &(usize, f64)| !value.is_nan() || missing == Missing::Refused;
        let mut bad_values = self.values.not_finite().filter(is_fault);
        let Some((index, value)) = bad_values.find(|(index, _)| is_wanted[index % self.width]) else {
            return Ok(());
        };
        if !self.text_columns.is_empty() {
            let what = if value.is_nan() {
                "has no value"
            } else {
                "is not finite"
            };
            let problem = format!("{what}; remove that row or fill the value in");
            return Err(self.fault_at(index / self.width, index % self.width, problem));
        }
        Err(Fault::NotFinite {
            name: "array".into(),
            value,
            place: place_in_matrix(index, self.width),
        })
    }

    /// The checked matrix of these columns, in this order and in the table's own memory.
    pub fn into_array(mut self, columns: &[usize]) -> Result<Array, Fault> {
        self.check(columns)?;

        let shape = vec![self.rows, columns.len()];
        let all_exist = columns.iter().all(|&column| column < self.width);
        if !all_exist || columns.len() > self.width {
            let length = self.rows * self.width;
            return Err(Fault::Shape { shape, length });
        }

        match &mut self.values {
            Values::F64(values) => keep_columns(values, self.width, columns),
            Values::F32(values) => keep_columns(values, self.width, columns),
        }
        Array::new(shape, self.values)
    }
}

/// `rows` must rise.
fn keep_rows<T: Copy>(values: &mut Vec<T>, width: usize, rows: impl Iterator<Item = usize>) {
    let mut length = 0;
    for row in rows {
        values.copy_within(row * width..(row + 1) * width, length);
        length += width;
    }
    values.truncate(length);
}

/// Closes the rows up in place. A row never moves to the right, so none is overwritten before it is read.
pub(crate) fn keep_columns<T: Copy>(values: &mut Vec<T>, width: usize, columns: &[usize]) {
    if columns.iter().copied().eq(0..width) {
        return;
    }

    let rows = values.len() / width;
    let new_width = columns.len();
    let mut kept = Vec::with_capacity(new_width);
    for row in 0..rows {
        kept.clear();
        kept.extend(columns.iter().map(|column| values[row * width + column]));
        values[row * new_width..][..new_width].copy_from_slice(&kept);
    }
    values.truncate(rows * new_width);
}
