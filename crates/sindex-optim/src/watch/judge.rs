//! The one judge of when and why a trial ends. Engines show it their steps, and never name a quiet end themselves.

use sindex_losses::{Geometry, NetworkObjective, Objective};
use sindex_model::Precision;
use sindex_model::vector::{dot, norm};
use sindex_network::Overlaps;

use super::criteria::{Criteria, Target};
use super::decay::{Decay, norm_of_sum};
use super::evidence::Evidence;
use super::failure::{LastGradient, Losses, QuietEnd};
use super::network::NetworkWatch;
use super::outcome::{Outcome, Point};
use super::recording::Path;
use super::settling::Settling;
use super::stop::{Stop, StopRule};
use super::units::{curvature, gain, loss_at_zero, loss_of_labels};
use crate::error::OptimError;
use crate::rules::{BoxedStep, Step, row_length};

/// Growth of ‖θ‖, beyond the larger of 1 and its start, that counts as blowing up.
const BLOW_UP: f64 = 1e30;
/// ‖gradient‖/(curvature·‖θ‖) at convergence, a little above the noise of the products.
const CONVERGED_F64: f64 = 1e-9;
const CONVERGED_F32: f64 = 3e-6;
/// Above this cosine between θ and the gradient, the tangent part is lost in the rounding of a difference of squares.
const NEARLY_RADIAL: f64 = 0.999_999;

/// Follows one trial.
pub(crate) struct Judge<'a> {
    objective: Objective<'a>,
    criteria: Criteria<'a>,
    trial: usize,
    geometry: Geometry,
    decay: Decay,
    is_noisy: bool,
    tolerance: f64,
    precision: Precision,
    loss_at_zero: f64,
    settling: Option<Settling>,
    first: Option<Point>,
    last: Point,
    last_slope: Option<f64>,
    path: Path<Point>,
    network: Option<NetworkWatch<'a>>,
}

impl<'a> Judge<'a> {
    /// `labels` set the units. They are the trial's own, or others like them.
    pub(crate) fn new(
        objective: Objective<'a>,
        criteria: Criteria<'a>,
        trial: usize,
        rule: &impl Step,
        precision: Precision,
        labels: &[f64],
    ) -> Self {
        let loss_at_zero = loss_at_zero(objective, labels);
        let settling = || Settling::new(rule.eta(), gain(loss_at_zero, loss_of_labels(objective, labels)));
        Self {
            objective,
            criteria,
            trial,
            geometry: rule.geometry(),
            decay: Decay::of(rule),
            is_noisy: rule.adds_noise(),
            tolerance: match precision {
                Precision::F32 => CONVERGED_F32,
                _ => CONVERGED_F64,
            },
            precision,
            loss_at_zero,
            settling: (criteria.rule == StopRule::Settled).then(settling),
            first: None,
            last: Point::default(),
            last_slope: None,
            path: Path::new(criteria.recording),
            network: None,
        }
    }

    /// The same for a network that starts with this `readout`.
    pub(crate) fn of_network(
        self,
        objective: NetworkObjective<'a>,
        readout: &'a [f64],
        readout_rule: Option<&BoxedStep>,
        labels: &[f64],
    ) -> Self {
        let readout_decay = readout_rule.map(Decay::of).unwrap_or_default();
        let network = NetworkWatch::new(objective, readout, readout_decay, self.criteria.recording);
        Self {
            loss_at_zero: network.loss_at_zero(labels),
            network: Some(network),
            ..self
        }
    }

    /// The loss of θ = 0.
    pub(crate) fn loss_at_zero(&self) -> f64 {
        self.loss_at_zero
    }

    /// The norm of what moves θ: the gradient with any weight decay, or on the sphere its tangent part.
    pub(crate) fn slope(&self, theta: &[f64], gradient: &[f64]) -> f64 {
        let Some(NetworkWatch {
            objective,
            readout_decay,
            ..
        }) = &self.network
        else {
            return self.slope_of_neuron(theta, gradient);
        };
        let ((weights, readout), (of_weights, of_readout)) = (objective.layers(theta), objective.layers(gradient));

        let d = row_length(weights, readout.len());
        let neurons = weights.chunks(d).zip(of_weights.chunks(d));
        let of_neuron = |(neuron, gradient)| self.slope_of_neuron(neuron, gradient);
        let mut slopes: Vec<f64> = neurons.map(of_neuron).collect();
        if objective.trains_readout() {
            slopes.push(readout_decay.slope(readout, of_readout));
        }
        // For a typical neuron, as the norm is.
        norm(&slopes) / (readout.len() as f64).sqrt()
    }

