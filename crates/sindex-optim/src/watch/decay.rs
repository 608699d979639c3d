//! The pull of weight decay on θ.

use sindex_model::vector::{axpy, norm};

use crate::rules::Step;

/// A rule's two kinds of weight decay.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Decay {
    pub(super) coupled: f64,
    decoupled: f64,
}

impl Decay {
    pub(super) fn of(rule: &impl Step) -> Self {
        Self {
            coupled: rule.weight_decay(),
            decoupled: rule.decoupled_decay(),
        }
    }

    /// The size of what moves θ in ℝᵈ. Decoupled decay does not cancel against the gradient, so it counts beside it.
    pub(super) fn slope(self, theta: &[f64], gradient: &[f64]) -> f64 {
        let of_loss = match self.coupled {
            0.0 => norm(gradient),
            decay => norm_of_sum(gradient, decay, theta),
        };
        match self.decoupled {
            0.0 => of_loss,
            decay => of_loss.hypot(decay * norm(theta)),
        }
    }
}

/// ‖gradient + factor·θ‖.
pub(super) fn norm_of_sum(gradient: &[f64], factor: f64, theta: &[f64]) -> f64 {
    let mut sum = gradient.to_vec();
    axpy(factor, theta, &mut sum);
    norm(&sum)
}
