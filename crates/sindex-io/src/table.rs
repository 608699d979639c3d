//! Rows of numbers whose columns may have names.

use crate::error::excerpt;
use crate::{Array, Fault, Values};

/// A matrix with what its file says about the columns, which count from 0 here and from 1 in messages.
///
/// A cell that is not a number reads as NaN, and is a fault only in a column that is [checked](Table::check).
#[derive(Debug, Clone)]
pub struct Table {
    pub(crate) rows: usize,
    pub(crate) columns: Vec<Column>,
    pub(crate) width: usize,
    pub(crate) values: Values,
    pub(crate) names: Option<Vec<String>>,
    pub(crate) notes: Vec<String>,
    pub(crate) may_start_with_header: bool,
}

/// What is known about a column of a text file.
#[derive(Debug, Clone, Default)]
pub(crate) struct Column {
    /// Its place in the file, where empty columns count.
    pub(crate) place: usize,
    /// The line of its first bad cell, and what is wrong with it.
    pub(crate) flaw: Option<(usize, String)>,
}

impl From<Array> for Table {
    /// The first axis gives the rows, so a vector is one column.
    fn from(array: Array) -> Self {
        let rows = array.shape().first().copied().unwrap_or(1);
        // An empty array may claim any width.
        let width = if rows == 0 {
            0
        } else {
            array
                .shape()
                .iter()
                .skip(1)
                .fold(1, |all, &size| size.saturating_mul(all))
        };
        Self {
            rows,
            width,
            columns: Vec::new(),
            values: array.into_values(),
            names: None,
            notes: Vec::new(),
            may_start_with_header: false,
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
    #[doc(hidden)]
    pub fn may_start_with_header(&self) -> bool {
        self.may_start_with_header
    }

    /// The values down a column. There are none past the last column.
    pub fn column(&self, column: usize) -> impl Iterator<Item = f64> + '_ {
        let rows = if column < self.width { self.rows } else { 0 };
        (0..rows).filter_map(move |row| self.values.get(row * self.width + column))
    }

    /// The column that is at this place in the file, counting from 1 and including empty columns.
    #[doc(hidden)]
    pub fn numbered(&self, number: usize) -> Option<usize> {
        (0..self.width).find(|&column| self.place(column) + 1 == number)
    }

    /// A column as messages name it, such as ``column 3 (`y`)``.
    #[doc(hidden)]
    pub fn describe(&self, column: usize) -> String {
        let number = self.place(column).saturating_add(1);
        match self
            .names()
            .and_then(|names| names.get(column))
            .filter(|name| !name.is_empty())
        {
            Some(name) => format!("column {number} (`{}`)", excerpt(name)),
            None => format!("column {number}"),
        }
    }

    fn place(&self, column: usize) -> usize {
        self.columns.get(column).map_or(column, |column| column.place)
    }

    /// Names the first cell of these columns that is not a finite number.
    #[doc(hidden)]
    pub fn check(&self, columns: &[usize]) -> Result<(), Fault> {
        let flaws = columns
            .iter()
            .filter_map(|&column| Some((self.columns.get(column)?.flaw.as_ref()?, column)));
        if let Some(((line, problem), column)) = flaws.min_by_key(|&((line, _), column)| (line, column)) {
            return Err(Fault::Cell {
                line: *line,
                column: self.describe(column),
                problem: problem.clone(),
            });
        }
        let mut wanted = vec![false; self.width];
        columns
            .iter()
            .filter(|&&column| column < self.width)
            .for_each(|&column| wanted[column] = true);
        let Some((at, value)) = self.values.not_finite().find(|(at, _)| wanted[at % self.width]) else {
            return Ok(());
        };
        let place = format!(
            "row {}, column {} (counting from 1)",
            at / self.width + 1,
            at % self.width + 1
        );
        Err(Fault::NotFinite {
            name: "array".into(),
            value,
            place,
        })
    }

    /// The checked matrix of these columns, in this order and in the table's own memory.
    pub fn into_array(mut self, columns: &[usize]) -> Result<Array, Fault> {
        self.check(columns)?;
        if columns.len() > self.width || columns.iter().any(|&column| column >= self.width) {
            return Err(Fault::Shape {
                shape: vec![self.rows, columns.len()],
                length: self.rows * self.width,
            });
        }
        match &mut self.values {
            Values::F64(values) => keep_columns(values, self.width, columns),
            Values::F32(values) => keep_columns(values, self.width, columns),
        }
        Array::new(vec![self.rows, columns.len()], self.values)
    }
}

/// Closes the rows up in place. A row never moves to the right, so none is overwritten before it is read.
pub(crate) fn keep_columns<T: Copy>(values: &mut Vec<T>, width: usize, columns: &[usize]) {
    if columns.iter().copied().eq(0..width) {
        return;
    }
    let (rows, mut kept) = (values.len() / width, Vec::with_capacity(columns.len()));
    for row in 0..rows {
        kept.clear();
        kept.extend(columns.iter().map(|column| values[row * width + column]));
        values[row * kept.len()..][..kept.len()].copy_from_slice(&kept);
    }
    values.truncate(rows * columns.len());
}
