//! The state of a trial at one step.

use serde::{Deserialize, Serialize};
use sindex_optim::Point;

use crate::format::csv_number;

/// Reads one number from a `T`.
pub type Field<T> = fn(&T) -> Option<f64>;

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
    pub const FIELDS: &[(&str, Field<Self>)] = &[
        ("overlap_sq", |point| point.overlap_sq),
        ("norm", |point| point.norm),
        ("error_sq", |point| point.error_sq),
        ("loss", |point| point.loss),
    ];

    pub(crate) const COLUMNS: [&str; 5] = ["step", "overlap_sq", "norm", "error_sq", "loss"];

    pub(crate) fn cells(&self) -> impl Iterator<Item = String> {
        std::iter::once(self.step.to_string())
            .chain([self.overlap_sq, self.norm, self.error_sq, self.loss].map(csv_number))
    }
}

/// What an observer is shown of a trial under way.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Iterate<'a> {
    /// The trial's index.
    pub trial: usize,
    /// Its state.
    pub point: PathPoint,
    /// θ there.
    pub theta: &'a [f64],
}
