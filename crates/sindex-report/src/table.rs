//! Small tables of text.

use serde::{Deserialize, Serialize};

/// `value` to `digits` significant digits, without trailing zeros; empty if it is not finite.
#[doc(hidden)]
pub fn significant(value: f64, digits: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", digits.clamp(1, 17) - 1).parse().unwrap_or(value);
    match value.abs() {
        size if !size.is_finite() => String::new(),
        0.0 => "0".into(),
        size if !(1e-4..1e9).contains(&size) => format!("{rounded:e}"),
        size if size >= 10f64.powi(digits as i32) => format!("{value:.0}"),
        _ => rounded.to_string(),
    }
}

/// Named columns and rows of text. It displays with aligned columns.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Table {
    pub(crate) columns: Vec<String>,
    pub(crate) rows: Vec<Vec<String>>,
}

impl Table {
    /// A table without rows.
    pub fn new(columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            columns: columns.into_iter().map(Into::into).collect(),
            rows: Vec::new(),
        }
    }

    /// Adds a row, padded or cut to the number of columns.
    pub fn push(&mut self, row: impl IntoIterator<Item = impl Into<String>>) {
        let cells = row.into_iter().map(Into::into).chain(std::iter::repeat(String::new()));
        self.rows.push(cells.take(self.columns.len()).collect());
    }

    /// The column names, then each row.
    pub fn lines(&self) -> impl Iterator<Item = &Vec<String>> {
        std::iter::once(&self.columns).chain(&self.rows)
    }
}

impl std::fmt::Display for Table {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let width = |column: usize| {
            self.lines()
                .filter_map(|line| line.get(column))
                .map(|cell| cell.chars().count())
                .max()
                .unwrap_or(0)
        };
        let widths: Vec<usize> = (0..self.columns.len()).map(width).collect();
        for line in self.lines() {
            let cells: Vec<String> = line
                .iter()
                .zip(&widths)
                .map(|(cell, &width)| format!("{cell:width$}"))
                .collect();
            writeln!(f, "{}", cells.join("  ").trim_end())?;
        }
        Ok(())
    }
}
