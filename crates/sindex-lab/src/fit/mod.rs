//! Fitting someone's own data.

mod advice;
mod fitted;

pub use fitted::Fitted;
