//! A window of steps inside the basis, and what it missed outside.
//!
//! Windows are sized for a small miss while the gradient grows, and a larger one once it shrinks. While a schedule
//! holds θ still a window misses nothing, so one more product measures the gradient outside the basis.

/// A miss below this share of the tolerance is dropped.
const NEGLIGIBLE: f64 = 1e-3;
/// A miss builds up as this power of the time within its window.
pub(super) const BUILD_UP: f64 = 1.5;

/// The state before one step of a window, held back until the window is accepted.
pub(super) struct Visit {
    pub(super) c: Vec<f64>,
    pub(super) loss: f64,
    pub(super) slope: f64,
}

/// Steps taken inside the basis. There is at least one.
pub(super) struct Window {
    pub(super) visits: Vec<Visit>,
    /// The size of its largest step.
    pub(super) eta: f64,
    /// The sum of the sizes of its steps, each shrunk by the weight decay of those after it.
    pub(super) time: f64,
    /// The steps from one evaluated gradient to the next.
    pub(super) stride: u64,
    /// The root mean square, over its strides, of the distance from θ to its forecast. None was made if it is `None`.
    pub(super) forecast_error: Option<f64>,
}

impl Window {
    pub(super) fn steps(&self) -> f64 {
        self.visits.len() as f64
    }

    pub(super) fn ends(&self) -> (&Visit, &Visit) {
        (&self.visits[0], &self.visits[self.visits.len() - 1])
    }
}

/// What a window missed outside the basis.
pub(super) struct Miss {
    pub(super) size: f64,
    /// The part of the gradient's norm that it stands for.
    pub(super) slope: f64,
    /// Its size over the size allowed.
    pub(super) excess: f64,
}

impl Miss {
    pub(super) fn is_worth_a_vector(&self) -> bool {
        self.excess > NEGLIGIBLE && self.excess.is_finite()
    }
}
