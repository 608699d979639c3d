//! What is known of the rows besides their labels: how much each counts, and which belong together.

pub(crate) mod given;
pub(crate) mod labels;
pub(crate) mod partition;
pub(crate) mod points;
pub(crate) mod pool;
