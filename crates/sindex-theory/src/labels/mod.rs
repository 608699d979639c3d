//! What each label says about z, which is all that the best estimators depend on.
//!
//! A link is cut into pieces that rise, fall or are flat. A noiseless label leaves a point of each sloped piece that
//! reaches it, or else the plateaus at its level. A noisy one leaves a window of each piece that comes near it.

pub(crate) mod bins;
mod curve;
pub(crate) mod graph;
pub(crate) mod information;
pub(crate) mod label;
pub(crate) mod noiseless;
pub(crate) mod noisy;
pub(crate) mod panels;
mod piece;
