//! What a run leaves behind.

use sindex_model::vector::norm;
use sindex_model::{error_sq, overlap_sq};

use super::stop::Stop;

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
    /// The most vectors that the engine's basis held; 0 for an engine without one.
    pub basis_size: usize,
}
