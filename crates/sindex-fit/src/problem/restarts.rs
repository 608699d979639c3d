//! What a search from several starts is asked for, and what it finds.

use crate::problem::candidate::Candidate;

/// One start in this many must agree with the best. Among many starts, a wrong minimum too is found twice.
const STARTS_PER_AGREEING: usize = 4;
/// The best start agrees with itself, which shows nothing.
pub(crate) const LEAST_AGREEING: usize = 2;

/// What a search does when a start fits the labels exactly.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum OnExactFit {
    Stop,
    /// Go on, to see whether other starts end at the same θ.
    Continue,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Effort {
    pub(crate) most_starts: usize,
    pub(crate) on_exact_fit: OnExactFit,
}

impl Effort {
    pub(crate) fn until_exact(most_starts: usize) -> Self {
        Self {
            most_starts,
            on_exact_fit: OnExactFit::Stop,
        }
    }

    pub(crate) fn until_agreed(most_starts: usize) -> Self {
        Self {
            most_starts,
            on_exact_fit: OnExactFit::Continue,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Agreement {
    /// The starts that were tried.
    pub(crate) starts: usize,
    /// How many of them ended where the best did, itself among them.
    pub(crate) agreeing: usize,
}

impl Agreement {
    pub(crate) fn has_quorum(self) -> bool {
        self.agreeing >= (self.starts / STARTS_PER_AGREEING).max(LEAST_AGREEING)
    }
}

/// The result of a search.
pub(crate) struct Search {
    pub(crate) best: Candidate,
    pub(crate) agreement: Agreement,
}
