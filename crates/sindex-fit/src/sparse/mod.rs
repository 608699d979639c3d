//! Which entries of a sparse θ are not 0, by message passing with the density learned.
//!
//! Real and complex fits share it: a complex number is two real parts, side by side. It finds only the support. The
//! ordinary fit on those columns then gives θ, and its verdict is made stricter by [`accident`] and [`Sparse::rival`].

mod messages;
mod passing;
mod search;
mod sensors;
mod start;

pub use messages::Reading;
pub use search::{Sparse, Support};
pub use sensors::{Parts, Sensors};

use crate::common::exactness::EXACT_MISFIT;

/// An exact fit counts only if chance would give one less often than once in 2 to this power.
const SAFETY_BITS: f64 = 30.0;

/// The rows it takes for an exact fit of `nonzeros` of `d` entries to be no accident, if there are fewer `rows`.
///
/// Each support and each pattern of signs is another try, and each spare row is met with the chance of the misfit.
pub fn accident(rows: usize, nonzeros: usize, d: usize, parts: Parts) -> Option<usize> {
    let unknowns = nonzeros * parts.of_entry;
    let bits_of_spare_row = -EXACT_MISFIT.log2() - 1.0;
    let tries = unknowns as f64 + log_supports(nonzeros, d) / std::f64::consts::LN_2;
    let needed = unknowns + ((tries + SAFETY_BITS) / bits_of_spare_row).ceil() as usize;
    (rows < needed).then_some(needed)
}

/// The logarithm of the number of ways to choose `nonzeros` of `d` entries.
fn log_supports(nonzeros: usize, d: usize) -> f64 {
    let factor = |chosen: usize| (d.saturating_sub(chosen) as f64 / (chosen + 1) as f64).ln();
    (0..nonzeros).map(factor).sum()
}
