//! `subspace`: descent in small steps, inside a basis that grows with the path.

use sindex_optim::{Observer, Optimizer, Outcome};

use super::cost::{BYTES_PER_SECOND, Cost, DesignCost, F64_BYTES, SECONDS_PER_ROW, likely_steps};
use super::design::is_long_drawn_run;
use super::engine::{Block, Engine, Unfit, require_full_batch, require_gradient_steps, watched};
use crate::error::LabError;
use crate::problem::Problem;
use crate::settings::{Loss, Plan};

/// The largest step at which a path is smooth enough for a small basis, and the least dimension at which that beats
/// `batched`. Larger steps need more products, which only a larger X repays.
const STEPS_AND_DIMENSIONS: [(f64, usize); 2] = [(0.004, 64), (0.016, 256)];
/// The windows of a usual run, each with a product with X and one with Xᵀ.
const USUAL_WINDOWS: f64 = 70.0;
/// The steps of a window in a run that is shorter than that.
const USUAL_WINDOW_STEPS: f64 = 10.0;
/// The steps for each gradient that is evaluated.
const USUAL_STRIDE: f64 = 6.0;
/// The size of the basis, averaged over a usual run.
const USUAL_VECTORS: f64 = 30.0;

pub(super) struct Subspace;

impl Engine for Subspace {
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
        require_gradient_steps(plan)
    }

    /// Its accuracy has been measured on the paper's links under the squared loss.
    fn pays(&self, plan: &Plan) -> bool {
        let settings = &plan.settings;
        let is_measured = settings.loss == Loss::Squared && plan.student.truncation().is_some();
        let suits = |&(step, d): &(f64, usize)| settings.eta.is_some_and(|eta| eta <= step) && settings.d >= d;
        is_measured && is_long_drawn_run(plan) && STEPS_AND_DIMENSIONS.iter().any(suits)
    }

    fn cost(&self, plan: &Plan, trials: usize) -> Cost {
        let (n, d) = plan.shape();
        let steps = likely_steps(plan);
        let passes = (steps / USUAL_WINDOW_STEPS).ceil().min(USUAL_WINDOWS);
        let design = DesignCost::new(plan, passes);

        let row_seconds = d.min(USUAL_VECTORS) * plan.entry_bytes() / BYTES_PER_SECOND + SECONDS_PER_ROW;
        let trial_seconds = 2.0 * passes * design.pass_seconds() + steps / USUAL_STRIDE * n * row_seconds;

        let image_bytes = if design.keeps_images() {
            0.0
        } else {
            n * plan.entry_bytes()
        };
        let vectors = design.basis_vectors(Optimizer::SUBSPACE_VECTORS as f64);
        let basis_bytes = vectors * (image_bytes + d * F64_BYTES);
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
