//! Descent at d = ∞: the gain of a small overlap with its errors, and the mean-field path of a run.

mod draws;
mod one_pass;
mod path;
mod repeats;
mod series;
mod study;

pub use path::{MeanFieldPath, PathEnd};
pub use series::{CurveEnd, Gain, GainSeries};
pub use study::GainStudy;
