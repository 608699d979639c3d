//! What a plot shows.

use crate::axis::Axis;
use crate::series::{Series, Style};
use crate::table::{Table, significant};

/// The significant digits of a number in a plot's table.
const TABLE_DIGITS: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    Vertical,
    Horizontal,
}

/// A labelled line across the plot.
#[derive(Debug, Clone)]
pub(crate) struct Mark {
    pub(crate) direction: Direction,
    pub(crate) value: f64,
    pub(crate) label: String,
}

/// Series on a pair of axes.
#[derive(Debug, Clone)]
pub struct Plot {
    pub(crate) title: String,
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    pub(crate) series: Vec<Series>,
    pub(crate) marks: Vec<Mark>,
}

impl Plot {
    /// An empty plot.
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self {
            title: title.into(),
            x,
            y,
            series: Vec::new(),
            marks: Vec::new(),
        }
    }

    /// Adds a series.
    pub fn add(&mut self, series: Series) {
        self.series.push(series);
    }

    /// The plot with one more series.
    pub fn with(mut self, series: Series) -> Self {
        self.add(series);
        self
    }

    /// Draws a labelled vertical line.
    pub fn mark_x(&mut self, value: f64, label: impl Into<String>) {
        self.marks.push(Mark {
            direction: Direction::Vertical,
            value,
            label: label.into(),
        });
    }

    /// Draws a labelled horizontal line.
    pub fn mark_y(&mut self, value: f64, label: impl Into<String>) {
        self.marks.push(Mark {
            direction: Direction::Horizontal,
            value,
            label: label.into(),
        });
    }

    /// The title.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The numbers of every named series.
    pub fn table(&self) -> Table {
        let mut table = Table::new(["series", "kind", "x", "y", "low", "high"]);
        for series in self.series.iter().filter(|series| !series.label.is_empty()) {
            let kind = match series.style {
                Style::AtLeast => "lower bound",
                Style::AtMost => "upper bound",
                Style::Rings => "marked",
                Style::Crosses => "no value",
                Style::Dashed | Style::Dotted => "line",
                Style::Curve | Style::Points | Style::Cloud | Style::Bars => "measured",
            };
            for datum in &series.data {
                let numbers = [datum.x, datum.y, datum.low, datum.high].map(|value| significant(value, TABLE_DIGITS));
                table.push([series.label.clone(), kind.into()].into_iter().chain(numbers));
            }
        }
        table
    }
}
