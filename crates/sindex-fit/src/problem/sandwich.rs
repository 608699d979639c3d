//! The filling of a sandwich: the variance of each row's noise from its own residual, or of each group's from theirs.
//!
//! Residuals and rows of the Jacobian come multiplied by the root of their weight.

use sindex_model::vector::{axpy, dot, norm};

use crate::common::chance::t_tails;
use crate::common::pass::Likeness;
use crate::error::FitError;
use crate::operator::dense::Dense;
use crate::operator::terms::Terms;
use crate::samples::pooled::{Grouping, Pooled};
use crate::vector::{mean, times};

/// Above this leverage a residual says nothing of its noise.
const MOST_LEVERAGE: f64 = 0.99;
/// Counts are overdispersed if Pearson's χ² exceeds its degrees of freedom by this many standard deviations.
const OVERDISPERSION_DEVIATIONS: f64 = 3.0;
/// Rows with the same x share their noise if their residuals are alike by this many standard deviations.
const LIKENESS_DEVIATIONS: f64 = 2.0;
/// Fewer degrees of freedom than this may show too little variance by chance.
const AMPLE_FREEDOM: f64 = 30.0;
/// So may fewer groups than this.
const AMPLE_GROUPS: usize = 10;

/// That of an estimate, and how well it is itself known.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Variance {
    pub(crate) value: f64,
    pub(crate) degrees_of_freedom: f64,
}

impl Variance {
    /// Against the truth being 0.
    pub(crate) fn p_value(self, estimate: f64) -> f64 {
        t_tails(estimate / self.value.sqrt(), self.degrees_of_freedom)
    }
}

pub(crate) struct Sandwich<'a> {
    samples: Pooled<'a>,
    residuals: &'a [f64],
    unknowns: f64,
    observations: f64,
    /// The variance if all rows have the same.
    pub(crate) pooled: f64,
}

impl<'a> Sandwich<'a> {
    pub(crate) fn new(samples: Pooled<'a>, residuals: &'a [f64], unknowns: f64) -> Self {
        let observations = samples.observations();
        Self {
            samples,
            residuals,
            unknowns,
            observations,
            pooled: norm(residuals).powi(2) / (observations - unknowns).max(0.0),
        }
    }

    /// Of the variance that independent rows give.
    pub(crate) fn degrees_of_freedom(&self) -> f64 {
        self.observations - self.unknowns
    }

    /// The variance that the `terms` of independent rows give to something whose variance under even noise of variance 1
    /// is `unit`. If the rows are few, it is not taken below what even noise would give.
    pub(crate) fn variance(&self, terms: Terms, unit: f64) -> Variance {
        let spare = self.degrees_of_freedom();
        let even = Variance {
            value: self.pooled * unit,
            degrees_of_freedom: spare,
        };
        if spare < AMPLE_FREEDOM && even.value >= terms.sum {
            return even;
        }
        Variance {
            value: terms.sum,
            degrees_of_freedom: terms.degrees_of_freedom().min(spare),
        }
    }

    /// For one of the observations that a row of this `leverage` stands for.
    pub(crate) fn of_row(&self, row: usize, leverage: f64) -> f64 {
        let count = self.samples.count_of(row);
        let inflation = inflation(leverage / count, self.unknowns / self.observations);
        inflation.map_or(self.pooled, |inflation| inflation * self.residuals[row].powi(2) / count)
    }

    /// For residuals in units of the deviation that the family gives them. `variance_of_square` is what it gives a row's
    /// square. Rows of tiny mean inflate that, and overdispersion the squares' own scatter, so the less is taken.
    pub(crate) fn is_overdispersed(&self, variance_of_square: impl Fn(usize) -> f64) -> bool {
        let (mut total, mut observed, mut expected) = (self.unknowns, 0.0, 0.0);
        for (row, residual) in self.residuals.iter().enumerate() {
            let count = self.samples.count_of(row);
            let excess = residual * residual / count - 1.0;
            total += count * excess;
            observed += count * excess * excess;
            expected += count * variance_of_square(row);
        }
        total > OVERDISPERSION_DEVIATIONS * observed.min(expected).sqrt()
    }

