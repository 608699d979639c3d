//! The `subspace` engine.
//!
//! Small steps trace a path of low numerical rank. With an orthonormal V and W = XV, a step on θ's coordinates costs
//! n·k. The row weights of a window of steps are summed to R; one true product XᵀR then gives what the window missed
//! outside V, which is added to θ and to V. A window that missed too much is taken again in the larger basis.
//! Where the gradient changes smoothly, it is evaluated only once in a stride of several steps.

mod images;
mod space;
mod stepper;
mod trend;
mod window;

use sindex_losses::Geometry;
use sindex_model::Design;
use sindex_model::vector::{norm, normalize, scale};
use space::Space;
use stepper::Stepper;
use window::{BUILD_UP, Miss, Window};

use super::optimizer::{Optimizer, allows_shortcuts};
use super::trial::Trial;
use crate::error::{OptimError, positive, within_budget};
use crate::rules::Step;
use crate::watch::{Evidence, Judge, Outcome, Stop};

/// The miss that windows are sized for, relative to ‖θ‖, while the gradient grows and so amplifies errors.
const TOLERANCE_GROWING: f64 = 1e-4;
/// The same while the gradient shrinks.
const TOLERANCE_SHRINKING: f64 = 2e-3;
/// The noise of the products, in units of their precision. No smaller miss is asked for.
const PRODUCT_NOISE: f64 = 4.0;
/// A window that misses by this many times too much is taken again.
const REDO: f64 = 4.0;
/// The time, in ordinary units, for which the present gradient is taken to last, in judging the way still to go.
const HORIZON: f64 = 30.0;
/// The time η·curvature·steps of the first transient, in which a shrinking gradient only looks settled.
const TRANSIENT: f64 = 0.5;
/// A θ that keeps less of its norm than this over a window is decaying towards the saddle at 0.
const DECAYING: f64 = 0.999;
/// A miss grows as the window's length to the power 2.5, so the length is corrected by this power of the excess.
const RESIZE: f64 = 0.4;
const LONGEST_WINDOW: u64 = 400;
/// Steps below this share of a schedule's largest move θ too little for their miss to show the gradient.
const AT_REST: f64 = 1e-6;
/// The error of a stride's forecast that is aimed for, as a share of the miss allowed.
const FORECAST_SHARE: f64 = 0.1;
/// That error grows as the fourth power of the stride.
const RESTRIDE: f64 = 0.25;

/// One trial under way.
struct Descent<'a, S> {
    optimizer: Optimizer<'a>,
    stepper: Stepper<S>,
    judge: Judge<'a>,
    space: Space<'a>,
    /// The direction of the latest miss.
    missed: Vec<f64>,
    /// R as it was before the latest window.
    owed_before: Vec<f64>,
    step: u64,
    window_length: u64,
    stride: u64,
    /// False once the design's memory budget has ended.
    is_affordable: bool,
}

impl Optimizer<'_> {
    /// The most vectors that [`Optimizer::subspace`] keeps before it starts a new basis from θ.
    pub const SUBSPACE_VECTORS: usize = 256;

    /// The path of [`Optimizer::descend`] to about 1e-3, in far fewer passes over X when the steps are small.
    ///
    /// A rule that does not step along the gradient has no such shortcut, and is run by `descend`.
    pub fn subspace<S: Step>(&self, design: &mut dyn Design, rule: &S, trial: &Trial) -> Result<Outcome, OptimError> {
        self.refuse_network("subspace")?;
        positive("the step size", rule.eta())?;
        if !allows_shortcuts(rule) {
            return Ok(self.descend(design, rule, &[*trial])?.swap_remove(0));
        }

        let (n, d, precision) = (design.n(), design.d(), design.precision());
        let start = trial.checked_start(n, d, rule.geometry())?;
        let capacity = d.min(Self::SUBSPACE_VECTORS);
        let mut descent = Descent {
            optimizer: *self,
            stepper: Stepper::new(rule.clone()),
            judge: self.judge(0, rule, precision, trial.labels),
            space: Space::new(design, self.objective, trial, capacity, rule.eta())?,
            missed: vec![0.0; d],
            owed_before: Vec::new(),
            step: 0,
            window_length: 1,
            stride: 1,
            is_affordable: true,
        };

        let (stop, theta) = descent.run(start, trial.teacher)?;
        let evidence = Evidence::Data {
            design: descent.space.images.design,
            labels: trial.labels,
        };
        Ok(Outcome {
            basis_size: descent.space.frame.largest_size,
            ..descent.judge.conclude(stop, theta, evidence)?
        })
    }
}

