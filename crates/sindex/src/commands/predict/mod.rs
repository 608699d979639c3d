//! Applying a saved fit to new rows.

mod model;
mod request;

pub use request::{PredictOutcome, PredictRequest};
