//! Complex phase retrieval: θ from y ≈ |Xθ|², with a verdict. `docs/methods/fits.md` gives the method.
//!
//! ```
//! use sindex_model::Stream;
//! use sindex_phase::{Complex, Retrieval, Sensing, Verdict, relative_error};
//!
//! let mut random = Stream::new("example", &[]);
//! let picture: Vec<Complex> = (0..16 * 16).map(|_| Complex::new(random.normal(), random.normal())).collect();
//! let masks = (0..4 * 16 * 16).map(|_| Complex::cis(std::f64::consts::TAU * random.uniform())).collect();
//!
//! let x = Sensing::masks(4, 16, 16, masks)?;
//! let y: Vec<f64> = x.apply(&picture)?.iter().map(Complex::norm_sqr).collect();
//!
//! let fit = Retrieval::new().fit(&x, &y)?;
//! assert_eq!(fit.verdict, Verdict::Recovered);
//! assert!(relative_error(&fit.theta, &picture) < 1e-9);
//! # Ok::<(), sindex_phase::PhaseError>(())
//! ```
//!
//! # The source
//!
//! Each part imports only from those above it. Start reading at `steps.rs`.
//!
//! | Part | Its job |
//! |---|---|
//! | `operator/` | each kind of X as products, in coordinates where XᴴX is simple |
//! | `rows/` | weights, counts and groups, and the rows that repeat |
//! | `observation/` | how a label follows from z = ⟨x, θ⟩, and what it says about z |
//! | `problem.rs`, `shared.rs` | X with its labels, and the candidates that solvers hand to the verdict |
//! | `solve/` | the solvers; none judges what it finds |
//! | `batch/` | the same for many lists of labels at once, as products of matrices |
//! | `verdict/` | uniqueness, the standard error and held-out rows; it imports no solver |
//! | `steps.rs`, `conventions.rs` | the steps in order, and the other ways to read the data |
//! | `fit.rs` | the result |
//! | `many/` | the steps for many lists of labels |
//! | `sparse/` | the steps for a θ whose entries are mostly 0 |
//! | `retrieval.rs` | the request |

mod batch;
mod conventions;
mod error;
mod fit;
mod many;
mod observation;
mod operator;
mod problem;
mod progress;
mod retrieval;
mod rows;
mod shared;
mod solve;
mod sparse;
mod steps;
mod vector;
mod verdict;

pub use error::PhaseError;
pub use fit::ComplexFit;
pub use observation::model::Detection;
pub use operator::camera::Camera;
pub use operator::own::Operator;
pub use operator::sensing::Sensing;
pub use retrieval::Retrieval;
pub use rows::given::{Dark, Rows};
pub use sindex_fit::{Family, ProgressObserver, StopReason, Verdict};
pub use solve::peers::Peer;
pub use vector::{Complex, relative_error};
pub use verdict::reason::Convention;
