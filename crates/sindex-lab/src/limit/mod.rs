//! Descent at d = ∞: the gain of a small overlap with its errors, and the mean-field path of a run.

mod draws;
mod end;
mod full_batch;
mod one_pass;
mod path;
mod repeats;
mod series;
mod study;

pub use end::PathEnd;
pub use path::MeanFieldPath;
pub use series::{CurveEnd, Gain, GainSeries};
pub use study::GainStudy;