    fn slope_of_neuron(&self, theta: &[f64], gradient: &[f64]) -> f64 {
        if self.geometry != Geometry::Sphere {
            return self.decay.slope(theta, gradient);
        }

        let (whole, along) = (norm(gradient), dot(theta, gradient));
        if along.abs() < NEARLY_RADIAL * whole {
            return (whole * whole - along * along).sqrt();
        }
        norm_of_sum(gradient, -along, theta)
    }

    /// The loss's curvature at the scale of a θ with this `norm` and `loss`, from what it has gained over θ = 0.
    ///
    /// Near a flat start the gain shrinks as fast as the gradient, so a small gradient there is no convergence.
    pub(crate) fn curvature(&self, norm: f64, loss: f64) -> f64 {
        // A loss such as the logarithm of the prediction has no value at θ = 0.
        let reference = match self.loss_at_zero {
            finite if finite.is_finite() => finite,
            _ => self.first.and_then(|first| first.loss).unwrap_or(loss),
        };
        curvature(gain(reference, loss), norm * norm)
    }

    /// Whether the criteria call for a look at this step, in whatever state the trial is.
    pub(crate) fn is_due(criteria: &Criteria, step: u64) -> bool {
        let is_end = step == 0 || step == criteria.steps;
        is_end || criteria.rule == StopRule::Settled || criteria.recording.records(step) || criteria.tests_sgd(step)
    }

    /// Whether a trial without a gradient surely goes on from this state, so that an engine may skip showing it.
    pub(crate) fn is_calm(criteria: &Criteria, overlap_sq: f64, norm: f64) -> bool {
        overlap_sq < criteria.least_overlap_sq().unwrap_or(f64::INFINITY) && norm < BLOW_UP
    }

    /// Takes in the next point of a trial that follows `rule`, and says why it is the last, if it is.
    pub(crate) fn see(
        &mut self,
        rule: &impl Step,
        point: Point,
        slope: Option<f64>,
        theta: Option<&[f64]>,
    ) -> Option<Stop> {
        let criteria = self.criteria;
        let first = *self.first.get_or_insert(point);
        self.last = point;
        self.last_slope = slope;
        self.path.see(point.step, point);

        if criteria
            .observer
            .is_some_and(|observer| observer(self.trial, &point, theta).is_break())
        {
            return Some(Stop::Cancelled);
        }

        let is_finite = [Some(point.norm), point.loss, slope]
            .into_iter()
            .flatten()
            .all(f64::is_finite);
        if !is_finite || point.norm > BLOW_UP * first.norm.max(1.0) {
            return Some(Stop::Diverged);
        }

        if self.has_reached_target() {
            return Some(Stop::Reached);
        }

        if criteria.rule != StopRule::Never && !self.is_noisy && self.is_gradient_negligible() {
            return Some(Stop::Converged);
        }

        if self
            .settling
            .as_mut()
            .is_some_and(|settling| settling.see(point, rule.eta_at(point.step)))
        {
            return Some(Stop::Settled);
        }

        (point.step >= criteria.steps).then_some(Stop::Steps)
    }

    fn has_reached_target(&self) -> bool {
        let is_at_least = |value: Option<f64>, least: f64| value.is_some_and(|value| value >= least);
        match (self.criteria.target, &self.network) {
            (None, _) => false,
            (Some(Target::OverlapSq(least)), _) => is_at_least(self.last.overlap_sq, least),
            (Some(Target::Overlap(least)), _) => is_at_least(self.last.overlap, least),
            (Some(Target::Test(_)), Some(network)) => network.has_passed,
            (Some(Target::Test(test)), None) => {
                let is_due = self.last_slope.is_some() || self.criteria.tests_sgd(self.last.step);
                is_due && test(&self.last, None)
            }
        }
    }

