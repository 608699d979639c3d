//! How far a candidate can be trusted. Whatever must be fitted again is fitted by a function that is handed in.

pub(crate) mod folds;
pub(crate) mod held_out;
mod jacobian;
mod mask_blind;
mod null_space;
pub(crate) mod reason;
pub(crate) mod rivals;
pub(crate) mod standard_error;
pub(crate) mod uniqueness;
