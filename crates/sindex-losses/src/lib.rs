//! Empirical losses L̂(θ) = (1/n) Σ ℓ(σ(⟨xᵢ, θ⟩), yᵢ), with gradients and Hessian products.
//!
//! ```
//! use sindex_links::Quadratic;
//! use sindex_losses::{Geometry, Objective, Squared};
//! use sindex_model::Matrix;
//!
//! let x = Matrix::from_f64(2, 2, vec![1.0, 0.0, 0.0, 1.0])?;
//! let objective = Objective::new(&Quadratic, &Squared);
//! let (loss, gradient) = objective.gradient(&mut *x.design(), &[1.0, 0.0], &[2.0, 0.0], Geometry::Euclidean)?;
//! assert_eq!((loss, gradient), (2.25, vec![6.0, 0.0]));
//! # Ok::<(), sindex_model::ModelError>(())
//! ```

mod check;
mod classification;
mod curvature;
mod error;
mod network;
mod objective;
mod row_loss;
mod written;

pub use check::{DerivativeError, check_derivatives};
pub use classification::{CrossEntropy, LogisticLoss};
pub use error::LossError;
pub use network::{NetworkObjective, Workspace};
pub use objective::{Geometry, Objective};
pub use row_loss::{Amplitude, Correlation, Huber, RowLoss, Squared};
pub use written::WrittenLoss;
