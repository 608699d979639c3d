//! The points from which the default solver begins least squares.

pub(super) mod folded;
pub(crate) mod general;
pub(super) mod plan;
