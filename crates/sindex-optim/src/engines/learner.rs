//! One trial of an engine that holds θ, whether of one neuron or of a network.

use sindex_losses::NetworkObjective;
use sindex_model::vector::norm;
use sindex_model::{Precision, Stream};

use super::network::Network;
use super::optimizer::Optimizer;
use super::trial::Trial;
use crate::error::OptimError;
use crate::rules::{BoxedStep, Step, StepContext};
use crate::watch::{Evidence, Judge, Outcome, Point, Stop};

/// A trial's rules and its judge.
pub(super) struct Learner<'a, S> {
    pub(super) judge: Judge<'a>,
    rule: S,
    readout_rule: Option<BoxedStep>,
    network: Option<(Network<'a>, NetworkObjective<'a>)>,
    teacher: Option<&'a [f64]>,
    up_to_sign: bool,
}

impl<'a> Optimizer<'a> {
    /// The learner of trial number `index`, which makes `repeat` updates in a step.
    pub(super) fn learner<S: Step>(
        &self,
        index: usize,
        rule: &S,
        trial: &Trial<'a>,
        precision: Precision,
        repeat: u64,
    ) -> Learner<'a, S> {
        let mut judge = self.judge(index, rule, precision, trial.labels);
        let network = self.network.map(|network| (network, network.objective(self.objective)));
        if let Some((network, objective)) = network {
            judge = judge.of_network(objective, network.readout, network.readout_rule, trial.labels);
        }

        let context = |rows: usize, layer: u64| StepContext {
            rows,
            repeat,
            noise: Stream::new("step rule", &[trial.seed, layer]),
        };
        let mut rule = rule.clone();
        rule.prepare(&context(self.width(), 0));
        let mut readout_rule = self.network.and_then(|network| network.readout_rule).cloned();
        readout_rule.iter_mut().for_each(|rule| rule.prepare(&context(1, 1)));

        Learner {
            judge,
            rule,
            readout_rule,
            network,
            teacher: trial.teacher,
            up_to_sign: self.criteria.up_to_sign,
        }
    }
}

impl<S: Step> Learner<'_, S> {
    /// Shows the judge the next point.
    pub(super) fn see(&mut self, point: Point, slope: Option<f64>, theta: Option<&[f64]>) -> Option<Stop> {
        self.judge.see(&self.rule, point, slope, theta)
    }

    pub(super) fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        let Some((_, objective)) = self.network else {
            return self.rule.advance(theta, gradient);
        };

        let ((weights, readout), (of_weights, of_readout)) = (objective.layers_mut(theta), objective.layers(gradient));
        self.rule.advance(weights, of_weights);
        self.advance_readout(readout, of_readout);
    }

    pub(super) fn advance_readout(&mut self, readout: &mut [f64], gradient: &[f64]) {
        if let Some(rule) = &mut self.readout_rule {
            rule.advance(readout, gradient);
        }
    }

    /// The state at θ. That of a network has its overlap only `with_overlaps`, which are then recorded too.
    pub(super) fn point(&mut self, step: u64, theta: &[f64], with_overlaps: bool) -> Result<Point, OptimError> {
        let Some((network, objective)) = self.network else {
            return Ok(Point::at(step, theta, self.teacher, self.up_to_sign));
        };

        let (weights, readout) = objective.layers(theta);
        let mut point = Point {
            step,
            norm: norm(weights) / (readout.len() as f64).sqrt(),
            ..Point::default()
        };
        if with_overlaps {
            let overlaps = network.overlaps(weights, readout, self.teacher.unwrap_or_default())?;
            point.overlap_sq = overlaps.overlap_sq();
            self.judge.see_overlaps(&point, overlaps);
        }
        Ok(point)
    }

    pub(super) fn conclude(mut self, stop: Stop, theta: Vec<f64>, evidence: Evidence) -> Result<Outcome, OptimError> {
        if let Some((network, objective)) = self.network {
            let (weights, readout) = objective.layers(&theta);
            let overlaps = network.overlaps(weights, readout, self.teacher.unwrap_or_default())?;
            self.judge.set_last_overlaps(overlaps);
        }
        self.judge.conclude(stop, theta, evidence)
    }
}
