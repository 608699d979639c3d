//! Taking a window's steps inside the basis: one gradient for each, or one for each stride of several.
//!
//! A stride forecasts θ at its end from the trend of the gradient, evaluates the gradient there, and then takes its
//! steps on gradients that are interpolated. It is Adams's predictor and corrector, with sums in place of integrals.

use sindex_losses::Geometry;
use sindex_model::vector::{axpy, norm, scale};

use super::space::Space;
use super::trend::{Node, Trend};
use super::window::{Visit, Window};
use crate::error::OptimError;
use crate::rules::{Pace, Step};
use crate::watch::Judge;

/// The strides in a window, at least. With fewer, their ends would tell too little of the miss between them.
const LEAST_STRIDES: u64 = 3;
/// A long stride's error of forecast, over that of the gradient at its end times η: Adams and Bashforth's constant.
const FORECAST_CONSTANT: f64 = 0.375;

/// What a rejected window puts back, besides θ and R.
#[derive(Clone)]
pub(super) struct Stepper<S> {
    pub(super) rule: S,
    trend: Trend,
}

impl<S: Step> Stepper<S> {
    pub(super) fn new(rule: S) -> Self {
        Self {
            rule,
            trend: Trend::default(),
        }
    }

    /// For a new basis, in which the old coordinates mean nothing.
    pub(super) fn forget_trend(&mut self) {
        self.trend = Trend::default();
    }

    /// Takes about `length` steps from `first` on, and never more, in strides of up to `stride`.
    pub(super) fn take(
        &mut self,
        space: &mut Space,
        judge: &Judge,
        first: u64,
        length: u64,
        stride: u64,
    ) -> Result<Window, OptimError> {
        let is_steady = |step: u64| space.is_steady(Pace::of(&self.rule, step));
        let is_plain_descent = self.rule.geometry() == Geometry::Euclidean && (first..first + length).all(is_steady);
        let may_stride = is_plain_descent && self.trend.can_forecast();

        let strides = length.div_ceil(stride).max(LEAST_STRIDES);
        let stride = if may_stride { (length / strides).max(1) } else { 1 };
        let mut window = Window {
            visits: Vec::new(),
            eta: f64::MIN_POSITIVE,
            time: 0.0,
            stride,
            forecast_error: None,
        };

        let errors = if stride == 1 {
            self.step_by_step(space, judge, first..first + length, &mut window)?
        } else {
            self.in_strides(space, judge, first, length / stride, &mut window)?
        };
        if is_plain_descent && !errors.is_empty() {
            window.forecast_error = Some(norm(&errors) / (errors.len() as f64).sqrt());
        }
        Ok(window)
    }

    /// Returns the errors that forecasts would have made.
    fn step_by_step(
        &mut self,
        space: &mut Space,
        judge: &Judge,
        steps: std::ops::Range<u64>,
        window: &mut Window,
    ) -> Result<Vec<f64>, OptimError> {
        let mut errors = Vec::new();
        for step in steps {
            let pace = Pace::of(&self.rule, step);
            let (gradient, loss) = space.paced_gradient(pace)?;
            let node = Node { step, gradient, loss };
            window.eta = window.eta.max(pace.eta);
            window.time = pace.kept.abs() * window.time + pace.eta;

            // The first gradient of a window also holds the last one's correction.
            if self.trend.can_forecast() && !window.visits.is_empty() {
                let forecast = self.trend.forecast_sum(step..step + 1);
                errors.push(FORECAST_CONSTANT * pace.eta * distance(&forecast, &node.gradient));
            }

            let slope = self.advance(space, judge, &node, window);
            if self.rule.geometry() == Geometry::Sphere {
                // The way back to the sphere shrinks what is owed as it shrinks θ.
                scale((pace.eta * slope).hypot(1.0).recip(), &mut space.owed);
            }
            self.trend.add(node);
        }
        Ok(errors)
    }

    /// Returns the errors of the forecasts.
    fn in_strides(
        &mut self,
        space: &mut Space,
        judge: &Judge,
        first: u64,
        strides: u64,
        window: &mut Window,
    ) -> Result<Vec<f64>, OptimError> {
        let stride = window.stride;
        window.eta = space.eta;
        window.time = space.eta * (strides * stride) as f64;

        // R takes the row weights as linear within a stride, whose steps include its start and not its end.
        let (of_start, of_end) = ((stride + 1) as f64 / 2.0, (stride - 1) as f64 / 2.0);
        self.evaluate(space, first, of_start)?;

        let mut errors = Vec::new();
        for index in 0..strides {
            let steps = first + index * stride..first + (index + 1) * stride;
            let start = space.c.clone();
            axpy(-space.eta, &self.trend.forecast_sum(steps.clone()), &mut space.c);

            let is_last = index + 1 == strides;
            self.evaluate(space, steps.end, if is_last { of_end } else { of_end + of_start })?;
            let forecast = std::mem::replace(&mut space.c, start);

            for step in steps {
                self.advance(space, judge, &self.trend.between(step), window);
            }
            errors.push(distance(&forecast, &space.c));
        }
        Ok(errors)
    }

    /// Adds the gradient at the present coordinates to the trend. It stands for `steps` steps in R.
    fn evaluate(&mut self, space: &mut Space, step: u64, steps: f64) -> Result<(), OptimError> {
        let (gradient, loss) = space.gradient(steps)?;
        self.trend.add(Node { step, gradient, loss });
        Ok(())
    }

    /// One step. Returns the slope before it.
    fn advance(&mut self, space: &mut Space, judge: &Judge, node: &Node, window: &mut Window) -> f64 {
        let slope = judge.slope(&space.c, &node.gradient);
        window.visits.push(Visit {
            c: space.c.clone(),
            loss: node.loss,
            slope,
        });
        self.rule.advance(&mut space.c, &node.gradient);
        slope
    }
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    let mut difference = a.to_vec();
    axpy(-1.0, b, &mut difference);
    norm(&difference)
}
