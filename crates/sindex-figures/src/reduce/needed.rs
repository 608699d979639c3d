//! The samples or steps that a target needs.

use sindex_lab::Threshold;
use sindex_lab::stats::{self, Estimate, Finding};

/// What is needed to reach a target, or what is known when the measurements do not bracket it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Needed {
    Measured(Estimate),
    AtLeast(f64),
    AtMost(f64),
}

impl Needed {
    /// Where estimates in increasing x, as a monotone spline, reach `level`; `None` if there are none.
    pub(crate) fn crossing(points: &[(f64, Estimate)], level: f64) -> Option<Self> {
        let (&(first, _), &(last, _)) = points.first().zip(points.last())?;
        let estimate = stats::crossing_of_band(points, level);
        Some(match estimate.value {
            f64::INFINITY => Self::AtLeast(last),
            f64::NEG_INFINITY => Self::AtMost(first),
            _ => Self::Measured(estimate),
        })
    }

    /// `None` unless the search is over, with a value or a bound.
    pub(crate) fn found_by(search: &Threshold) -> Option<Self> {
        match search.finding? {
            Finding::Measured(estimate) => Some(Self::Measured(estimate)),
            Finding::AtLeast(bound) => Some(Self::AtLeast(bound)),
            Finding::AtMost(bound) => Some(Self::AtMost(bound)),
            Finding::NotMonotone | Finding::NoCrossing => None,
        }
    }

    /// The estimate, or the bound.
    pub(crate) fn value(self) -> f64 {
        match self {
            Self::Measured(estimate) => estimate.value,
            Self::AtLeast(bound) | Self::AtMost(bound) => bound,
        }
    }

    /// The same in another unit. `factor` is positive.
    pub(crate) fn scaled(self, factor: f64) -> Self {
        match self {
            Self::Measured(estimate) => Self::Measured(estimate.map(|value| factor * value)),
            Self::AtLeast(bound) => Self::AtLeast(factor * bound),
            Self::AtMost(bound) => Self::AtMost(factor * bound),
        }
    }
}

/// What is needed in one dimension.
#[derive(Debug, Clone, Copy)]
pub(crate) struct NeededAt {
    pub(crate) d: usize,
    pub(crate) needed: Needed,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unbracketed_targets_are_bounds() {
        let points = [(1.0, Estimate::around(0.2, 0.0)), (2.0, Estimate::around(0.4, 0.0))];
        assert_eq!(Needed::crossing(&points, 0.1), Some(Needed::AtMost(1.0)));
        assert_eq!(Needed::crossing(&points, 0.5), Some(Needed::AtLeast(2.0)));
    }
}
