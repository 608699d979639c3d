//! Pictures of anyone's results.
//!
//! A link, loss or step rule may be a user's own, of which this program knows only the name. That costs a plot its
//! theory overlay, and nothing else.

pub(crate) mod files;
pub(crate) mod gain;
pub(crate) mod network;
pub(crate) mod spectrum;
pub(crate) mod sweep;
pub(crate) mod theory;
pub(crate) mod trajectory;
