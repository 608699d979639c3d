//! The marks on a plot for what is no plain value.

use sindex_report::{Color, Datum, Plot, Series};

use crate::plots::sweep::measure::Reading;

/// A reading at its place on the horizontal axis.
#[derive(Debug, Clone, Copy)]
pub(super) struct ReadingAt {
    pub(super) x: f64,
    pub(super) reading: Reading,
}

impl ReadingAt {
    pub(super) fn bound(&self) -> Option<Datum> {
        match self.reading {
            Reading::AtLeast(bound) => Some(Datum::new(self.x, bound)),
            _ => None,
        }
    }

    fn incomplete(&self) -> Option<Datum> {
        match self.reading {
            Reading::Incomplete(estimate) => Some(Datum::new(self.x, estimate.value)),
            _ => None,
        }
    }

    fn diverged(&self) -> Option<f64> {
        (self.reading == Reading::Diverged).then_some(self.x)
    }
}

/// Marks the readings of one curve.
pub(super) fn add_marks(plot: &mut Plot, readings: &[ReadingAt], color: Color) {
    for marks in [
        Series::at_least(readings.iter().filter_map(ReadingAt::bound)),
        Series::rings(readings.iter().filter_map(ReadingAt::incomplete)),
        Series::crosses(readings.iter().filter_map(ReadingAt::diverged)),
    ] {
        plot.add(marks.colored(color));
    }
}

/// Ends the legend with each kind of mark that some curve has.
pub(super) fn add_key(plot: &mut Plot, curves: &[Vec<ReadingAt>]) {
    let readings = || curves.iter().flatten();
    if readings().any(|at| at.bound().is_some()) {
        plot.add(Series::at_least([]).labelled("censored: at least").colored(Color::Ink));
    }
    if readings().any(|at| at.incomplete().is_some()) {
        plot.add(Series::rings([]).labelled("some trials lost").colored(Color::Ink));
    }
    if readings().any(|at| at.diverged().is_some()) {
        plot.add(Series::crosses([]).labelled("diverged").colored(Color::Ink));
    }
}