    /// None if the rows are independent. `read_row` writes a row of the Jacobian, of length `order`, and `whiten` takes
    /// one to coordinates in which JᵀJ = I.
    pub(crate) fn of_groups(
        &self,
        order: usize,
        read_row: impl Fn(usize, &mut [f64]),
        whiten: impl Fn(&[f64]) -> Vec<f64>,
    ) -> Result<Option<GroupScores>, FitError> {
        if !self.rows_share_noise() {
            return Ok(None);
        }

        let (groups, group_of) = self.samples.numbered_units();
        let mut scores = Dense::from_fn(groups, order, |_, _| ())?;
        let mut sums = Dense::from_fn(groups, order, |_, _| ())?;
        let mut sizes = vec![0.0; groups];
        let mut entries = vec![0.0; order];
        for (row, &group) in group_of.iter().enumerate() {
            read_row(row, &mut entries);
            axpy(self.residuals[row], &entries, scores.row_mut(group));
            axpy(self.samples.count_of(row).sqrt(), &entries, sums.row_mut(group));
            sizes[group] += self.samples.count_of(row);
        }

        // The share of a shift of the whole group that the fit takes up.
        let leverage = |(sum, size): (&[f64], &f64)| norm(&whiten(sum)).powi(2) / size;
        let leverages: Vec<f64> = sums.rows().zip(&sizes).map(leverage).collect();
        let mean_leverage = mean(&leverages).min(MOST_LEVERAGE);
        let adjusted = |(score, &leverage): (&[f64], &f64)| {
            times(&whiten(score), inflation(leverage, mean_leverage).unwrap_or(1.0).sqrt())
        };
        Ok(Some(GroupScores {
            whitened: scores.rows().zip(&leverages).map(adjusted).collect(),
            show_all_noise: groups >= AMPLE_GROUPS && leverages.iter().all(|&leverage| leverage <= MOST_LEVERAGE),
            degrees_of_freedom: (groups as f64 * (1.0 - mean_leverage))
                .min(groups as f64 - 1.0)
                .max(1.0),
        }))
    }

    fn rows_share_noise(&self) -> bool {
        match self.samples.grouping {
            Grouping::None | Grouping::Designed { .. } => false,
            Grouping::Given => true,
            Grouping::SameX => {
                let counts: Vec<f64> = (0..self.samples.n()).map(|row| self.samples.count_of(row)).collect();
                Likeness::of(self.residuals, &counts, self.samples.units).deviations > LIKENESS_DEVIATIONS
            }
        }
    }
}

/// (1 − h̄)/(1 − h)², by which a squared residual falls short of its noise. That is unbiased where the leverages h are
/// equal, and errs upwards for one that stands out.
fn inflation(leverage: f64, mean_leverage: f64) -> Option<f64> {
    (leverage <= MOST_LEVERAGE).then(|| (1.0 - mean_leverage) / (1.0 - leverage).powi(2))
}

/// Each group's pull on the unknowns.
pub(crate) struct GroupScores {
    pub(crate) whitened: Vec<Vec<f64>>,
    /// Not if the groups are few, or one has a column to itself.
    show_all_noise: bool,
    degrees_of_freedom: f64,
}

impl GroupScores {
    /// Of ⟨`reading`, whitened unknowns⟩, to which independent rows would give the variance `of_rows`.
    pub(crate) fn variance_of(&self, reading: &[f64], of_rows: Variance) -> Variance {
        let of_groups = self.whitened.iter().map(|score| dot(score, reading).powi(2)).sum();
        self.trusted(of_groups, of_rows)
    }

    /// The variance to state, of those that the groups and that independent rows give.
    pub(crate) fn trusted(&self, of_groups: f64, of_rows: Variance) -> Variance {
        Variance {
            value: if self.show_all_noise {
                of_groups
            } else {
                of_groups.max(of_rows.value)
            },
            degrees_of_freedom: self.degrees_of_freedom.min(of_rows.degrees_of_freedom),
        }
    }
}
