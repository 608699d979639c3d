//! The memory that this process may take: the system's limits, and what they leave for work.

mod cgroup;
mod free;
mod limits;

pub(crate) use free::reading_error;
pub use free::{FreeMemory, available_memory, most_threads};
