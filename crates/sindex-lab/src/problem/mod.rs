//! What a trial is given: its X, labels, teacher and start, and the risk that it is measured by.

mod draw;
mod labels;
mod planted;
mod risk;
mod source;
mod spectral_span;
mod start;

pub(crate) use draw::Problem;
pub(crate) use risk::Risks;
pub(crate) use source::{Source, most_gradients};
pub(crate) use start::{in_plane, orthonormalize, start_without_data};
