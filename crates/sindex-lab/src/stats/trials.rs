//! The statistics of the trials of one run or cell.

use super::arrival::{Arrival, Steps, has_fixed_length};
use super::estimate::Estimate;
use super::quantity::Quantity;
use super::sample::Sample;
use crate::run::{Run, TrialResult};
use crate::settings::{Goal, Resolved};

/// Finished trials, with what their intervals must allow for: a shared X, rare failures, and censoring.
///
/// On a user's data the intervals are about that X and y, over random starts.
#[derive(Debug, Clone, Copy)]
pub struct Trials<'a> {
    settings: &'a Resolved,
    trials: &'a [TrialResult],
    /// Whether X and the labels are drawn, and not a user's.
    is_drawn: bool,
    /// The trials that share one draw of X.
    block: usize,
    /// How many trials one unseen X counts for.
    design_effect: f64,
}

impl Run {
    /// The number of successive trials that share one draw of X. It is 1 on a user's data, where no X is drawn.
    pub fn trials_per_draw(&self) -> usize {
        if self.plan.data.is_some() {
            1
        } else {
            self.settings().block
        }
    }

    /// The statistics of this run's `trials`.
    pub fn statistics<'a>(&'a self, trials: &'a [TrialResult]) -> Trials<'a> {
        Trials::new(self.settings(), trials, self.plan.data.is_none())
    }
}

impl<'a> Trials<'a> {
    pub(crate) fn new(settings: &'a Resolved, trials: &'a [TrialResult], is_drawn: bool) -> Self {
        let mut this = Self {
            settings,
            trials,
            is_drawn,
            block: if is_drawn { settings.block.max(1) } else { 1 },
            design_effect: 1.0,
        };

        // Where every trial succeeds, only their speed shows whether X could decide that for a whole block.
        let steps = this.in_blocks(|trial| Some(trial.steps as f64));
        let log_loss = this.in_blocks(|trial| Some(trial.loss?.abs().max(f64::MIN_POSITIVE).ln()));
        this.design_effect = steps.measured_design_effect().max(log_loss.measured_design_effect());
        this
    }

    /// The same trials taken as independent, for settings and quantities where that has been measured.
    pub fn independent(self) -> Self {
        Self {
            block: 1,
            design_effect: 1.0,
            ..self
        }
    }

    /// The number of independent blocks among the trials.
    pub fn blocks(&self) -> usize {
        self.in_blocks(|_| Some(0.0)).blocks()
    }

    /// The number of trials that diverged.
    pub fn diverged(&self) -> usize {
        self.trials.iter().filter(|trial| trial.diverged()).count()
    }

    /// The number of other trials that did not arrive.
    pub fn censored(&self) -> usize {
        let is_censored = |trial: &&TrialResult| !trial.diverged() && self.arrival(trial) != Arrival::Arrived;
        self.trials.iter().filter(is_censored).count()
    }

    /// `field`, which is a `quantity`, in the trials that have it and did not diverge.
    pub fn sample(&self, quantity: Quantity, field: impl Fn(&TrialResult) -> Option<f64>) -> Sample {
        let sample = self.sample_of_all(quantity, |trial| field(trial).filter(|_| !trial.diverged()));

        // A trial that was about to diverge may have any size.
        if quantity.blows_up() && self.diverged() > 0 {
            return sample.allowing(f64::INFINITY);
        }
        sample
    }

    /// The same, with the trials that diverged.
    pub fn sample_of_all(&self, quantity: Quantity, field: impl Fn(&TrialResult) -> Option<f64>) -> Sample {
        let ignores_x = quantity.ignores_shared_x(self.settings);
        let trials = if ignores_x { self.independent() } else { *self };
        quantity.describe(trials.in_blocks(field), self.settings, self.is_drawn)
    }

    /// The share of trials that ended with an overlap² of `least` or more. One that diverged did not.
    pub fn share_reaching(&self, least: f64) -> Option<Estimate> {
        self.share_at(Goal::OverlapSq, least)
    }

    /// The share of trials whose goal ended at the setting `success`, or better.
    pub fn success_fraction(&self) -> Option<Estimate> {
        self.share_at(self.settings.goal, self.settings.success)
    }

    fn share_at(&self, goal: Goal, level: f64) -> Option<Estimate> {
        // Where only the failures are known, as on data without a teacher, their share says nothing.
        let is_measured = self.trials.iter().any(|trial| trial.value_of(goal).is_some());
        if !is_measured && self.diverged() < self.trials.len() {
            return None;
        }
        let score = |trial: &TrialResult| trial.has_reached(goal, level).map(f64::from);
        self.sample_of_all(Quantity::OverlapSq, score).mean()
    }

    /// The mean steps to arrive, which is a bound if any trial did not. Its interval is that of the mean with every
    /// trial cut at the budget.
    pub fn mean_steps(&self) -> Option<Steps> {
        let budget = self.settings.steps as f64;
        let steps = self.in_blocks(|trial| Some(self.fewest_steps(trial)));
        let earliest = if has_fixed_length(self.settings) { budget } else { 0.0 };
        let mean = steps.within(0.0, budget).allowing(earliest).allowing(budget).mean()?;

        let has_arrived = |trial| self.arrival(trial) == Arrival::Arrived;
        if self.trials.iter().all(has_arrived) {
            return Some(Steps::Measured(mean));
        }
        Some(Steps::at_least(mean))
    }

    /// The median steps to arrive, which is a bound if the trials that did not arrive could change it.
    pub fn median_steps(&self) -> Option<Steps> {
        let steps_or_never = |trial: &TrialResult| match self.arrival(trial) {
            Arrival::Arrived => Some(trial.steps as f64),
            _ => Some(f64::INFINITY),
        };
        let most = self.in_blocks(steps_or_never).median()?;
        let least = self.in_blocks(|trial| Some(self.fewest_steps(trial))).median()?;

        if least.value == most.value {
            return Some(Steps::Measured(Estimate::spanning(least, most)));
        }
        Some(Steps::at_least(least))
    }

    /// The steps of a trial that arrived, and otherwise the most that it is known to need.
    pub fn fewest_steps(&self, trial: &TrialResult) -> f64 {
        match self.arrival(trial) {
            Arrival::Arrived | Arrival::NotYet => trial.steps as f64,
            Arrival::Never => self.settings.steps as f64,
        }
    }

    fn arrival(&self, trial: &TrialResult) -> Arrival {
        Arrival::of(trial, self.settings)
    }

    fn in_blocks(&self, field: impl Fn(&TrialResult) -> Option<f64>) -> Sample {
        let numbered = |trial: &TrialResult| Some((trial.trial / self.block, field(trial)?));
        Sample::in_blocks(self.trials.iter().filter_map(numbered)).with_design_effect(self.design_effect)
    }
}
