//! 95% limits of predictions: how well the mean is known at a new row, and how far a label scatters around it.
//!
//! The fit is linearised in its unknowns, whose covariance is a sandwich. The scatter is that of held-out rows, so it
//! includes whatever the model gets wrong.

mod bands;
mod basis;
mod covariance;
mod scatter;
mod tangent;

pub use bands::{Band, Limits};
pub(crate) use basis::Basis;
