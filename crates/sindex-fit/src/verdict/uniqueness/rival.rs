//! A rival is a θ other than ± the fitted one that gives each informative row the same |z|.

use crate::error::FitError;
use crate::problem::candidate::Candidate;
use crate::vector::rms;
use crate::verdict::informative::InformativeRows;

/// The fit whose rivals are sought.
pub(super) struct Solution<'a> {
    pub(super) rows: &'a InformativeRows<'a>,
    pub(super) fit: &'a Candidate,
    /// The scaled z.
    pub(super) z: Vec<f64>,
    /// A relative difference counts as zero up to this.
    pub(super) tolerance: f64,
    /// The same as a difference of scaled z.
    pub(super) slack: f64,
}

impl<'a> Solution<'a> {
    pub(super) fn new(rows: &'a InformativeRows<'a>, fit: &'a Candidate, tolerance: f64) -> Self {
        let z = rows.problem.x.scaled.scale_z(&fit.z);
        Self {
            rows,
            fit,
            slack: tolerance * rms(&z),
            z,
            tolerance,
        }
    }

    pub(super) fn has_sign(&self, row: usize) -> bool {
        self.z[row].abs() > self.slack
    }

    /// The rival that has the other sign on the rows that are marked, if there is one.
    pub(super) fn flipped(&self, is_flipped: &[bool]) -> Result<Option<Candidate>, FitError> {
        let signed = || self.rows.indices().filter(|&row| self.has_sign(row));
        if signed().all(|row| is_flipped[row]) || !signed().any(|row| is_flipped[row]) {
            return Ok(None);
        }

        let flip = |(&z, &is_flipped): (&f64, &bool)| if is_flipped { -z } else { z };
        let wanted: Vec<f64> = self.z.iter().zip(is_flipped).map(flip).collect();
        let problem = self.rows.problem;
        let rival = problem.evaluate(self.rows.regress(&wanted)?, self.fit.extras)?;

        let found = problem.x.scaled.scale_z(&rival.z);
        let fits = self
            .rows
            .indices()
            .all(|row| (found[row] - wanted[row]).abs() <= self.slack);
        Ok(fits.then_some(rival))
    }
}
