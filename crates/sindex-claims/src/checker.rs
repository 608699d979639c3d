//! Running claims at given settings.

use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;
use sindex_lab::stats::Estimate;
use sindex_lab::{Control, LabError, available_memory};
use sindex_links::Link;

use crate::catalogue::{About, Ladder};
use crate::finding::Finding;
use crate::setup::Setup;
use crate::{CLAIMS, Claim, Hypotheses, Kind, Verdict};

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
}

/// The settings at which claims are checked.
#[derive(Clone, Default)]
pub struct Checker {
    link: Option<Arc<dyn Link>>,
    d: Option<usize>,
    delta: Option<f64>,
    seed: u64,
    quick: bool,
}

impl Checker {
    /// Each claim with its own link at M = 8, at d = 64 and δ = 10.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether to take fewer samples, shorter searches, and by default d = 32.
    pub fn with_quick(self, quick: bool) -> Self {
        Self { quick, ..self }
    }

    /// Checks every claim with this link, whether or not it is the claim's own.
    pub fn with_link(self, link: Arc<dyn Link>) -> Self {
        Self {
            link: Some(link),
            ..self
        }
    }

    /// Sets the dimension.
    pub fn with_d(self, d: usize) -> Self {
        Self { d: Some(d), ..self }
    }

    /// Sets n/d.
    pub fn with_delta(self, delta: f64) -> Self {
        Self {
            delta: Some(delta),
            ..self
        }
    }

    /// Sets the seed.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Checks the claims with these ids, or with none all.
    pub fn check(&self, ids: &[&str], control: &Control) -> Result<Vec<Report>, LabError> {
        let (d, delta) = (
            self.d.unwrap_or(if self.quick { 32 } else { 64 }),
            self.delta.unwrap_or(10.0),
        );
        let (needed, available) = (
            8.0 * 64.0 * delta.max(4.0) * (d as f64).powi(2) * rayon::current_num_threads() as f64,
            available_memory() as f64,
        );
        if d < 4 {
            return Err(LabError::setting(
                "d",
                format!("must be at least 4 to check claims, not {d}"),
            ));
        } else if !(delta > 0.0 && delta.is_finite()) {
            return Err(LabError::setting("delta", format!("must be positive, not {delta}")));
        } else if needed > available {
            return Err(LabError::Memory {
                needed,
                available,
                remedy: "claims run up to 8·d and 16·δ, so use a smaller d or delta".into(),
            });
        }
        let find = |id: &&str| match CLAIMS.iter().find(|claim| claim.id.eq_ignore_ascii_case(id.trim())) {
            Some(claim) => Ok(claim),
            None => Err(LabError::setting(
                "claim",
                format!(
                    "there is no claim `{id}`; the ids are {}",
                    CLAIMS.iter().map(|claim| claim.id).collect::<Vec<_>>().join(", ")
                ),
            )),
        };
        let claims: Vec<&Claim> = if ids.is_empty() {
            CLAIMS.iter().collect()
        } else {
            ids.iter().map(find).collect::<Result<_, _>>()?
        };
        control.expect(claims.len() as f64);
        claims
            .into_par_iter()
            .with_max_len(1)
            .map(|claim| self.report(claim, d, delta, control).inspect(|_| control.advance(1.0)))
            .collect()
    }

    fn report(&self, claim: &Claim, d: usize, delta: f64, control: &Control) -> Result<Report, LabError> {
        let link = self
            .link
            .clone()
            .map_or_else(|| sindex_links::parse(claim.about.usual_link()), Ok);
        let link = link.map_err(|error| LabError::setting("link", error))?;
        let level = link.truncation().unwrap_or(f64::NAN);
        let setup = Setup {
            link: link.clone(),
            level,
            d,
            delta,
            seed: self.seed,
            quick: self.quick,
            control,
        };
        let is_stated = level.is_finite() || matches!(claim.about, About::Quadratic | About::AnyLink);
        let measure = |setup: &Setup| match (claim.check)(setup) {
            Err(error @ (LabError::Theory(_) | LabError::Spectral(_) | LabError::Optim(_))) => {
                Ok(Finding::inconclusive(format!("not measurable here: {error}")))
            }
            finding => finding,
        };
        let mut finding = if is_stated {
            measure(&setup)?
        } else {
            Finding::inconclusive("the statement needs a link with a truncation level M")
        };
        let mut holds_from = None;
        if let Some(ladder) = claim.ladder.filter(|_| is_stated) {
            let (name, rungs) = ladder.rungs();
            for &rung in rungs.iter().rev() {
                let at = if matches!(ladder, Ladder::Delta | Ladder::WideDelta) {
                    setup.at(d.min(32), rung)
                } else {
                    setup.at(rung as usize, delta)
                };
                if measure(&Setup { quick: true, ..at })?.verdict != Verdict::Holds {
                    break;
                }
                holds_from = Some(rung);
            }
            let tried = format!("of {name} = {} … {}", rungs[0], rungs[rungs.len() - 1]);
            finding = finding.noting(holds_from.map_or(format!("{tried} it fails even at the last"), |rung| {
                format!("{tried} it holds from {rung}")
            }));
        }
        let Finding {
            verdict,
            summary: measured,
            residual,
            margin,
            fit,
            hypotheses,
        } = finding.assuming(claim.about.covers(&*link));
        let (
            Claim {
                id,
                kind,
                statement,
                correction,
                ..
            },
            hypotheses,
        ) = (*claim, hypotheses.max(claim.hypotheses));
        Ok(Report {
            id,
            kind,
            verdict,
            hypotheses,
            statement,
            correction,
            measured,
            residual,
            margin,
            fit,
            holds_from,
            link: link.name(),
            d,
            delta,
        })
    }
}
