//! The loss of one row.

use crate::LossError;

/// A loss ℓ(s, y) of the prediction s = σ(⟨x, θ⟩) and the label y. Only [`RowLoss::at`] is required.
pub trait RowLoss: Send + Sync {
    /// ℓ and its first two derivatives in s.
    fn at(&self, prediction: f64, label: f64) -> [f64; 3];

    /// Whether ℓ is linear in s. With the quadratic link the gradient is then linear in θ.
    fn is_linear(&self) -> bool {
        false
    }

    /// The same loss as a function of ln(s/(1 − s)). It is used with a link that has
    /// [log odds](sindex_links::Link::log_odds), and keeps its digits where s rounds to 0 or 1.
    fn of_log_odds(&self) -> Option<&dyn RowLoss> {
        None
    }

    /// Whether a call has a fixed cost far above that of one value, as a call into an interpreter has. The engines
    /// then ask for all rows at once, through [`RowLoss::block`] and [`RowLoss::at_each`].
    fn is_costly_to_call(&self) -> bool {
        false
    }

    /// [`RowLoss::at`] of each prediction and its label.
    fn at_each(&self, predictions: &[f64], labels: &[f64]) -> Vec<[f64; 3]> {
        let rows = predictions.iter().zip(labels);
        rows.map(|(&prediction, &label)| self.at(prediction, label)).collect()
    }

    /// Replaces each of `values` (σ) by ℓ, and writes the weights ℓ′·σ′, as far as the shortest slice goes.
    fn block(&self, values: &mut [f64], slopes: &[f64], labels: &[f64], weights: &mut [f64]) {
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for (((value, slope), &label), weight) in values.iter_mut().zip(slopes).zip(labels).zip(weights) {
                    let [loss, derivative, _] = self.at(*value, label);
                    (*value, *weight) = (loss, derivative * slope);
                }
            },
        );
    }
}

impl std::fmt::Debug for dyn RowLoss + '_ {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("RowLoss")
    }
}

/// ℓ = −y·s, the paper's (3.1).
#[derive(Debug, Clone, Copy, Default)]
pub struct Correlation;

impl RowLoss for Correlation {
    #[inline(always)]
    fn at(&self, prediction: f64, label: f64) -> [f64; 3] {
        [-label * prediction, -label, 0.0]
    }

    fn is_linear(&self) -> bool {
        true
    }
}

/// ℓ = ½(s − y)², the paper's (4.1).
#[derive(Debug, Clone, Copy, Default)]
pub struct Squared;

impl RowLoss for Squared {
    #[inline(always)]
    fn at(&self, prediction: f64, label: f64) -> [f64; 3] {
        let residual = prediction - label;
        [0.5 * residual * residual, residual, 1.0]
    }
}

/// ℓ = ½(√s − √y)², for a link that is never negative. A negative label counts as 0.
#[derive(Debug, Clone, Copy, Default)]
pub struct Amplitude;

impl RowLoss for Amplitude {
    #[inline(always)]
    fn at(&self, prediction: f64, label: f64) -> [f64; 3] {
        let (root, target) = (prediction.max(0.0).sqrt(), label.max(0.0).sqrt());
        let ratio = if root > 0.0 { target / root } else { 1.0 };
        [
            0.5 * (root - target).powi(2),
            0.5 * (1.0 - ratio),
            if root > 0.0 { 0.25 * ratio / prediction } else { 0.0 },
        ]
    }
}

/// ℓ = ½r² for a residual r = s − y within ±c, and c·(|r| − c/2) beyond.
#[derive(Debug, Clone, Copy)]
pub struct Huber {
    threshold: f64,
}

impl Huber {
    /// With c = `threshold`.
    pub fn new(threshold: f64) -> Result<Self, LossError> {
        if threshold > 0.0 && threshold.is_finite() {
            Ok(Self { threshold })
        } else {
            Err(LossError::Threshold(threshold))
        }
    }
}

impl RowLoss for Huber {
    #[inline(always)]
    fn at(&self, prediction: f64, label: f64) -> [f64; 3] {
        let residual = prediction - label;
        let pull = residual.clamp(-self.threshold, self.threshold);
        [pull * (residual - 0.5 * pull), pull, f64::from(pull == residual)]
    }
}
