//! Full-batch descent at d = ∞, with n/d = δ fixed.
//!
//! A rotation-invariant run is kept as coordinates in the directions that it has visited, so only its rows are stored.
//! As they grow in number, this solves the dynamical mean-field equations by Monte Carlo. [`in_coordinates`] gives
//! the design for a path from a finite overlap. [`MeanField::gain`] gives G(t) = m(t)/m(0) for a vanishing one.
//!
//! ```
//! use sindex_links::Hard;
//! use sindex_losses::{Correlation, Geometry, Objective};
//! use sindex_mean_field::MeanField;
//! use sindex_model::Stream;
//! use sindex_optim::GradientStep;
//!
//! let link = Hard::new(8.0)?;
//! let limit = MeanField::new(&link, 6.0, 50_000)?; // δ, rows
//! let (objective, rule) = (Objective::new(&link, &Correlation), GradientStep::new(0.1, Geometry::Sphere));
//! let curve = limit.gain(objective, &rule, 8, Stream::new("example", &[0]))?;
//! assert!((curve.gains[8] - 4.85).abs() < 0.2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod gain;
mod limit;
mod path;
mod rows;

pub use error::MeanFieldError;
pub use gain::{Breakdown, GainCurve};
pub use limit::MeanField;
pub use path::in_coordinates;
pub use rows::stratified_normals;
