//! Generalised vector approximate message passing, for z = Xθ with a Gaussian θ and known |z|.
//!
//! Two estimators take turns: one knows each row's label, the other that z lies in the range of X. Each passes on
//! only what the other did not tell it. z has a mean square of 1 throughout.

use sindex_model::vector::{axpy, dot, norm};
use sindex_model::{Stream, error_sq};

use crate::error::FitError;
use crate::observation::amplitudes::Amplitude;
use crate::observation::posterior::Posterior;
use crate::operator::factored::Factored;
use crate::operator::products::Products;
use crate::problem::instance::Problem;
use crate::vector::times;

const MOST_STEPS: usize = 250;
/// On shuffled labels it has no fixed point to find, and more steps than this lead to no lower minimum.
const MOST_ROUGH_STEPS: usize = 30;
/// The share of each new message that is taken. Taking all of it can oscillate.
const DAMPING: f64 = 0.7;
/// At this precision the signs are known, and least squares is quicker.
const CERTAIN_PRECISION: f64 = 1e5;
/// θ is at a fixed point when a step's squared length is below this share of ‖θ‖².
const FIXED_POINT_TOLERANCE: f64 = 1e-9;
/// Up to this step θ may seem still only because it has not yet left its faint start.
const WARM_UP_STEPS: usize = 10;
/// A floor for the variance of z given the labels, which is divided by.
const LEAST_VARIANCE: f64 = 1e-9;
/// A floor for the precision of the labels' message. Labels can widen a belief, which would make it negative.
const LEAST_PRECISION: f64 = 1e-3;

/// What is believed of θ beforehand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Prior {
    /// No direction of θ is special. For a Gaussian X this is Bayes-optimal, and needs δ > 1.13.
    Isotropic,
    /// Every direction of X carries as much signal. It needs δ > 1.6, whatever X's conditioning, and no eigenvectors.
    Whitened,
}

/// The strength of the random belief that breaks the symmetry between z and −z.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum FirstBelief {
    /// Lets the best direction emerge.
    Faint,
    /// Makes one start differ from the next.
    Firm,
}

impl FirstBelief {
    /// The root mean square of its fields.
    fn size(self) -> f64 {
        match self {
            Self::Faint => 0.02,
            Self::Firm => 0.3,
        }
    }
}

/// A normal belief about z: a field (mean × precision) for each row, and one precision for all.
struct Message {
    fields: Vec<f64>,
    precision: f64,
}

/// What X and the prior make of a message.
struct LinearEstimate {
    theta: Vec<f64>,
    /// The variance of z, as a mean over the rows.
    variance: f64,
}

/// The posterior mean of θ.
pub(super) fn vamp(
    problem: &Problem,
    rows: &[Amplitude],
    prior: Prior,
    first_belief: FirstBelief,
    stream: Stream,
) -> Result<Vec<f64>, FitError> {
    let x = problem.x;
    let mut design = x.rough_design();
    let mut belief = random_belief(x, first_belief.size(), stream)?;
    let mut theta = vec![0.0; x.d()];

    let most_steps = if problem.is_rough() {
        MOST_ROUGH_STEPS
    } else {
        MOST_STEPS
    };
    for step in 0..most_steps {
        problem.progress.check()?;
        let reply = reply_of_labels(rows, &belief);

        let correlations = design.backward(&reply.fields)?;
        let estimate = match prior {
            Prior::Isotropic => isotropic_estimate(x, &correlations, reply.precision)?,
            Prior::Whitened => whitened_estimate(x, &correlations, reply.precision),
        };
        if !norm(&estimate.theta).is_finite() {
            break;
        }
        let is_still = step > WARM_UP_STEPS && is_fixed_point(&theta, &estimate.theta);
        theta = estimate.theta;

        damp(&mut belief.precision, estimate.variance.recip() - reply.precision);
        if is_still || !(0.0..CERTAIN_PRECISION).contains(&belief.precision) {
            break;
        }
        let z = design.forward(&theta)?;
        for ((field, z), replied) in belief.fields.iter_mut().zip(z).zip(reply.fields) {
            damp(field, z / estimate.variance - replied);
        }
    }
    Ok(theta)
}

/// A belief in a random direction of X's range, whose fields have the root mean square `size`.
fn random_belief(x: &Factored, size: f64, mut stream: Stream) -> Result<Message, FitError> {
    let coordinates = times(&stream.direction(x.rank()), size);
    Ok(Message {
        fields: x.whitened().forward(&coordinates)?,
        precision: 1.0 + size * size,
    })
}

/// What the labels add to `belief`.
fn reply_of_labels(rows: &[Amplitude], belief: &Message) -> Message {
    let n = rows.len() as f64;
    let mut means = Vec::with_capacity(rows.len());
    let mut mean_variance = 0.0;
    for (&row, &field) in rows.iter().zip(&belief.fields) {
        let posterior = Posterior::new(row, field, belief.precision);
        means.push(posterior.mean);
        mean_variance += posterior.variance / n;
    }

    let variance = mean_variance.max(LEAST_VARIANCE);
    let means_and_fields = means.into_iter().zip(&belief.fields);
    Message {
        fields: means_and_fields.map(|(mean, field)| mean / variance - field).collect(),
        precision: (variance.recip() - belief.precision).max(LEAST_PRECISION),
    }
}

/// θ = (γ·XᵀX + d·I)⁻¹·Xᵀh, given the `correlations` Xᵀh of fields h with the precision γ.
fn isotropic_estimate(x: &Factored, correlations: &[f64], precision: f64) -> Result<LinearEstimate, FitError> {
    let n = x.n() as f64;
    let d = x.d() as f64;
    let mut theta = vec![0.0; x.d()];
    let mut variance = 0.0;
    for pair in x.spectrum()? {
        let variance_along = 1.0 / (precision * n * pair.value + d);
        axpy(
            variance_along * dot(&pair.vector, correlations),
            &pair.vector,
            &mut theta,
        );
        variance += variance_along * pair.value;
    }
    Ok(LinearEstimate { theta, variance })
}

/// θ = (XᵀX)⁺·Xᵀh / (γ + 1/δ), given the same.
fn whitened_estimate(x: &Factored, correlations: &[f64], precision: f64) -> LinearEstimate {
    let variance_in_range = 1.0 / (precision + x.delta().recip());
    LinearEstimate {
        theta: times(&x.inverse().solve(correlations), variance_in_range),
        variance: variance_in_range / x.delta(),
    }
}

fn is_fixed_point(theta: &[f64], next: &[f64]) -> bool {
    let up_to_sign = false;
    error_sq(next, theta, up_to_sign) < FIXED_POINT_TOLERANCE * dot(next, next)
}

/// Moves `value` part of the way to `target`.
fn damp(value: &mut f64, target: f64) {
    *value += DAMPING * (target - *value);
}
