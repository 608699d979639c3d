//! The samples or steps that a target needs.

use sindex_lab::stats::{self, Estimate};

/// What is needed to reach a target, or what is known when the measurements do not bracket it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Needed {
    Measured(Estimate),
    AtLeast(f64),
    AtMost(f64),
}

impl Needed {
    /// Where the mean of each group, as a monotone spline in `xs`, reaches `level`.
    pub(crate) fn crossing(xs: &[f64], groups: &[Vec<f64>], level: f64) -> Self {
        let estimate = stats::crossing(xs, groups, level);
        match estimate.value {
            f64::INFINITY => Self::AtLeast(xs.last().copied().unwrap_or(0.0)),
            f64::NEG_INFINITY => Self::AtMost(xs.first().copied().unwrap_or(0.0)),
            _ => Self::Measured(estimate),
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
        let groups = [vec![0.2, 0.2], vec![0.4, 0.4]];
        assert_eq!(Needed::crossing(&[1.0, 2.0], &groups, 0.1), Needed::AtMost(1.0));
        assert_eq!(Needed::crossing(&[1.0, 2.0], &groups, 0.5), Needed::AtLeast(2.0));
    }
}
