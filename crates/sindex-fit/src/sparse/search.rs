//! The best support of several starts, and the search for a second one.

use std::sync::Arc;

use rayon::prelude::*;
use sindex_model::vector::{dot, norm};

use super::messages::Estimate;
use super::problem::{Sparse, log_supports};
use super::sensors::Stored;
use super::start::{FIRST_NOISE, Start, WARM_UP_STEPS};
use super::twins::has_twin;
use crate::error::FitError;
use crate::vector::{ascending_order, gathered};

/// Starts are tried so many at a time, whatever the threads, so that those do not change the result.
const STARTS_AT_ONCE: usize = 2;
/// Below this root mean square of the residuals, in units of z, a support explains the labels exactly.
const EXACT_RESIDUAL: f64 = 1e-5;
/// An entry below this share of θ is 0, to the precision of an exact fit.
const NEGLIGIBLE_ENTRY: f64 = 1e-7;
/// Two starts agree if their |z| differ by less than the best one's residuals times this, and those are below
/// [`CLOSE_RESIDUAL`]. Starts that have found nothing can agree too, but leave more.
const AGREEING_SHARE: f64 = 0.5;
const CLOSE_RESIDUAL: f64 = 0.2;
/// The search for a second support forbids so many entries of the first in turn.
const MOST_FORBIDDEN: usize = 12;
/// It goes on from θ without that entry, and assumes this overlap; then it tries so many fresh starts.
const RIVAL_OVERLAP: f64 = 0.9;
const RIVAL_STARTS: usize = 2;

/// The entries of θ that are not 0.
#[derive(Debug, Clone)]
pub struct Support {
    /// In order, counting from 0. There is at least one.
    pub entries: Vec<usize>,
    theta: Vec<f64>,
    /// |z| for each row.
    sizes: Vec<f64>,
    /// The root mean square of the residuals.
    residual: f64,
    /// The length of the code that gives the labels by way of this θ, times 2, in nats.
    cost: f64,
}

impl Sparse<'_> {
    /// Starts end when one is exact, or two agree.
    pub fn support(&self) -> Result<Support, FitError> {
        let starts = if self.are_signs_lost() { self.starts } else { 1 };
        let run = |index: usize| self.support_from(&self.start(index, None)?, None);

        let mut ends: Vec<Support> = Vec::new();
        loop {
            let batch = ends.len()..starts.max(1).min(ends.len() + STARTS_AT_ONCE);
            ends.extend(batch.into_par_iter().map(run).collect::<Result<Vec<_>, _>>()?);
            ends.sort_by(|a, b| a.cost.total_cmp(&b.cost));

            let best = &ends[0];
            if ends.len() >= starts || best.is_exact() || ends[1..].iter().any(|other| best.agrees_with(other)) {
                return Ok(ends.swap_remove(0));
            }
        }
    }

    /// Whether another support, no larger, explains the labels exactly too. It is sought only if X has ties: among twins
    /// of the columns, and then with one entry after another held at 0. Finding none is evidence, and no proof.
    pub fn has_rival(&self, support: &Support) -> Result<bool, FitError> {
        let is_twinned = |stored: &Arc<Stored>| has_twin(&stored.a, self.parts, &support.entries);
        if !self.has_ties {
            return Ok(false);
        }
        if self.are_signs_lost() && self.stored.as_ref().is_some_and(is_twinned) {
            return Ok(true);
        }
        let without = |&entry: &usize| {
            let mut theta = support.theta.clone();
            theta[entry * self.parts.of_entry..][..self.parts.of_entry].fill(0.0);
            let warm = Start {
                theta,
                overlap: RIVAL_OVERLAP,
                noise: FIRST_NOISE,
                held_steps: WARM_UP_STEPS,
                density: support.entries.len() as f64 / (self.d + 1) as f64,
            };
            let fresh = (0..RIVAL_STARTS).map(|index| self.start(index, Some(entry)));
            for start in [Ok(warm)].into_iter().chain(fresh) {
                let found = self.support_from(&start?, Some(entry))?;
                if found.is_exact() && found.entries.len() <= support.entries.len() {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        let forbidden = support.entries.par_iter().take(MOST_FORBIDDEN);
        let found: Vec<bool> = forbidden.map(without).collect::<Result<_, FitError>>()?;
        Ok(found.contains(&true))
    }

    fn support_from(&self, start: &Start, forbidden: Option<usize>) -> Result<Support, FitError> {
        let Estimate { means, chances, .. } = self.pass(start, forbidden)?;
        let (n, parts) = (self.readings.len(), self.parts.of_entry);

        // Entries that are likelier than not, but no more than the rows could check.
        let likely = chances.iter().filter(|&&chance| chance > 0.5).count();
        let smallness: Vec<f64> = means.chunks(parts).map(|entry| -norm(entry)).collect();
        let mut entries = ascending_order(&smallness);
        entries.truncate(likely.min((n - 1) / parts).max(1));
        entries.sort_unstable();

        let mut theta = vec![0.0; means.len()];
        let columns: Vec<usize> = entries
            .iter()
            .flat_map(|entry| entry * parts..(entry + 1) * parts)
            .collect();
        for (&column, part) in columns.iter().zip(gathered(&means, &columns)) {
            theta[column] = part;
        }
        let z = self.forward(&theta);
        let rows = || z.chunks(self.parts.of_row);
        let residuals: Vec<f64> = rows().zip(&self.readings).map(|(z, row)| row.residual(z)).collect();
        let variance = dot(&residuals, &residuals) / n as f64;

        let of_labels = n as f64 * variance.max(EXACT_RESIDUAL.powi(2)).ln();
        let of_theta = columns.len() as f64 * (n as f64).ln() + 2.0 * log_supports(entries.len(), self.d);
        Ok(Support {
            sizes: rows().map(norm).collect(),
            residual: variance.sqrt(),
            cost: if variance.is_nan() {
                f64::INFINITY
            } else {
                of_labels + of_theta
            },
            entries,
            theta,
        })
    }
}

impl Support {
    /// The same without the entries whose `sizes`, in standard units, are rounding beside the others.
    pub fn without_zeros(&self, sizes: &[f64]) -> Self {
        let least = NEGLIGIBLE_ENTRY * norm(sizes);
        let kept = self.entries.iter().zip(sizes).filter(|(_, size)| size.abs() >= least);
        Self {
            entries: kept.map(|(&entry, _)| entry).collect(),
            ..self.clone()
        }
    }

    fn is_exact(&self) -> bool {
        self.residual < EXACT_RESIDUAL
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let distance = sindex_model::error_sq(&self.sizes, &other.sizes, false) / self.sizes.len() as f64;
        self.residual < CLOSE_RESIDUAL && distance.sqrt() < AGREEING_SHARE * self.residual
    }
}
