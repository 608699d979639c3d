//! The two answers about a claim: on its conclusion, and on its hypotheses.

use std::fmt;

use serde::Serialize;

/// Whether a conclusion held. The order is from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// It held wherever it was tried.
    Holds,
    /// The measurement cannot tell, or nothing was measured.
    Inconclusive,
    /// It failed.
    Violated,
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Holds => "holds",
            Self::Inconclusive => "inconclusive",
            Self::Violated => "violated",
        })
    }
}

/// Whether the settings meet a statement's hypotheses. The order is from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Hypotheses {
    /// All hold.
    Met,
    /// They hide a constant.
    Unknown,
    /// One fails.
    Unmet,
}

impl fmt::Display for Hypotheses {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Met => "met",
            Self::Unknown => "unknown",
            Self::Unmet => "unmet",
        })
    }
}
