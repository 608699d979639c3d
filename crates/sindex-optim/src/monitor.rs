//! Watches one trial: records its path and decides when, and why, it ends.

use sindex_links::Link;
use sindex_losses::Geometry;
use sindex_model::vector::{axpy, dot, norm};
use sindex_model::{Design, ModelError, Precision, Stream};

use crate::{OptimError, Optimizer, Outcome, Point, Stop, StopRule};

/// Growth of ‖θ‖, beyond the larger of 1 and its start, that counts as blowing up.
pub(crate) const BLOW_UP: f64 = 1e30;

pub(crate) struct Monitor<'a> {
    optimizer: Optimizer<'a>,
    trial: usize,
    geometry: Geometry,
    tolerance: f64,
    settling: Settling,
    first: Option<Point>,
    last: Point,
    path: Vec<Point>,
}

impl<'a> Monitor<'a> {
    pub(crate) fn new(
        optimizer: Optimizer<'a>,
        trial: usize,
        eta: f64,
        geometry: Geometry,
        precision: Precision,
    ) -> Self {
        let tolerance = if precision == Precision::F32 { 3e-6 } else { 1e-9 };
        let settling = Settling {
            window: (25.0 / eta).round().max(250.0),
            ..Settling::default()
        };
        Self {
            optimizer,
            trial,
            geometry,
            tolerance,
            settling,
            first: None,
            last: Point::default(),
            path: Vec::new(),
        }
    }

    /// The norm of the gradient in this geometry.
    pub(crate) fn slope(&self, theta: &[f64], gradient: &[f64]) -> f64 {
        let whole = norm(gradient);
        if self.geometry != Geometry::Sphere {
            return whole;
        }
        let along = dot(theta, gradient);
        if along.abs() < 0.999_999 * whole {
            return (whole * whole - along * along).sqrt();
        }
        // Near a fixed point that difference is all rounding.
        let mut tangent = gradient.to_vec();
        axpy(-along, theta, &mut tangent);
        norm(&tangent)
    }

    /// Takes in the next point, and says whether it is the last.
    pub(crate) fn see(&mut self, point: Point, slope: Option<f64>, theta: Option<&[f64]>) -> Option<Stop> {
        let Optimizer {
            steps,
            rule,
            target,
            record_every,
            observer,
            ..
        } = self.optimizer;
        let first = *self.first.get_or_insert(point);
        self.last = point;
        if record_every > 0 && point.step.is_multiple_of(record_every) {
            self.path.push(point);
        }
        let finite =
            point.norm.is_finite() && point.loss.is_none_or(f64::is_finite) && slope.is_none_or(f64::is_finite);
        if observer.is_some_and(|observer| observer(self.trial, &point, theta).is_break()) {
            Some(Stop::Cancelled)
        } else if !finite || point.norm > BLOW_UP * first.norm.max(1.0) {
            Some(Stop::Diverged)
        } else if target.is_some() && point.overlap_sq >= target {
            Some(Stop::Reached)
        } else if rule != StopRule::Never && slope.is_some_and(|slope| slope <= self.tolerance * point.norm) {
            Some(Stop::Converged)
        } else if rule == StopRule::Settled && self.settling.see(point) {
            Some(Stop::Settled)
        } else {
            (point.step >= steps).then_some(Stop::Steps)
        }
    }

    pub(crate) fn set_last_loss(&mut self, loss: f64) {
        self.last.loss = Some(loss);
    }

    /// Ends the trial, first checking whether a quiet end hides a failure.
    pub(crate) fn judge(
        self,
        stop: Stop,
        theta: Vec<f64>,
        design: &mut dyn Design,
        labels: &[f64],
    ) -> Result<Outcome, OptimError> {
        if !self.may_hide_failure(stop) {
            return Ok(self.finish(stop, theta));
        }
        let mut z = vec![0.0; labels.len()];
        let saturated =
            self.has_plateau() && within_budget(design.mul(&theta, &mut z))? && self.is_saturated(&z, labels);
        z.fill(0.0);
        let loss_at_zero = self.optimizer.objective.weigh(&mut z, labels) / labels.len() as f64;
        let benchmark = loss_at_zero.max(self.first.and_then(|first| first.loss).unwrap_or(0.0));
        let worse = benchmark > 0.0 && self.last.loss > Some(2.0 * benchmark);
        Ok(self.finish(
            if saturated {
                Stop::Saturated
            } else if worse {
                Stop::Diverged
            } else {
                stop
            },
            theta,
        ))
    }

    /// The same without a data set: θ is its parts along θ* and across it, and is judged on fresh samples.
    pub(crate) fn judge_fresh(
        self,
        stop: Stop,
        theta: Vec<f64>,
        teacher_link: &dyn Link,
        stream: &mut Stream,
    ) -> Outcome {
        let sample = |_| {
            let along = stream.normal();
            (theta[0] * along + theta[1] * stream.normal(), teacher_link.at(along)[0])
        };
        let count = if self.may_hide_failure(stop) && self.has_plateau() {
            1024
        } else {
            0
        };
        let (z, labels): (Vec<f64>, Vec<f64>) = (0..count).map(sample).unzip();
        let stop = if self.is_saturated(&z, &labels) {
            Stop::Saturated
        } else {
            stop
        };
        self.finish(stop, theta)
    }

    fn may_hide_failure(&self, stop: Stop) -> bool {
        self.geometry != Geometry::Sphere && matches!(stop, Stop::Steps | Stop::Converged | Stop::Settled)
    }

    fn has_plateau(&self) -> bool {
        self.optimizer.objective.link().range().1.is_finite()
    }

    /// Whether the student has under half as many rows off the plateau as the labels have.
    fn is_saturated(&self, z: &[f64], labels: &[f64]) -> bool {
        let link = self.optimizer.objective.link();
        let (low, high) = link.range();
        let margin = 1e-6 * high.abs();
        let is_flat = |z: f64| {
            let [value, ..] = link.at(z);
            value >= high - margin || (value <= low + margin && z.abs() > 1.0)
        };
        2 * z.iter().filter(|&&z| !is_flat(z)).count() < labels.iter().filter(|&&y| y < high - margin).count()
    }

    pub(crate) fn finish(mut self, stop: Stop, theta: Vec<f64>) -> Outcome {
        if self.optimizer.record_every > 0 {
            self.path.pop_if(|point| point.step == self.last.step);
            self.path.push(self.last);
        }
        Outcome {
            theta,
            last: self.last,
            stop,
            path: self.path,
        }
    }
}

/// False if the product ran out of its memory budget, which ends a trial but is no error.
pub(crate) fn within_budget(product: Result<(), ModelError>) -> Result<bool, OptimError> {
    match product {
        Ok(()) => Ok(true),
        Err(ModelError::Exhausted { .. }) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

/// The state of [`StopRule::Settled`]: means of (overlap², norm) over successive windows.
#[derive(Default)]
struct Settling {
    window: f64,
    seen: f64,
    current: [f64; 2],
    previous: [f64; 2],
}

impl Settling {
    fn see(&mut self, point: Point) -> bool {
        self.current[0] += point.overlap_sq.unwrap_or(0.0) / self.window;
        self.current[1] += point.norm / self.window;
        self.seen += 1.0;
        if self.seen < self.window {
            return false;
        }
        let ([overlap, norm], [old_overlap, old_norm]) = (self.current, self.previous);
        *self = Self {
            window: self.window,
            previous: self.current,
            ..Self::default()
        };
        overlap.min(old_overlap) >= 0.3
            && (overlap - old_overlap).abs() <= 0.005
            && (norm - old_norm).abs() <= 0.005 * norm
    }
}
