//! From a plot to shapes: each series' look, where its points fall, and the legend and axes around them.

mod ink;
pub(crate) mod legend;
mod look;
mod marks;
pub(crate) mod panel;
mod placed;
