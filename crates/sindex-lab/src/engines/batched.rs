//! `batched`: descent as written, with one pass over X for a whole block of trials.

use sindex_optim::{Observer, Outcome};

use super::cost::{Cost, DesignCost, likely_steps};
use super::engine::{Block, Engine, Unfit, require_full_batch, trials_sharing_a_pass, watched};
use crate::error::LabError;
use crate::settings::Plan;

pub(super) struct Batched;

impl Engine for Batched {
    fn understands(&self) -> Option<&'static [&'static str]> {
        Some(&[
            "covariance",
            "inputs",
            "teacher_prior",
            "teacher_width",
            "teacher_readout",
            "rows",
            "rule",
            "eta_schedule",
            "weight_decay",
            "decay",
            "indices",
            "width",
            "readout",
            "eta_readout",
        ])
    }

    fn serves(&self, plan: &Plan) -> Result<(), Unfit> {
        require_full_batch(plan)
    }

    fn cost(&self, plan: &Plan, trials: usize) -> Cost {
        let steps = likely_steps(plan);
        let design = DesignCost::new(plan, steps);
        design.with_training(steps * design.shared_pass_seconds(trials), None)
    }

    fn trials_at_once(&self, plan: &Plan) -> usize {
        trials_sharing_a_pass(plan)
    }

    fn run(&self, plan: &Plan, block: Block, watch: Observer) -> Result<Vec<Outcome>, LabError> {
        watched(plan, block.trials, watch, |optimizer| {
            let samples = block.into_samples()?;
            let trials = samples.trials();
            Ok(optimizer.descend(samples.design, &plan.rule, &trials)?)
        })
    }
}
