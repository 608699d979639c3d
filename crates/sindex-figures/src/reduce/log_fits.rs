//! What is needed against d or another setting, fitted by a + b·ln d or by a power.

use sindex_lab::stats::{Estimate, Line};
use sindex_report::{Color, Datum, Plot, Series, Table, significant};

use crate::reduce::law::{FittedLaw, Law};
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
    law: Law,
    /// The name of the horizontal axis.
    x: String,
    table: Table,
    /// Each series' label, and its b if there were points enough.
    coefficients: Vec<(String, Option<Estimate>)>,
    has_lower_bounds: bool,
    has_upper_bounds: bool,
}

/// The finished fits, in three forms.
pub(crate) struct FitSummary {
    pub(crate) plot: Plot,
    pub(crate) table: Table,
    /// A sentence that gives each slope.
    pub(crate) slopes: String,
    pub(crate) coefficients: Vec<(String, Option<Estimate>)>,
}

impl LogFits {
    pub(crate) fn new(plot: Plot) -> Self {
        Self {
            plot,
            law: Law::Log,
            x: "d".into(),
            table: Table::new(COLUMNS),
            coefficients: Vec::new(),
            has_lower_bounds: false,
            has_upper_bounds: false,
        }
    }

    pub(crate) fn with_law(self, law: Law) -> Self {
        Self { law, ..self }
    }

    pub(crate) fn against(self, x: &str) -> Self {
        Self { x: x.into(), ..self }
    }

    /// Fits, tabulates and draws one series.
    pub(crate) fn add(&mut self, label: &str, color: Color, points: &[NeededAt]) {
        self.add_sorted(label, color, SortedPoints::new(points), Some(self.law));
    }

    /// The same with this `law`. Without one the points are joined.
    pub(crate) fn add_sorted(&mut self, label: &str, color: Color, points: SortedPoints, law: Option<Law>) {
        self.has_lower_bounds |= !points.lower_bounds.is_empty();
        self.has_upper_bounds |= !points.upper_bounds.is_empty();
        let Some(law) = law else {
            return points.draw_joined(&mut self.plot, label, color);
        };
        self.law = law;
        let fitted = points.fit(law);

        self.table
            .push(table_row(label, fitted.map(|fitted| fitted.line), &points));
        self.coefficients
            .push((label.into(), fitted.map(|fitted| fitted.line.slope)));
        if let Some(fitted) = fitted {
            self.plot
                .add(fitted.series().named(format!("fit, {label}")).colored(color));
        }
        points.draw(&mut self.plot, label, color);
    }

    /// Ends the legend with a key for the fits, and for each kind of bound that was drawn.
    pub(crate) fn finish(mut self) -> FitSummary {
        if self.coefficients.iter().any(|(_, b)| b.is_some()) {
            self.plot.add(Series::fitted([]).labelled("fit").colored(Color::Ink));
        }
        if self.has_lower_bounds {
            self.plot
                .add(Series::at_least([]).labelled("at least").colored(Color::Ink));
        }
        if self.has_upper_bounds {
            self.plot
                .add(Series::at_most([]).labelled("at most").colored(Color::Ink));
        }
        FitSummary {
            plot: self.plot,
            table: self.table,
            slopes: describe_coefficients(self.law, &self.x, &self.coefficients),
            coefficients: self.coefficients,
        }
    }
}

/// The b of a + b·ln d through the measured points.
pub(crate) fn slope_in_log_d(points: &[NeededAt]) -> Option<Estimate> {
    Some(SortedPoints::new(points).fit(Law::Log)?.line.slope)
}

/// A sentence that gives the b of each series, for an x of this name.
pub(crate) fn describe_coefficients(law: Law, x: &str, coefficients: &[(String, Option<Estimate>)]) -> String {
    let of_series =
        |(label, b): &(String, Option<Estimate>)| format!("{label}: {}", b.map_or("too few points".into(), bracketed));
    let all: Vec<String> = coefficients.iter().map(of_series).collect();
    format!("The {} is, for {}.", law.coefficient(x), all.join("; for "))
}

/// The points of a series, sorted by what is known of them.
#[derive(Default)]
pub(crate) struct SortedPoints {
    measured: Vec<(f64, Estimate)>,
    lower_bounds: Vec<Datum>,
    upper_bounds: Vec<Datum>,
}

impl SortedPoints {
    pub(crate) fn new(points: &[NeededAt]) -> Self {
        Self::of(points.iter().map(|point| (point.d as f64, point.needed)))
    }

    /// Points against any x.
    pub(crate) fn of(points: impl IntoIterator<Item = (f64, Needed)>) -> Self {
        let mut sorted = Self::default();
        for (x, needed) in points {
            match needed {
                Needed::Measured(estimate) => sorted.measured.push((x, estimate)),
                Needed::AtLeast(bound) => sorted.lower_bounds.push(Datum::new(x, bound)),
                Needed::AtMost(bound) => sorted.upper_bounds.push(Datum::new(x, bound)),
            }
        }
        sorted
    }

    /// Draws the measured points with their 95% intervals, and the bounds beside them.
    pub(crate) fn draw(self, plot: &mut Plot, label: &str, color: Color) {
        self.draw_as(Series::points, plot, label, color);
    }

    /// The same, with a line through the measured points.
    pub(crate) fn draw_joined(self, plot: &mut Plot, label: &str, color: Color) {
        self.draw_as(Series::curve, plot, label, color);
    }

    fn draw_as(self, style: fn(Vec<Datum>) -> Series, plot: &mut Plot, label: &str, color: Color) {
        let measured = self
            .measured
            .iter()
            .map(|&(x, estimate)| datum(x, estimate.with_usual_interval()));
        plot.add(style(measured.collect()).labelled(label).colored(color));
        for bounds in [Series::at_least(self.lower_bounds), Series::at_most(self.upper_bounds)] {
            plot.add(bounds.named(label).colored(color));
        }
    }

    /// The law through the measured points.
    pub(crate) fn fit(&self, law: Law) -> Option<FittedLaw> {
        law.fit(&self.measured)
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
