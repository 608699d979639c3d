//! The whole result for one claim.

use serde::Serialize;
use sindex_lab::LabError;
use sindex_lab::stats::Estimate;

use crate::catalogue::claim::{Claim, Kind};
use crate::evidence::finding::Finding;
use crate::evidence::verdict::{Hypotheses, Meaning, Verdict};
use crate::probe::setup::Setup;

/// What was found for one claim.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The claim's name.
    pub id: &'static str,
    /// Its kind.
    pub kind: Kind,
    /// Whether its conclusion held.
    pub verdict: Verdict,
    /// Whether its hypotheses hold at these settings.
    pub hypotheses: Hypotheses,
    /// What the two say about the paper. A violation counts against it only if this is [`Meaning::Refuted`].
    pub meaning: Meaning,
    /// What it says.
    pub statement: &'static str,
    /// How the checked form differs from the printed one.
    pub correction: Option<&'static str>,
    /// The measurement, in words.
    pub measured: String,
    /// For an identity, the largest difference between its sides.
    pub residual: Option<f64>,
    /// For an inequality, the least room left; negative if it is violated.
    pub margin: Option<f64>,
    /// For a scaling claim, the fitted exponent or slope.
    pub fit: Option<Estimate>,
    /// Where hypotheses hide a constant: the least δ or d tried from which the conclusion held.
    pub holds_from: Option<f64>,
    /// The link that it was checked with.
    pub link: String,
    /// The dimension, or the base of a range of them.
    pub d: usize,
    /// The sample ratio, or the base of a range of them.
    pub delta: f64,
}

impl Report {
    /// Whether the conclusion failed although the hypotheses hold.
    pub fn is_refutation(&self) -> bool {
        self.verdict == Verdict::Violated && self.hypotheses == Hypotheses::Met
    }

    /// Checks a claim at `setup`, and along its ladder if it has one.
    pub(crate) fn measure(claim: &Claim, setup: &Setup) -> Result<Self, LabError> {
        if claim.about.needs_level() && !setup.level.is_finite() {
            let finding = Finding::inconclusive("the statement needs a link with a truncation level M");
            return Ok(Self::new(claim, setup, finding));
        }

        let finding = claim.measure(setup)?;
        let Some(ladder) = claim.ladder else {
            return Ok(Self::new(claim, setup, finding));
        };

        let holds_from = ladder.holds_from(setup, |rung| claim.measure(rung))?;
        let finding = finding.noting(ladder.describe(holds_from));
        Ok(Self {
            holds_from,
            ..Self::new(claim, setup, finding)
        })
    }

    fn new(claim: &Claim, setup: &Setup, finding: Finding) -> Self {
        let finding = finding.assuming(claim.about.covers(&*setup.link));
        let hypotheses = finding.hypotheses.max(claim.best_hypotheses());

        Self {
            id: claim.id,
            kind: claim.kind,
            verdict: finding.verdict(),
            hypotheses,
            meaning: Meaning::of(finding.verdict(), hypotheses),
            statement: claim.statement,
            correction: claim.correction,
            measured: finding.summary,
            residual: finding.residual,
            margin: finding.margin,
            fit: finding.fit,
            holds_from: None,
            link: setup.link.name(),
            d: setup.d,
            delta: setup.delta,
        }
    }
}
