//! What the choice of a design must know of d = ∞.

use crate::error::LabError;
use crate::problem::most_gradients;
use crate::settings::{EngineKind, Method, Plan, Start};

/// In coordinates the rows are stratified and paired, so this many times fewer do as well.
pub(super) const SAVED_BY_COORDINATES: usize = 4;
/// An even teacher multiplies an overlap, and with it the fast design's noise. Below this start that design needs more rows
/// for the same error, as the square of the ratio.
const ROBUST_OVERLAP: f64 = 0.3;
/// Below this its usual rows lose the path altogether, so coordinates are taken although they may end early.
const FAINT_OVERLAP: f64 = 0.05;

/// Whether a `plan` in coordinates, which takes this many times as long as on the fast design, is the better choice.
pub(super) fn coordinates_pay(plan: &Plan, slowness: f64) -> bool {
    let settings = &plan.settings;
    let overlap = match settings.init {
        Start::Overlap(cosine) if plan.teacher.is_even() => cosine.abs(),
        _ => 1.0,
    };
    let is_short = settings.method == Method::Gd && settings.steps <= most_gradients(settings) as u64;
    let goes_all_the_way = is_short || settings.engine == EngineKind::Subspace;
    overlap < FAINT_OVERLAP || (goes_all_the_way && slowness <= (ROBUST_OVERLAP / overlap).powi(2).max(1.0))
}

/// Only the chain can take a number of steps that grows with d.
pub(super) fn require_common_steps(fine: &Plan, coarse: &Plan) -> Result<(), LabError> {
    let settings = &fine.settings;
    if settings.steps == coarse.settings.steps || settings.engine == EngineKind::Chain {
        return Ok(());
    }
    Err(match settings.method {
        Method::Sgd => LabError::setting(
            "batch",
            "at d = inf it must be a share of n, such as n/16; single rows serve only one plain pass, with nothing \
             observed that needs θ",
        ),
        _ => LabError::setting("steps", "d and n are infinite here, so this formula cannot use them"),
    })
}
