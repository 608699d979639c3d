//! Whether the rows that were fitted show that the link bends. A direction that is free to turn can chase a few rows,
//! and the curve then predicts worse than a straight line.

use sindex_model::vector::{norm, sum};

use crate::error::FitError;
use crate::learned::index::Index;
use crate::learned::search::Learned;
use crate::learned::smoother::Bending;
use crate::learned::starts::regression;
use crate::learned::white::White;
use crate::learned::working::Working;
use crate::progress::Progress;
use crate::samples::pooled::Pooled;
use crate::vector::{centred, differences};

/// The least gain in the score that counts. A straight link exceeds it about once in twenty times.
const LEAST_GAIN: f64 = 2.71;
/// A curve with fewer degrees of freedom than a cubic is too stiff to chase rows.
const GENTLE_FREEDOM: f64 = 4.0;
/// The gain is spread over many rows if it is this many standard deviations of their shares in it.
const SPREAD_DEVIATIONS: f64 = 4.0;
/// With this many rows for each unknown, a few rows cannot turn the direction far.
const AMPLE_ROWS_PER_UNKNOWN: f64 = 100.0;
/// From least squares, the straight link's direction needs only to follow the weights.
const STRAIGHT_STEPS: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Curvature {
    Absent,
    /// Only held-out rows can tell.
    Doubtful,
    Plain,
}

impl Curvature {
    pub(crate) fn of(samples: Pooled, white: &White, curved: &Learned, progress: &Progress) -> Result<Self, FitError> {
        let (x, working) = (&white.rows, &curved.working);
        let straight = Index::new(x, working, regression(x, working), Bending::Straight)?;
        let straight = straight.descend(x, working, STRAIGHT_STEPS, progress)?;
        if straight.smooth.score - curved.index.smooth.score < LEAST_GAIN {
            return Ok(Self::Absent);
        }

        // Rows that may share their noise are one piece of evidence.
        let (units, unit_of) = samples.numbered_units();
        let independent = if samples.groups().is_some() {
            units as f64
        } else {
            working.observations
        };
        let row_gains = differences(
            &unseen_losses(&straight, working, independent),
            &unseen_losses(&curved.index, working, independent),
        );
        let mut gains = vec![0.0; units];
        unit_of
            .into_iter()
            .zip(row_gains)
            .for_each(|(unit, gain)| gains[unit] += gain);

        let is_spread =
            sum(&gains) > SPREAD_DEVIATIONS * norm(&centred(&gains)) && independent > curved.index.unknowns();
        let is_ample = independent >= AMPLE_ROWS_PER_UNKNOWN * curved.index.unknowns();
        let is_gentle = curved.index.smooth.degrees_of_freedom < GENTLE_FREEDOM;
        Ok(if is_spread || is_ample || is_gentle {
            Self::Plain
        } else {
            Self::Doubtful
        })
    }
}

/// The share of the labels' variance that least squares on the columns explains.
pub(crate) fn straight_r_squared(white: &White, samples: Pooled) -> f64 {
    // The columns and the targets have variance 1, under weights of mean 1.
    (norm(&regression(&white.rows, &Working::of_labels(samples))) / samples.n() as f64).powi(2)
}

/// Each row's squared error had it been left out, if all leverages were equal.
fn unseen_losses(index: &Index, working: &Working, independent_rows: f64) -> Vec<f64> {
    let share_left = 1.0 - index.unknowns() / independent_rows;
    let rows = index.residuals(working).into_iter().zip(&working.weights);
    rows.map(|(residual, weight)| weight * (residual / share_left).powi(2))
        .collect()
}
