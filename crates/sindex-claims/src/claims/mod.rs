//! The checks, one function for each claim. The catalogue holds the statements; here is how each is measured.
//!
//! The numbers inside a bound are the paper's. Those that a check chooses are named.

pub(crate) mod concentration;
pub(crate) mod descent;
pub(crate) mod flow;
pub(crate) mod gain;
pub(crate) mod gaussian;
pub(crate) mod linear_phase;
pub(crate) mod population;
pub(crate) mod spectrum;

#[cfg(test)]
mod tests;
