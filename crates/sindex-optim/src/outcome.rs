//! What a run leaves behind.

use sindex_model::vector::norm;
use sindex_model::{error_sq, overlap_sq};

/// Why a run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It took every step, or the flow reached its end time.
    Steps,
    /// The gradient became negligible beside ‖θ‖.
    Converged,
    /// The overlap is high and steady.
    Settled,
    /// The overlap reached its target.
    Reached,
    /// θ blew up, or descent ended at twice the loss of its start and of θ = 0.
    Diverged,
    /// θ lies on a bounded link's plateau, where the gradient vanishes and nothing is learned.
    Saturated,
    /// The flow's solver cannot reach the end time within its budget.
    Stalled,
    /// The design's memory budget ran out.
    Memory,
    /// The observer asked to stop.
    Cancelled,
}

impl std::fmt::Display for Stop {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(self.name())
    }
}

impl Stop {
    /// The word used in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Steps => "steps",
            Self::Converged => "converged",
            Self::Settled => "settled",
            Self::Reached => "reached",
            Self::Diverged => "diverged",
            Self::Saturated => "saturated",
            Self::Stalled => "stalled",
            Self::Memory => "memory",
            Self::Cancelled => "cancelled",
        }
    }
}

/// The state of a run after some steps.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Point {
    /// Steps taken so far.
    pub step: u64,
    /// The time reached, for a flow.
    pub time: Option<f64>,
    /// The squared cosine with θ*, if that is known.
    pub overlap_sq: Option<f64>,
    /// ‖θ‖.
    pub norm: f64,
    /// ‖θ − θ*‖², up to sign for an even link, if θ* is known.
    pub error_sq: Option<f64>,
    /// The empirical loss. SGD has it only at its ends.
    pub loss: Option<f64>,
}

impl Point {
    pub(crate) fn at(step: u64, theta: &[f64], teacher: Option<&[f64]>, up_to_sign: bool) -> Self {
        Self {
            step,
            overlap_sq: teacher.map(|teacher| overlap_sq(theta, teacher)),
            norm: norm(theta),
            error_sq: teacher.map(|teacher| error_sq(theta, teacher, up_to_sign)),
            ..Self::default()
        }
    }

    pub(crate) fn with_loss(self, loss: f64) -> Self {
        Self {
            loss: Some(loss),
            ..self
        }
    }
}

/// The end of one trial.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The last iterate.
    pub theta: Vec<f64>,
    /// The state there.
    pub last: Point,
    /// Why it is the last.
    pub stop: Stop,
    /// The recorded states, the first and last among them; empty unless asked for.
    pub path: Vec<Point>,
}
