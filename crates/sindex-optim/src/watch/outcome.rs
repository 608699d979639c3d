//! What a run leaves behind.

use sindex_model::error_sq;
use sindex_model::vector::{dot, norm};
use sindex_network::Overlaps;

use super::stop::Stop;

/// The state of a run after some steps.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Point {
    /// Steps taken so far.
    pub step: u64,
    /// The time reached, for a flow.
    pub time: Option<f64>,
    /// The cosine with θ*, if that is known.
    pub overlap: Option<f64>,
    /// The squared cosine with θ*, if that is known. For a network it is [`Overlaps::overlap_sq`], where that was needed.
    pub overlap_sq: Option<f64>,
    /// ‖θ‖, or the root mean square length of a network's neurons.
    pub norm: f64,
    /// ‖θ − θ*‖², up to sign for an even link, if θ* is known.
    pub error_sq: Option<f64>,
    /// The empirical loss. SGD has it only at its ends.
    pub loss: Option<f64>,
}

impl Point {
    pub(crate) fn at(step: u64, theta: &[f64], teacher: Option<&[f64]>, up_to_sign: bool) -> Self {
        let length = norm(theta);
        let point = Self {
            step,
            norm: length,
            error_sq: teacher.map(|teacher| error_sq(theta, teacher, up_to_sign)),
            ..Self::default()
        };
        teacher.map_or(point, |teacher| {
            point.with_cosine(dot(theta, teacher), length * norm(teacher))
        })
    }

    /// Sets the overlap from ⟨θ, θ*⟩ and ‖θ‖·‖θ*‖; it is 0 if either vector is.
    pub(crate) fn with_cosine(self, product: f64, lengths: f64) -> Self {
        let cosine = if lengths == 0.0 {
            0.0
        } else {
            (product / lengths).clamp(-1.0, 1.0)
        };
        Self {
            overlap: Some(cosine),
            overlap_sq: Some(cosine * cosine),
            ..self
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
    /// The last iterate. That of a network is the rows of W, and then the readout.
    pub theta: Vec<f64>,
    /// The state there.
    pub last: Point,
    /// Why it is the last.
    pub stop: Stop,
    /// The recorded states, the first and last among them; empty unless asked for.
    pub path: Vec<Point>,
    /// The most vectors that the engine's basis held; 0 for an engine without one.
    pub basis_size: usize,
    /// A network's overlaps at the end.
    pub overlaps: Option<Overlaps>,
    /// A network's overlaps at each point of the path.
    pub overlaps_path: Vec<Overlaps>,
}
