//! Link functions σ of the single-index model y = σ(⟨x, θ*⟩).
//!
//! ```
//! let link = sindex_links::parse("hard:8")?;
//! assert_eq!(link.at(2.0), [4.0, 4.0, 2.0]); // σ, σ′, σ″
//! assert_eq!(link.at(3.0), [8.0, 0.0, 0.0]);
//! # Ok::<(), sindex_links::LinkError>(())
//! ```

mod check;
mod error;
mod link;
mod log_odds;
mod normal;
mod quadratic;
mod regression;
mod smooth;
mod spelling;
mod written;

pub use check::{DerivativeError, check_derivatives, check_derivatives_at};
pub use error::LinkError;
pub use link::Link;
pub use normal::{normal_density, weighted_normal_density};
pub use quadratic::{Hard, Quadratic};
pub use regression::{Exp, Linear, Logistic, Softplus};
pub use smooth::Smooth;
pub use spelling::parse;
