//! From trials and theory to the points of a plot.

pub(crate) mod group;
pub(crate) mod law;
pub(crate) mod log_fits;
pub(crate) mod needed;
pub(crate) mod paths;
pub(crate) mod points;
pub(crate) mod spectral;
pub(crate) mod words;
