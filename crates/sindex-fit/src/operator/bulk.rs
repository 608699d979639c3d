//! Where nearly all values of a column, or of an index, lie.

use std::ops::RangeInclusive;

/// One value in this many is left out at each end, and at least one.
const VALUES_PER_TRIMMED: usize = 100;
/// Fewer values, such as doses a decade apart, do not show what is usual.
const LEAST_VALUES: usize = 20;
/// A value is far if it lies this many widths of the bulk beyond it. For a normal law that is 16 deviations.
const FAR_WIDTHS: f64 = 3.0;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Bulk {
    low: f64,
    high: f64,
}

impl Bulk {
    /// None for few values, or if nearly all are equal, as in the indicator of a rare level.
    pub(crate) fn of(values: &[f64]) -> Option<Self> {
        if values.len() < LEAST_VALUES {
            return None;
        }
        let trimmed = (values.len() / VALUES_PER_TRIMMED).max(1);
        let mut copy = values.to_vec();
        let mut ranked = |place: usize| *copy.select_nth_unstable_by(place, f64::total_cmp).1;
        let (low, high) = (ranked(trimmed), ranked(values.len() - 1 - trimmed));
        (high > low).then_some(Self { low, high })
    }

    pub(crate) fn width(self) -> f64 {
        self.high - self.low
    }

    /// The values that are not far.
    pub(crate) fn reach(self) -> RangeInclusive<f64> {
        let margin = FAR_WIDTHS * self.width();
        self.low - margin..=self.high + margin
    }
}
