//! The test of [`StopRule::Settled`](super::stop::StopRule::Settled).

use super::outcome::Point;

/// The length of a window in time, η·steps.
const WINDOW_TIME: f64 = 25.0;
/// Enough steps to average out the chatter of rows that cross a kink.
const LEAST_WINDOW_STEPS: f64 = 250.0;
/// Below this overlap² a steady trial may be trapped, and still escape.
const LEAST_OVERLAP_SQ: f64 = 0.3;
/// The change between windows that counts as none: absolute in overlap², relative in the norm.
const STEADY: f64 = 0.005;

#[derive(Debug, Clone, Copy, Default)]
struct Means {
    overlap_sq: f64,
    norm: f64,
}

/// Means over successive windows of steps.
pub(super) struct Settling {
    window: f64,
    seen: f64,
    current: Means,
    previous: Means,
}

impl Settling {
    pub(super) fn new(eta: f64) -> Self {
        Self {
            window: (WINDOW_TIME / eta).round().max(LEAST_WINDOW_STEPS),
            seen: 0.0,
            current: Means::default(),
            previous: Means::default(),
        }
    }

    /// Takes in the next point, and says whether it ends a window that is like the one before.
    pub(super) fn see(&mut self, point: Point) -> bool {
        self.current.overlap_sq += point.overlap_sq.unwrap_or(0.0) / self.window;
        self.current.norm += point.norm / self.window;
        self.seen += 1.0;
        if self.seen < self.window {
            return false;
        }

        let new = std::mem::take(&mut self.current);
        let old = std::mem::replace(&mut self.previous, new);
        self.seen = 0.0;

        new.overlap_sq.min(old.overlap_sq) >= LEAST_OVERLAP_SQ
            && (new.overlap_sq - old.overlap_sq).abs() <= STEADY
            && (new.norm - old.norm).abs() <= STEADY * new.norm
    }
}
