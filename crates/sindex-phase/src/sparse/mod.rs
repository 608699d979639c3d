//! A θ whose entries are mostly 0: message passing chooses the support, and the plain fit is made on that.

mod selection;
mod span;
pub(crate) mod steps;
