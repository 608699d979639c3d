//! One statement of the paper, with its check.

use std::fmt;

use serde::Serialize;
use sindex_lab::LabError;
use sindex_links::Link;

use super::ladder::Ladder;
use crate::evidence::finding::{Checked, Finding};
use crate::evidence::verdict::Hypotheses;
use crate::probe::setup::Setup;

/// What sort of statement a claim is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// It holds to rounding, or fails.
    Identity,
    /// An inequality with all its constants given.
    Explicit,
    /// A rate, with a constant to fit.
    Scaling,
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Identity => "identity",
            Self::Explicit => "explicit",
            Self::Scaling => "scaling",
        })
    }
}

/// The links that a claim is stated for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum About {
    Quadratic,
    Hard,
    Smooth,
    /// Either truncation.
    Truncated,
    /// The smooth link with a very large M.
    WideSmooth,
    AnyLink,
}

impl About {
    /// The link that the claim is checked with, unless the user gives one.
    pub(crate) fn usual_link(self) -> &'static str {
        match self {
            Self::Quadratic => "quadratic",
            Self::Smooth => "smooth:8",
            Self::WideSmooth => "smooth:64",
            Self::Hard | Self::Truncated | Self::AnyLink => "hard:8",
        }
    }

    pub(crate) fn covers(self, link: &dyn Link) -> bool {
        let name = link.name();
        let family = name.split_once(':').map_or(name.as_str(), |(family, _)| family);

        match self {
            Self::Quadratic => family == "quadratic",
            Self::Hard => family == "hard",
            Self::Smooth | Self::WideSmooth => family == "smooth",
            Self::Truncated => family == "hard" || family == "smooth",
            Self::AnyLink => true,
        }
    }

    /// Whether the statement mentions M, and so means nothing without a finite one.
    pub(crate) fn needs_level(self) -> bool {
        !matches!(self, Self::Quadratic | Self::AnyLink)
    }
}

/// One statement of the paper.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Claim {
    /// Its name, such as `thm-4.1`.
    pub id: &'static str,
    /// Its kind.
    pub kind: Kind,
    /// What it says.
    pub statement: &'static str,
    /// How the checked form differs from the printed one.
    pub correction: Option<&'static str>,
    #[serde(skip)]
    pub(crate) about: About,
    #[serde(skip)]
    pub(crate) ladder: Option<Ladder>,
    #[serde(skip)]
    check: fn(&Setup) -> Checked,
}

impl Claim {
    pub(super) const fn new(
        id: &'static str,
        kind: Kind,
        about: About,
        check: fn(&Setup) -> Checked,
        statement: &'static str,
    ) -> Self {
        Self {
            id,
            kind,
            statement,
            correction: None,
            about,
            ladder: None,
            check,
        }
    }

    pub(super) const fn with_correction(mut self, correction: &'static str) -> Self {
        self.correction = Some(correction);
        self
    }

    /// For a claim that is stated only for a large enough value of the ladder's variable.
    pub(super) const fn with_hidden_constant(mut self, ladder: Ladder) -> Self {
        self.ladder = Some(ladder);
        self
    }

    /// The best that can be known of its hypotheses, whatever the settings.
    pub(crate) fn best_hypotheses(&self) -> Hypotheses {
        // Every rate is stated for “large enough” constants.
        if self.kind == Kind::Scaling || self.ladder.is_some() {
            return Hypotheses::Unknown;
        }
        Hypotheses::Met
    }

    /// Runs the check. A numerical method that gives up on these settings leaves this one claim inconclusive.
    pub(crate) fn measure(&self, setup: &Setup) -> Checked {
        match (self.check)(setup) {
            Err(
                error @ (LabError::Theory(_) | LabError::Spectral(_) | LabError::Optim(_) | LabError::MeanField(_)),
            ) => Ok(Finding::inconclusive(format!("not measurable here: {error}"))),
            checked => checked,
        }
    }
}
