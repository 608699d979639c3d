//! Real formulas as papers write them.
//!
//! `^` (or `**`) is right-associative and binds tighter than a leading minus. Logarithms are natural.
//!
//! ```
//! use sindex_formula::Formula;
//!
//! let eta = Formula::parse("0.1/M^2")?;
//! assert_eq!(eta.eval(&[("M", 8.0)])?, 0.1 / 64.0);
//! # Ok::<(), sindex_formula::FormulaError>(())
//! ```

mod error;
mod expr;
mod formula;
mod function;
mod multivariate;
mod parse;
mod shape;
mod sigmoids;
mod stable;

pub use error::FormulaError;
pub use formula::Formula;
pub use function::Function;
pub use multivariate::Multivariate;
