//! `plain`: every method as written, one trial at a time. The other engines are tested against it.

use sindex_optim::{Observer, Optimizer, Outcome, Schedule};

use super::cost::{Cost, DesignCost, likely_steps};
use super::engine::{Block, Engine, Samples, Unfit, watched};
use crate::error::LabError;
use crate::problem::Problem;
use crate::settings::{DesignKind, Method, Plan};

/// Gradients in one step of the flow's solver.
const FLOW_STAGES: f64 = 7.0;
/// SGD's time for each row that it reads and each step that it takes: a fixed part, and a part for each entry.
const SGD_SECONDS_PER_VECTOR: f64 = 5e-8;
const SGD_SECONDS_PER_ENTRY: f64 = 5e-10;

pub(super) struct Plain;

impl Engine for Plain {
    fn understands(&self) -> Option<&'static [&'static str]> {
        None
    }

    fn serves(&self, _plan: &Plan) -> Result<(), Unfit> {
        Ok(())
    }

    fn cost(&self, plan: &Plan, trials: usize) -> Cost {
        let steps = likely_steps(plan);
        let passes_per_step = if plan.settings.method == Method::Flow {
            FLOW_STAGES
        } else {
            1.0
        };
        let design = DesignCost::new(plan, passes_per_step * steps);

        let all_steps = trials as f64 * steps;
        let seconds = match plan.settings.batch {
            Some(_) if plan.settings.design == DesignKind::Fast => {
                all_steps * plan.settings.repeat as f64 * design.pass_seconds()
            }
            Some(batch) => {
                let vector_seconds = SGD_SECONDS_PER_VECTOR + SGD_SECONDS_PER_ENTRY * plan.settings.d as f64;
                let updates = all_steps * plan.settings.repeat as f64;
                updates * (1.0 + batch as f64) * plan.width() * vector_seconds
            }
            None => all_steps * passes_per_step * design.pass_seconds(),
        };
        design.with_training(seconds, None)
    }

    fn trials_at_once(&self, _plan: &Plan) -> usize {
        1
    }

    fn run(&self, plan: &Plan, block: Block, watch: Observer) -> Result<Vec<Outcome>, LabError> {
        let trials = block.trials;
        let mut samples = block.into_samples()?;
        let problems = samples.problems;

        let run_one = |(&trial, problem)| {
            watched(plan, &[trial], watch, |optimizer| {
                train(plan, optimizer, &mut samples, trial, problem)
            })
        };
        trials.iter().zip(problems).map(run_one).collect()
    }
}

fn train(
    plan: &Plan,
    optimizer: Optimizer,
    samples: &mut Samples,
    trial: usize,
    problem: &Problem,
) -> Result<Outcome, LabError> {
    let settings = &plan.settings;
    Ok(match settings.method {
        Method::Gd => optimizer
            .descend(samples.design, &plan.rule, &[problem.trial()])?
            .swap_remove(0),
        Method::Flow => {
            let time = settings.time.unwrap_or_default();
            optimizer.flow(samples.design, settings.geometry, time, &problem.trial())?
        }
        Method::Sgd => {
            let mut schedule = Schedule::new(settings.batch.unwrap_or(1), plan.model()?.stream("shuffle", trial))
                .with_repeat(settings.repeat as u64);
            if let Some(steps) = settings.persistence {
                schedule = schedule.with_persistence(steps);
            }
            match settings.design {
                DesignKind::Fast => {
                    optimizer.sgd_by_products(samples.design, &plan.rule, schedule, &problem.trial())?
                }
                _ => optimizer.sgd(samples.source.matrix()?, &plan.rule, schedule, &problem.trial())?,
            }
        }
    })
}
