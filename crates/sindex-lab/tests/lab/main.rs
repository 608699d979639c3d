//! The lab through its public interface.

mod observer;
mod own;
mod registry;
mod resume;
mod stats;
