//! Estimates θ from a real X and labels y ≈ σ(Xθ), and says how far to trust it. `docs/fitting.md` gives the method.
//!
//! ```
//! use sindex_fit::{Estimator, Verdict};
//! use sindex_model::{GaussianModel, Precision, error_sq};
//!
//! let model = GaussianModel::new(100, 50, 0)?; // n, d, seed
//! let (x, teacher, mut y) = (model.matrix(0, Precision::F64)?, model.teacher(0), vec![0.0; 100]);
//! x.design().mul(&teacher, &mut y)?;
//! y.iter_mut().for_each(|y| *y *= *y);
//!
//! let fit = Estimator::parse("quadratic")?.fit(&x, &y)?;
//! assert_eq!(fit.verdict, Verdict::Recovered);
//! assert!(error_sq(&fit.theta, &teacher, true) < 1e-20);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod amplitudes;
mod classical;
mod determine;
mod error;
mod estimator;
mod fit;
mod gram;
mod inverse;
mod judge;
mod problem;
mod refine;
mod response;
mod scaled;
mod search;
mod signs;
mod starts;
mod uncertainty;
mod vamp;

pub use error::FitError;
pub use estimator::{Estimator, Observer, Solver};
pub use fit::{Fit, Prediction, Verdict};
