//! The result of a fit: θ, its verdict and diagnostics, and predictions for new rows.

use std::sync::Arc;

use serde::Serialize;
use sindex_model::Matrix;

use crate::error::FitError;
use crate::learned::band::LinkCurve;
use crate::limits::Limits;
use crate::observation::family::Family;
use crate::observation::response::{Extras, Response};
use crate::observation::spline::Spline;
use crate::penalty::Penalty;
use crate::predictor::{Prediction, Predictor};
use crate::problem::stop::StopReason;
use crate::samples::pooling::Pool;
use crate::solve::solver::Solver;
use crate::steps::appraisal::Appraisal;
use crate::steps::named_link::NamedLink;
use crate::steps::penalising::{Chosen, Need};
use crate::steps::report::Report;
use crate::steps::request::{Intercept, Request};
use crate::vector::{entrywise, finite};
use crate::verdict::grade::Verdict;

/// θ, and how far to trust it. A value is `None` where it does not apply or is undefined.
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct Fit {
    /// The estimate. Under an even link its largest entry is positive. Under a learned one its entries times their
    /// columns' standard deviations have length 1, and its sign makes the link rise if it clearly rises or falls.
    pub theta: Vec<f64>,
    /// How far it can be trusted.
    pub verdict: Verdict,
    /// Why, and for a failure what to do.
    pub reason: String,
    /// The link, with the level that `hard:auto` found.
    pub link: String,
    /// If no link was named: which was chosen, and why.
    pub link_choice: Option<String>,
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
    /// The saturation level that `hard:auto` found, if it clips two rows or more.
    pub level: Option<f64>,
    /// ‖prediction − y‖ / ‖y‖.
    pub residual: Option<f64>,
    /// The share of the labels' variance that the fit explains, without any rows that a robust fit left out.
    pub r_squared: Option<f64>,
    /// The standard deviation of the label noise, as a root mean square over the rows.
    pub noise: Option<f64>,
    /// The power of the signal with which the noise's variance grows: 0, 1 or 2.
    pub noise_power: u32,
    /// The standard error of each entry of θ, if the fit is one of least squares or of the greatest likelihood.
    pub standard_errors: Option<Vec<f64>>,
    /// For each column, the two-sided p-value against its having no effect. No column's unit changes it. Under a
    /// ridge it is that of the plain fit, if that determines θ.
    pub p_values: Option<Vec<f64>>,
    /// Whether −θ fits as well.
    pub sign_ambiguous: bool,
    /// The numerical rank of X; with an intercept or a learned link, that of its centred columns.
    pub rank: usize,
    /// The condition number of X once its rows and columns have equal lengths.
    pub condition: Option<f64>,
    /// The distinct rows on a plateau of the link.
    pub saturated_rows: usize,
    /// The starts that were tried.
    pub restarts: usize,
    /// Those that ended within 10% of the best, itself among them.
    pub agreeing_restarts: usize,
    /// The best R² on shuffled labels, if they were fitted.
    pub shuffled_r_squared: Option<f64>,
    /// The R² of predictions for rows that the fit did not see.
    pub held_out_r_squared: Option<f64>,
    /// The law of the labels.
    pub family: Family,
    /// The fitted c in σ(⟨x, θ⟩ + c).
    pub intercept: Option<f64>,
    /// Its standard error.
    pub intercept_error: Option<f64>,
    /// Whether outliers were sought and left out.
    pub robust: bool,
    /// The rows that were left out, by a robust fit or as far out in X, and any one that ruins the fit. They count from 1.
    pub outliers: Vec<usize>,
    /// Another θ that fits exactly, if one was found.
    pub second_solution: Option<SecondSolution>,
    /// A learned link with its band.
    pub link_curve: Option<LinkCurve>,
    /// The same link, to predict with.
    pub spline: Option<Spline>,
    /// A link with a name that fits as well as the learned one.
    pub named_link: Option<NamedLink>,
    /// The penalty that θ was fitted under, which is never `auto`.
    pub penalty: Penalty,
    /// A ridge's λ: it adds λ‖θ‖² to the deviance, for θ in standard units.
    pub penalty_strength: Option<f64>,
    /// How many directions of θ a ridge leaves to the rows, or how many entries of a sparse θ are not 0.
    pub effective_columns: Option<f64>,
    /// θ in standard units: by how many of its standard deviations z moves for one of each column's.
    pub effects: Vec<f64>,
    /// Their standard errors.
    pub effect_errors: Option<Vec<f64>>,
    /// The R² of plain least squares on held-out rows, to set beside the fit's own.
    pub line_r_squared: Option<f64>,
    /// What puts limits on predictions.
    pub limits: Limits,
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

/// A θ besides the fitted one that gives the same labels.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SecondSolution {
    /// Its entries.
    pub theta: Vec<f64>,
    /// Its intercept, if one was fitted.
    pub intercept: Option<f64>,
}

/// An intercept or an offset, with its standard error.
#[derive(Clone, Copy)]
struct Constant {
    value: f64,
    error: Option<f64>,
}

impl Constant {
    fn times(self, factor: f64) -> Self {
        Self {
            value: self.value * factor,
            error: self.error.map(|error| error * factor.abs()),
        }
    }
}

