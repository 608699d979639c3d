//! Reweighted amplitude flow (Wang, Giannakis, Saad and Chen), with its published constants.
//!
//! For amplitudes aᵢ, a step is θ ← θ − (μ/n) Σ wᵢ·(zᵢ − aᵢ·sign zᵢ)·xᵢ, with wᵢ = |zᵢ| / (|zᵢ| + β·aᵢ).

use sindex_model::Design;
use sindex_model::vector::{axpy, norm};

use crate::error::FitError;
use crate::operator::products::Products;
use crate::problem::stop::StopReason;
use crate::solve::classical::{End, Task};
use crate::solve::spectral::top_eigenvector;
use crate::vector::sorted;

/// μ.
const STEP: f64 = 2.0;
/// β: the larger, the less a row counts while its z is small and its sign in doubt.
const BETA: f64 = 10.0;
const MOST_STEPS: usize = 2000;
/// The start uses the rows with the largest amplitudes: this many of every [`START_ROWS_OUT_OF`].
const START_ROWS: usize = 3;
const START_ROWS_OUT_OF: usize = 13;
/// The norm of the mean gradient that only rounding leaves.
const CONVERGED_GRADIENT: f64 = 1e-12;
/// Keeps wᵢ at 0 where zᵢ and aᵢ both vanish.
const LEAST_DENOMINATOR: f64 = 1e-300;

pub(super) fn solve(task: &Task, design: &mut dyn Design) -> Result<End, FitError> {
    let n = task.rows.len() as f64;
    let weighted_residual = |row: usize, z: f64| {
        let amplitude = task.rows[row];
        let denominator = (z.abs() + BETA * amplitude.value()).max(LEAST_DENOMINATOR);
        amplitude.residual(z) * z.abs() / denominator
    };

    let mut theta = top_eigenvector(design, start_weights(task))?;
    let mut stop = StopReason::Steps;
    for _ in 0..MOST_STEPS {
        task.problem.progress.check()?;
        let gradient = design.gradient(&theta, weighted_residual)?;
        axpy(-STEP / n, &gradient, &mut theta);
        if norm(&gradient) < CONVERGED_GRADIENT * n {
            stop = StopReason::Converged;
            break;
        }
    }
    Ok(End { theta, stop })
}

/// √aᵢ on the rows with the largest amplitudes, and 0 elsewhere. Later starts perturb these by up to a half.
fn start_weights(task: &Task) -> Vec<f64> {
    let amplitudes: Vec<f64> = task.rows.iter().map(|row| row.value()).collect();
    let kept = (START_ROWS * amplitudes.len()).div_ceil(START_ROWS_OUT_OF);
    let least_kept = sorted(amplitudes.clone())[amplitudes.len() - kept];

    let mut stream = task.problem.start_stream(task.start);
    let weight = |amplitude: f64| {
        let jitter = if task.start == 0 { 1.0 } else { 0.5 + stream.uniform() };
        if amplitude >= least_kept {
            jitter * amplitude.sqrt()
        } else {
            0.0
        }
    };
    amplitudes.into_iter().map(weight).collect()
}
