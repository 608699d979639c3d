//! What an engine provides, and what it is given.

use std::borrow::Cow;

use sindex_model::Design;
use sindex_network::Overlaps;
use sindex_optim::{Observer, Optimizer, Outcome, Point, Step, StepClass, Trial};

use super::cost::Cost;
use crate::error::LabError;
use crate::problem::{Problem, Risks, Source};
use crate::settings::{Goal, Method, Plan};

/// Entries of an X small enough that splitting its trials over threads beats splitting its rows.
const SMALL_MATRIX: usize = 1 << 19;
/// Trials that share a pass over a small X: half of the usual block.
const TRIALS_ON_SMALL_MATRIX: usize = 8;
/// The neurons that share a pass, unless one network has more. Further ones gain nothing, and leave the cache.
const MOST_NEURONS: usize = 32;

/// One way of computing the steps.
pub(crate) trait Engine: Sync {
    /// The optional settings that it follows. Any other that is set rules it out. `None` is for `plain`, in which a
    /// setting is built first.
    fn understands(&self) -> Option<&'static [&'static str]>;

    /// Whether it follows the plan's dynamics, as far as it understands them.
    fn serves(&self, plan: &Plan) -> Result<(), Unfit>;

    /// Whether `auto` should take it, given that it serves.
    fn pays(&self, _plan: &Plan) -> bool {
        true
    }

    /// What a job of this many trials takes, from the settings alone.
    fn cost(&self, plan: &Plan, trials: usize) -> Cost;

    /// The trials of one job.
    fn trials_per_job(&self, plan: &Plan) -> usize {
        plan.settings.block
    }

    /// The most trials that it is given at once. A job's other trials go to other threads.
    fn trials_at_once(&self, _plan: &Plan) -> usize {
        usize::MAX
    }

    /// Runs a block. `watch` is told each trial by its index.
    fn run(&self, plan: &Plan, block: Block, watch: Observer) -> Result<Vec<Outcome>, LabError>;
}

/// Why an engine or a design cannot serve, in the user's words.
#[derive(Debug, Clone)]
pub(crate) struct Unfit(pub(super) Cow<'static, str>);

/// Trials that an engine runs together.
pub(crate) struct Block<'a> {
    pub(crate) trials: &'a [usize],
    /// `None` with the design `fresh`.
    pub(crate) samples: Option<Samples<'a>>,
}

/// The X that a block shares, and the problem of each of its trials.
pub(crate) struct Samples<'a> {
    pub(crate) source: &'a Source,
    pub(crate) design: &'a mut dyn Design,
    pub(crate) problems: &'a [Problem],
}

impl<'a> Block<'a> {
    pub(super) fn into_samples(self) -> Result<Samples<'a>, LabError> {
        self.samples.ok_or_else(only_chain_is_fresh)
    }
}

impl<'a> Samples<'a> {
    pub(super) fn trials(&self) -> Vec<Trial<'a>> {
        self.problems.iter().map(Problem::trial).collect()
    }
}

pub(super) fn only_chain_is_fresh() -> LabError {
    LabError::setting("design", "only the engine chain draws fresh samples; use auto")
}

pub(super) fn require(condition: bool, otherwise: &'static str) -> Result<(), Unfit> {
    if condition {
        Ok(())
    } else {
        Err(Unfit(otherwise.into()))
    }
}

pub(super) fn require_full_batch(plan: &Plan) -> Result<(), Unfit> {
    require(
        plan.settings.method == Method::Gd,
        "it runs full-batch descent (the method gd) only",
    )
}

pub(super) fn require_understood(plan: &Plan, understands: &[&str]) -> Result<(), Unfit> {
    let unfit = |key| Unfit(format!("it does not understand `{key}`").into());
    plan.options_set
        .first_beyond(understands)
        .map(unfit)
        .map_or(Ok(()), Err)
}

/// Whether `engine` understands the plan, and serves it.
pub(super) fn require_fit(engine: &dyn Engine, plan: &Plan) -> Result<(), Unfit> {
    engine.serves(plan)?;
    engine
        .understands()
        .map_or(Ok(()), |understands| require_understood(plan, understands))
}

pub(super) fn require_gradient_steps(plan: &Plan) -> Result<(), Unfit> {
    require(
        plan.rule.class() >= StepClass::AlongGradient,
        "it needs a rule of the class AlongGradient, which steps along the gradient and θ",
    )
}

/// [`Engine::trials_at_once`] for an engine whose trials share each pass over X.
pub(super) fn trials_sharing_a_pass(plan: &Plan) -> usize {
    if plan.settings.width > 1 {
        (MOST_NEURONS / plan.settings.width).clamp(1, TRIALS_ON_SMALL_MATRIX)
    } else if plan.settings.n.saturating_mul(plan.settings.d) < SMALL_MATRIX {
        TRIALS_ON_SMALL_MATRIX
    } else {
        usize::MAX
    }
}

/// Calls `run` with the plan's optimizer, whose lanes `watch` sees as these `trials`.
pub(super) fn watched<R>(plan: &Plan, trials: &[usize], watch: Observer, run: impl FnOnce(Optimizer) -> R) -> R {
    let by_trial = |lane: usize, point: &Point, theta: Option<&[f64]>| watch(trials[lane], point, theta);
    let optimizer = plan.optimizer().with_observer(&by_trial);

    let most_risk = plan.settings.stop_overlap.filter(|_| plan.settings.goal == Goal::Risk);
    let Some((level, risks)) = most_risk.zip(Risks::new(plan)) else {
        return run(optimizer);
    };
    let has_arrived = |point: &Point, overlaps: Option<&Overlaps>| risks.is_at_most(level, point, overlaps);
    run(optimizer.with_stop_test(&has_arrived))
}
