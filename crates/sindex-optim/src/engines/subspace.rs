//! The `subspace` engine.
//!
//! Small steps trace a path of low numerical rank. With an orthonormal V and W = XV, a step on θ's coordinates costs
//! n·k. The row weights of a window of steps are summed to R; one true product XᵀR then gives what the window missed
//! outside V, which is added to θ and to V. A window that missed too much is taken again in the larger basis.

use sindex_losses::{Geometry, Objective};
use sindex_model::vector::{axpy, norm, normalize, scale};
use sindex_model::{Basis, Design};

use super::frame::Frame;
use super::optimizer::{Optimizer, allows_shortcuts};
use super::trial::Trial;
use crate::error::{OptimError, positive, within_budget};
use crate::rules::{Pace, Step};
use crate::watch::{Evidence, Judge, Outcome, Stop};

/// The miss that windows are sized for, relative to ‖θ‖, while the gradient grows and so amplifies errors.
const TOLERANCE_GROWING: f64 = 1e-4;
/// The same while the gradient shrinks.
const TOLERANCE_SHRINKING: f64 = 2e-3;
/// The noise of the products, in units of their precision. No smaller miss is asked for.
const PRODUCT_NOISE: f64 = 4.0;
/// A window that misses by this many times too much is taken again.
const REDO: f64 = 4.0;
/// A miss below this share of the tolerance is dropped.
const NEGLIGIBLE: f64 = 1e-3;
/// The time, in ordinary units, for which the present gradient is taken to last, in judging the way still to go.
const HORIZON: f64 = 30.0;
/// The time η·curvature·steps of the first transient, in which a shrinking gradient only looks settled.
const TRANSIENT: f64 = 0.5;
/// A θ that keeps less of its norm than this over a window is decaying towards the saddle at 0.
const DECAYING: f64 = 0.999;
/// A miss builds up as this power of the time within its window.
const BUILD_UP: f64 = 1.5;
/// It grows as the window's length to the power 2.5, so the length is corrected by this power of the excess.
const RESIZE: f64 = 0.4;
const LONGEST_WINDOW: u64 = 400;

/// V, W = XV, and θ's coordinates.
struct Space<'a> {
    objective: Objective<'a>,
    labels: &'a [f64],
    frame: Frame<'a>,
    images: Basis,
    image: Vec<f64>,
    c: Vec<f64>,
    /// R: the row weights whose part outside V has not reached θ yet, in steps of size `eta`.
    owed: Vec<f64>,
    eta: f64,
}

impl Space<'_> {
    /// Appends a direction, at coordinate 0; false if the design's budget has ended.
    fn push(&mut self, design: &mut dyn Design, direction: &[f64]) -> Result<bool, OptimError> {
        if !within_budget(design.mul(direction, &mut self.image))? {
            return Ok(false);
        }
        self.frame.push(direction)?;
        self.images.push(&self.image)?;
        self.c.push(0.0);
        Ok(true)
    }

    /// Starts a basis of θ alone; false if the design's budget has ended.
    fn restart(&mut self, design: &mut dyn Design, theta: &[f64]) -> Result<bool, OptimError> {
        self.frame.clear();
        self.images.clear();
        self.c.clear();
        // R's part inside the old basis has been stepped along, and must not count as a miss.
        self.owed.fill(0.0);

        let mut direction = theta.to_vec();
        let length = normalize(&mut direction);
        let is_pushed = self.push(design, &direction)?;
        self.c.fill(length);
        Ok(is_pushed)
    }

    /// The gradient in coordinates and the loss. The row weights join R.
    fn gradient(&mut self) -> Result<(Vec<f64>, f64), OptimError> {
        let weigh = |_: usize, first: usize, z: &mut [f64]| self.objective.weigh(z, &self.labels[first..]);
        let (mut gradient, loss) = if self.objective.is_costly_to_call() {
            self.images.pass_whole(&self.c, &weigh, &mut self.owed)?
        } else {
            self.images.pass(&self.c, &weigh, &mut self.owed)?
        };

        let share = (self.owed.len() as f64).recip();
        scale(share, &mut gradient);
        Ok((gradient, loss * share))
    }

    /// The same for a step at `pace`: what is owed decays as θ does, and the new weights count by the step's size.
    fn paced_gradient(&mut self, pace: Pace) -> Result<(Vec<f64>, f64), OptimError> {
        if pace.kept == 1.0 && pace.eta == self.eta {
            return self.gradient();
        }
        let earlier = std::mem::replace(&mut self.owed, vec![0.0; self.labels.len()]);
        let evaluated = self.gradient()?;
        scale(pace.eta / self.eta, &mut self.owed);
        axpy(pace.kept, &earlier, &mut self.owed);
        Ok(evaluated)
    }

    /// Moves θ by `size` along the newest direction. That move should have built up over the window and changed its
    /// gradients meanwhile, so the change is made up for, to first order.
    fn absorb(&mut self, size: f64, window: &Window) -> Result<(), OptimError> {
        let newest = self.c.len() - 1;
        let later_steps = window.steps() - 1.0;
        self.owed.fill(0.0);
        if later_steps == 0.0 {
            self.c[newest] = size;
            return Ok(());
        }

        let (without, _) = self.gradient()?;
        scale(-1.0, &mut self.owed);
        self.c[newest] = size;
        let (mut change, _) = self.gradient()?;
        axpy(-1.0, &without, &mut change);

        // On average the move was two fifths made; less along a stiff direction, which relaxes within the window.
        let stiffness = (window.eta * later_steps * change[newest] / size).max(0.0);
        let lag = later_steps / (1.0 + BUILD_UP + stiffness);
        axpy(-window.eta * lag, &change, &mut self.c);
        scale(lag * (window.eta / self.eta), &mut self.owed);
        Ok(())
    }
}

