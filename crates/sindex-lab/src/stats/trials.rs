//! The statistics of the trials of one run or cell.

use super::arrival::{Arrival, Steps, has_fixed_length};
use super::estimate::Estimate;
use super::limit::Limit;
use super::quantity::Quantity;
use super::sample::Sample;
use crate::point::PathPoint;
use crate::run::{Run, TrialResult, observed_names};
use crate::settings::Resolved;

/// Finished trials, with what their intervals must allow for: a shared X, rare failures, and censoring.
///
/// On a user's data the intervals are about that X and y, over random starts. At d = ∞ they allow for the bias of finitely
/// many rows, and there is no estimate where the limit is [not known](Trials::unknown_from).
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
    limit: Option<Limit>,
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
            limit: settings.is_limit().then(|| Limit::new(settings, trials)),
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

    /// The same for values at this [position](PathPoint::position) of their paths, where a limit may still be known.
    pub fn at_position(mut self, position: f64) -> Self {
        if let Some(limit) = &mut self.limit {
            limit.unknown_from.take_if(|point| position < point.position());
        }
        self
    }

    /// At d = ∞, the point from which the repeats and their coarse runs no longer agree on overlap² and the norm.
    pub fn unknown_from(&self) -> Option<PathPoint> {
        self.limit?.unknown_from
    }

    /// What to tell a user of that.
    pub fn note(&self) -> Option<String> {
        Some(format!(
            "the limit is not known from {} on, and has no means there: its repeats scatter, or depend on their number of \
             rows; more ⟦rows⟧ may go further",
            self.unknown_from()?.place()
        ))
    }

    /// The names of the results that they have observed.
    pub fn observed_names(&self) -> Vec<&'a str> {
        observed_names(self.trials)
    }

    /// [`Trials::sample`] of a result, by name.
    pub fn sample_of(&self, name: &str) -> Sample {
        self.sample(Quantity::named(name), |trial| trial.value(name))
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
        let described = |sample| quantity.describe(sample, self.settings, self.is_drawn);
        match self.limit {
            None => described(trials.in_blocks(field)),
            Some(Limit {
                unknown_from: Some(_), ..
            }) => described(Sample::independent([])),
            Some(limit) => described(trials.in_blocks(&field)).of_repeats(limit.bias(self.trials, field)),
        }
    }

    /// The share of trials that ended with an overlap² of `least` or more. One that diverged did not.
    pub fn share_reaching(&self, least: f64) -> Option<Estimate> {
        self.share_of("overlap_sq", |trial| Some(trial.overlap_sq? >= least))
    }

    /// The share of trials whose goal ended at the setting `success`, or better.
    pub fn success_fraction(&self) -> Option<Estimate> {
        self.share_of(&self.settings.goal_name(), |trial| trial.has_succeeded(self.settings))
    }

    fn share_of(&self, goal: &str, has_succeeded: impl Fn(&TrialResult) -> Option<bool>) -> Option<Estimate> {
        // Where only the failures are known, as on data without a teacher, their share says nothing.
        let is_measured = self.trials.iter().any(|trial| trial.value(goal).is_some());
        if !is_measured && self.diverged() < self.trials.len() {
            return None;
        }
        let score = |trial: &TrialResult| Some(f64::from(!trial.diverged() && has_succeeded(trial)?));
        let as_trials = Self { limit: None, ..*self };
        let share = as_trials.sample_of_all(Quantity::OverlapSq, score).mean();
        share.filter(|_| self.unknown_from().is_none())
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
