//! The standard normal law.

use std::f64::consts::SQRT_2;

use sindex_links::normal_density;

/// A probability below this is too small to divide by, and its limit is used instead.
pub(super) const NEGLIGIBLE_MASS: f64 = 1e-100;

/// The probability of a value above `x`.
pub(super) fn upper_tail(x: f64) -> f64 {
    0.5 * libm::erfc(x / SQRT_2)
}

/// The mean of the values above `x`. Far out, that is `x` itself.
pub(super) fn mean_above(x: f64) -> f64 {
    let mass = upper_tail(x);
    if mass > NEGLIGIBLE_MASS {
        normal_density(x) / mass
    } else {
        x
    }
}
