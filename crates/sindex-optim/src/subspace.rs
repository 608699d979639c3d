//! The `subspace` engine.
//!
//! Small steps trace a path of low numerical rank. With an orthonormal V and W = XV, a step on θ's coordinates costs
//! n·k. The row weights of a window of steps are summed to R; one true product XᵀR then gives what the window missed
//! outside V, which is added to θ and to V. A window that missed too much is taken again in the larger basis.

use sindex_losses::Geometry;
use sindex_model::vector::{axpy, norm, normalize, scale};
use sindex_model::{Basis, Design, RowMap};

use crate::frame::Frame;
use crate::monitor::{Monitor, within_budget};
use crate::optimizer::positive;
use crate::{OptimError, Optimizer, Outcome, Step, Stop, Trial};

/// The miss that windows are sized for, relative to ‖θ‖, while the gradient grows and so amplifies errors.
const TOLERANCE_GROWING: f64 = 1e-4;
/// The same while the gradient shrinks.
const TOLERANCE_SHRINKING: f64 = 2e-3;
/// A window that misses by this many times too much is taken again.
const REDO: f64 = 4.0;
/// A miss below this share of the tolerance is dropped.
const NEGLIGIBLE: f64 = 1e-3;
/// The time for which the present gradient is taken to last, in judging the way still to go.
const HORIZON: f64 = 30.0;
const LONGEST_WINDOW: u64 = 400;

/// The state before one step of a window, held back until the window is accepted.
struct Visit {
    c: Vec<f64>,
    loss: f64,
    slope: f64,
}

/// V, W = XV, and θ's coordinates.
struct Space<'a> {
    frame: Frame<'a>,
    images: Basis,
    image: Vec<f64>,
    c: Vec<f64>,
    weigh: &'a dyn RowMap,
    /// R: the row weights whose part outside V has not reached θ yet.
    owed: Vec<f64>,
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

    /// Starts a basis of θ alone.
    fn restart(&mut self, design: &mut dyn Design, mut theta: Vec<f64>) -> Result<bool, OptimError> {
        self.frame.clear();
        self.images.clear();
        self.c.clear();
        let length = normalize(&mut theta);
        let pushed = self.push(design, &theta)?;
        self.c.fill(length);
        Ok(pushed)
    }

    /// The gradient in coordinates and the loss. The row weights join R.
    fn gradient(&mut self) -> Result<(Vec<f64>, f64), OptimError> {
        let (mut gradient, loss) = self.images.pass(&self.c, self.weigh, &mut self.owed)?;
        let share = (self.owed.len() as f64).recip();
        scale(share, &mut gradient);
        Ok((gradient, loss * share))
    }

    /// Moves θ by `size` along the newest direction. That move should have built up over `steps` steps and changed
    /// their gradients meanwhile, so the change is made up for, to first order.
    fn absorb(&mut self, size: f64, eta: f64, steps: f64) -> Result<(), OptimError> {
        let newest = self.c.len() - 1;
        self.owed.fill(0.0);
        let (without, _) = self.gradient()?;
        scale(-1.0, &mut self.owed);
        self.c[newest] = size;
        let (mut change, _) = self.gradient()?;
        axpy(-1.0, &without, &mut change);
        // On average the move was two fifths made; less along a stiff direction, which relaxes within the window.
        let lag = (steps - 1.0) / (2.5 + (eta * (steps - 1.0) * change[newest] / size).max(0.0));
        axpy(-eta * lag, &change, &mut self.c);
        scale(lag, &mut self.owed);
        Ok(())
    }
}

