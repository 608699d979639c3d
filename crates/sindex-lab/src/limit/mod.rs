//! Descent at d = ∞: the gain of a small overlap with its errors, and the mean-field path of a run.

mod end;
mod one_pass;
mod path;
mod population;
mod query;
mod repeats;
mod scaled;
mod series;
mod study;

pub use end::PathEnd;
pub use path::{MeanFieldPath, PathKind};
pub use query::MeanFieldQuery;
pub use series::{CurveEnd, Gain, GainSeries};
pub use study::GainStudy;
