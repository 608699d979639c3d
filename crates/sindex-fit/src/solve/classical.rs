//! What the solvers that the default is compared with have in common.
//!
//! They are published for uncorrelated columns and a θ of length 1. So they see amplitudes of mean square 1, and a
//! design that is whitened if need be.

use sindex_model::Design;
use sindex_model::vector::norm;

use crate::error::FitError;
use crate::observation::amplitudes::{Amplitude, Amplitudes};
use crate::observation::guess::Guess;
use crate::observation::response::Extras;
use crate::problem::candidate::Candidate;
use crate::problem::instance::Problem;
use crate::problem::stop::StopReason;
use crate::vector::times;

/// Enough starts to show whether they agree.
pub(super) const DEFAULT_STARTS: usize = 3;
/// The paper's truncation level M, for squared amplitudes of mean 1.
pub(super) const PAPER_LEVEL: f64 = 8.0;
/// A θ of this norm has blown up, since z has a mean square of 1.
const DIVERGED_NORM: f64 = 1e6;

/// What a classical solver is given besides the design.
pub(super) struct Task<'a> {
    pub(super) problem: &'a Problem<'a>,
    pub(super) rows: &'a [Amplitude],
    /// The number of this start, counting from 0.
    pub(super) start: usize,
}

impl Task<'_> {
    /// z² for each row, or its bound.
    pub(super) fn squares(&self) -> impl Iterator<Item = f64> {
        self.rows.iter().map(|row| row.value().powi(2))
    }
}

/// Where it ended, in the coordinates of the design that it was given.
pub(super) struct End {
    pub(super) theta: Vec<f64>,
    pub(super) stop: StopReason,
}

type Method = fn(&Task, &mut dyn Design) -> Result<End, FitError>;

/// Runs start number `start` of `method`.
pub(super) fn run(problem: &Problem, start: usize, method: Method) -> Result<Candidate, FitError> {
    let guess = Guess::from_extremes(problem.response, problem.samples.labels);
    let Amplitudes { rows, unit } = problem.amplitudes(guess);
    let task = Task {
        problem,
        rows: &rows,
        start,
    };

    let mut end = on_uncorrelated_columns(&task, method)?;
    let length = norm(&end.theta);
    if length.is_nan() || length >= DIVERGED_NORM {
        end.theta.fill(0.0);
        end.stop = StopReason::Diverged;
    }

    let candidate = problem.evaluate(times(&end.theta, unit), Extras::NONE)?;
    Ok(candidate.stopped(end.stop))
}

/// Runs `method`, and gives its end as a scaled θ.
fn on_uncorrelated_columns(task: &Task, method: Method) -> Result<End, FitError> {
    let x = task.problem.x;
    if x.is_isotropic() {
        return method(task, &mut x.design());
    }
    let mut whitened = x.whitened();
    let end = method(task, &mut whitened)?;
    Ok(End {
        theta: whitened.theta(&end.theta),
        ..end
    })
}
