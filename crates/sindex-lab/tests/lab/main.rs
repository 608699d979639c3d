//! The lab through its public interface.

mod observer;
mod own;
mod paths;
mod registry;
mod resume;
mod stats;
mod stops;
