//! Parts that several figures share.

pub(crate) mod cell_table;
pub(crate) mod descent_paths;
pub(crate) mod descent_theory;
pub(crate) mod dimensions;
pub(crate) mod link;
pub(crate) mod passage;
pub(crate) mod provenance;
pub(crate) mod samples_needed;
pub(crate) mod searches;
pub(crate) mod solvers;
pub(crate) mod sphere;
pub(crate) mod step_fits;
pub(crate) mod targets;
pub(crate) mod transition;
pub(crate) mod verdict;
