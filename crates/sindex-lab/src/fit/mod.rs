//! Fitting someone's own data.

mod advice;
mod files;
mod fitted;
mod remarks;
mod retrieved;

pub use fitted::Fitted;
pub use remarks::Remarks;
pub use retrieved::Retrieved;
