//! `krylov`: descent on a gradient that is linear in θ, in a Lanczos basis.

use sindex_optim::{Observer, Optimizer, Outcome};

use super::cost::{Cost, DesignCost, F64_BYTES, likely_steps, trials_held};
use super::design::is_long_drawn_run;
use super::engine::{
    Block, Engine, Unfit, require, require_full_batch, require_gradient_steps, trials_sharing_a_pass, watched,
};
use crate::error::LabError;
use crate::settings::Plan;

/// Below this dimension the basis is most of the space, and saves nothing.
const LEAST_DIMENSION: usize = 64;
/// The vectors that a long run usually needs.
const USUAL_VECTORS: f64 = 50.0;
/// The steps after which a run has usually converged.
const USUAL_STEPS: f64 = 1e3;
const SECONDS_PER_STEP: f64 = 4e-7;

pub(super) struct Krylov;

impl Engine for Krylov {
    fn understands(&self) -> Option<&'static [&'static str]> {
        Some(&[
            "covariance",
            "inputs",
            "teacher_prior",
            "rows",
            "rule",
            "eta_schedule",
            "weight_decay",
            "decay",
        ])
    }

    fn serves(&self, plan: &Plan) -> Result<(), Unfit> {
        require_full_batch(plan)?;
        let is_linear = plan.student.truncation() == Some(f64::INFINITY) && plan.loss.is_linear();
        require(is_linear, "it needs the quadratic link and the correlation loss")?;
        require_gradient_steps(plan)
    }

    fn pays(&self, plan: &Plan) -> bool {
        is_long_drawn_run(plan) && plan.settings.d >= LEAST_DIMENSION
    }

    fn cost(&self, plan: &Plan, trials: usize) -> Cost {
        let steps = likely_steps(plan);
        let passes = steps.min(USUAL_VECTORS);
        let design = DesignCost::new(plan, passes);

        let pass_seconds = passes * design.shared_pass_seconds(trials);
        let step_seconds = trials as f64 * steps.min(USUAL_STEPS) * SECONDS_PER_STEP;

        let (_, d) = plan.shape();
        let basis_bytes = trials_held(plan) * design.basis_vectors(Optimizer::KRYLOV_VECTORS as f64) * d * F64_BYTES;
        design.with_training(pass_seconds + step_seconds, Some(basis_bytes))
    }

    fn trials_at_once(&self, plan: &Plan) -> usize {
        trials_sharing_a_pass(plan)
    }

    fn run(&self, plan: &Plan, block: Block, watch: Observer) -> Result<Vec<Outcome>, LabError> {
        watched(plan, block.trials, watch, |optimizer| {
            let samples = block.into_samples()?;
            let trials = samples.trials();
            Ok(optimizer.krylov(samples.design, &plan.rule, &trials)?)
        })
    }
}
