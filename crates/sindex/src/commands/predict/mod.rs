//! Applying a saved fit to new rows.

mod complex;
mod model;
mod request;

pub use request::{PredictOutcome, PredictRequest, Predicted};
