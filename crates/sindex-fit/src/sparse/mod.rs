//! Which entries of a sparse θ are not 0, by message passing with the density learned.
//!
//! Real and complex fits share it: a complex number is two real parts, side by side. It finds only the support. The
//! ordinary fit on those columns then gives θ, and its verdict is made stricter by [`Sparse::rows_needed`] and [`Sparse::has_rival`].

mod messages;
mod passing;
mod problem;
mod search;
mod sensors;
mod start;
mod twins;

pub use messages::Reading;
pub use problem::Sparse;
pub use search::Support;
pub use sensors::{Parts, Sensors};
