//! The result of a fit: θ, its verdict and diagnostics, and predictions for new rows.

use serde::Serialize;
use sindex_model::vector::norm;
use sindex_model::{Matrix, ModelError, Precision};

use crate::error::{FitError, check_column};
use crate::observation::response::{Extras, Response};
use crate::operator::products::Products;
use crate::problem::candidate::Candidate;
use crate::problem::estimate::Estimate;
use crate::problem::instance::Problem;
use crate::problem::stop::StopReason;
use crate::solve::solver::Solver;
use crate::vector::finite;
use crate::verdict::grade::Verdict;
use crate::verdict::judge::Judgement;

/// The rows that must reach a fitted level. One is no sign of saturation: some row has to be the largest.
const LEAST_ROWS_AT_LEVEL: usize = 2;

/// θ, and how far to trust it. A value is `None` where it does not apply or is undefined.
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct Fit {
    /// The estimate. Under an even link its largest entry is positive.
    pub theta: Vec<f64>,
    /// How far it can be trusted.
    pub verdict: Verdict,
    /// Why, and for a failure what to do.
    pub reason: String,
    /// The link, with the level that `hard:auto` found.
    pub link: String,
    /// The solver's name. [`Fit::solver_kind`] gives it as an enum.
    pub solver: &'static str,
    /// Why the solver ended: `exact`, `converged`, `steps`, `diverged` or `saturated`. [`Fit::stop_reason`] gives it
    /// as an enum.
    pub stop: &'static str,
    /// The number of rows.
    pub n: usize,
    /// The number of columns.
    pub d: usize,
    /// The fitted background.
    pub offset: Option<f64>,
    /// Its standard error.
    pub offset_error: Option<f64>,
    /// The saturation level that `hard:auto` found, if two rows or more reach it.
    pub level: Option<f64>,
    /// ‖prediction − y‖ / ‖y‖.
    pub residual: Option<f64>,
    /// The share of the labels' variance that the fit explains.
    pub r_squared: Option<f64>,
    /// The standard deviation of the label noise, as a root mean square over the rows.
    pub noise: Option<f64>,
    /// The power of the signal with which the noise's variance grows: 0, 1 or 2.
    pub noise_power: u32,
    /// The standard error of each entry of θ, if the link is right and the fit is one of least squares.
    pub standard_errors: Option<Vec<f64>>,
    /// Whether −θ fits as well.
    pub sign_ambiguous: bool,
    /// The numerical rank of X.
    pub rank: usize,
    /// The condition number of X once its rows and columns have equal lengths.
    pub condition: Option<f64>,
    /// The rows on a plateau of the link.
    pub saturated_rows: usize,
    /// The starts that were tried.
    pub restarts: usize,
    /// Those that ended within 10% of the best, itself among them.
    pub agreeing_restarts: usize,
    /// The best R² on shuffled labels, if the verdict needed it.
    pub shuffled_r_squared: Option<f64>,
    #[serde(skip)]
    solver_kind: Solver,
    #[serde(skip)]
    stop_reason: StopReason,
    #[serde(skip)]
    response: Response,
}

impl std::fmt::Debug for Fit {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Fit")
            .field("verdict", &self.verdict)
            .field("reason", &self.reason)
            .finish_non_exhaustive()
    }
}

/// A fit applied to some rows.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// ⟨x, θ⟩ for each row.
    pub z: Vec<f64>,
    /// The label that follows from it.
    pub y: Vec<f64>,
}

impl Fit {
    pub(crate) fn new(
        problem: &Problem,
        solver: Solver,
        estimate: &Estimate,
        judgement: Judgement,
    ) -> Result<Self, FitError> {
        let Problem { x, response, .. } = *problem;
        let best = &estimate.candidate;
        let reason = judgement.reason;
        let errors = judgement.standard_errors;

        let level = reached_level(response, best);
        let link = match level {
            Some(level) => format!("hard:{level}"),
            None => response.link_name(),
        };
        let degrees_of_freedom = x.n().saturating_sub(x.rank() + response.fitted_extras());

        Ok(Self {
            theta: problem.reported_theta(best),
            verdict: reason.verdict(),
            reason: reason.to_string(),
            link,
            solver: solver.name(),
            stop: best.stop.name(),
            n: x.n(),
            d: x.d(),
            offset: response.fits_offset.then_some(best.extras.offset),
            offset_error: errors.as_ref().and_then(|errors| errors.offset),
            level,
            residual: finite(best.residual_norm / norm(problem.labels)),
            r_squared: finite(problem.r_squared(best.residual_norm)),
            noise: finite(best.residual_norm / (degrees_of_freedom as f64).sqrt()),
            noise_power: estimate.noise.growth.power(),
            standard_errors: errors.map(|errors| errors.theta),
            sign_ambiguous: response.is_even(),
            rank: x.rank(),
            condition: x.condition_number()?,
            saturated_rows: judgement.saturated_rows,
            restarts: judgement.agreement.starts,
            agreeing_restarts: judgement.agreement.agreeing,
            shuffled_r_squared: reason.shuffled_r_squared().and_then(finite),
            solver_kind: solver,
            stop_reason: best.stop,
            response: response.clone(),
        })
    }

    /// The solver that made the fit.
    pub fn solver_kind(&self) -> Solver {
        self.solver_kind
    }

    /// Why the solver ended.
    pub fn stop_reason(&self) -> StopReason {
        self.stop_reason
    }

    /// The label that the fit predicts where ⟨x, θ⟩ = `z`.
    pub fn label_at(&self, z: f64) -> f64 {
        self.response.label_at(z, self.extras())
    }

    /// Applies the fit to the rows of `x`.
    pub fn predict(&self, x: &Matrix) -> Result<Prediction, FitError> {
        ModelError::check_length("each row", x.d(), self.theta.len())?;
        let z = x.design_in(Precision::F64).forward(&self.theta)?;
        check_column("Xθ", &z)?;

        let y = self.response.labels(&z, self.extras());
        Ok(Prediction { z, y })
    }

    fn extras(&self) -> Extras {
        Extras {
            offset: self.offset.unwrap_or(Extras::NONE.offset),
            level: self.level.unwrap_or(Extras::NONE.level),
        }
    }
}

/// The fitted level, if the data shows it.
fn reached_level(response: &Response, best: &Candidate) -> Option<f64> {
    if !response.fits_level {
        return None;
    }
    let saturation = response.saturation(&best.z, best.extras);
    let rows_at_level = saturation.into_iter().filter(|&is_saturated| is_saturated).count();
    (rows_at_level >= LEAST_ROWS_AT_LEVEL).then_some(best.extras.level)
}
