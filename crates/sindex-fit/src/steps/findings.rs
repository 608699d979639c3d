//! What a fit to all rows has found, whether its link was known or learned.

use crate::common::agreement::Agreement;
use crate::common::noise::NoiseGrowth;
use crate::learned::band::LinkCurve;
use crate::observation::spline::Spline;
use crate::predictor::Predictor;
use crate::problem::stop::StopReason;
use crate::problem::trained::Trained;
use crate::ridge::Shrinkage;
use crate::verdict::reason::Standing;
use crate::verdict::standard_errors::StandardErrors;

pub(crate) struct Findings {
    pub(crate) trained: Trained,
    /// Whether one was fitted inside a known link.
    pub(crate) has_intercept: bool,
    pub(crate) standing: Standing,
    /// Whether the residuals ask for another link. Only an open link is checked.
    pub(crate) leaves_a_trend: bool,
    pub(crate) stop: StopReason,
    pub(crate) agreement: Agreement,
    pub(crate) standard_errors: Option<StandardErrors>,
    pub(crate) noise_growth: NoiseGrowth,
    pub(crate) condition: Option<f64>,
    pub(crate) saturated_rows: usize,
    /// Another θ that fits exactly.
    pub(crate) rival: Option<Predictor>,
    pub(crate) spline: Option<Spline>,
    pub(crate) link_curve: Option<LinkCurve>,
    /// The spline's, for weights of mean 1.
    pub(crate) roughness_penalty: f64,
    pub(crate) shrinkage: Option<Shrinkage>,
}
