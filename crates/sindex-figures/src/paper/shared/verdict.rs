//! Whether a figure of the paper reproduces.

use std::fmt;

use sindex_lab::stats::Estimate;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reproduced {
    Yes,
    /// The intervals allow either answer.
    Undecided,
    No,
}

impl Reproduced {
    /// Of the claim that each of `values` is above 0. One that could not be measured leaves it open.
    pub(crate) fn if_positive(values: impl Iterator<Item = Option<Estimate>> + Clone) -> Self {
        if values.clone().flatten().any(|value| value.high <= 0.0) {
            return Self::No;
        }
        let mut is_shown = values
            .map(|value| value.is_some_and(|value| value.low > 0.0))
            .peekable();
        if is_shown.peek().is_some() && is_shown.all(|is_shown| is_shown) {
            Self::Yes
        } else {
            Self::Undecided
        }
    }
}

/// Completes “Figure 1(b) …”.
impl fmt::Display for Reproduced {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Yes => "reproduces",
            Self::Undecided => "is undecided by these trials",
            Self::No => "does not reproduce",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_intervals_above_zero_reproduce() {
        let of = |values: &[Option<f64>]| {
            Reproduced::if_positive(
                values
                    .iter()
                    .map(|value| value.map(|value| Estimate::around(value, 1.0))),
            )
        };

        assert_eq!(of(&[Some(2.0), Some(3.0)]), Reproduced::Yes);
        assert_eq!(of(&[Some(2.0), Some(-1.5)]), Reproduced::No);
        for open in [&[Some(2.0), Some(0.5)][..], &[Some(2.0), None], &[]] {
            assert_eq!(of(open), Reproduced::Undecided);
        }
    }
}
