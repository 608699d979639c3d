//! The model to fit and the search for it, as an `Estimator` has collected them.

use std::sync::Arc;

use sindex_links::{Exp, Linear, Link, Logistic, Quadratic, Softplus};

use crate::error::FitError;
use crate::observation::family::Family;
use crate::observation::response::Response;
use crate::observation::shape::Shape;
use crate::observation::spline::Spline;
use crate::penalty::Penalty;
use crate::solve::solver::Solver;

/// The links of generalised linear models, which have an intercept by default.
const REGRESSION_LINKS: [&dyn Link; 4] = [&Linear, &Exp, &Softplus, &Logistic];

#[derive(Debug, Clone)]
pub(crate) enum LinkChoice {
    Known(Response),
    Learned,
    /// This link of intensities, or a learned one if that suits the data better.
    Open(Response),
}

impl LinkChoice {
    pub(crate) fn open() -> Self {
        Self::Open(Response::new(Arc::new(Quadratic)))
    }

    pub(crate) fn response(&self) -> Option<&Response> {
        match self {
            Self::Known(response) | Self::Open(response) => Some(response),
            Self::Learned => None,
        }
    }
}

/// Whether a known link gets a constant c inside it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Intercept {
    /// Not said, or as the default of a regression link: it does unless X's columns already sum to a constant.
    Default,
    Without,
    With,
    /// A straight link's offset is the same thing, and is fitted as one, since that centres the columns.
    AsOffset,
}

#[derive(Debug, Clone)]
pub(crate) struct Request {
    pub(crate) link: LinkChoice,
    pub(crate) family: Family,
    pub(crate) intercept: Intercept,
    pub(crate) is_robust: bool,
    /// Whether noise that grows with the signal is looked for.
    pub(crate) reweights: bool,
    pub(crate) penalty: Penalty,
    /// Whether no link but `auto` was named, though one may have been settled since.
    pub(crate) is_link_free: bool,
    pub(crate) solver: Solver,
    pub(crate) seed: u64,
    pub(crate) restarts: Option<usize>,
}

impl Request {
    pub(crate) fn new(link: LinkChoice) -> Self {
        Self {
            penalty: Penalty::Auto,
            is_link_free: !matches!(link, LinkChoice::Known(_)),
            link,
            family: Family::Gaussian,
            intercept: Intercept::Default,
            is_robust: false,
            reweights: true,
            solver: Solver::Auto,
            seed: 0,
            restarts: None,
        }
    }

    pub(crate) fn with_link(&self, link: LinkChoice) -> Self {
        Self { link, ..self.clone() }
    }

    pub(crate) fn is_penalised(&self) -> bool {
        matches!(self.penalty, Penalty::Ridge | Penalty::Sparse)
    }

    /// The same under a ridge, if its link allows one. An open link is then learned.
    pub(crate) fn with_ridge(&self) -> Option<Self> {
        let link = match &self.link {
            LinkChoice::Known(response) if response.shape != Shape::Monotone || response.fitted_extras() > 0 => {
                return None;
            }
            LinkChoice::Known(_) => self.link.clone(),
            LinkChoice::Learned | LinkChoice::Open(_) => LinkChoice::Learned,
        };
        Some(Self {
            penalty: Penalty::Ridge,
            ..self.with_link(link)
        })
    }

    pub(crate) fn link_name(&self) -> String {
        self.link.response().map_or(Spline::NAME.into(), Response::link_name)
    }

    /// The same with the defaults that depend on the other choices.
    pub(crate) fn resolved(&self) -> Self {
        let mut request = self.with_link(self.resolved_link());
        let (LinkChoice::Known(response) | LinkChoice::Open(response)) = &mut request.link else {
            return request;
        };

        let is_regression = REGRESSION_LINKS.iter().any(|link| link.name() == response.link_name());
        if response.is_straight && response.fits_offset && self.intercept != Intercept::With {
            response.fits_offset = false;
            request.intercept = Intercept::AsOffset;
        } else if self.intercept == Intercept::Default && !is_regression {
            request.intercept = Intercept::Without;
        }
        request
    }

    fn resolved_link(&self) -> LinkChoice {
        let LinkChoice::Open(intensities) = &self.link else {
            return self.link.clone();
        };
        if self.family == Family::Binomial {
            let mut logistic = Response::new(Arc::new(Logistic));
            logistic.fits_offset = intensities.fits_offset;
            return LinkChoice::Known(logistic);
        }
        if self.penalty == Penalty::Ridge {
            return LinkChoice::Learned;
        }
        // A learned link has an intercept, and only one solver.
        if self.intercept == Intercept::Without || self.solver != Solver::Auto {
            return LinkChoice::Known(intensities.clone());
        }
        self.link.clone()
    }

    /// Refuses choices that do not go together.
    pub(crate) fn check(&self, has_precisions: bool) -> Result<(), FitError> {
        if self.is_penalised() {
            self.solver.refuse_unless_auto("no penalty")?;
        }
        if self.penalty == Penalty::Ridge && self.with_ridge().is_none() {
            return Err(FitError::NoRidge);
        }
        let Some(response) = self.link.response() else {
            return self.solver.refuse_unless_auto("a known link");
        };

        let (least, greatest) = response.limits();
        if self.family == Family::Binomial && (least < 0.0 || greatest > 1.0) {
            return Err(FitError::NotProbabilities(response.link_name()));
        }
        if self.family != Family::Gaussian || has_precisions {
            self.solver.refuse_unless_auto("the family gaussian and no weights")?;
        }
        self.solver.check_suits(response)
    }
}
