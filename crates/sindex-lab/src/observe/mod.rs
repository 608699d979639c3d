//! What can be watched along a path: the seam [`Observable`], and a file for each that is built in.

mod correlation;
mod covariance_overlap;
mod hessian;
mod hessian_limit;
mod loss;
mod observable;
mod risk;
mod row_hessian;
mod training_loss;

pub(crate) use correlation::Correlation;
pub(crate) use covariance_overlap::CovarianceOverlap;
pub(crate) use hessian::{Hessian, share_along};
pub(crate) use hessian_limit::HessianLimit;
pub(crate) use loss::MeanLoss;
pub(crate) use observable::{MakeObservable, Watched};
pub use observable::{Needs, Observable, View};
pub(crate) use risk::PopulationRisk;
pub(crate) use row_hessian::RowHessian;
pub use row_hessian::{HessianLaw, NoLimit};
pub(crate) use training_loss::TrainingLoss;