impl<S: Step> Descent<'_, S> {
    /// Why the trial ended, and its last θ.
    fn run(&mut self, mut theta: Vec<f64>, teacher: Option<&[f64]>) -> Result<(Stop, Vec<f64>), OptimError> {
        while self.is_affordable && self.space.restart(&theta)? {
            (self.window_length, self.stride) = (1, 1);
            self.stepper.forget_trend();
            loop {
                if let Some(end) = self.try_window()? {
                    return Ok(end);
                }
                let needs_new_basis = self.space.frame.basis.is_full() && !self.space.spans_everything();
                if needs_new_basis || !self.is_affordable {
                    break;
                }
            }
            theta = self.space.frame.theta(&self.space.c)?;
        }

        let point = self.optimizer.point(self.step, &theta, teacher);
        let shown = self.optimizer.criteria.wants_theta(self.step).then_some(&theta[..]);
        let stop = self
            .judge
            .see(&self.stepper.rule, point, None, shown)
            .unwrap_or(Stop::Memory);
        Ok((stop, theta))
    }

    /// Takes one window of steps, and keeps it or takes it back. Returns the trial's end if it lies within.
    fn try_window(&mut self) -> Result<Option<(Stop, Vec<f64>)>, OptimError> {
        let stepper_before = self.stepper.clone();
        self.owed_before.clone_from(&self.space.owed);

        // The last visit is to the state after the last step.
        let visits_left = self
            .optimizer
            .criteria
            .steps
            .saturating_sub(self.step)
            .saturating_add(1);
        let length = self.window_length.min(visits_left);
        let window = self
            .stepper
            .take(&mut self.space, &self.judge, self.step, length, self.stride)?;

        // A window whose strides were too long is not worth a product.
        if !self.resize_stride(&window) {
            self.take_back(&window, stepper_before);
            return Ok(None);
        }

        let miss = self.measure_miss(&window)?;
        if self.is_affordable && miss.is_worth_a_vector() {
            self.is_affordable = self.space.push(&self.missed)?;
        }

        let is_accepted = self.is_affordable && (self.window_length == 1 || miss.excess <= REDO);
        if !is_accepted {
            self.take_back(&window, stepper_before);
            self.window_length = self.window_length.div_ceil(2);
            return Ok(None);
        }

        let end = self.show(&window, &miss)?;
        if end.is_none() {
            self.move_past(&window, &miss)?;
        }
        Ok(end)
    }

    fn take_back(&mut self, window: &Window, stepper_before: Stepper<S>) {
        let (first, _) = window.ends();
        self.space.c.fill(0.0);
        self.space.c[..first.c.len()].copy_from_slice(&first.c);
        std::mem::swap(&mut self.space.owed, &mut self.owed_before);
        self.stepper = stepper_before;
    }

    /// Sizes the next stride. False if this window's was much too long.
    fn resize_stride(&mut self, window: &Window) -> bool {
        let Some(error) = window.forecast_error else {
            self.stride = 1;
            return true;
        };
        let excess = error / (FORECAST_SHARE * self.allowed_miss(window, 0.0));

        // An excess that is not a number gives the least stride.
        let fitting = (window.stride as f64 / excess.powf(RESTRIDE)) as u64;
        self.stride = fitting.clamp(1, window.stride + window.stride.div_ceil(2));
        window.stride == 1 || excess <= REDO
    }

    /// One true product, which leaves the miss's direction in `missed`.
    fn measure_miss(&mut self, window: &Window) -> Result<Miss, OptimError> {
        let is_at_rest = window.time < AT_REST * self.space.eta * window.steps();
        let slope_at_rest = is_at_rest.then(|| self.slope_outside()).transpose()?;

        let size = self.pull_outside(-self.space.eta)?;
        let slope = slope_at_rest.unwrap_or(size / window.time);
        let excess = size / self.allowed_miss(window, slope);
        Ok(Miss { size, slope, excess })
    }

    /// The length of the gradient's part outside the basis, where no step has shown it.
    fn slope_outside(&mut self) -> Result<f64, OptimError> {
        let nothing_owed = vec![0.0; self.space.owed.len()];
        let owed = std::mem::replace(&mut self.space.owed, nothing_owed);
        self.space.gradient(1.0)?;
        let slope = self.pull_outside(1.0);
        self.space.owed = owed;
        slope
    }

    /// The length of the part of `factor`·XᵀR/n outside the basis. Its direction is left in `missed`.
    fn pull_outside(&mut self, factor: f64) -> Result<f64, OptimError> {
        self.missed.fill(0.0);
        if !self.space.spans_everything() {
            self.is_affordable &= within_budget(self.space.images.design.mul_t(&self.space.owed, &mut self.missed))?;
        }
        scale(factor / self.space.owed.len() as f64, &mut self.missed);
        self.space.frame.basis.orthogonalize(&mut self.missed)?;
        Ok(normalize(&mut self.missed))
    }

    fn allowed_miss(&self, window: &Window, missed_slope: f64) -> f64 {
        let (first, last) = window.ends();
        let curvature = self.judge.curvature(norm(&last.c), last.loss);
        // A start too small to have gained anything shows no units yet.
        let curvature = if curvature.is_normal() { curvature } else { 1.0 };

        let is_shrinking = last.slope < first.slope
            && self.step as f64 * self.space.eta * curvature > TRANSIENT
            && norm(&last.c) >= DECAYING * norm(&first.c);
        let tolerance = if is_shrinking {
            TOLERANCE_SHRINKING
        } else {
            TOLERANCE_GROWING
        };

        // Near a fixed point the miss is measured against the way still to go, down to the products' noise.
        let length = norm(&self.space.c);
        let way = length.min(HORIZON / curvature * first.slope.max(last.slope).hypot(missed_slope));
        let noise = PRODUCT_NOISE * self.space.images.design.precision().epsilon() * length;
        (tolerance * way).max(noise).max(f64::MIN_POSITIVE)
    }

    /// Shows an accepted window to the judge, each step with its share of the miss.
    fn show(&mut self, window: &Window, miss: &Miss) -> Result<Option<(Stop, Vec<f64>)>, OptimError> {
        let criteria = self.optimizer.criteria;
        let frame = &self.space.frame;
        let last_length = norm(&self.space.c);
        let mut c = Vec::new();
        for (index, visit) in window.visits.iter().enumerate() {
            c.clone_from(&visit.c);
            if miss.is_worth_a_vector() {
                let progress = index as f64 / window.steps();
                // Where θ grows by orders within a window, so does the miss.
                c.push(miss.size * progress.powf(BUILD_UP).min(norm(&visit.c) / last_length));
            }

            let step = self.step + index as u64;
            let point = frame.point(step, &c, criteria.up_to_sign).with_loss(visit.loss);
            let theta = criteria.wants_theta(step).then(|| frame.theta(&c)).transpose()?;
            if let Some(stop) = self.judge.see(
                &self.stepper.rule,
                point,
                Some(visit.slope.hypot(miss.slope)),
                theta.as_deref(),
            ) {
                return Ok(Some((stop, frame.theta(&c)?)));
            }
        }
        Ok(None)
    }

    /// Adds an accepted window's miss to θ, and sizes the next window.
    fn move_past(&mut self, window: &Window, miss: &Miss) -> Result<(), OptimError> {
        if miss.is_worth_a_vector() {
            self.space.absorb(miss.size, window)?;
        } else {
            self.space.owed.fill(0.0);
        }
        if self.stepper.rule.geometry() == Geometry::Sphere {
            normalize(&mut self.space.c);
        }

        self.step += window.visits.len() as u64;
        let fitting = (window.steps() / miss.excess.powf(RESIZE)).round() as u64;
        self.window_length = fitting.clamp(1, (2 * self.window_length).min(LONGEST_WINDOW));
        Ok(())
    }
}
