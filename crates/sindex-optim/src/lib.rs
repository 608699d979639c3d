//! Gradient descent, gradient flow and SGD, and the engines that run them fast.
//!
//! ```
//! use sindex_links::{Hard, Link};
//! use sindex_losses::{Geometry, Objective, Squared};
//! use sindex_model::{GaussianModel, Precision};
//! use sindex_optim::{GradientStep, Optimizer, Stop, Trial};
//!
//! let (model, link) = (GaussianModel::new(320, 32, 0)?, Hard::new(8.0)?);
//! let (x, teacher) = (model.matrix(0, Precision::F64)?, model.teacher(0));
//! let mut y = vec![0.0; 320];
//! x.design().mul(&teacher, &mut y)?;
//! y.iter_mut().for_each(|y| *y = link.at(*y)[0]);
//!
//! let start: Vec<f64> = model.start(0).iter().map(|entry| entry * 1e-3).collect();
//! let trial = Trial::new(&y, &start).with_teacher(&teacher);
//! let step = GradientStep::new(0.02, Geometry::Euclidean);
//! let outcomes = Optimizer::new(Objective::new(&link, &Squared), 5000).descend(&mut *x.design(), &step, &[trial])?;
//! assert_eq!(outcomes[0].stop, Stop::Converged);
//! assert!(outcomes[0].last.error_sq.is_some_and(|error_sq| error_sq < 1e-15));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The source
//!
//! | Part | Its job |
//! |---|---|
//! | `rules/` | a step rule a file |
//! | `watch/` | the one judge of why a trial ends |
//! | `engines/` | the numerics of each engine |

mod engines;
mod error;
mod rules;
mod watch;

pub use engines::{FreshSamples, Network, Optimizer, Schedule, Trial};
pub use error::OptimError;
pub use rules::{
    Adam, BoxedStep, DecoupledDecay, GradientStep, Langevin, Momentum, Muon, OnSphere, Resizable, Scheduled,
    SignDescent, Step, StepClass, StepContext, WeightDecay, check_class,
};
pub use watch::{Observer, Outcome, Point, Stop, StopRule, StopTest};
