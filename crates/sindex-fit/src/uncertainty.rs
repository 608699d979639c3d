//! How the noise depends on the signal, the standard errors that follow, and X's conditioning.

use sindex_model::vector::{norm, sum};
use sindex_spectral::{Lanczos, Operator};

use crate::FitError;
use crate::determine::Informative;
use crate::problem::{Candidate, Problem};
use crate::refine::LeastSquares;
use crate::scaled::times;

/// Twice the gain in log-likelihood for which unequal noise is believed.
const CONVINCING: f64 = 30.0;

/// Weights for a noise variance of (signal + floor)ᵖ, with p = 1 as for photon counts or 2 as for a fluctuating gain,
/// and that p, if it explains the residuals far better than a constant variance.
pub(crate) fn unequal_noise(problem: &Problem, fit: &Candidate) -> Option<(Vec<f64>, u32)> {
    let signals: Vec<f64> = fit.z.iter().map(|&z| problem.response.signal(z, fit.extras)).collect();
    let (n, mean) = (signals.len() as f64, sum(&signals) / signals.len() as f64);
    let deviance = |weights: &[f64]| {
        2.0 * (n * norm(&times(&fit.residuals, weights)).ln() - weights.iter().map(|weight| weight.ln()).sum::<f64>())
    };
    let (mut least, mut best) = (deviance(&vec![1.0; signals.len()]) - CONVINCING, None);
    for (power, floor) in [1, 2]
        .into_iter()
        .flat_map(|power| [0.01, 0.1, 1.0].map(|floor| (power, floor)))
    {
        let weight = |signal: &f64| (signal / mean + floor).powf(-0.5 * f64::from(power)) / mean;
        let weights: Vec<f64> = signals.iter().map(weight).collect();
        if deviance(&weights) < least {
            (least, best) = (deviance(&weights), Some((weights, power)));
        }
    }
    best
}

/// The standard errors of the scaled θ and then of the extras: s·√diag (JᵀJ)⁻¹. None if J lacks full rank.
pub(crate) fn standard_errors(squares: &LeastSquares, fit: &Candidate) -> Result<Option<Vec<f64>>, FitError> {
    let (inverse, n) = (squares.information(fit)?.inverse()?, fit.z.len());
    // A level that no row reaches is not estimated.
    let is_idle = |column: &&Vec<f64>| column.iter().all(|&entry| entry == 0.0);
    let columns = squares.problem.response.extra_columns(&fit.z, fit.extras);
    let unknowns = fit.theta.len() + columns.len() - columns.iter().filter(is_idle).count();
    let variance = squares.loss(fit) / n.saturating_sub(unknowns) as f64;
    Ok((inverse.rank() >= unknowns && variance.is_finite()).then(|| {
        inverse
            .diagonal()
            .into_iter()
            .map(|entry| (variance * entry).sqrt())
            .collect()
    }))
}

/// The same for an exact fit of a known folded link, which is linear in the amplitudes and needs no new matrix.
pub(crate) fn amplitude_errors(rows: &Informative, labels: &[f64], fit: &Candidate) -> Option<Vec<f64>> {
    let Problem { x, response, .. } = rows.problem;
    let residual = |index: usize| x.rows[index] * (fit.z[index].abs() - response.amplitude(labels[index]));
    let residuals: Vec<f64> = rows.rows().map(residual).collect();
    let deviation = norm(&residuals) / (residuals.len().saturating_sub(x.d()) as f64).sqrt();
    (rows.inverse().rank() == x.d() && deviation.is_finite()).then(|| {
        rows.inverse()
            .diagonal()
            .into_iter()
            .map(|entry| deviation * entry.sqrt())
            .collect()
    })
}

/// The ratio of the scaled X's extreme singular values, to a few percent; none if it lacks full rank.
pub(crate) fn condition(problem: &Problem) -> Result<Option<f64>, FitError> {
    let top = |operator: &mut dyn Operator| -> Result<f64, FitError> {
        Ok(Lanczos::new(1)
            .with_tolerance(3e-2)
            .solve(operator)?
            .first()
            .map_or(f64::NAN, |pair| pair.value))
    };
    if problem.inverse.rank() < problem.x.d() {
        return Ok(None);
    }
    let (largest, inverse) = rayon::join(|| top(&mut &problem.gram), || top(&mut &problem.inverse));
    Ok(Some((largest? * problem.x.n() as f64 * inverse?).sqrt()))
}
