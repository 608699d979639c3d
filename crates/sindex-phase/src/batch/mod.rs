//! The solvers again, for many lists of labels under one stored X, as for the rows of a transmission matrix.
//!
//! Every step of every solver is Uᴴ·map(Uc). So the steps of many lists are two products of matrices, and those run in
//! single precision, which noisy labels cannot tell from double. None of these solvers judges what it finds.

pub(crate) mod descent;
mod lanes;
pub(crate) mod least_squares;
pub(crate) mod products;
pub(crate) mod vamp;
