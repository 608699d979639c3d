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
