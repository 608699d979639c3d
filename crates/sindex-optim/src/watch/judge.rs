//! The one judge of when and why a trial ends. Engines show it their steps, and never name a quiet end themselves.

use sindex_links::Link;
use sindex_losses::{Geometry, Objective};
use sindex_model::vector::{axpy, dot, norm};
use sindex_model::{Design, Precision, Stream};

use super::criteria::Criteria;
use super::outcome::{Outcome, Point};
use super::plateau::{has_plateau, is_saturated};
use super::settling::Settling;
use super::stop::{Stop, StopRule};
use crate::error::{OptimError, within_budget};

/// Growth of ‖θ‖, beyond the larger of 1 and its start, that counts as blowing up.
const BLOW_UP: f64 = 1e30;
/// Descent has failed if it ends at this many times the loss of its start and of θ = 0.
const WORSE: f64 = 2.0;
/// ‖gradient‖/‖θ‖ at convergence, a little above the noise of the products.
const CONVERGED_F64: f64 = 1e-9;
const CONVERGED_F32: f64 = 3e-6;
/// Above this cosine between θ and the gradient, the tangent part is lost in the rounding of a difference of squares.
const NEARLY_RADIAL: f64 = 0.999_999;
/// Rows drawn to judge a trial that has no data set.
const FRESH_ROWS: usize = 1024;

/// What a trial's last θ can be tried on.
pub(crate) enum Evidence<'a> {
    /// The data that it was trained on.
    Data {
        design: &'a mut dyn Design,
        labels: &'a [f64],
    },
    /// New Gaussian samples. θ is then its two parts, along θ* and across it.
    Fresh {
        teacher_link: &'a dyn Link,
        stream: &'a mut Stream,
    },
}

/// Follows one trial.
pub(crate) struct Judge<'a> {
    objective: Objective<'a>,
    criteria: Criteria<'a>,
    trial: usize,
    geometry: Geometry,
    tolerance: f64,
    settling: Settling,
    first: Option<Point>,
    last: Point,
    path: Vec<Point>,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(
        objective: Objective<'a>,
        criteria: Criteria<'a>,
        trial: usize,
        eta: f64,
        geometry: Geometry,
        precision: Precision,
    ) -> Self {
        Self {
            objective,
            criteria,
            trial,
            geometry,
            tolerance: match precision {
                Precision::F32 => CONVERGED_F32,
                _ => CONVERGED_F64,
            },
            settling: Settling::new(eta),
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
        if along.abs() < NEARLY_RADIAL * whole {
            return (whole * whole - along * along).sqrt();
        }

        let mut tangent = gradient.to_vec();
        axpy(-along, theta, &mut tangent);
        norm(&tangent)
    }

    /// Whether the criteria call for a look at this step, in whatever state the trial is.
    pub(crate) fn is_due(criteria: &Criteria, step: u64) -> bool {
        step == 0 || step == criteria.steps || criteria.rule == StopRule::Settled || criteria.records(step)
    }

    /// Whether a trial without a gradient surely goes on from this state, so that an engine may skip showing it.
    pub(crate) fn is_calm(criteria: &Criteria, overlap_sq: f64, norm: f64) -> bool {
        overlap_sq < criteria.target.unwrap_or(f64::INFINITY) && norm < BLOW_UP
    }

    /// Takes in the next point, and says why it is the last, if it is.
    pub(crate) fn see(&mut self, point: Point, slope: Option<f64>, theta: Option<&[f64]>) -> Option<Stop> {
        let criteria = self.criteria;
        let first = *self.first.get_or_insert(point);
        self.last = point;
        if criteria.records(point.step) {
            self.path.push(point);
        }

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

        if let (Some(overlap_sq), Some(target)) = (point.overlap_sq, criteria.target)
            && overlap_sq >= target
        {
            return Some(Stop::Reached);
        }

        if criteria.rule != StopRule::Never && slope.is_some_and(|slope| slope <= self.tolerance * point.norm) {
            return Some(Stop::Converged);
        }

        if criteria.rule == StopRule::Settled && self.settling.see(point) {
            return Some(Stop::Settled);
        }

        (point.step >= criteria.steps).then_some(Stop::Steps)
    }

    /// For an engine that learns the loss only at the end.
    pub(crate) fn set_last_loss(&mut self, loss: f64) {
        self.last.loss = Some(loss);
    }

    /// Ends the trial, first checking whether a quiet end hides a failure.
    pub(crate) fn conclude(mut self, stop: Stop, theta: Vec<f64>, evidence: Evidence) -> Result<Outcome, OptimError> {
        let is_quiet = matches!(stop, Stop::Steps | Stop::Converged | Stop::Settled);
        let failure = if is_quiet && self.geometry != Geometry::Sphere {
            self.hidden_failure(&theta, evidence)?
        } else {
            None
        };

        if self.criteria.record_every > 0 {
            self.path.pop_if(|point| point.step == self.last.step);
            self.path.push(self.last);
        }
        Ok(Outcome {
            theta,
            last: self.last,
            stop: failure.unwrap_or(stop),
            path: self.path,
            basis_size: 0,
        })
    }

    fn hidden_failure(&self, theta: &[f64], evidence: Evidence) -> Result<Option<Stop>, OptimError> {
        let link = self.objective.link();
        match evidence {
            Evidence::Data { design, labels } => {
                let mut z = vec![0.0; labels.len()];
                if has_plateau(link) && within_budget(design.mul(theta, &mut z))? && is_saturated(link, &z, labels) {
                    return Ok(Some(Stop::Saturated));
                }
                Ok(self.ended_worse(labels).then_some(Stop::Diverged))
            }
            Evidence::Fresh { teacher_link, stream } if has_plateau(link) => {
                let (z, labels) = fresh_rows(theta, teacher_link, stream);
                Ok(is_saturated(link, &z, &labels).then_some(Stop::Saturated))
            }
            Evidence::Fresh { .. } => Ok(None),
        }
    }

    /// Whether the last loss is far above those of the start and of θ = 0.
    fn ended_worse(&self, labels: &[f64]) -> bool {
        let loss_at_zero = self.objective.weigh(&mut vec![0.0; labels.len()], labels) / labels.len() as f64;
        let first_loss = self.first.and_then(|first| first.loss).unwrap_or(0.0);
        let benchmark = loss_at_zero.max(first_loss);
        benchmark > 0.0 && self.last.loss.is_some_and(|loss| loss > WORSE * benchmark)
    }
}

/// ⟨x, θ⟩ and the label of new samples, for a θ given by its parts along θ* and across it.
fn fresh_rows(theta: &[f64], teacher_link: &dyn Link, stream: &mut Stream) -> (Vec<f64>, Vec<f64>) {
    let draw = |_| {
        let (along, across) = (stream.normal(), stream.normal());
        (theta[0] * along + theta[1] * across, along)
    };
    let (z, teacher_z): (Vec<f64>, Vec<f64>) = (0..FRESH_ROWS).map(draw).unzip();
    let labels = teacher_link.at_each(&teacher_z).into_iter().map(|[label, ..]| label);
    (z, labels.collect())
}
