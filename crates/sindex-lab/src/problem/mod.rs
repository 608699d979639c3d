//! What a trial is given: its X, labels, teacher and start.

mod draw;
mod source;
mod start;

pub(crate) use draw::Problem;
pub(crate) use source::Source;
pub(crate) use start::{in_plane, orthonormalize};
