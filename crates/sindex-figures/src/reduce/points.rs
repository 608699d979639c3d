//! Points to plot, and where they lie.

use sindex_lab::stats::Estimate;
use sindex_report::Datum;

/// An estimate at `x`, with its interval.
pub(crate) fn datum(x: f64, estimate: Estimate) -> Datum {
    Datum::new(x, estimate.value).within(estimate.low, estimate.high)
}

/// A mean or a median at `x`, within one standard error if it has one.
pub(crate) fn with_error(x: f64, estimate: Estimate) -> Datum {
    estimate
        .within_one_error()
        .map_or(Datum::new(x, estimate.value), |within| datum(x, within))
}

/// The ends of equal `intervals` from `first` to `last`.
pub fn spaced(first: f64, last: f64, intervals: u32) -> Vec<f64> {
    let at = |index: u32| first + (last - first) * f64::from(index) / f64::from(intervals);
    (0..=intervals).map(at).collect()
}

/// The least and the greatest of some values. Of no values, `low` is above `high`.
#[derive(Debug, Clone, Copy)]
pub struct Extent {
    /// The least.
    pub low: f64,
    /// The greatest.
    pub high: f64,
}

impl Extent {
    /// NaN is passed over.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut low = f64::MAX;
        let mut high = f64::MIN;
        for value in values {
            low = low.min(value);
            high = high.max(value);
        }
        Self { low, high }
    }
}
