//! The model to fit and the search for it, as an `Estimator` has collected them.

use crate::error::FitError;
use crate::observation::family::Family;
use crate::observation::response::Response;
use crate::observation::spline::Spline;
use crate::solve::solver::Solver;

#[derive(Debug, Clone)]
pub(crate) enum LinkChoice {
    Known(Response),
    Learned,
}

#[derive(Debug, Clone)]
pub(crate) struct Request {
    pub(crate) link: LinkChoice,
    pub(crate) family: Family,
    pub(crate) fits_intercept: bool,
    pub(crate) is_robust: bool,
    /// Whether noise that grows with the signal is looked for.
    pub(crate) reweights: bool,
    pub(crate) solver: Solver,
    pub(crate) seed: u64,
    pub(crate) restarts: Option<usize>,
}

impl Request {
    pub(crate) fn new(link: LinkChoice) -> Self {
        Self {
            link,
            family: Family::Gaussian,
            fits_intercept: false,
            is_robust: false,
            reweights: true,
            solver: Solver::Auto,
            seed: 0,
            restarts: None,
        }
    }

    pub(crate) fn link_name(&self) -> String {
        match &self.link {
            LinkChoice::Known(response) => response.link_name(),
            LinkChoice::Learned => Spline::NAME.into(),
        }
    }

    /// Refuses choices that do not go together.
    pub(crate) fn check(&self, has_weights: bool) -> Result<(), FitError> {
        let LinkChoice::Known(response) = &self.link else {
            return self.solver.refuse_unless_auto("a known link");
        };

        let (least, greatest) = response.limits();
        if self.family == Family::Binomial && (least < 0.0 || greatest > 1.0) {
            return Err(FitError::NotProbabilities(response.link_name()));
        }
        if self.family != Family::Gaussian || has_weights {
            self.solver.refuse_unless_auto("the family gaussian and no weights")?;
        }
        self.solver.check_suits(response)
    }
}
