//! A value over a grid of two settings: the `map`, the `side`s along which its cells lie, and its `picture`.

pub(crate) mod map;
pub(crate) mod picture;
mod side;
