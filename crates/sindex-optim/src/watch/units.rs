//! The units of a problem, so that a trial is judged alike whatever X and y are measured in.
//!
//! Gradients and step sizes both scale with the loss's curvature, which is a gain in loss over a squared length of θ.

use sindex_losses::Objective;

/// A curvature within this factor of 1, as on the paper's problems, counts as exactly 1. Trials there then end at the
/// same step in every release, which a resumed sweep relies on.
const ORDINARY: f64 = 16.0;
/// A difference of two losses below this share of them is rounding.
const LOSS_ROUNDING: f64 = 1e-12;

/// The curvature of a loss that falls by `gain` over a distance whose square is `length_sq`.
pub(super) fn curvature(gain: f64, length_sq: f64) -> f64 {
    if gain == 0.0 {
        return 0.0;
    }
    let curvature = gain / length_sq;
    let is_ordinary = (ORDINARY.recip()..=ORDINARY).contains(&curvature);
    if is_ordinary { 1.0 } else { curvature }
}

/// How far `loss` is from `reference`; 0 if rounding could explain it.
pub(super) fn gain(reference: f64, loss: f64) -> f64 {
    let gain = (reference - loss).abs();
    if gain > LOSS_ROUNDING * reference.abs() {
        gain
    } else {
        0.0
    }
}

/// The mean loss of θ = 0.
pub(super) fn loss_at_zero(objective: Objective, labels: &[f64]) -> f64 {
    mean_loss(objective, vec![0.0; labels.len()], labels)
}

/// The mean loss of the θ with Xθ = `z`.
pub(super) fn mean_loss(objective: Objective, mut z: Vec<f64>, labels: &[f64]) -> f64 {
    objective.weigh(&mut z, labels) / labels.len() as f64
}

/// The mean loss of predicting each label exactly.
pub(super) fn loss_of_labels(objective: Objective, labels: &[f64]) -> f64 {
    let rows = objective.loss().at_each(labels, labels);
    rows.iter().map(|[loss, ..]| loss).sum::<f64>() / labels.len() as f64
}
