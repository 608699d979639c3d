//! Everything that the steps of a fit hand to its result.

use crate::samples::pooled::Pooled;
use crate::steps::findings::Findings;
use crate::steps::named_link::NamedLink;
use crate::verdict::reason::Reason;

pub(crate) struct Report {
    pub(crate) findings: Findings,
    pub(crate) reason: Reason,
    pub(crate) quality: Quality,
    pub(crate) held_out_r_squared: f64,
    /// Each row's prediction by a fit that did not see it; NaN for a row that was left out. None if no row was held out.
    pub(super) unseen_predictions: Option<Vec<f64>>,
    pub(crate) outliers: Outliers,
    pub(crate) named_link: Option<NamedLink>,
}

/// Of the rows that were fitted.
pub(crate) struct Quality {
    pub(crate) r_squared: f64,
    /// ‖prediction − y‖ / ‖y‖.
    pub(crate) residual: f64,
    pub(crate) noise: f64,
}

impl Quality {
    pub(super) fn new(samples: Pooled, predictions: &[f64], unknowns: f64) -> Self {
        let residual_norm = samples.residual_norm(predictions);
        let observations = samples.observations();
        let root_mean_weight = samples.norm_of(&vec![1.0; samples.n()]) / observations.sqrt();
        let degrees_of_freedom = (observations - unknowns).max(0.0);
        Self {
            r_squared: samples.r_squared_at(residual_norm),
            residual: residual_norm / samples.norm_of(samples.labels),
            noise: residual_norm / root_mean_weight / degrees_of_freedom.sqrt(),
        }
    }
}

/// Rows by the numbers that messages give them.
#[derive(Default)]
pub(crate) struct Outliers {
    /// Left out for lying far out in X, off the others' link.
    pub(crate) far: Vec<usize>,
    /// Left out by a robust fit.
    pub(crate) rejected: Vec<usize>,
    /// This one was fitted, and spoils the fit.
    pub(crate) ruinous: Option<usize>,
}

impl Outliers {
    pub(crate) fn all(&self) -> Vec<usize> {
        [&self.far[..], &self.rejected, self.ruinous.as_slice()].concat()
    }

    /// Whether the row of this number is no part of the fit.
    pub(crate) fn leaves_out(&self, number: usize) -> bool {
        self.far.contains(&number) || self.rejected.contains(&number)
    }

    /// What to add to the reason.
    pub(crate) fn remark(&self) -> String {
        let far = match self.far[..] {
            [] => String::new(),
            [row] => format!("; row {row} lies far out in X and off the others' link, so it is left out: check it"),
            [row, ..] => format!(
                "; row {row} and {} more lie far out in X and off the others' link, so they are left out: check them",
                self.far.len() - 1
            ),
        };
        let ruinous = |row: usize| format!("; row {row} alone spoils the fit, so check it or give ⟦robust⟧");
        far + &self.ruinous.map(ruinous).unwrap_or_default()
    }
}
