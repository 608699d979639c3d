//! Estimating θ from someone's own X and y.

mod choice;
mod complex;
mod files;
mod predictions;
mod real;
mod remarks;
mod request;
mod text;

pub use choice::FitOutcome;
pub use complex::outcome::ComplexOutcome;
pub use complex::recording::Recording;
pub(super) use complex::recording::frames_as_json;
pub use complex::retrieved::Retrieved;
pub(super) use files::{JSON, PREDICTION_ARRAY, PREDICTION_TABLE};
pub use predictions::Predictions;
pub use real::fitted::Fitted;
pub use real::outcome::RealOutcome;
pub use remarks::Remarks;
pub use request::{FitData, FitRequest};
