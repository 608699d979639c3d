//! What solvers and the verdict share: the problem that both look at, and the results that pass between them.

pub(crate) mod candidate;
pub(crate) mod estimate;
pub(crate) mod instance;
pub(crate) mod objective;
pub(crate) mod restarts;
pub(crate) mod sandwich;
pub(crate) mod stop;
pub(crate) mod trained;
