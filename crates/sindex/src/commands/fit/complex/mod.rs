//! Phase retrieval as laboratories do it: X or θ is complex.

mod diagnostics;
mod options;
pub(super) mod outcome;
mod page;
mod pictures;
pub(super) mod recording;
pub(super) mod retrieved;
mod shading;
mod unknowable;
