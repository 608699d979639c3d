//! Small tables of text.

use serde::{Deserialize, Serialize};

/// The significant digits that tell any two `f64` apart.
const MOST_DIGITS: usize = 17;
/// The sizes that are written without an exponent.
const PLAIN_SIZES: std::ops::Range<f64> = 1e-4..1e9;

/// `value` to `digits` significant digits, without trailing zeros; empty if it is not finite. Below 10⁹, the whole
/// part is never rounded.
///
/// ```
/// use sindex_report::significant;
///
/// assert_eq!(significant(0.123456, 3), "0.123");
/// assert_eq!(significant(65536.0, 3), "65536");
/// assert_eq!(significant(1.234e-7, 3), "1.23e-7");
/// ```
pub fn significant(value: f64, digits: usize) -> String {
    if !value.is_finite() {
        return String::new();
    }
    if value == 0.0 {
        return "0".into();
    }

    let digits = digits.min(MOST_DIGITS);
    let decimals = digits.saturating_sub(1);
    let rounded: f64 = format!("{value:.decimals$e}").parse().unwrap_or(value);
    if !PLAIN_SIZES.contains(&value.abs()) {
        return format!("{rounded:e}");
    }
    if value.abs() >= 10f64.powi(digits as i32) {
        return format!("{value:.0}");
    }
    rounded.to_string()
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

    /// The characters in a column's longest cell.
    fn width(&self, column: usize) -> usize {
        let cells = self.lines().filter_map(|line| line.get(column));
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
    }
}

impl std::fmt::Display for Table {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let widths: Vec<usize> = (0..self.columns.len()).map(|column| self.width(column)).collect();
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
