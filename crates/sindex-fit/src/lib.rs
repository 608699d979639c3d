//! Estimates θ from a real X and labels y ≈ σ(Xθ), and says how far to trust it. `docs/methods/fits.md` has the method.
//!
//! ```
//! use sindex_fit::{Estimator, StopReason, Verdict};
//! use sindex_model::{GaussianModel, Precision, error_sq};
//!
//! let model = GaussianModel::new(100, 50, 0)?; // n, d, seed
//! let x = model.matrix(0, Precision::F64)?;
//! let teacher = model.teacher(0);
//! let mut z = vec![0.0; 100];
//! x.design().mul(&teacher, &mut z)?;
//! let y: Vec<f64> = z.iter().map(|z| z * z).collect();
//!
//! let fit = Estimator::parse("quadratic")?.fit(&x, &y)?;
//! assert_eq!(fit.verdict, Verdict::Recovered);
//! assert_eq!(fit.stop_reason(), StopReason::Exact);
//! assert!(error_sq(&fit.theta, &teacher, true) < 1e-20);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The source
//!
//! Each part imports only from those above it. Start reading at `steps/pipeline.rs`.
//!
//! | Part | Its job |
//! |---|---|
//! | `common/` | what real and complex fits decide alike: exactness, noise, outliers, agreement, passing |
//! | `operator/` | X as products and solves |
//! | `observation/` | how a label follows from z = ⟨x, θ⟩: the link, the family, the noise, the weights |
//! | `samples/`, `predictor.rs` | the rows that go in, pooled, and the function that comes out |
//! | `problem/` | X with its labels, and the candidates that solvers hand to the verdict |
//! | `solve/`, `learned/` | the solvers for a known link and for an unknown one; none judges what it finds |
//! | `ridge/`, `sparse/` | the solvers under a penalty |
//! | `limits/` | the 95% limits of predictions |
//! | `verdict/` | uniqueness, standard errors, held-out rows and shuffled labels; it imports no solver |
//! | `steps/` | the choice of link and penalty, outliers, the fit and the verdict, in order |
//! | `fit.rs`, `estimator.rs` | the result, and the request |

pub mod common;
mod error;
mod estimator;
mod fit;
mod learned;
mod limits;
mod observation;
mod operator;
mod penalty;
mod predictor;
mod problem;
mod progress;
mod ridge;
mod samples;
mod solve;
pub mod sparse;
mod steps;
mod vector;
mod verdict;

pub use error::FitError;
pub use estimator::Estimator;
pub use fit::{Fit, SecondSolution};
pub use learned::band::LinkCurve;
pub use limits::{Band, Limits};
pub use observation::family::Family;
pub use observation::spline::Spline;
pub use penalty::Penalty;
pub use predictor::{Prediction, Predictor};
pub use problem::stop::StopReason;
pub use progress::ProgressObserver;
pub use samples::given::Samples;
pub use solve::solver::Solver;
pub use steps::named_link::NamedLink;
pub use verdict::grade::Verdict;
