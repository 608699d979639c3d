//! The gain G(t) = m(t)/m(0) of a vanishing overlap m, the cosine of θ and θ*.
//!
//! The true overlap is held at 0, and axis k is given an infinitesimal one, μₖ, so that G = Σ θₖμₖ/‖θ‖. That shifts the
//! axis's Gaussian image gₖ by μₖ·z. Gaussian integration by parts turns the response to the shift into an average:
//!
//! χ·μₖ₊₁ = ⟨(z² − 1)·Σⱼ μⱼgⱼ, q⟩, over j ≤ k,
//!
//! where q is the new unit part of the rows' weights, and χ² is about d. No link is differentiated, so kinks do no
//! harm; and nothing is divided by the size of the new part, so smooth links do none either.

use std::ops::ControlFlow;

use sindex_losses::{Geometry, Objective};
use sindex_model::vector::{dot, norm, normalize, scale};
use sindex_model::{AxisGaussian, NewPart, RowLaw, Stream};
use sindex_optim::{Step, StepClass};

use crate::error::MeanFieldError;
use crate::limit::MeanField;
use crate::rows::{Weighing, WeightedRows};

/// The share of G that rounding may reach before the curve ends.
const MOST_ROUNDING: f64 = 0.01;
/// The share of the weights' squared length that one row may hold.
const MOST_OF_ONE_ROW: f64 = 0.2;

/// Why an estimate of the gain cannot go on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Breakdown {
    /// G has become the small difference of large terms, and rounding would show in it.
    Rounding,
    /// A single row dominates the gradient, so the rows no longer stand in for a law. Unbounded labels lead here.
    OneRow,
    /// G or the gradient has left the range of a double.
    Overflow,
}

/// One estimate of the gain.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct GainCurve {
    /// G(0) = 1, G(1), and so on, as far as the estimate holds.
    pub gains: Vec<f64>,
    /// Why it holds no further, if it broke down before the last step.
    pub breakdown: Option<Breakdown>,
}

/// One run, with the infinitesimal overlaps of its axes.
struct Descent<'a, S> {
    objective: Objective<'a>,
    rule: S,
    rows: WeightedRows,
    design: AxisGaussian,
    /// The share of a query that the design cannot resolve.
    resolution: f64,
    theta: Vec<f64>,
    gradient: Vec<f64>,
    /// The μₖ over their length. They grow as fast as G or faster, past the range of single precision.
    overlaps: Vec<f64>,
    overlap_length: f64,
    /// What ln G has lost with new parts that were too small to open an axis.
    lost: f64,
}

impl<'a, S: Step> Descent<'a, S> {
    fn start(
        limit: &MeanField,
        objective: Objective<'a>,
        rule: S,
        steps: usize,
        stream: &Stream,
    ) -> Result<Self, MeanFieldError> {
        let rows = WeightedRows::draw(limit, &mut stream.branch(0))?;
        let (dimension, axes) = (limit.rows as f64 / limit.delta, MeanField::axes(steps));
        let law = RowLaw::Scaled(rows.scales.clone());
        let design = AxisGaussian::new(limit.rows, dimension, axes, limit.precision, law, stream.branch(1))?;

        let radius = if rule.geometry() == Geometry::Sphere {
            1.0
        } else {
            limit.radius
        };
        let mut descent = Self {
            objective,
            rule,
            rows,
            resolution: AxisGaussian::resolution(limit.precision),
            theta: design.vector(&[radius])?,
            gradient: design.vector(&[])?,
            design,
            overlaps: Vec::new(),
            overlap_length: 1.0,
            lost: 0.0,
        };
        // The start is the first axis, and its overlap is the unit.
        descent.design.open_random()?;
        descent.take_in_axis(1.0);
        Ok(descent)
    }

