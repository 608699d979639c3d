//! What every engine is told: the objective, when to stop and what to record.

use sindex_losses::{Geometry, Objective};
use sindex_model::{Design, ModelError, Precision};

use super::network::Network;
use super::trial::Trial;
use crate::error::OptimError;
use crate::rules::{Step, StepClass, steps_along_gradient};
use crate::watch::{Criteria, Judge, Observer, Point, Recording, StopRule, StopTest, Target};

/// An objective with a step budget. Its methods are the engines.
#[derive(Debug, Clone, Copy)]
pub struct Optimizer<'a> {
    pub(super) objective: Objective<'a>,
    pub(super) criteria: Criteria<'a>,
    pub(super) network: Option<Network<'a>>,
}

impl<'a> Optimizer<'a> {
    /// Takes up to `steps` steps, stops on convergence and records no path.
    pub fn new(objective: Objective<'a>, steps: u64) -> Self {
        let criteria = Criteria {
            steps,
            rule: StopRule::Converged,
            target: None,
            recording: Recording::default(),
            up_to_sign: objective.link().is_even(),
            observer: None,
            shows_recorded_theta: false,
            shown_steps: &[],
        };
        Self {
            objective,
            criteria,
            network: None,
        }
    }

    /// Trains a network whose neurons have the objective's link. Descent, SGD and the chain can.
    pub fn with_network(mut self, network: Network<'a>) -> Self {
        self.network = Some(network);
        self
    }

    /// Sets when a run may end early.
    pub fn with_stop(mut self, rule: StopRule) -> Self {
        self.criteria.rule = rule;
        self
    }

    /// Also stops once overlap² is at least `overlap_sq`.
    pub fn with_stop_overlap(mut self, overlap_sq: f64) -> Self {
        self.criteria.target = Some(Target::OverlapSq(overlap_sq));
        self
    }

    /// Instead stops one neuron once its cosine with θ* is at least `overlap`, so that −θ* does not count.
    pub fn with_stop_cosine(mut self, overlap: f64) -> Self {
        self.criteria.target = Some(Target::Overlap(overlap));
        self
    }

    /// Instead stops once `test` is passed. SGD makes it at least 256 times whenever its steps double.
    pub fn with_stop_test(mut self, test: StopTest<'a>) -> Self {
        self.criteria.target = Some(Target::Test(test));
        self
    }

    /// Records the path every `steps` steps; 0 records none.
    pub fn with_record_every(mut self, steps: u64) -> Self {
        self.criteria.recording.every = steps;
        self
    }

    /// Records the path at steps that are evenly spaced in their logarithm, with so many `points` in each doubling.
    pub fn with_log_spacing(mut self, points: u64) -> Self {
        self.criteria.recording = Recording {
            every: 1,
            most_points: None,
            per_doubling: Some(points),
        };
        self
    }

    /// Doubles the spacing of a recorded path whenever it would have more than `points` after its first. A path is
    /// then as fine as its own length allows, whatever the step budget.
    pub fn with_most_points(mut self, points: u64) -> Self {
        self.criteria.recording.most_points = Some(points);
        self
    }

    /// Whether the path takes in this step when it is reached.
    pub fn records(&self, step: u64) -> bool {
        self.criteria.recording.records(step)
    }

    /// Sets whether −θ* counts as θ*. By default it does when the student's link is even.
    pub fn with_sign_ambiguity(mut self, up_to_sign: bool) -> Self {
        self.criteria.up_to_sign = up_to_sign;
        self
    }

    /// Shows each step to `observer`.
    pub fn with_observer(mut self, observer: Observer<'a>) -> Self {
        self.criteria.observer = Some(observer);
        self
    }

    /// Makes `krylov` and `subspace`, which hold only θ's coordinates, form θ for the observer at recorded steps.
    pub fn with_recorded_theta(mut self) -> Self {
        self.criteria.shows_recorded_theta = true;
        self
    }

    /// Makes them form it at these `steps`, whether or not those are recorded.
    pub fn with_theta_at(mut self, steps: &'a [u64]) -> Self {
        self.criteria.shown_steps = steps;
        self
    }

    pub(super) fn width(&self) -> usize {
        self.network.map_or(1, |network| network.readout.len())
    }

    pub(super) fn refuse_network(&self, engine: &'static str) -> Result<(), OptimError> {
        self.network.map_or(Ok(()), |_| Err(OptimError::NotForNetworks(engine)))
    }

    /// θ₀.
    pub(super) fn start(&self, trial: &Trial, n: usize, d: usize, geometry: Geometry) -> Result<Vec<f64>, OptimError> {
        match self.network {
            Some(network) => trial.checked_network_start(n, d, geometry, network.readout),
            None => trial.checked_start(n, d, geometry),
        }
    }

    /// The losses and gradients of several θ, in one pass over X.
    pub(super) fn gradients(
        &self,
        design: &mut dyn Design,
        labels: &[&[f64]],
        thetas: &[f64],
        losses: &mut [f64],
        gradients: &mut [f64],
    ) -> Result<(), ModelError> {
        match self.network.map(|network| network.objective(self.objective)) {
            Some(objective) => objective.gradients(design, labels, thetas, losses, gradients),
            None => self.objective.gradients(design, labels, thetas, losses, gradients),
        }
    }

    pub(super) fn judge(&self, trial: usize, rule: &impl Step, precision: Precision, labels: &[f64]) -> Judge<'a> {
        Judge::new(self.objective, self.criteria, trial, rule, precision, labels)
    }

    pub(super) fn point(&self, step: u64, theta: &[f64], teacher: Option<&[f64]>) -> Point {
        Point::at(step, theta, teacher, self.criteria.up_to_sign)
    }
}

/// Whether the engines that work on coordinates follow this rule's path. One that declares no class is tried.
pub(super) fn allows_shortcuts(rule: &impl Step) -> bool {
    rule.class() == StepClass::AlongGradient || steps_along_gradient(rule)
}
