//! What a heat map shows.

use serde::{Deserialize, Serialize};

use super::side::Side;

/// Coloured cells, each named by its column and row.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct HeatMap {
    pub(crate) title: String,
    pub(crate) columns: Side,
    pub(crate) rows: Side,
    /// Row by row.
    pub(super) cells: Vec<Vec<HeatCell>>,
    /// The ends of the colour bar, if it is shared with other maps.
    pub(crate) color_range: Option<(f64, f64)>,
}

/// What is known in one cell. Only a value gets a colour.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HeatCell {
    /// A value.
    Value(f64),
    /// A value to which some trials did not contribute in full.
    Incomplete(f64),
    /// A lower bound.
    AtLeast(f64),
    /// Every trial diverged.
    Diverged,
    /// Nothing.
    Missing,
}

impl HeatCell {
    pub(super) fn value(self) -> Option<f64> {
        match self {
            Self::Value(value) | Self::Incomplete(value) => Some(value),
            Self::AtLeast(_) | Self::Diverged | Self::Missing => None,
        }
    }

    fn missing_unless_finite(self) -> Self {
        match self.value() {
            Some(value) if !value.is_finite() => Self::Missing,
            _ => self,
        }
    }
}

impl HeatMap {
    /// `columns` and `rows` are each an axis label and the names along it.
    pub fn new(
        title: impl Into<String>,
        columns: (String, Vec<String>),
        rows: (String, Vec<String>),
        cell: impl Fn(usize, usize) -> HeatCell,
    ) -> Self {
        let columns = Side::new(columns);
        let rows = Side::new(rows);
        let row_cells = |row| {
            let cells = (0..columns.names.len()).map(|column| cell(column, row));
            cells.map(HeatCell::missing_unless_finite).collect()
        };
        Self {
            title: title.into(),
            cells: (0..rows.names.len()).map(row_cells).collect(),
            columns,
            rows,
            color_range: None,
        }
    }

    /// Places the columns at these numbers, on a linear or a logarithmic scale. Without one number for each column,
    /// in increasing order, they are equally spaced names.
    pub fn with_columns_at(mut self, positions: &[f64]) -> Self {
        self.columns.place_at(positions);
        self
    }

    /// The same for the rows.
    pub fn with_rows_at(mut self, positions: &[f64]) -> Self {
        self.rows.place_at(positions);
        self
    }
}