    /// Notes the axis that has just opened. Its `overlap`, like the design's follower (z² − 1)·Σ μⱼgⱼ, is in units of
    /// the overlaps' length.
    fn take_in_axis(&mut self, overlap: f64) {
        self.overlaps.push(overlap);
        let growth = normalize(&mut self.overlaps);
        self.overlap_length *= growth;

        let shrinkage = growth.recip();
        self.design.update_follower(|follower, image| {
            for ((entry, g), z) in follower.iter_mut().zip(image).zip(&self.rows.fields) {
                *entry = shrinkage * (*entry + overlap * (z * z - 1.0) * g);
            }
        });
    }

    /// Takes step number `step`, and returns G after it.
    fn advance(&mut self, step: usize) -> Result<Result<f64, Breakdown>, MeanFieldError> {
        let weighing = Weighing::new(self.objective, &self.rows);
        let (new_part, squared_length) = self.design.step(&self.theta, &weighing, &mut self.gradient)?;
        if weighing.largest_square() > MOST_OF_ONE_ROW * squared_length {
            return Ok(Err(Breakdown::OneRow));
        }

        let row_share = (self.rows.fields.len() as f64).recip();
        match new_part {
            NewPart::Opened { length, follower } => self.take_in_axis(follower / length),
            NewPart::Dropped { follower } => {
                self.lost += self.rule.eta_at(step as u64) * row_share * follower / dot(&self.theta, &self.overlaps);
            }
        }

        scale(row_share, &mut self.gradient);
        self.rule.advance(&mut self.theta, &self.gradient);
        Ok(self.gain())
    }

    /// G over the overlaps' length.
    fn cosine(&self) -> f64 {
        dot(&self.theta, &self.overlaps) / norm(&self.theta)
    }

    fn gain(&self) -> Result<f64, Breakdown> {
        let gain = self.overlap_length * self.cosine();
        if !gain.is_finite() {
            return Err(Breakdown::Overflow);
        }

        // Beside what was dropped, each coordinate of the unit θ is uncertain by the resolution.
        let rounding = self.lost.abs() + self.resolution / self.cosine().abs();
        if rounding <= MOST_ROUNDING {
            Ok(gain)
        } else {
            Err(Breakdown::Rounding)
        }
    }
}

impl MeanField<'_> {
    /// G after each of `steps` steps of `rule`. The teacher's link must be even.
    pub fn gain<S: Step>(
        &self,
        objective: Objective,
        rule: &S,
        steps: usize,
        stream: Stream,
    ) -> Result<GainCurve, MeanFieldError> {
        self.gain_watched(objective, rule, steps, stream, |_| ControlFlow::Continue(()))
    }

    /// The same, telling `watch` the number of each step before it is taken. A `Break` ends the curve there.
    pub fn gain_watched<S: Step>(
        &self,
        objective: Objective,
        rule: &S,
        steps: usize,
        stream: Stream,
        mut watch: impl FnMut(usize) -> ControlFlow<()>,
    ) -> Result<GainCurve, MeanFieldError> {
        self.check_gain(rule)?;

        let mut descent = Descent::start(self, objective, rule.clone(), steps, &stream)?;
        let mut curve = GainCurve {
            gains: vec![1.0],
            breakdown: None,
        };
        for step in (0..steps).take_while(|&step| watch(step).is_continue()) {
            match descent.advance(step)? {
                Ok(gain) => curve.gains.push(gain),
                Err(breakdown) => {
                    curve.breakdown = Some(breakdown);
                    break;
                }
            }
        }
        Ok(curve)
    }

    /// Refuses a link or a rule that has no gain.
    pub fn check_gain(&self, rule: &impl Step) -> Result<(), MeanFieldError> {
        if !self.link.is_even() {
            return Err(MeanFieldError::NotEven { link: self.link.name() });
        }
        if rule.class() < StepClass::Isotropic || rule.adds_noise() {
            return Err(MeanFieldError::NotIsotropic);
        }
        Ok(())
    }
}
