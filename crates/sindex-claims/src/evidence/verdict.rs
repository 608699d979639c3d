//! The two answers about a claim: on its conclusion, and on its hypotheses. And what they mean together.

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

/// What a verdict and its hypotheses together say about the paper.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Meaning {
    /// The conclusion held.
    Consistent,
    /// The measurement cannot tell.
    Undecided,
    /// The conclusion failed at sizes that the paper may not cover, since it asks for “large enough” ones.
    UnknownConstants,
    /// The conclusion failed where the paper does not claim it.
    OutsideHypotheses,
    /// The conclusion failed where the paper claims it.
    Refuted,
}

impl Meaning {
    pub(crate) fn of(verdict: Verdict, hypotheses: Hypotheses) -> Self {
        match (verdict, hypotheses) {
            (Verdict::Holds, _) => Self::Consistent,
            (Verdict::Inconclusive, _) => Self::Undecided,
            (Verdict::Violated, Hypotheses::Unknown) => Self::UnknownConstants,
            (Verdict::Violated, Hypotheses::Unmet) => Self::OutsideHypotheses,
            (Verdict::Violated, Hypotheses::Met) => Self::Refuted,
        }
    }
}

/// A sentence for a reader, without its full stop.
impl fmt::Display for Meaning {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Consistent => "Consistent with the paper",
            Self::Undecided => "Undecided at these sizes",
            Self::UnknownConstants => {
                "Not evidence against the paper, which claims this only for large enough sizes and gives no constant"
            }
            Self::OutsideHypotheses => "Not evidence against the paper, whose hypotheses do not hold at these settings",
            Self::Refuted => "Contradicts the paper, whose hypotheses hold at these settings",
        })
    }
}
