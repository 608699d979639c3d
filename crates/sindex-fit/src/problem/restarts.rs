//! What a search from several starts is asked for, and what it finds.

use crate::common::agreement::Agreement;
use crate::problem::candidate::Candidate;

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

/// The result of a search.
pub(crate) struct Search {
    pub(crate) best: Candidate,
    pub(crate) agreement: Agreement,
}
