//! A real θ under a real X.

mod advice;
mod checks;
mod diagnostics;
pub(super) mod fitted;
pub(super) mod outcome;
mod page;
mod plot;
