//! The checks, one function for each claim.

pub(crate) mod concentration;
pub(crate) mod descent;
pub(crate) mod flow;
pub(crate) mod gaussian;
pub(crate) mod linear_phase;
pub(crate) mod population;
pub(crate) mod spectrum;

#[cfg(test)]
mod tests;
