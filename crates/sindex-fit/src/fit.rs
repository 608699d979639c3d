//! An estimate and the account of it.

use serde::Serialize;
use sindex_model::{Matrix, ModelError, Precision};

use crate::FitError;
use crate::estimator::check_values;
use crate::response::{Extras, Response};
use crate::scaled::Products;

/// How far θ can be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// The fit is exact, and the rows determine θ to a relative error of 1e-6.
    Recovered,
    /// The fit beats the same solver on shuffled labels, and restarts agree on it.
    Approximate,
    /// Anything else.
    Failed,
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(self.name())
    }
}

impl Verdict {
    /// The word used in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Recovered => "recovered",
            Self::Approximate => "approximate",
            Self::Failed => "failed",
        }
    }
}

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
    /// The solver's name.
    pub solver: &'static str,
    /// Why the solver ended: `exact`, `converged`, `steps`, `diverged` or `saturated`.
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
    pub(crate) response: Response,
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
    /// The label that the fit predicts where ⟨x, θ⟩ = `z`.
    pub fn label_at(&self, z: f64) -> f64 {
        let extras = Extras {
            offset: self.offset.unwrap_or(0.0),
            level: self.level.unwrap_or(f64::INFINITY),
        };
        self.response.at(z, extras).0
    }

    /// Applies the fit to the rows of `x`.
    pub fn predict(&self, x: &Matrix) -> Result<Prediction, FitError> {
        ModelError::check_length("each row", x.d(), self.theta.len())?;
        let z = x.design_in(Precision::F64).forward(&self.theta)?;
        check_values("Xθ", z.iter().copied().enumerate())?;
        Ok(Prediction {
            y: z.iter().map(|&z| self.label_at(z)).collect(),
            z,
        })
    }
}
