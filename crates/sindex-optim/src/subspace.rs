//! The `subspace` engine.
//!
//! Small steps trace a path of low numerical rank. With an orthonormal V and W = XV, a step on θ's coordinates costs
//! n·k. The row weights of a window of steps are summed to R; one true product XᵀR then gives what the window missed
//! outside V, which is added to θ and to V. A window that missed too much is taken again in the larger basis.

use sindex_losses::Geometry;
use sindex_model::vector::{norm, normalize, scale};
use sindex_model::{Basis, Design};

use crate::frame::Frame;
use crate::monitor::{Monitor, within_budget};
use crate::optimizer::positive;
use crate::{OptimError, Optimizer, Outcome, Point, Step, Stop, Trial};

/// The miss that windows are sized for, relative to ‖θ‖.
const TOLERANCE: f64 = 1e-4;
/// A window that misses by this many times too much is taken again.
const REDO: f64 = 4.0;
/// A miss this many times too small is dropped.
const NEGLIGIBLE: f64 = 1e-3;
/// The time for which the present gradient is taken to last, in judging the way still to go.
const HORIZON: f64 = 100.0;
const LONGEST_WINDOW: u64 = 400;

/// The state before one step of a window, held back until the window is accepted.
struct Visit {
    c: Vec<f64>,
    point: Point,
    slope: f64,
}

/// V and W = XV.
struct Space<'a> {
    frame: Frame<'a>,
    images: Basis,
    image: Vec<f64>,
}

impl Space<'_> {
    /// Appends a direction; false if the design's budget has ended.
    fn push(&mut self, design: &mut dyn Design, direction: &[f64]) -> Result<bool, OptimError> {
        if !within_budget(design.mul(direction, &mut self.image))? {
            return Ok(false);
        }
        self.frame.push(direction)?;
        self.images.push(&self.image)?;
        Ok(true)
    }
}

impl Optimizer<'_> {
    /// The most vectors that [`Optimizer::subspace`] keeps before it starts a new basis from θ.
    pub const SUBSPACE_VECTORS: usize = 256;

    /// The path of [`Optimizer::descend`] to about 1e-3, in far fewer passes over X when the steps are small.
    pub fn subspace<S: Step>(&self, design: &mut dyn Design, rule: &S, trial: &Trial) -> Result<Outcome, OptimError> {
        positive("the step size", rule.eta())?;

        let (n, d, precision) = (design.n(), design.d(), design.precision());
        let capacity = d.min(Self::SUBSPACE_VECTORS);
        let mut theta = trial.checked_start(n, d, rule.geometry())?;
        let mut monitor = Monitor::new(*self, 0, rule.eta(), rule.geometry(), precision);
        let frame = Frame::new(d, capacity, trial.teacher)?;
        let mut space = Space { frame, images: Basis::new(n, capacity, precision)?, image: vec![0.0; n] };
        let (mut c, mut rule) = (Vec::new(), rule.clone());
        let (mut weights, mut miss) = (vec![0.0; n], vec![0.0; d]);
        let (mut step, mut window) = (0, 1u64);
        let weigh = |_: usize, first: usize, z: &mut [f64]| self.objective.weigh(z, &trial.labels[first..]);
        let stop = 'run: loop {
            if c.is_empty() || (space.images.is_full() && capacity < d) {
                if !c.is_empty() {
                    theta = space.frame.theta(&c)?;
                }
                space.frame.clear();
                space.images.clear();
                miss.copy_from_slice(&theta);
                c = vec![normalize(&mut miss)];
                if !space.push(design, &miss)? {
                    break Stop::Memory;
                }
            }

            let (mut visits, before) = (Vec::new(), rule.clone());
            weights.fill(0.0);
            for step in (step..=self.steps).take(window as usize) {
                let (mut gradient, loss) = space.images.pass(&c, &weigh, &mut weights)?;
                scale((n as f64).recip(), &mut gradient);
                let point = space.frame.point(step, &c, self.up_to_sign).with_loss(loss / n as f64);
                visits.push(Visit { c: c.clone(), point, slope: monitor.slope(&c, &gradient) });
                rule.advance(&mut c, &gradient);
            }
            let taken = visits.len() as f64;

            miss.fill(0.0);
            let mut affordable = space.images.count() == d || within_budget(design.mul_t(&weights, &mut miss))?;
            scale(-rule.eta() / n as f64, &mut miss);
            space.frame.basis.orthogonalize(&mut miss)?;
            let size = normalize(&mut miss);
            let missed_slope = size / (rule.eta() * taken);
            // Near a fixed point the miss is measured against the way still to go, down to the products' noise.
            let slope = visits.iter().map(|visit| visit.slope).fold(0.0, f64::max).hypot(missed_slope);
            let noise = 4.0 * precision.epsilon() * norm(&c);
            let allowed = (TOLERANCE * norm(&c).min(HORIZON * slope)).max(noise);
            let grown = affordable && size > (NEGLIGIBLE * allowed).max(0.1 * noise);
            affordable = affordable && (!grown || space.push(design, &miss)?);
            if !affordable {
                theta = space.frame.theta(&visits[0].c)?;
                break monitor.see(visits[0].point, None, None).unwrap_or(Stop::Memory);
            }

            let excess = size / allowed;
            if window > 1 && (excess > REDO || !excess.is_finite()) {
                (c, rule) = (visits.swap_remove(0).c, before);
                c.resize(space.images.count(), 0.0);
                window = window.div_ceil(2);
                continue;
            }
            for visit in &visits {
                if let Some(stop) = monitor.see(visit.point, Some(visit.slope.hypot(missed_slope)), None) {
                    theta = space.frame.theta(&visit.c)?;
                    break 'run stop;
                }
            }
            if grown {
                c.push(size);
                if rule.geometry() == Geometry::Sphere {
                    normalize(&mut c);
                }
            }
            step += visits.len() as u64;
            window = ((taken / excess.sqrt()).round() as u64).clamp(1, (2 * window).min(LONGEST_WINDOW));
        };
        monitor.judge(stop, theta, design, trial.labels)
    }
}
