//! The early end of a path.

use std::fmt;

use sindex_theory::NetworkEnd;

/// Why a path at d = ∞ ends before the trials do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum PathEnd {
    /// Further steps would take too long.
    Cost,
    /// Its repeats disagree, so it is not known any further.
    Scatter,
    /// A repeat diverged, or its solver stalled.
    Failure,
    /// As for the equations of a network.
    Network(NetworkEnd),
}

/// The cause.
impl fmt::Display for PathEnd {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Cost => out.pad("more steps would take too long; a run at d = inf goes on"),
            Self::Scatter => out.pad("its repeats disagree from there on, so it is not known"),
            Self::Failure => out.pad("one of its repeats diverges or stalls there"),
            Self::Network(end) => end.fmt(out),
        }
    }
}
