//! Alternating projections: least squares on the current signs of z, again and again. Exact once they are right.

use sindex_model::vector::axpy;

use crate::error::FitError;
use crate::observation::amplitudes::Amplitude;
use crate::operator::products::{LossAndGradient, Products, RowTerm};
use crate::problem::instance::Problem;

const MOST_STEPS: usize = 40;
/// A mean squared residual that only rounding leaves, for a z of mean square 1.
const SOLVED_MEAN_SQUARE: f64 = 1e-26;
/// A step that leaves more than this share of the loss shows that the signs have stopped changing.
const STALLED_RATIO: f64 = 0.99;

pub(super) fn polish(problem: &Problem, rows: &[Amplitude], mut theta: Vec<f64>) -> Result<Vec<f64>, FitError> {
    let squared_residual = |row: usize, z: f64| {
        let residual = rows[row].residual(z);
        RowTerm {
            loss: residual * residual,
            weight: residual,
        }
    };
    let mut design = problem.design();
    let mut previous_loss = f64::INFINITY;

    for _ in 0..MOST_STEPS {
        problem.progress.check()?;
        let LossAndGradient { loss, gradient } = design.loss_and_gradient(&theta, squared_residual)?;
        axpy(-1.0, &problem.x.inverse().solve(&gradient), &mut theta);

        let is_solved = loss < SOLVED_MEAN_SQUARE * rows.len() as f64;
        let has_stalled = loss > STALLED_RATIO * previous_loss;
        if is_solved || has_stalled {
            break;
        }
        previous_loss = loss;
    }
    Ok(theta)
}
