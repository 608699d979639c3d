//! The test of [`StopRule::Settled`](super::stop::StopRule::Settled).

use super::outcome::Point;
use super::units::curvature;

/// The length of a window in time, η·curvature·steps.
const WINDOW_TIME: f64 = 25.0;
/// Enough steps to average out the chatter of rows that cross a kink.
const LEAST_WINDOW_STEPS: f64 = 250.0;
/// Below this overlap² a steady trial may be trapped, and still escape.
const LEAST_OVERLAP_SQ: f64 = 0.3;
/// A θ shorter than this share of its distance to θ* has yet to leave a flat start, however steady it looks.
const LEAST_NORM: f64 = 0.01;
/// The change between windows that counts as none: absolute in overlap², relative in the norm.
const STEADY: f64 = 0.005;

#[derive(Debug, Clone, Copy, Default)]
struct Window {
    /// Each counts by its size, so that θ does not look steady while a schedule holds it still.
    steps: f64,
    overlap_sq_sum: f64,
    norm_sum: f64,
}

impl Window {
    fn overlap_sq(self) -> f64 {
        self.overlap_sq_sum / self.steps.max(1.0)
    }

    fn norm(self) -> f64 {
        self.norm_sum / self.steps.max(1.0)
    }
}

/// Means over successive windows of steps.
pub(super) struct Settling {
    eta: f64,
    /// What the loss would fall by, from θ = 0 to a perfect fit.
    whole_gain: f64,
    current: Window,
    previous: Window,
}

impl Settling {
    pub(super) fn new(eta: f64, whole_gain: f64) -> Self {
        Self {
            eta,
            whole_gain,
            current: Window::default(),
            previous: Window::default(),
        }
    }

    /// Takes in the next point and the size of the step from it. Says whether it ends a window like the one before.
    pub(super) fn see(&mut self, point: Point, eta: f64) -> bool {
        let weight = eta / self.eta;
        self.current.steps += weight;
        self.current.overlap_sq_sum += weight * point.overlap_sq.unwrap_or(0.0);
        self.current.norm_sum += weight * point.norm;

        let error_sq = point.error_sq.unwrap_or(0.0);
        if self.current.steps < self.window_steps(error_sq.max(point.norm * point.norm)) {
            return false;
        }

        let new = std::mem::take(&mut self.current);
        let old = std::mem::replace(&mut self.previous, new);

        new.overlap_sq().min(old.overlap_sq()) >= LEAST_OVERLAP_SQ
            && new.norm() >= LEAST_NORM * error_sq.sqrt()
            && (new.overlap_sq() - old.overlap_sq()).abs() <= STEADY
            && (new.norm() - old.norm()).abs() <= STEADY * new.norm()
    }

    /// `length_sq` is of the order of ‖θ*‖².
    fn window_steps(&self, length_sq: f64) -> f64 {
        // Without a gain to go by, as where the loss has no value at θ = 0, the units are taken to be ordinary.
        let curvature = match curvature(self.whole_gain, length_sq) {
            known if known > 0.0 => known,
            _ => 1.0,
        };
        (WINDOW_TIME / (self.eta * curvature)).round().max(LEAST_WINDOW_STEPS)
    }
}
