//! The solvers. None judges what it finds.

mod ceiling;
mod descent;
mod noise;
mod outliers;
pub(crate) mod peers;
mod raar;
pub(crate) mod refine;
pub(crate) mod search;
pub(crate) mod start;
mod vamp;
