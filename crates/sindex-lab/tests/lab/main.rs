//! The lab through its public interface.

mod agreement;
mod coverage;
mod damage;
mod decay;
mod defaults;
mod fast_agreement;
mod goals;
mod limit;
mod observer;
mod own;
mod paths;
mod registry;
mod resume;
mod revision;
mod search_coverage;
mod stats;
mod stops;
