//! The result of one trial.

use serde::{Deserialize, Serialize};
use sindex_optim::{Outcome, Point};

use crate::Engine;

/// A trial's state after `step` steps. A value is `None` where it is unknown or has overflowed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct PathPoint {
    pub step: u64,
    pub overlap_sq: Option<f64>,
    pub norm: Option<f64>,
    pub error_sq: Option<f64>,
    pub loss: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<f64>,
}

impl From<Point> for PathPoint {
    fn from(point: Point) -> Self {
        let finite = |value: Option<f64>| value.filter(|value| value.is_finite());
        Self {
            step: point.step,
            overlap_sq: finite(point.overlap_sq),
            norm: finite(Some(point.norm)),
            error_sq: finite(point.error_sq),
            loss: finite(point.loss),
            time: point.time,
        }
    }
}

impl PathPoint {
    /// The measurements, by name.
    #[doc(hidden)]
    pub const FIELDS: &[(&str, Field<Self>)] = &[
        ("overlap_sq", |point| point.overlap_sq),
        ("norm", |point| point.norm),
        ("error_sq", |point| point.error_sq),
        ("loss", |point| point.loss),
    ];

    pub(crate) const COLUMNS: [&str; 5] = ["step", "overlap_sq", "norm", "error_sq", "loss"];

    pub(crate) fn cells(&self) -> impl Iterator<Item = String> {
        std::iter::once(self.step.to_string()).chain([self.overlap_sq, self.norm, self.error_sq, self.loss].map(cell))
    }
}

/// A number as a CSV cell that reads back exactly; empty for none.
pub(crate) fn cell(value: Option<f64>) -> String {
    value
        .filter(|value| value.is_finite())
        .map_or_else(String::new, |value| format!("{value:?}"))
}

/// How one trial ended. A value is `None` where it is unknown or has overflowed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TrialResult {
    /// The trial's index.
    pub trial: usize,
    /// The squared cosine with θ*.
    pub overlap_sq: Option<f64>,
    /// ‖θ‖.
    pub norm: Option<f64>,
    /// ‖θ − θ*‖², up to sign for an even link.
    pub error_sq: Option<f64>,
    /// The empirical loss.
    pub loss: Option<f64>,
    /// The steps taken.
    pub steps: u64,
    /// Why it ended: a [`sindex_optim::Stop`] by name.
    pub stop: String,
    /// The engine that ran it.
    pub engine: Engine,
    /// The recorded path.
    #[serde(skip)]
    pub path: Vec<PathPoint>,
    /// The last iterate; empty in a sweep.
    #[serde(skip)]
    pub theta: Vec<f64>,
}

/// Reads one number from a `T`.
#[doc(hidden)]
pub type Field<T> = fn(&T) -> Option<f64>;

impl TrialResult {
    /// The numeric results, by name.
    #[doc(hidden)]
    pub const FIELDS: &[(&str, Field<Self>)] = &[
        ("overlap_sq", |trial| trial.overlap_sq),
        ("norm", |trial| trial.norm),
        ("error_sq", |trial| trial.error_sq),
        ("loss", |trial| trial.loss),
        ("steps", |trial| Some(trial.steps as f64)),
    ];

    pub(crate) fn new(trial: usize, engine: Engine, outcome: Outcome) -> Self {
        let PathPoint {
            step: steps,
            overlap_sq,
            norm,
            error_sq,
            loss,
            ..
        } = outcome.last.into();
        let path = outcome.path.into_iter().map(PathPoint::from).collect();
        Self {
            trial,
            overlap_sq,
            norm,
            error_sq,
            loss,
            steps,
            stop: outcome.stop.name().into(),
            engine,
            path,
            theta: outcome.theta,
        }
    }

    /// Whether the step was too large. Such trials are counted, and kept out of means.
    pub fn diverged(&self) -> bool {
        self.stop == "diverged"
    }
}
