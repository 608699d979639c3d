//! From an estimate to a verdict.

use sindex_model::vector::norm;

use crate::error::FitError;
use crate::observation::shape::Shape;
use crate::problem::estimate::{Closeness, Estimate};
use crate::problem::instance::Problem;
use crate::problem::restarts::{Agreement, Effort, Search};
use crate::verdict::informative::InformativeRows;
use crate::verdict::reason::{Ambiguity, Defect, Reason};
use crate::verdict::significance::{self, Refit};
use crate::verdict::standard_errors::StandardErrors;
use crate::verdict::uniqueness::checks::find_ambiguity;

/// The relative error of θ that the verdict `recovered` promises.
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
}

/// The reason for a verdict, and what was measured on the way to it.
pub(crate) struct Judgement {
    pub(crate) reason: Reason,
    /// Of the search that the verdict rests on.
    pub(crate) agreement: Agreement,
    pub(crate) standard_errors: Option<StandardErrors>,
    pub(crate) saturated_rows: usize,
}

impl Evidence<'_> {
    pub(crate) fn judge(&self) -> Result<Judgement, FitError> {
        let rows = InformativeRows::new(self.problem, &self.estimate.candidate)?;
        let standard_errors = self.standard_errors(&rows)?;

        let (reason, agreement) = match self.decisive_reason(&rows, standard_errors.as_ref())? {
            Some(reason) => (reason, self.search.agreement),
            None => self.test_significance()?,
        };
        Ok(Judgement {
            reason,
            agreement,
            standard_errors,
            saturated_rows: rows.saturated,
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

    /// A reason that settles the verdict without fitting again, if there is one.
    fn decisive_reason(
        &self,
        rows: &InformativeRows,
        errors: Option<&StandardErrors>,
    ) -> Result<Option<Reason>, FitError> {
        if let Some(defect) = self.defect {
            return Ok(Some(Reason::Hopeless(defect)));
        }
        if let Some(ambiguity) = find_ambiguity(rows, self.estimate)? {
            return Ok(Some(Reason::NotUnique(ambiguity)));
        }
        if self.estimate.closeness == Closeness::Rough {
            return Ok(None);
        }
        let Some(errors) = errors else {
            return Ok(Some(Reason::NotUnique(Ambiguity::FlatDirection)));
        };
        Ok(self.is_recovered(errors).then_some(Reason::ExactAndUnique))
    }

    /// For an estimate that has passed the tests of uniqueness.
    fn is_recovered(&self, errors: &StandardErrors) -> bool {
        // Those tests know only the ambiguity of signs, and other links have more.
        let is_unique = self.problem.response.shape != Shape::Other;

        let theta = self.problem.reported_theta(&self.estimate.candidate);
        let relative_error = norm(&errors.theta) / norm(&theta);
        let is_precise = ERROR_MARGIN * relative_error <= RECOVERED_ERROR;

        self.estimate.closeness.is_exact() && is_unique && is_precise
    }

    fn test_significance(&self) -> Result<(Reason, Agreement), FitError> {
        // A search that ended at an exact fit has not shown whether other starts agree.
        let search = if self.estimate.closeness.is_exact() {
            &(self.refit)(self.problem, Effort::until_agreed(self.most_starts))?
        } else {
            self.search
        };
        let reason = significance::assess(self.problem, search, self.refit)?;
        Ok((reason, search.agreement))
    }
}