    fn is_gradient_negligible(&self) -> bool {
        let (Some(slope), Some(loss)) = (self.last_slope, self.last.loss) else {
            return false;
        };
        let norm = self.last.norm;
        match self.curvature(norm, loss) {
            // Weight decay λ adds λ to the curvature, however flat the loss is.
            _ if slope <= self.tolerance * self.decay.coupled * norm => true,
            0.0 => self.has_shrunk_away(),
            curvature => {
                curvature.is_finite() && slope <= self.tolerance * curvature.max(self.noise_scale(loss)) * norm
            }
        }
    }

    /// On the sphere the gradient keeps a radial part, as large as the loss's gain. In single precision the rounding of
    /// that part can exceed the tolerance at an ordinary curvature, which counts as 1.
    fn noise_scale(&self, loss: f64) -> f64 {
        let is_noisy = self.geometry == Geometry::Sphere && self.precision == Precision::F32;
        if is_noisy { gain(self.loss_at_zero, loss) } else { 0.0 }
    }

    /// Whether θ has descended to 0, where there is no gain to measure a gradient by.
    fn has_shrunk_away(&self) -> bool {
        self.first
            .is_some_and(|first| self.last.norm < self.tolerance * first.norm)
    }

    /// For an engine that learns the loss only at the end.
    pub(crate) fn set_last_loss(&mut self, loss: f64) {
        self.last.loss = Some(loss);
    }

    /// Takes in a network's overlaps at the coming `point`, and keeps them if its step is recorded.
    pub(crate) fn see_overlaps(&mut self, point: &Point, overlaps: Overlaps) {
        let Some(network) = &mut self.network else {
            return;
        };
        if let Some(Target::Test(test)) = self.criteria.target {
            network.has_passed = test(point, Some(&overlaps));
        }
        network.path.see(point.step, overlaps);
    }

    /// The overlaps at which a network has ended.
    pub(crate) fn set_last_overlaps(&mut self, overlaps: Overlaps) {
        self.last.overlap_sq = overlaps.overlap_sq();
        if let Some(network) = &mut self.network {
            network.last = Some(overlaps);
        }
    }

    /// Ends the trial, first checking whether a quiet end hides a failure.
    pub(crate) fn conclude(self, stop: Stop, theta: Vec<f64>, evidence: Evidence) -> Result<Outcome, OptimError> {
        let failure = if stop.is_quiet() {
            self.hidden_failure(stop, &theta, evidence)?
        } else {
            None
        };

        let step = self.last.step;
        let (overlaps, overlaps_path) = match self.network {
            Some(NetworkWatch {
                path, last: Some(last), ..
            }) => (Some(last.clone()), path.finish(step, last)),
            _ => (None, Vec::new()),
        };
        Ok(Outcome {
            theta,
            last: self.last,
            stop: failure.unwrap_or(stop),
            path: self.path.finish(step, self.last),
            basis_size: 0,
            overlaps,
            overlaps_path,
        })
    }

    fn hidden_failure(&self, stop: Stop, theta: &[f64], evidence: Evidence) -> Result<Option<Stop>, OptimError> {
        let first = self.first.unwrap_or(self.last);
        let losses = Losses {
            at_zero: self.loss_at_zero,
            first: first.loss.unwrap_or(0.0),
            last: self.last.loss.unwrap_or(0.0),
        };

        let gradient = match self.last_slope {
            _ if self.has_shrunk_away() => LastGradient::Effective,
            _ if stop == Stop::Converged && self.last.step == 0 => LastGradient::NegligibleFromStart,
            Some(slope) if slope > 0.0 => LastGradient::Effective,
            _ => LastGradient::ZeroOrUnseen,
        };

        let end = QuietEnd {
            objective: self.objective,
            geometry: self.geometry,
            gradient,
            is_noisy: self.is_noisy,
        };
        match &self.network {
            Some(network) => network.failure(&end, theta, losses, evidence),
            None => end.failure(theta, losses, evidence),
        }
    }
}
