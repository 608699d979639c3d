//! What the checks measure with: sizes, samples, runs on them, and a search for the worst case.

pub(crate) mod algebra;
pub(crate) mod runs;
pub(crate) mod sample;
pub(crate) mod scans;
pub(crate) mod search;
pub(crate) mod setup;
