//! What a plot shows.

use serde::{Deserialize, Serialize};

use crate::axis::{Axis, Span};
use crate::series::{Datum, Series, Style};
use crate::table::{Table, significant};

/// The significant digits of a number in a plot's table.
const TABLE_DIGITS: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Direction {
    Vertical,
    Horizontal,
}

/// A labelled line across the plot.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Mark {
    pub(crate) direction: Direction,
    pub(crate) value: f64,
    pub(crate) label: String,
}

/// Series on a pair of axes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Plot {
    pub(crate) title: String,
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    pub(crate) series: Vec<Series>,
    pub(crate) marks: Vec<Mark>,
    /// What the table has and the picture leaves out. It takes the place of a drawn series of the same label.
    #[serde(skip)]
    undrawn: Vec<Series>,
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
            undrawn: Vec::new(),
        }
    }

    /// Adds a series.
    pub fn add(&mut self, series: Series) {
        self.series.push(series);
    }

    /// Adds a series to the table alone, where it would crowd the picture.
    pub fn add_undrawn(&mut self, series: Series) {
        self.undrawn.push(series);
    }

    /// Adds a series whose intervals are in the table alone.
    pub fn add_without_intervals(&mut self, series: Series) {
        let data = series.data.iter().map(|datum| Datum::new(datum.x, datum.y)).collect();
        self.add(Series { data, ..series.clone() });
        self.add_undrawn(series);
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

    pub(crate) fn x_span(&self) -> Span {
        let values = self.series.iter().flat_map(|series| &series.data).map(|datum| datum.x);
        self.x.span(values.chain(self.marked(Direction::Vertical)))
    }

    /// The band of a line does not stretch the axis, and nor do points beyond a fixed end of the other axis.
    pub(crate) fn y_span(&self) -> Span {
        let x = self.x_span();
        let is_on_edge = |placed: f64| placed == f64::NEG_INFINITY && self.x.low.is_none();
        let is_shown = |placed: f64| (x.low..=x.high).contains(&placed) || is_on_edge(placed);
        let values = self.series.iter().flat_map(|series| {
            let is_line = matches!(series.style, Style::Dashed | Style::Fitted);
            let shown = series.data.iter().filter(move |datum| is_shown(self.x.place(datum.x)));
            shown.flat_map(move |datum| {
                if is_line {
                    [datum.y; 3]
                } else {
                    [datum.y, datum.low, datum.high]
                }
            })
        });
        self.y.span(values.chain(self.marked(Direction::Horizontal)))
    }

    fn marked(&self, direction: Direction) -> impl Iterator<Item = f64> {
        self.marks
            .iter()
            .filter(move |mark| mark.direction == direction)
            .map(|mark| mark.value)
    }

    /// The numbers of every named series.
    pub fn table(&self) -> Table {
        let mut table = Table::new(["series", "kind", "x", "y", "low", "high"]);
        let is_replaced = |drawn: &Series| self.undrawn.iter().any(|whole| whole.label == drawn.label);
        let drawn = self.series.iter().filter(|series| !is_replaced(series));
        for series in drawn.chain(&self.undrawn).filter(|series| !series.label.is_empty()) {
            let kind = match series.style {
                Style::AtLeast => "lower bound",
                Style::AtMost => "upper bound",
                Style::Rings | Style::LeftOfScale | Style::BelowScale => "marked",
                Style::Crosses => "no value",
                Style::Dashed | Style::Fitted | Style::Dotted => "line",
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
