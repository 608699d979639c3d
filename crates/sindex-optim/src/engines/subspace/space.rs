//! The basis, its images, and θ's coordinates.

use sindex_losses::Objective;
use sindex_model::Design;
use sindex_model::vector::{axpy, normalize, scale};

use super::images::Images;
use super::window::{BUILD_UP, Window};
use crate::engines::frame::Frame;
use crate::engines::trial::Trial;
use crate::error::{OptimError, within_budget};
use crate::rules::Pace;

/// V, W = XV, and θ's coordinates.
pub(super) struct Space<'a> {
    objective: Objective<'a>,
    labels: &'a [f64],
    pub(super) frame: Frame<'a>,
    pub(super) images: Images<'a>,
    pub(super) c: Vec<f64>,
    /// R: the row weights whose part outside V has not reached θ yet, in steps of size `eta`.
    pub(super) owed: Vec<f64>,
    pub(super) eta: f64,
}

impl<'a> Space<'a> {
    pub(super) fn new(
        design: &'a mut dyn Design,
        objective: Objective<'a>,
        trial: &Trial<'a>,
        capacity: usize,
        eta: f64,
    ) -> Result<Self, OptimError> {
        Ok(Self {
            objective,
            labels: trial.labels,
            frame: Frame::new(design.d(), capacity, trial.teacher)?,
            owed: vec![0.0; design.n()],
            images: Images::new(design, capacity, objective.is_costly_to_call())?,
            c: Vec::new(),
            eta,
        })
    }

    pub(super) fn spans_everything(&self) -> bool {
        self.c.len() == self.images.design.d()
    }

    /// Appends a direction, at coordinate 0; false if the design's budget has ended.
    pub(super) fn push(&mut self, direction: &[f64]) -> Result<bool, OptimError> {
        if !within_budget(self.images.push(direction))? {
            return Ok(false);
        }
        self.frame.push(direction)?;
        self.c.push(0.0);
        Ok(true)
    }

    /// Starts a basis of θ alone; false if the design's budget has ended.
    pub(super) fn restart(&mut self, theta: &[f64]) -> Result<bool, OptimError> {
        self.frame.clear();
        self.images.clear();
        self.c.clear();
        // R's part inside the old basis has been stepped along, and must not count as a miss.
        self.owed.fill(0.0);

        let mut direction = theta.to_vec();
        let length = normalize(&mut direction);
        let is_pushed = self.push(&direction)?;
        self.c.fill(length);
        Ok(is_pushed)
    }

    /// The gradient in coordinates and the loss. The row weights join R as those of `steps` steps, which is not 0.
    pub(super) fn gradient(&mut self, steps: f64) -> Result<(Vec<f64>, f64), OptimError> {
        let weigh = |_: usize, first: usize, z: &mut [f64]| {
            let loss = self.objective.weigh(z, &self.labels[first..]);
            if steps != 1.0 {
                scale(steps, z);
            }
            loss
        };
        let (mut gradient, loss) = self.images.pass(&self.c, &weigh, &mut self.owed)?;

        let share = (self.owed.len() as f64).recip();
        scale(share / steps, &mut gradient);
        Ok((gradient, loss * share))
    }

    /// Whether a step at `pace` is plain descent with the first step's size.
    pub(super) fn is_steady(&self, pace: Pace) -> bool {
        pace.kept == 1.0 && pace.eta == self.eta
    }

    /// The gradient for a step at `pace`: what is owed decays as θ does, and the new weights count by the step's size.
    pub(super) fn paced_gradient(&mut self, pace: Pace) -> Result<(Vec<f64>, f64), OptimError> {
        if self.is_steady(pace) {
            return self.gradient(1.0);
        }
        let earlier = std::mem::replace(&mut self.owed, vec![0.0; self.labels.len()]);
        let evaluated = self.gradient(1.0)?;
        scale(pace.eta / self.eta, &mut self.owed);
        axpy(pace.kept, &earlier, &mut self.owed);
        Ok(evaluated)
    }

    /// Moves θ by `size` along the newest direction. That move should have built up over the window and changed its
    /// gradients meanwhile, so the change is made up for, to first order.
    pub(super) fn absorb(&mut self, size: f64, window: &Window) -> Result<(), OptimError> {
        let newest = self.c.len() - 1;
        let later_steps = window.steps() - 1.0;
        self.owed.fill(0.0);
        if later_steps == 0.0 {
            self.c[newest] = size;
            return Ok(());
        }

        let (without, _) = self.gradient(-1.0)?;
        self.c[newest] = size;
        let (mut change, _) = self.gradient(1.0)?;
        axpy(-1.0, &without, &mut change);

        // On average the move was two fifths made; less along a stiff direction, which relaxes within the window.
        let stiffness = (window.eta * later_steps * change[newest] / size).max(0.0);
        let lag = later_steps / (1.0 + BUILD_UP + stiffness);
        axpy(-window.eta * lag, &change, &mut self.c);
        scale(lag * (window.eta / self.eta), &mut self.owed);
        Ok(())
    }
}
