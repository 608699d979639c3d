//! Generalised vector approximate message passing, for z = Xθ with a Gaussian θ and known |z|.
//!
//! Two estimators take turns: one knows each row's label, the other that z lies in the range of X. Each passes on
//! only what the other did not tell it, as a field (mean × precision) and one precision for all rows.

use sindex_model::vector::{axpy, dot, norm};
use sindex_model::{Stream, error_sq};

use crate::FitError;
use crate::amplitudes::{Amplitude, normal_tail};
use crate::problem::Problem;
use crate::scaled::{Products, times};

const MOST_STEPS: usize = 250;
/// The share of each new message that is taken.
const DAMPING: f64 = 0.7;

/// At this precision the signs are known, and least squares is quicker.
const CERTAIN: f64 = 1e5;

/// What is believed of θ beforehand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Prior {
    /// No direction of θ is special. For a Gaussian X this is Bayes-optimal, and needs δ > 1.13.
    Isotropic,
    /// Every direction of X carries as much signal. It needs δ > 1.6, whatever X's conditioning, and no eigenvectors.
    Whitened,
}

/// The mean and variance of z, given its label and a normal belief.
#[inline]
fn posterior(row: Amplitude, field: f64, precision: f64) -> (f64, f64) {
    let near = |value: f64, variance: f64| {
        let trust = 1.0 / (1.0 + precision * variance);
        let sign = (trust * value * field).tanh();
        (
            trust * (field * variance + sign * value),
            trust * variance + (trust * value).powi(2) * (1.0 - sign * sign),
        )
    };
    match row {
        Amplitude::Near(value, variance) => near(value, variance),
        Amplitude::AtLeast(least) => {
            let (mean, deviation) = (field / precision, precision.sqrt().recip());
            let (above, below) = ((least - mean) / deviation, (least + mean) / deviation);
            let ((high, high_mass), (low, low_mass)) = (normal_tail(above), normal_tail(below));
            let mass = high_mass + low_mass;
            if mass < 1e-100 {
                return near(least, 0.0);
            }
            let shift = (high - low) / mass;
            (
                mean + deviation * shift,
                (1.0 + (above * high + below * low) / mass - shift * shift) / precision,
            )
        }
    }
}

/// θ and the mean variance of z, given Xᵀh for a field h of this precision.
fn linear(problem: &Problem, prior: Prior, pulled: &[f64], precision: f64) -> Result<(Vec<f64>, f64), FitError> {
    if prior == Prior::Whitened {
        let variance = 1.0 / (precision + problem.delta().recip());
        return Ok((
            times(&problem.inverse.solve(pulled), &[variance]),
            variance / problem.delta(),
        ));
    }
    let (n, d) = (problem.x.n() as f64, problem.x.d());
    let (mut theta, mut variance) = (vec![0.0; d], 0.0);
    for pair in problem.spectrum()? {
        let gain = 1.0 / (precision * n * pair.value + d as f64);
        axpy(gain * dot(&pair.vector, pulled), &pair.vector, &mut theta);
        variance += gain * pair.value;
    }
    Ok((theta, variance))
}

/// The posterior mean of θ, from a random field whose root mean square is `belief`.
pub(crate) fn vamp(
    problem: &Problem,
    rows: &[Amplitude],
    prior: Prior,
    belief: f64,
    mut stream: Stream,
) -> Result<Vec<f64>, FitError> {
    let (mut design, n) = (problem.x.design(), rows.len() as f64);
    let mut field = problem
        .whitened()
        .forward(&times(&stream.direction(problem.inverse.rank()), &[belief]))?;
    let (mut precision, mut theta) = (1.0 + belief * belief, vec![0.0; problem.x.d()]);
    for step in 0..MOST_STEPS {
        problem.watch.check()?;
        let (mut reply, mut variance) = (Vec::with_capacity(rows.len()), 0.0);
        for (&row, &field) in rows.iter().zip(&field) {
            let (mean, spread) = posterior(row, field, precision);
            reply.push(mean);
            variance += spread / n;
        }
        let variance = variance.max(1e-9);
        reply
            .iter_mut()
            .zip(&field)
            .for_each(|(reply, field)| *reply = *reply / variance - field);
        let reply_precision = (variance.recip() - precision).max(1e-3);

        let (next, variance) = linear(problem, prior, &design.backward(&reply)?, reply_precision)?;
        if !norm(&next).is_finite() {
            break;
        }
        let is_still = step > 10 && error_sq(&next, &theta, false) < 1e-9 * dot(&next, &next);
        theta = next;
        precision += DAMPING * (variance.recip() - reply_precision - precision);
        if is_still || !(0.0..CERTAIN).contains(&precision) {
            break;
        }
        for ((field, z), reply) in field.iter_mut().zip(design.forward(&theta)?).zip(reply) {
            *field += DAMPING * (z / variance - reply - *field);
        }
    }
    Ok(theta)
}

/// Least squares on the current signs, again and again: exact once they are right.
pub(crate) fn polish(problem: &Problem, rows: &[Amplitude], mut theta: Vec<f64>) -> Result<Vec<f64>, FitError> {
    let (mut design, mut last) = (problem.x.design(), f64::INFINITY);
    for _ in 0..40 {
        problem.watch.check()?;
        let (gradient, loss) = design.through(&theta, |index, z| {
            let residual = rows[index].residual(z);
            (residual, residual * residual)
        })?;
        axpy(-1.0, &problem.inverse.solve(&gradient), &mut theta);
        if loss < 1e-26 * rows.len() as f64 || loss > 0.99 * last {
            break;
        }
        last = loss;
    }
    Ok(theta)
}
