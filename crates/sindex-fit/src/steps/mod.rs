//! The steps of a fit. [`pipeline`] puts them in order, and only here do the solvers and the verdict meet.

pub(crate) mod appraisal;
pub(crate) mod choice;
mod decision;
mod far_rows;
pub(crate) mod findings;
mod known;
pub(crate) mod named_link;
mod outliers;
pub(crate) mod penalising;
pub(crate) mod pipeline;
mod plain;
mod plane;
pub(crate) mod report;
pub(crate) mod request;
mod shrunk;
mod sparse;
mod unknown;
