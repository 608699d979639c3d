//! Fitting someone's own data.

mod advice;
mod files;
mod fitted;
mod retrieved;

pub use fitted::Fitted;
pub use retrieved::Retrieved;