/// The state before one step of a window, held back until the window is accepted.
struct Visit {
    c: Vec<f64>,
    loss: f64,
    slope: f64,
}

/// Steps taken inside the basis.
struct Window {
    visits: Vec<Visit>,
    /// The size of its largest step.
    eta: f64,
}

impl Window {
    fn steps(&self) -> f64 {
        self.visits.len() as f64
    }

    fn ends(&self) -> (&Visit, &Visit) {
        (&self.visits[0], &self.visits[self.visits.len() - 1])
    }
}

/// What a window missed outside the basis.
struct Miss {
    size: f64,
    /// The part of the gradient's norm that it stands for.
    slope: f64,
    /// Its size over the size allowed.
    excess: f64,
}

impl Miss {
    fn is_worth_a_vector(&self) -> bool {
        self.excess > NEGLIGIBLE && self.excess.is_finite()
    }
}

/// One trial under way.
struct Descent<'a, S> {
    optimizer: Optimizer<'a>,
    design: &'a mut dyn Design,
    rule: S,
    judge: Judge<'a>,
    space: Space<'a>,
    /// The direction of the latest miss.
    missed: Vec<f64>,
    step: u64,
    window_length: u64,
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
        positive("the step size", rule.eta())?;
        if !allows_shortcuts(rule) {
            return Ok(self.descend(design, rule, &[*trial])?.swap_remove(0));
        }

        let (n, d, precision) = (design.n(), design.d(), design.precision());
        let start = trial.checked_start(n, d, rule.geometry())?;
        let capacity = d.min(Self::SUBSPACE_VECTORS);
        let space = Space {
            objective: self.objective,
            labels: trial.labels,
            frame: Frame::new(d, capacity, trial.teacher)?,
            images: Basis::new(n, capacity, precision)?,
            image: vec![0.0; n],
            c: Vec::new(),
            owed: vec![0.0; n],
            eta: rule.eta(),
        };
        let mut descent = Descent {
            optimizer: *self,
            design,
            rule: rule.clone(),
            judge: self.judge(0, rule, precision, trial.labels),
            space,
            missed: vec![0.0; d],
            step: 0,
            window_length: 1,
            is_affordable: true,
        };

        let (stop, theta) = descent.run(start, trial.teacher)?;
        let evidence = Evidence::Data {
            design: descent.design,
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
        while self.is_affordable && self.space.restart(self.design, &theta)? {
            self.window_length = 1;
            loop {
                if let Some(end) = self.try_window()? {
                    return Ok(end);
                }
                let needs_new_basis = self.space.images.is_full() && !self.spans_everything();
                if needs_new_basis || !self.is_affordable {
                    break;
                }
            }
            theta = self.space.frame.theta(&self.space.c)?;
        }

        let point = self.optimizer.point(self.step, &theta, teacher);
        let shown = self.optimizer.criteria.wants_theta(self.step).then_some(&theta[..]);
        let stop = self.judge.see(point, None, shown).unwrap_or(Stop::Memory);
        Ok((stop, theta))
    }

    fn spans_everything(&self) -> bool {
        self.space.images.count() == self.design.d()
    }

    /// Takes one window of steps, and keeps it or takes it back. Returns the trial's end if it lies within.
    fn try_window(&mut self) -> Result<Option<(Stop, Vec<f64>)>, OptimError> {
        let rule_before = self.rule.clone();
        let owed_before = self.space.owed.clone();
        let window = self.step_inside()?;

        let miss = self.measure_miss(&window)?;
        if self.is_affordable && miss.is_worth_a_vector() {
            self.is_affordable = self.space.push(self.design, &self.missed)?;
        }

        let is_accepted = self.is_affordable && (self.window_length == 1 || miss.excess <= REDO);
        if !is_accepted {
            let (first, _) = window.ends();
            self.space.c.fill(0.0);
            self.space.c[..first.c.len()].copy_from_slice(&first.c);
            self.space.owed = owed_before;
            self.rule = rule_before;
            self.window_length = self.window_length.div_ceil(2);
            return Ok(None);
        }

        let end = self.show(&window, &miss)?;
        if end.is_none() {
            self.move_past(&window, &miss)?;
        }
        Ok(end)
    }

    fn step_inside(&mut self) -> Result<Window, OptimError> {
        let mut window = Window {
            visits: Vec::new(),
            eta: f64::MIN_POSITIVE,
        };
        for step in (self.step..=self.optimizer.criteria.steps).take(self.window_length as usize) {
            let pace = Pace::of(&self.rule, step);
            let (gradient, loss) = self.space.paced_gradient(pace)?;
            window.eta = window.eta.max(pace.eta);
            let slope = self.judge.slope(&self.space.c, &gradient);
            window.visits.push(Visit {
                c: self.space.c.clone(),
                loss,
                slope,
            });

            self.rule.advance(&mut self.space.c, &gradient);
            if self.rule.geometry() == Geometry::Sphere {
                // The way back to the sphere shrinks what is owed as it shrinks θ.
                scale((pace.eta * slope).hypot(1.0).recip(), &mut self.space.owed);
            }
        }
        Ok(window)
    }

    /// One true product, which leaves the miss's direction in `missed`.
    fn measure_miss(&mut self, window: &Window) -> Result<Miss, OptimError> {
        self.missed.fill(0.0);
        if !self.spans_everything() {
            self.is_affordable = within_budget(self.design.mul_t(&self.space.owed, &mut self.missed))?;
        }
        scale(-self.space.eta / self.design.n() as f64, &mut self.missed);
        self.space.frame.basis.orthogonalize(&mut self.missed)?;

        let size = normalize(&mut self.missed);
        let slope = size / (window.eta * window.steps());
        let excess = size / self.allowed_miss(window, slope);
        Ok(Miss { size, slope, excess })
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
        let noise = PRODUCT_NOISE * self.design.precision().epsilon() * length;
        (tolerance * way).max(noise).max(f64::MIN_POSITIVE)
    }

    /// Shows an accepted window to the judge, each step with its share of the miss.
    fn show(&mut self, window: &Window, miss: &Miss) -> Result<Option<(Stop, Vec<f64>)>, OptimError> {
        let criteria = self.optimizer.criteria;
        let frame = &self.space.frame;
        let mut c = Vec::new();
        for (index, visit) in window.visits.iter().enumerate() {
            c.clone_from(&visit.c);
            if miss.is_worth_a_vector() {
                let progress = index as f64 / window.steps();
                c.push(miss.size * progress.powf(BUILD_UP));
            }

            let step = self.step + index as u64;
            let point = frame.point(step, &c, criteria.up_to_sign).with_loss(visit.loss);
            let theta = criteria.wants_theta(step).then(|| frame.theta(&c)).transpose()?;
            if let Some(stop) = self
                .judge
                .see(point, Some(visit.slope.hypot(miss.slope)), theta.as_deref())
            {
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
        if self.rule.geometry() == Geometry::Sphere {
            normalize(&mut self.space.c);
        }

        self.step += window.visits.len() as u64;
        let fitting = (window.steps() / miss.excess.powf(RESIZE)).round() as u64;
        self.window_length = fitting.clamp(1, (2 * self.window_length).min(LONGEST_WINDOW));
        Ok(())
    }
}
