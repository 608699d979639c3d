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

/// σ′ on each side of zero, from the inside out.
pub(super) struct Slopes {
    left: Vec<f64>,
    right: Vec<f64>,
}

impl Slopes {
    pub(super) fn of(link: &BatchedLink) -> Self {
        Self {
            left: slopes_on_grid(link, -1.0),
            right: slopes_on_grid(link, 1.0),
        }
    }

    pub(super) fn shape(&self, is_even: bool) -> Shape {
        let rises_from_zero = self.right[0] > 0.0;
        if is_even && rises_from_zero && !self.right.iter().any(|&slope| slope < 0.0) {
            return Shape::Folded;
        }

        if self.all().any(|slope| slope > 0.0) && self.all().any(|slope| slope < 0.0) {
            Shape::Other
        } else {
            Shape::Monotone
        }
    }

    pub(super) fn are_equal(&self) -> bool {
        self.all().all(|slope| slope == self.right[0])
    }

    fn all(&self) -> impl Iterator<Item = f64> {
        self.left.iter().chain(&self.right).copied()
    }
}

/// σ′ on the side of zero that has this `sign`, from the inside out.
fn slopes_on_grid(link: &BatchedLink, sign: f64) -> Vec<f64> {
    let grid: Vec<f64> = GRID_POWERS.map(|power| sign * GRID_RATIO.powi(power)).collect();
    link.map(&grid, |tangent| tangent.slope)
}
