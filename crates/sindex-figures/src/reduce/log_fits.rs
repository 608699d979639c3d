//! What is needed against d, fitted by a + b·ln d.

use sindex_lab::stats::{Estimate, Line};
use sindex_report::{Color, Datum, Plot, Series, Table, significant};

use crate::reduce::needed::{Needed, NeededAt};
use crate::reduce::points::datum;
use crate::reduce::words::bracketed;

const COLUMNS: [&str; 7] = [
    "series",
    "b",
    "b low",
    "b high",
    "a",
    "points fitted",
    "bounds left out",
];

/// Several labelled series on one plot, each with its fit. Bounds are drawn, and stay out of the fits.
pub(crate) struct LogFits {
    pub(crate) plot: Plot,
    table: Table,
    /// Each series' label and slope, in words.
    slopes: Vec<String>,
    has_lower_bounds: bool,
    has_upper_bounds: bool,
}

/// The finished fits, in three forms.
pub(crate) struct FitSummary {
    pub(crate) plot: Plot,
    pub(crate) table: Table,
    /// A sentence that gives each slope.
    pub(crate) slopes: String,
}

impl LogFits {
    pub(crate) fn new(plot: Plot) -> Self {
        Self {
            plot,
            table: Table::new(COLUMNS),
            slopes: Vec::new(),
            has_lower_bounds: false,
            has_upper_bounds: false,
        }
    }

    /// Fits, tabulates and draws one series.
    pub(crate) fn add(&mut self, label: &str, color: Color, points: &[NeededAt]) {
        let points = SortedPoints::new(points);
        let line = points.fit();

        self.table.push(table_row(label, line, &points));
        let slope = line.map_or("too few points".into(), |line| bracketed(line.slope));
        self.slopes.push(format!("{label}: {slope}"));

        self.draw(label, color, line, points);
    }

    fn draw(&mut self, label: &str, color: Color, line: Option<Line>, points: SortedPoints) {
        if let Some(line) = line {
            let fitted = points.measured.iter().map(|&(d, _)| datum(d, line.at(d.ln())));
            let fit = Series::dashed(fitted).named(format!("fit, {label}"));
            self.plot.add(fit.colored(color));
        }

        self.has_lower_bounds |= !points.lower_bounds.is_empty();
        self.has_upper_bounds |= !points.upper_bounds.is_empty();
        points.draw(&mut self.plot, label, color);
    }

    /// Ends the legend with a key for each kind of bound that was drawn.
    pub(crate) fn finish(mut self) -> FitSummary {
        if self.has_lower_bounds {
            self.plot.add(Series::at_least([]).labelled("at least"));
        }
        if self.has_upper_bounds {
            self.plot.add(Series::at_most([]).labelled("at most"));
        }
        FitSummary {
            plot: self.plot,
            table: self.table,
            slopes: format!("The slope b of a + b·ln d is, for {}.", self.slopes.join("; for ")),
        }
    }
}

/// The points of a series against d, sorted by what is known of them.
#[derive(Default)]
pub(crate) struct SortedPoints {
    measured: Vec<(f64, Estimate)>,
    lower_bounds: Vec<Datum>,
    upper_bounds: Vec<Datum>,
}

impl SortedPoints {
    pub(crate) fn new(points: &[NeededAt]) -> Self {
        let mut sorted = Self::default();
        for point in points {
            let d = point.d as f64;
            match point.needed {
                Needed::Measured(estimate) => sorted.measured.push((d, estimate)),
                Needed::AtLeast(bound) => sorted.lower_bounds.push(Datum::new(d, bound)),
                Needed::AtMost(bound) => sorted.upper_bounds.push(Datum::new(d, bound)),
            }
        }
        sorted
    }

    /// Draws the measured points, and the bounds beside them.
    pub(crate) fn draw(self, plot: &mut Plot, label: &str, color: Color) {
        let measured = self.measured.iter().map(|&(d, estimate)| datum(d, estimate));
        plot.add(Series::points(measured).labelled(label).colored(color));
        for bounds in [Series::at_least(self.lower_bounds), Series::at_most(self.upper_bounds)] {
            plot.add(bounds.named(label).colored(color));
        }
    }

    /// a + b·ln d through the measured points.
    pub(crate) fn fit(&self) -> Option<Line> {
        let against_log: Vec<_> = self.measured.iter().map(|&(d, estimate)| (d.ln(), estimate)).collect();
        Line::fit(&against_log)
    }
}

/// A series under [`COLUMNS`].
fn table_row(label: &str, line: Option<Line>, points: &SortedPoints) -> Vec<String> {
    let numbers = line.map(|line| [line.slope.value, line.slope.low, line.slope.high, line.intercept]);
    let numbers = numbers.map(|numbers| numbers.map(|number| significant(number, 3)));
    let bounds = points.lower_bounds.len() + points.upper_bounds.len();

    let mut row = vec![label.to_string()];
    row.extend(numbers.unwrap_or_default());
    row.push(points.measured.len().to_string());
    row.push(bounds.to_string());
    row
}

#[cfg(test)]
mod tests {
    use sindex_report::Axis;

    use super::*;

    #[test]
    fn bounds_stay_out_of_the_fit() {
        let on_the_line = |d: usize| NeededAt {
            d,
            needed: Needed::Measured(Estimate::around(1.0 + 2.0 * (d as f64).ln(), 0.0)),
        };
        let bound = NeededAt {
            d: 99,
            needed: Needed::AtLeast(1.0),
        };

        let mut fits = LogFits::new(Plot::new("", Axis::log2(""), Axis::linear("")));
        fits.add(
            "line",
            Color::Ink,
            &[on_the_line(2), on_the_line(8), on_the_line(9), bound],
        );

        let table = fits.finish().table;
        assert_eq!(table.lines().last().unwrap(), &["line", "2", "2", "2", "1", "3", "1"]);
    }
}
