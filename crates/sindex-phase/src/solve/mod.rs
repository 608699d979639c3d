//! The solvers. None judges what it finds.

pub(crate) mod background;
mod ceiling;
pub(crate) mod descent;
pub(crate) mod noise;
mod outliers;
pub(crate) mod peers;
mod raar;
pub(crate) mod refine;
pub(crate) mod search;
pub(crate) mod start;
pub(crate) mod vamp;
