//! What an estimate with a known link shows, before any row is held out.

use sindex_model::vector::norm;

use crate::common::agreement::Agreement;
use crate::error::FitError;
use crate::observation::family::Family;
use crate::observation::shape::Shape;
use crate::problem::candidate::Candidate;
use crate::problem::estimate::{Closeness, Estimate};
use crate::problem::instance::Problem;
use crate::problem::restarts::{Effort, Search};
use crate::samples::pooled::Grouping;
use crate::verdict::informative::InformativeRows;
use crate::verdict::reason::{Ambiguity, Defect, Reason, Standing};
use crate::verdict::separation;
use crate::verdict::significance::{self, Refit};
use crate::verdict::standard_errors::StandardErrors;
use crate::verdict::uniqueness::checks::{Doubt, find_doubt};

/// The relative error of θ that the verdict `recovered` promises, for columns of equal size.
const RECOVERED_ERROR: f64 = 1e-6;
/// This many standard errors must lie within it.
const ERROR_MARGIN: f64 = 3.0;

/// An estimate, and how it came about.
pub(crate) struct Evidence<'a> {
    pub(crate) problem: &'a Problem<'a>,
    /// What was known to be wrong with the data beforehand.
    pub(crate) defect: Option<Defect>,
    pub(crate) estimate: &'a Estimate,
    /// The search that led to the estimate, before any reweighting.
    pub(crate) search: &'a Search,
    /// How many starts that search was allowed.
    pub(crate) most_starts: usize,
    pub(crate) refit: Refit<'a>,
    /// Whether the verdict is worth the cost of fitting shuffled labels.
    pub(crate) may_shuffle: bool,
}

/// What the tests on all rows have found.
pub(crate) struct Judgement {
    pub(crate) standing: Standing,
    /// Of the search that the verdict rests on.
    pub(crate) agreement: Agreement,
    pub(crate) standard_errors: Option<StandardErrors>,
    pub(crate) saturated_rows: usize,
    /// Another θ that fits all labels exactly.
    pub(crate) rival: Option<Candidate>,
}

impl Evidence<'_> {
    pub(crate) fn judge(&self) -> Result<Judgement, FitError> {
        let rows = InformativeRows::new(self.problem, &self.estimate.candidate)?;
        let mut standard_errors = self.standard_errors(&rows)?;
        let mut agreement = self.search.agreement;
        let mut rival = None;

        let standing = if let Some(defect) = self.defect {
            Standing::Settled(Reason::Hopeless(defect))
        } else if let Some(doubt) = self.find_doubt(&rows, standard_errors.as_ref())? {
            rival = doubt.rival.filter(|rival| self.problem.is_exact(rival));
            standard_errors.take_if(|_| doubt.ambiguity.is_separation());
            self.standing_under(doubt.ambiguity)
        } else if standard_errors.as_ref().is_some_and(|errors| self.is_recovered(errors)) {
            Standing::Settled(Reason::ExactAndUnique)
        } else if self.suits_shuffles() {
            let (reason, tested) = self.test_significance()?;
            agreement = tested;
            Standing::Open(Some(reason))
        } else {
            Standing::Open(None)
        };

        Ok(Judgement {
            standing,
            agreement,
            standard_errors,
            saturated_rows: rows.saturated,
            rival,
        })
    }

    fn standard_errors(&self, rows: &InformativeRows) -> Result<Option<StandardErrors>, FitError> {
        let response = self.problem.response;
        let closeness = self.estimate.closeness;

        let labels_give_amplitudes = response.shape == Shape::Folded && response.fitted_extras() == 0;
        if closeness.is_exact() && labels_give_amplitudes {
            return Ok(StandardErrors::of_amplitudes(rows, &self.estimate.candidate));
        }
        if self.defect.is_some() || closeness == Closeness::Rough {
            return Ok(None);
        }
        StandardErrors::of_labels(self.problem, self.estimate)
    }

    fn find_doubt(&self, rows: &InformativeRows, errors: Option<&StandardErrors>) -> Result<Option<Doubt>, FitError> {
        if let Some(ambiguity) = separation::check(self.problem, &self.estimate.candidate)? {
            return Ok(Some(ambiguity.into()));
        }

        let is_flat = errors.is_none() && self.estimate.closeness != Closeness::Rough;
        let doubt = find_doubt(rows, self.estimate)?;
        // A flat direction is the plainer cause of what the stress matrix sees.
        let is_masked = doubt
            .as_ref()
            .is_none_or(|doubt| doubt.ambiguity == Ambiguity::OtherOffset);
        Ok(if is_flat && is_masked {
            Some(Ambiguity::FlatDirection.into())
        } else {
            doubt
        })
    }

    fn standing_under(&self, ambiguity: Ambiguity) -> Standing {
        let is_monotone = self.problem.response.shape == Shape::Monotone;
        match ambiguity {
            // Too few rows check the model for a certificate, but they do determine θ.
            Ambiguity::MayBeAccident { .. } if is_monotone => Standing::Open(None),
            _ if self.estimate.closeness.is_exact() && !ambiguity.is_separation() => {
                Standing::Settled(Reason::ExactButNotUnique(ambiguity))
            }
            _ => Standing::Settled(Reason::NotUnique(ambiguity)),
        }
    }

    /// For an estimate that has passed the tests of uniqueness.
    fn is_recovered(&self, errors: &StandardErrors) -> bool {
        // Those tests know only the ambiguity of signs, and other links have more.
        let is_unique = self.problem.response.shape != Shape::Other;

        let scaled_theta = &self.estimate.candidate.theta[..self.problem.given_columns()];
        let relative_error = errors.scaled_norm / norm(scaled_theta);
        let is_precise = ERROR_MARGIN * relative_error <= RECOVERED_ERROR;

        self.estimate.closeness.is_exact() && is_unique && is_precise
    }

    /// Labels can change places only if all rows are independent, with the same law of noise. A monotone link has the
    /// test of its trend instead.
    fn suits_shuffles(&self) -> bool {
        let Problem {
            samples,
            response,
            family,
            ..
        } = *self.problem;
        let are_alike = family == Family::Gaussian && samples.weights.is_none() && samples.grouping == Grouping::None;
        self.may_shuffle && are_alike && response.shape != Shape::Monotone
    }

    fn test_significance(&self) -> Result<(Reason, Agreement), FitError> {
        // A search that ended at an exact fit has not shown whether other starts agree.
        let search = if self.estimate.closeness.is_exact() {
            &(self.refit)(self.problem, Effort::until_agreed(self.most_starts))?
        } else {
            self.search
        };
        let r_squared = self.problem.samples.r_squared_at(self.estimate.candidate.residual_norm);
        let reason = significance::assess(self.problem, search, r_squared, self.refit)?;
        Ok((reason, search.agreement))
    }
}
