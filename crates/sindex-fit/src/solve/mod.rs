//! The solvers. Each takes one start to a candidate, and none says whether it can be trusted.
//!
//! | Files | Their job |
//! |---|---|
//! | `search` | runs a solver from several starts, and keeps the best |
//! | `solver` | the list of solvers, and what each needs |
//! | `auto`, with `start/`, `vamp`, `polish` | the default solver |
//! | `classical`, with `descent`, `spectral`, `amplitude_flow` | those that it is compared with |
//! | `least_squares`, with `lbfgs` and `likelihood` | the last stage of the default solver |
//! | `reweight` | repeats that stage if the noise grows with the signal |
//!
//! The default solver for an even, growing link takes these steps:
//!
//! 1. The link is inverted to |z|. A saturated label gives a lower bound, and labels outside the range show the noise.
//! 2. Vector approximate message passing estimates the signs. Starts alternate between two priors: an isotropic θ,
//!    which is Bayes-optimal for a Gaussian X, and equal signal in every direction of X, which suits any conditioning.
//! 3. Least squares on those signs is exact once they are right. Otherwise L-BFGS minimises the deviance. A positive
//!    count forbids z = 0, so the variance is first held above a floor, which lets signs change.
//! 4. If the residuals of least squares clearly grow with the signal, the rows are reweighted and the fit is repeated.
//!
//! Other links start from linear regression, spectral estimates and random directions.

mod amplitude_flow;
mod auto;
mod classical;
mod descent;
mod lbfgs;
mod least_squares;
mod likelihood;
mod polish;
pub(crate) mod reweight;
pub(crate) mod search;
pub(crate) mod solver;
mod spectral;
pub(crate) mod start;
mod vamp;

pub(crate) use auto::{most_default_starts, sharpened};