impl Optimizer<'_> {
    /// The most vectors that [`Optimizer::subspace`] keeps before it starts a new basis from θ.
    #[doc(hidden)]
    pub const SUBSPACE_VECTORS: usize = 256;

    /// The path of [`Optimizer::descend`] to about 1e-3, in far fewer passes over X when the steps are small.
    pub fn subspace<S: Step>(&self, design: &mut dyn Design, rule: &S, trial: &Trial) -> Result<Outcome, OptimError> {
        positive("the step size", rule.eta())?;
        let (n, d, precision, eta, geometry) =
            (design.n(), design.d(), design.precision(), rule.eta(), rule.geometry());
        let capacity = d.min(Self::SUBSPACE_VECTORS);
        let mut theta = trial.checked_start(n, d, geometry)?;
        let mut monitor = Monitor::new(*self, 0, eta, geometry, precision);
        let weigh = |_: usize, first: usize, z: &mut [f64]| self.objective.weigh(z, &trial.labels[first..]);
        let (frame, images) = (
            Frame::new(d, capacity, trial.teacher)?,
            Basis::new(n, capacity, precision)?,
        );
        let mut space = Space {
            frame,
            images,
            image: vec![0.0; n],
            c: Vec::new(),
            weigh: &weigh,
            owed: vec![0.0; n],
        };
        let (mut rule, mut miss, mut step, mut window) = (rule.clone(), vec![0.0; d], 0, 1u64);
        let mut affordable = space.restart(design, theta.clone())?;
        let stop = 'run: loop {
            if !affordable {
                let point = crate::Point::at(step, &theta, trial.teacher, self.up_to_sign);
                break monitor.see(point, None, None).unwrap_or(Stop::Memory);
            }
            let (mut visits, before) = (Vec::new(), (rule.clone(), space.owed.clone()));
            for _ in (step..=self.steps).take(window as usize) {
                let (gradient, loss) = space.gradient()?;
                visits.push(Visit {
                    c: space.c.clone(),
                    loss,
                    slope: monitor.slope(&space.c, &gradient),
                });
                rule.advance(&mut space.c, &gradient);
            }
            let (taken, first, last) = (visits.len() as f64, &visits[0], &visits[visits.len() - 1]);

            miss.fill(0.0);
            affordable = space.images.count() == d || within_budget(design.mul_t(&space.owed, &mut miss))?;
            scale(-eta / n as f64, &mut miss);
            space.frame.basis.orthogonalize(&mut miss)?;
            let size = normalize(&mut miss);
            let missed_slope = size / (eta * taken);
            // Near a fixed point the miss is measured against the way still to go, down to the products' noise.
            let way = norm(&space.c).min(HORIZON * first.slope.max(last.slope).hypot(missed_slope));
            // The first transient, and a θ that decays towards the saddle at 0, only look settled.
            let is_shrinking =
                last.slope < first.slope && step as f64 * eta > 0.5 && norm(&last.c) >= 0.999 * norm(&first.c);
            let tolerance = if is_shrinking {
                TOLERANCE_SHRINKING
            } else {
                TOLERANCE_GROWING
            };
            let excess = size
                / (tolerance * way)
                    .max(4.0 * precision.epsilon() * norm(&space.c))
                    .max(f64::MIN_POSITIVE);
            let grows = excess > NEGLIGIBLE && excess.is_finite();
            affordable = affordable && (!grows || space.push(design, &miss)?);

            let is_accepted = affordable && (window == 1 || excess <= REDO);
            if is_accepted {
                for (index, mut visit) in visits.into_iter().enumerate() {
                    let progress = index as f64 / taken;
                    visit.c.extend(grows.then_some(size * progress.powf(1.5)));
                    let point = space
                        .frame
                        .point(step + index as u64, &visit.c, self.up_to_sign)
                        .with_loss(visit.loss);
                    if let Some(stop) = monitor.see(point, Some(visit.slope.hypot(missed_slope)), None) {
                        theta = space.frame.theta(&visit.c)?;
                        break 'run stop;
                    }
                }
                if grows {
                    space.absorb(size, eta, taken)?;
                } else {
                    space.owed.fill(0.0);
                }
                if geometry == Geometry::Sphere {
                    normalize(&mut space.c);
                }
                step += taken as u64;
                window = ((taken / excess.powf(0.4)).round() as u64).clamp(1, (2 * window).min(LONGEST_WINDOW));
            } else {
                space.c.fill(0.0);
                space.c[..first.c.len()].copy_from_slice(&first.c);
                (rule, space.owed) = before;
                window = window.div_ceil(2);
            }
            if !affordable || (space.images.is_full() && capacity < d) {
                theta = space.frame.theta(&space.c)?;
                if affordable {
                    // R's part inside the old basis has been stepped along, and must not count as a miss.
                    space.owed.fill(0.0);
                    (affordable, window) = (space.restart(design, theta.clone())?, 1);
                }
            }
        };
        monitor.judge(stop, theta, design, trial.labels)
    }
}
