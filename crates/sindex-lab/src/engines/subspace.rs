//! `subspace`: descent in small steps, inside a basis that grows with the path.

use sindex_optim::{Observer, Optimizer, Outcome};

use super::cost::{BYTES_PER_SECOND, Cost, DesignCost, F64_BYTES, SECONDS_PER_ROW, likely_steps};
use super::design::is_long_drawn_run;
use super::engine::{Block, Engine, Unfit, require_full_batch, require_gradient_steps, watched};
use crate::error::LabError;
use crate::problem::Problem;
use crate::settings::{Loss, Plan};

/// The largest step at which a path is smooth enough for a small basis.
const SMALL_STEP: f64 = 0.004;
/// Below this dimension `batched` is as fast.
const LEAST_DIMENSION: usize = 512;
/// The windows of a usual run, each with one pass over X.
const USUAL_WINDOWS: f64 = 100.0;
/// The size of the basis, averaged over a usual run.
const USUAL_VECTORS: f64 = 30.0;

pub(super) struct Subspace;

impl Engine for Subspace {
    fn serves(&self, plan: &Plan) -> Result<(), Unfit> {
        require_full_batch(plan)?;
        require_gradient_steps(plan)
    }

    /// Its accuracy has been measured on the paper's links under the squared loss.
    fn pays(&self, plan: &Plan) -> bool {
        let settings = &plan.settings;
        let is_measured = settings.loss == Loss::Squared && plan.student.truncation().is_some();
        let has_small_steps = settings.eta.is_some_and(|eta| eta <= SMALL_STEP);
        is_measured && has_small_steps && is_long_drawn_run(plan) && settings.d >= LEAST_DIMENSION
    }

    fn cost(&self, plan: &Plan, trials: usize) -> Cost {
        let (n, d) = plan.shape();
        let steps = likely_steps(plan);
        let passes = steps.min(USUAL_WINDOWS);
        let design = DesignCost::new(plan, passes);

        let row_seconds = d.min(USUAL_VECTORS) * plan.entry_bytes() / BYTES_PER_SECOND + SECONDS_PER_ROW;
        let trial_seconds = passes * design.pass_seconds() + steps * n * row_seconds;

        let vector_and_image_bytes = n * plan.entry_bytes() + d * F64_BYTES;
        let basis_bytes = d.min(Optimizer::SUBSPACE_VECTORS as f64) * vector_and_image_bytes;
        design.with_training(trials as f64 * trial_seconds, Some(basis_bytes))
    }

    fn run(&self, plan: &Plan, block: Block, watch: Observer) -> Result<Vec<Outcome>, LabError> {
        let trials = block.trials;
        let samples = block.into_samples()?;

        // In turn, so that only one basis is held.
        let run_one = |(&trial, problem): (&usize, &Problem)| {
            watched(plan, &[trial], watch, |optimizer| {
                Ok(optimizer.subspace(samples.design, &plan.rule, &problem.trial())?)
            })
        };
        trials.iter().zip(samples.problems).map(run_one).collect()
    }
}
