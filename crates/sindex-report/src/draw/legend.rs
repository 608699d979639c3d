//! The legend: a key and a label for each series that has one.

use crate::canvas::{Canvas, Frame, Point, TICK, TextAnchor, WHITE, Words};
use crate::plot::Plot;
use crate::series::{Series, Style};
use crate::text::{LEGEND_SIZE, width_of};

const ROW: f64 = 12.0;
const KEY_WIDTH: f64 = 16.0;
const COLUMN_GAP: f64 = 9.0;
/// The key of a histogram, as a share of a row's height.
const SWATCH: f64 = 0.6;
const SWATCH_OPACITY: f64 = 0.45;

/// The entries in columns, each of which is read downwards.
#[derive(Clone)]
pub(crate) struct Legend<'a> {
    entries: Vec<&'a Series>,
    rows: usize,
}

impl<'a> Legend<'a> {
    /// In one column.
    pub(crate) fn of(plot: &'a Plot) -> Self {
        let entries: Vec<&Series> = plot.series.iter().filter(|series| series.in_legend).collect();
        Self {
            rows: entries.len().max(1),
            entries,
        }
    }

    pub(crate) fn in_columns(&self, columns: usize) -> Self {
        Self {
            entries: self.entries.clone(),
            rows: self.entries.len().div_ceil(columns).max(1),
        }
    }

    /// In as few rows as fit this width.
    pub(crate) fn across(&self, width: f64) -> Self {
        let mut layouts = (1..=self.entries.len()).rev().map(|columns| self.in_columns(columns));
        layouts
            .find(|legend| legend.width() <= width)
            .unwrap_or_else(|| self.in_columns(1))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(crate) fn says_the_same_as(&self, other: &Self) -> bool {
        let said = |series: &&'a Series| (&series.label, &series.color, series.style);
        self.entries.iter().map(said).eq(other.entries.iter().map(said))
    }

    fn column_width(column: &[&Series]) -> f64 {
        let labels = column.iter().map(|series| width_of(&series.label, LEGEND_SIZE));
        KEY_WIDTH + TICK + labels.fold(0.0, f64::max) + COLUMN_GAP
    }

    pub(crate) fn width(&self) -> f64 {
        (self.entries.chunks(self.rows).map(Self::column_width).sum::<f64>() - COLUMN_GAP).max(0.0)
    }

    pub(crate) fn height(&self) -> f64 {
        ROW * self.rows.min(self.entries.len()) as f64
    }

    /// From its top left corner, on white, which hides the grid.
    pub(crate) fn draw(&self, canvas: &mut Canvas, (mut left, top): Point) {
        let area = Frame::between((left, top), (left + self.width(), top + self.height()));
        canvas.shape(&area.corners(), Some((WHITE, 1.0)), None);

        for column in self.entries.chunks(self.rows) {
            for (row, series) in column.iter().enumerate() {
                let y = top + ROW * (row as f64 + 0.5);
                draw_key(canvas, series, (left, y));
                canvas.write(
                    Words::new(&series.label, TextAnchor::Start).sized(LEGEND_SIZE),
                    (left + KEY_WIDTH + TICK, y),
                );
            }
            left += Self::column_width(column);
        }
    }
}

fn draw_key(canvas: &mut Canvas, series: &Series, (left, y): Point) {
    let right = left + KEY_WIDTH;
    series.draw_line(canvas, &[(left, y), (right, y)]);
    if series.has_markers() {
        series.draw_marker(canvas, (left.midpoint(right), y));
    }
    if series.style == Style::Bars {
        let swatch = Frame::between((left, y - SWATCH * ROW / 2.0), (right, y + SWATCH * ROW / 2.0));
        canvas.shape(&swatch.corners(), Some((&series.color, SWATCH_OPACITY)), None);
    }
}
