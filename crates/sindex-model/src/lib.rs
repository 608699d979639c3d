//! Single-index problems: seeded teachers and Gaussian designs, fast products with a design, and recovery metrics.
//!
//! Several vectors lie one after another in one slice. No vector's result depends on its neighbours or on the
//! number of threads.
//!
//! ```
//! use sindex_model::{GaussianModel, Precision, overlap_sq};
//!
//! let model = GaussianModel::new(200, 20, 7)?; // n, d, seed
//! let (x, teacher) = (model.matrix(0, Precision::F64)?, model.teacher(0));
//! let (mut z, mut back) = (vec![0.0; 200], vec![0.0; 20]);
//! x.design().mul(&teacher, &mut z)?;
//! x.design().mul_t(&z, &mut back)?;
//! assert!(overlap_sq(&back, &teacher) > 0.8); // XᵀX ≈ n·I
//! # Ok::<(), sindex_model::ModelError>(())
//! ```
//!
//! # The source
//!
//! | Part | Its job |
//! |---|---|
//! | `kernels/` | the two tiled products, prefetching, and Hadamard's butterflies |
//! | `fast/` | X as a bidiagonal between two fast rotations |
//! | `basis/` | growing sets of long vectors |
//! | `lazy/` | X drawn on demand, with or without its vectors of length d |

mod basis;
mod buffer;
mod covariance;
mod design;
mod fast;
mod gaussian;
mod inputs;
mod kernels;
mod lazy;
mod long;
mod matrix;
mod metrics;
mod prior;
mod random;
mod real;
mod stored;
pub mod vector;

pub use basis::Basis;
pub use covariance::Covariance;
pub use design::{Design, GroupMap, ImageKeeper, ModelError, Precision, RowMap};
pub use fast::FastGaussian;
pub use gaussian::GaussianModel;
pub use inputs::Inputs;
pub use kernels::instructions;
pub use lazy::{AxisGaussian, LazyGaussian, NewPart, RowLaw};
pub use matrix::Matrix;
pub use metrics::{error_sq, overlap_sq};
pub use prior::{TeacherPrior, orthonormal_basis};
pub use random::Stream;
