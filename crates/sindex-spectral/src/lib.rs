//! The matrices of single-index learning, as products alone or dense, and their eigenpairs.
//!
//! ```
//! use sindex_model::{GaussianModel, Precision, overlap_sq};
//! use sindex_spectral::{Lanczos, WeightedGram};
//!
//! let model = GaussianModel::new(2000, 100, 0)?;
//! let (x, teacher) = (model.matrix(0, Precision::F64)?, model.teacher(0));
//! let (mut design, mut y) = (x.design(), vec![0.0; 2000]);
//! design.mul(&teacher, &mut y)?;
//! y.iter_mut().for_each(|y| *y = (*y * *y).min(8.0));
//!
//! let pairs = Lanczos::new(2).solve(&mut WeightedGram::a_star(&mut *design, &y)?)?;
//! assert!(pairs[0].value - pairs[1].value > 2.0 && overlap_sq(&pairs[0].vector, &teacher) > 0.8);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod dense;
mod eigenpair;
mod lanczos;
mod lowest;
mod network;
mod operator;
mod shifted;

pub use dense::Symmetric;
pub use eigenpair::Eigenpair;
pub use lanczos::Lanczos;
pub use network::NetworkHessian;
pub use operator::{SpectralError, SymmetricOperator, WeightedGram};
pub use shifted::Shifted;
