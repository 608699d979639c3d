//! When a fit that is not exact passes: it must predict rows that it has not seen, and not by chance.

use std::collections::BTreeMap;

use sindex_model::vector::{axpy, dot, normalize, sum};

use crate::vector::{counted_ranks, entrywise};

/// With fewer rows, chance orders them well too often.
pub const LEAST_ORDERED_ROWS: usize = 8;
/// Student's t that the rank correlation of labels and predictions must exceed. Folds share their rows, so under chance
/// it varies more than a normal number does.
const LEAST_T: f64 = 3.5;
/// A held-out R² above this needs no test, if it is of this many rows.
const PLAIN_R_SQUARED: f64 = 0.9;
const LEAST_PLAIN_ROWS: usize = 4;
/// A fit is all but never worse on its own rows than its folds are on unseen ones, and by this much not by chance.
const OUTDOING_R_SQUARED: f64 = 0.2;

/// The shares of the labels' variance that a fit explains.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scores {
    /// On the rows that it was made from.
    pub r_squared: f64,
    /// On rows that it has not seen.
    pub held_out_r_squared: f64,
}

impl Scores {
    /// No fit passes without this.
    pub fn beat_a_constant(self) -> bool {
        self.r_squared > 0.0 && self.held_out_r_squared > 0.0
    }

    /// Whether the folds have found something that the fit itself has missed, so that their score is not its own.
    pub fn are_outdone(self) -> bool {
        self.held_out_r_squared > self.r_squared + OUTDOING_R_SQUARED
    }

    /// Whether the predictions of this many held-out `rows` are so close that they need no test.
    pub(crate) fn are_plain(self, rows: usize) -> bool {
        self.held_out_r_squared > PLAIN_R_SQUARED && rows >= LEAST_PLAIN_ROWS
    }

    /// Whether the held-out rows alone pass the fit: it predicts them closely, or orders them far better than chance.
    pub fn pass_on(self, unseen: &Unseen) -> bool {
        self.beat_a_constant() && (self.are_plain(unseen.labels.len()) || unseen.is_ordered_beyond_chance())
    }
}

/// Rows with their predictions by fits that did not see them. Each list has an entry for each row.
#[derive(Debug, Clone, Copy)]
pub struct Unseen<'a> {
    /// The labels.
    pub labels: &'a [f64],
    /// Their predictions.
    pub predictions: &'a [f64],
    /// How many times each row was seen, if not once.
    pub counts: Option<&'a [f64]>,
    /// Rows with the same number here may share their noise.
    pub groups: Option<&'a [usize]>,
    /// A link that grows both ways predicts large labels for long rows under any θ. With these lengths, the predictions
    /// must order the labels beyond what they tell.
    pub gains: Option<&'a [f64]>,
}

impl Unseen<'_> {
    /// Whether the predictions order the labels far better than chance would.
    pub fn is_ordered_beyond_chance(&self) -> bool {
        let lengths = [
            Some(self.predictions.len()),
            self.counts.map(<[f64]>::len),
            self.groups.map(<[usize]>::len),
            self.gains.map(<[f64]>::len),
        ];
        if lengths.into_iter().flatten().any(|length| length != self.labels.len()) {
            return false;
        }

        let (labels, predictions) = (self.unit_ranks(self.labels), self.unit_ranks(self.predictions));
        let n = sum(&self.counts()) / self.design_effect();
        let correlation = dot(&labels, &predictions);
        if n < LEAST_ORDERED_ROWS as f64 || !is_significant(correlation, n - 2.0) {
            return false;
        }
        let Some(gains) = self.gains.map(|gains| self.unit_ranks(gains)) else {
            return true;
        };

        let (of_labels, of_predictions) = (dot(&gains, &labels), dot(&gains, &predictions));
        let unexplained = ((1.0 - of_labels.powi(2)) * (1.0 - of_predictions.powi(2))).sqrt();
        let partial_correlation = (correlation - of_labels * of_predictions) / unexplained;
        is_significant(partial_correlation, n - 3.0)
    }

    /// How many rows tell as much as one independent row would: Moulton's 1 + ρ·(Σ_g (Σᵢ aᵢ)² − 1), for the unit
    /// vector a of the predictions' ranks, and the correlation ρ within groups of what those leave of the labels' ranks.
    pub(crate) fn design_effect(&self) -> f64 {
        let Some(groups) = self.groups else {
            return 1.0;
        };
        let counts = self.counts();
        let (mut residuals, predictions) = (self.unit_ranks(self.labels), self.unit_ranks(self.predictions));
        // Predictions that run the wrong way explain nothing.
        axpy(-dot(&residuals, &predictions).max(0.0), &predictions, &mut residuals);

        let correlation = Likeness::of(&residuals, &counts, groups).correlation.min(1.0);
        let crowding = squared_group_sums(&entrywise(&predictions, &roots(&counts)), groups);
        (1.0 + correlation.max(0.0) * (crowding - 1.0)).max(1.0)
    }

    fn counts(&self) -> Vec<f64> {
        self.counts
            .map_or_else(|| vec![1.0; self.labels.len()], <[f64]>::to_vec)
    }

    /// Products of these are Spearman's correlations of the rows written out. Equal values give zeros.
    fn unit_ranks(&self, values: &[f64]) -> Vec<f64> {
        let counts = self.counts();
        let mut ranks = entrywise(&counted_ranks(values, &counts), &roots(&counts));
        if ranks.iter().any(|&rank| rank != 0.0) {
            normalize(&mut ranks);
        }
        ranks
    }
}

/// Whether t = ρ·√(ν/(1 − ρ²)) exceeds [`LEAST_T`].
fn is_significant(correlation: f64, degrees_of_freedom: f64) -> bool {
    correlation > LEAST_T / (degrees_of_freedom + LEAST_T.powi(2)).sqrt()
}

/// How alike the residuals of one group are.
pub(crate) struct Likeness {
    /// Of two rows of one group; 0 if there are none.
    pub(crate) correlation: f64,
    /// The same in units of its standard deviation among independent rows.
    pub(crate) deviations: f64,
}

impl Likeness {
    /// Each of the `residuals` has been multiplied by the root of its count.
    pub(crate) fn of(residuals: &[f64], counts: &[f64], groups: &[usize]) -> Self {
        let (n, squares) = (sum(counts), dot(residuals, residuals));
        let ordered_pairs = squared_group_sums(counts, groups) - n;
        let products = squared_group_sums(&entrywise(residuals, &roots(counts)), groups) - squares;

        let is_defined = ordered_pairs > 0.0 && squares > 0.0;
        let correlation = if is_defined {
            products / ordered_pairs / (squares / n)
        } else {
            0.0
        };
        Self {
            correlation,
            deviations: correlation * (ordered_pairs / 2.0).sqrt(),
        }
    }
}

/// Σ_g (Σᵢ vᵢ)², over the rows i of each group g.
fn squared_group_sums(values: &[f64], groups: &[usize]) -> f64 {
    let mut sums = BTreeMap::<usize, f64>::new();
    for (value, &group) in values.iter().zip(groups) {
        *sums.entry(group).or_default() += value;
    }
    sums.values().map(|sum| sum * sum).sum()
}

fn roots(values: &[f64]) -> Vec<f64> {
    values.iter().map(|value| value.sqrt()).collect()
}
