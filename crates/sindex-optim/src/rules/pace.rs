//! The two numbers that describe a step along the gradient.

use sindex_losses::Geometry;

use super::step::Step;

/// θ ← kept·θ − eta·g.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Pace {
    pub(crate) kept: f64,
    pub(crate) eta: f64,
}

impl Pace {
    /// Step number `step` of a rule that steps along the gradient.
    pub(crate) fn of(rule: &impl Step, step: u64) -> Self {
        let eta = rule.eta_at(step);
        let kept = 1.0 - eta * rule.weight_decay();
        if rule.geometry() == Geometry::Sphere {
            // Only the direction survives the step, so decay acts as a larger η.
            return Self {
                kept: kept.signum(),
                eta: eta / kept.abs(),
            };
        }
        Self { kept, eta }
    }
}