/// What a ridge leaves determined, to add to the reason.
fn ridge_remark(need: Need, freedom: f64, d: usize) -> String {
    format!(
        ". {need} θ is shrunk by a ridge: the rows determine the predictions of rows like them, and about {freedom:.1} \
         of θ's {d} directions, but not its single entries"
    )
}

impl Fit {
    pub(crate) fn new(request: &Request, x: &Matrix, pool: &Pool, chosen: Chosen, appraisal: Appraisal) -> Self {
        let Chosen {
            report,
            link: choice,
            need,
            plain_p_values,
        } = chosen;
        let Report {
            findings,
            quality,
            reason,
            ..
        } = report;
        let predictor = findings.trained.predictor;
        let (response, extras) = (&predictor.response, predictor.extras);
        let errors = findings.standard_errors;

        let has_intercept = findings.has_intercept;
        let level = finite(extras.level);
        let mut intercept = has_intercept.then(|| Constant {
            value: predictor.intercept,
            error: errors.as_ref().and_then(|errors| errors.intercept),
        });
        let mut offset = response.fits_offset.then(|| Constant {
            value: extras.offset,
            error: errors.as_ref().and_then(|errors| errors.offset),
        });
        if request.intercept == Intercept::AsOffset {
            offset = intercept
                .take()
                .map(|intercept| intercept.times(response.slopes(&[0.0], extras)[0]));
        }

        let (penalty, effective_columns) = match (findings.shrinkage, request.penalty) {
            (Some(shrinkage), _) => (Penalty::Ridge, Some(shrinkage.freedom)),
            (None, Penalty::Sparse) => {
                let nonzeros = predictor.theta.iter().filter(|&&entry| entry != 0.0);
                (Penalty::Sparse, Some(nonzeros.count() as f64))
            }
            (None, _) => (Penalty::None, None),
        };
        let on_ridge = need
            .zip(effective_columns)
            .map(|(need, freedom)| ridge_remark(need, freedom, x.d()));

        Self {
            penalty,
            penalty_strength: findings.shrinkage.map(|shrinkage| shrinkage.strength),
            effective_columns,
            effects: entrywise(&predictor.theta, &appraisal.standard_units),
            effect_errors: errors
                .as_ref()
                .map(|errors| entrywise(&errors.theta, &appraisal.standard_units)),
            line_r_squared: finite(appraisal.line_r_squared),
            limits: appraisal.limits,
            theta: predictor.theta.clone(),
            verdict: reason.verdict(),
            reason: format!("{reason}{}{}", report.outliers.remark(), on_ridge.unwrap_or_default()),
            link: level.map_or_else(|| response.link_name(), |level| format!("hard:{level}")),
            link_choice: choice.map(|choice| choice.to_string()),
            solver: request.solver.name(),
            stop: findings.stop.name(),
            n: x.n(),
            d: x.d(),
            offset: offset.map(|offset| offset.value),
            offset_error: offset.and_then(|offset| offset.error),
            level,
            residual: finite(quality.residual),
            r_squared: finite(quality.r_squared),
            noise: finite(quality.noise),
            noise_power: findings.noise_growth.power(),
            intercept: intercept.map(|intercept| intercept.value),
            intercept_error: intercept.and_then(|intercept| intercept.error),
            p_values: errors.as_ref().map(|errors| errors.p_values.clone()).or(plain_p_values),
            standard_errors: errors.map(|errors| errors.theta),
            sign_ambiguous: response.is_even() || findings.spline.is_some(),
            rank: findings.trained.rank.saturating_sub(has_intercept.into()),
            condition: findings.condition,
            saturated_rows: findings.saturated_rows,
            restarts: findings.agreement.starts,
            agreeing_restarts: findings.agreement.agreeing,
            shuffled_r_squared: findings.standing.shuffled_r_squared().and_then(finite),
            held_out_r_squared: finite(report.held_out_r_squared),
            family: request.family,
            robust: request.is_robust,
            outliers: pool.with_repeats(report.outliers.all()),
            second_solution: findings.rival.map(|rival| SecondSolution {
                intercept: has_intercept.then_some(rival.intercept),
                theta: rival.theta,
            }),
            link_curve: findings.link_curve,
            spline: findings.spline,
            named_link: report.named_link,
            solver_kind: request.solver,
            stop_reason: findings.stop,
            response: response.clone(),
        }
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
        self.predictor().label_at(z)
    }

    /// Applies the fit to the rows of `x`.
    pub fn predict(&self, x: &Matrix) -> Result<Prediction, FitError> {
        self.predictor().predict(x)
    }

    /// What makes its predictions. The fields are public, and this follows any change to them.
    pub fn predictor(&self) -> Predictor {
        Predictor {
            theta: self.theta.clone(),
            intercept: self.intercept.unwrap_or(0.0),
            response: self.response.clone(),
            spline: self.spline.clone().map(Arc::new),
            extras: Extras {
                offset: self.offset.unwrap_or(Extras::NONE.offset),
                level: self.level.unwrap_or(Extras::NONE.level),
            },
        }
    }
}
