//! Sorts a link by what its labels tell about z.

use std::ops::Range;

use crate::observation::link::BatchedLink;

/// Slopes are sampled at ± the powers of this ratio, so 2% apart.
const GRID_RATIO: f64 = 1.02;
/// These powers span |z| from 0.003 to 2700.
const GRID_POWERS: Range<i32> = -300..400;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Even and growing with |z|: a label tells all but the sign.
    Folded,
    /// A label tells z itself, except on a plateau.
    Monotone,
    /// A label leaves several values of z.
    Other,
}

impl Shape {
    pub(super) fn of(link: &BatchedLink) -> Self {
        let left = slopes_on_grid(link, -1.0);
        let right = slopes_on_grid(link, 1.0);
        let rises = |slopes: &[f64]| slopes.iter().any(|&slope| slope > 0.0);
        let falls = |slopes: &[f64]| slopes.iter().any(|&slope| slope < 0.0);

        let rises_from_zero = right[0] > 0.0;
        if link.is_even() && rises_from_zero && !falls(&right) {
            return Self::Folded;
        }

        let everywhere = [left, right].concat();
        if rises(&everywhere) && falls(&everywhere) {
            Self::Other
        } else {
            Self::Monotone
        }
    }
}

/// σ′ on the side of zero that has this `sign`, from the inside out.
fn slopes_on_grid(link: &BatchedLink, sign: f64) -> Vec<f64> {
    let grid: Vec<f64> = GRID_POWERS.map(|power| sign * GRID_RATIO.powi(power)).collect();
    link.map(&grid, |tangent| tangent.slope)
}
