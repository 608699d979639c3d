//! The eigenvalues of a run's matrices.

mod query;
mod solve;

pub use query::{LowPair, Spectrum, SpectrumQuery};
