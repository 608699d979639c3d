//! Running claims at given settings.

use std::sync::Arc;

use rayon::prelude::*;
use sindex_data::FreeMemory;
use sindex_lab::{Control, LabError};
use sindex_links::Link;

use crate::catalogue::claim::Claim;
use crate::catalogue::list::CLAIMS;
use crate::probe::setup::{Effort, Setup};
use crate::report::Report;

const USUAL_D: usize = 64;
const QUICK_D: usize = 32;
const USUAL_DELTA: f64 = 10.0;
/// Some claims start their range at a quarter of d.
const LEAST_D: usize = 4;

/// The widest sample has this many times d columns.
const LARGEST_D_FACTOR: f64 = 8.0;
/// However small δ is, a claim holds a few square matrices, which weigh as much as an X at this δ.
const LEAST_DELTA_FOR_MEMORY: f64 = 4.0;

/// The settings at which claims are checked.
#[derive(Debug, Clone, Default)]
pub struct Checker {
    link: Option<Arc<dyn Link>>,
    d: Option<usize>,
    delta: Option<f64>,
    seed: u64,
    effort: Effort,
}

impl Checker {
    /// Each claim with its own link at M = 8, at d = 64 and δ = 10.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether to take fewer samples, shorter searches, and by default d = 32.
    pub fn with_quick(mut self, quick: bool) -> Self {
        self.effort = if quick { Effort::Quick } else { Effort::Full };
        self
    }

    /// Checks every claim with this link, whether or not it is the claim's own.
    pub fn with_link(mut self, link: Arc<dyn Link>) -> Self {
        self.link = Some(link);
        self
    }

    /// Sets the dimension.
    pub fn with_d(mut self, d: usize) -> Self {
        self.d = Some(d);
        self
    }

    /// Sets n/d.
    pub fn with_delta(mut self, delta: f64) -> Self {
        self.delta = Some(delta);
        self
    }

    /// Sets the seed.
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Checks the claims with these ids, or with none all.
    pub fn check(&self, ids: &[&str], control: &Control) -> Result<Vec<Report>, LabError> {
        self.check_sizes()?;
        self.check_memory()?;
        let claims = select(ids)?;

        control.expect(claims.len() as f64);
        let report = |claim: &Claim| {
            let report = Report::measure(claim, &self.setup_for(claim, control)?)?;
            control.advance(1.0);
            Ok(report)
        };
        // Claims differ widely in cost, so each is a job of its own.
        claims.into_par_iter().with_max_len(1).map(report).collect()
    }

    fn d(&self) -> usize {
        self.d.unwrap_or(match self.effort {
            Effort::Quick => QUICK_D,
            Effort::Full => USUAL_D,
        })
    }

    fn delta(&self) -> f64 {
        self.delta.unwrap_or(USUAL_DELTA)
    }

    fn check_sizes(&self) -> Result<(), LabError> {
        let d = self.d();
        if d < LEAST_D {
            let problem = format!("must be at least {LEAST_D} to check claims, not {d}");
            return Err(LabError::setting("d", problem));
        }

        let delta = self.delta();
        if !delta.is_finite() || delta <= 0.0 {
            return Err(LabError::setting("delta", format!("must be positive, not {delta}")));
        }
        Ok(())
    }

    /// Every thread may hold the widest sample at once.
    fn check_memory(&self) -> Result<(), LabError> {
        let needed = |d: usize| {
            let columns = LARGEST_D_FACTOR * d as f64;
            let entries = self.delta().max(LEAST_DELTA_FOR_MEMORY) * columns.powi(2);
            size_of::<f64>() as f64 * entries * rayon::current_num_threads() as f64
        };

        let free = FreeMemory::for_dense_algebra();
        Ok(free.check(needed(self.d()), || {
            let remedy = match free.size_that_fits(self.d(), needed).filter(|&d| d >= LEAST_D) {
                Some(d) => format!("at this delta, d = {d} would fit"),
                None => "use a smaller d and delta".into(),
            };
            format!("claims run up to 8·d and 16·δ, so {remedy}")
        })?)
    }

    fn setup_for<'a>(&self, claim: &Claim, control: &'a Control) -> Result<Setup<'a>, LabError> {
        let link = match &self.link {
            Some(link) => link.clone(),
            None => sindex_links::parse(claim.about.usual_link()).map_err(|error| LabError::setting("link", error))?,
        };

        Ok(Setup {
            level: link.truncation().unwrap_or(f64::NAN),
            link,
            d: self.d(),
            delta: self.delta(),
            seed: self.seed,
            effort: self.effort,
            control,
        })
    }
}

fn select(ids: &[&str]) -> Result<Vec<&'static Claim>, LabError> {
    if ids.is_empty() {
        return Ok(CLAIMS.iter().collect());
    }
    ids.iter().copied().map(find).collect()
}

fn find(id: &str) -> Result<&'static Claim, LabError> {
    if let Some(claim) = CLAIMS.iter().find(|claim| claim.id.eq_ignore_ascii_case(id.trim())) {
        return Ok(claim);
    }

    let known: Vec<&str> = CLAIMS.iter().map(|claim| claim.id).collect();
    let problem = format!("there is no claim `{id}`; the ids are {}", known.join(", "));
    Err(LabError::setting("claim", problem))
}
