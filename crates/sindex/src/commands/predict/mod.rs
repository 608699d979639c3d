//! Applying a saved fit to new rows.

mod model;
mod predictions;
mod request;

pub use predictions::Predictions;
pub(super) use predictions::{TABLE, with_ids};
pub use request::{PredictOutcome, PredictRequest};
