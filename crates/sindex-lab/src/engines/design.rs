//! Which design serves a plan: X stored, drawn on demand, held as fast factors, or seen in coordinates.

use std::ops::RangeInclusive;

use sindex_optim::{Step, StepClass};

use super::engine::{Unfit, require, require_understood};
use crate::observe::Needs;
use crate::settings::{Method, Plan, Start};

/// Up to this dimension any X of an ordinary δ can be stored.
pub(super) const STORABLE: usize = 4096;
/// Bytes of X above which `auto` never stores it.
const NEVER_STORED: f64 = 8e9;
/// Bytes of X above which SGD draws its rows again instead. It takes the same steps either way.
const STREAMED_FROM: f64 = 2e9;
/// The δ at which the fast design has been compared with exact ones.
const TESTED_DELTAS: RangeInclusive<f64> = 2.0 / 3.0..=30.0;
/// Steps from which an engine's basis repays its making, on a stored X.
const LONG_RUN: u64 = 50;

/// The optional settings that each design follows. A stored or streamed X serves all.
const LAZY_UNDERSTANDS: &[&str] = &[
    "teacher_prior",
    "rows",
    "rule",
    "eta_schedule",
    "weight_decay",
    "decay",
    "indices",
    "width",
    "readout",
    "eta_readout",
];
const FAST_UNDERSTANDS: &[&str] = &[
    "covariance",
    "teacher_width",
    "teacher_readout",
    "teacher_prior",
    "repeat",
    "persistence",
    "rows",
    "rule",
    "eta_schedule",
    "weight_decay",
    "decay",
    "indices",
    "width",
    "readout",
    "eta_readout",
];
const COORDINATES_UNDERSTAND: &[&str] = &["rows", "rule", "eta_schedule", "weight_decay", "decay"];

pub(super) fn fast_serves(plan: &Plan) -> Result<(), Unfit> {
    require_drawn(plan)?;
    require_understood(plan, FAST_UNDERSTANDS)
}

/// Whether `auto` may take the fast design, which is only tested to be as good as Gaussian. Whoever sets a lazy design's
/// memory has asked for that.
pub(super) fn may_be_fast(plan: &Plan) -> bool {
    let is_tested = !plan.has_own_rule && !plan.has_spectral_start() && TESTED_DELTAS.contains(&plan.settings.delta);
    fast_serves(plan).is_ok() && is_tested && plan.asked.is_memory_usual
}

/// Whether X is stored whatever that costs. Whoever names an engine can then compare it with another on the same X, and
/// whoever sets a block has asked that its trials share one.
pub(super) fn keeps_stored(plan: &Plan) -> bool {
    let asks_for_one_x = plan.asked.engine.is_some() || plan.asked.shares_x;
    asks_for_one_x && plan.settings.d <= STORABLE
}

pub(super) fn is_too_large_to_store(plan: &Plan) -> bool {
    let (n, d) = plan.shape();
    n * d * plan.entry_bytes() > NEVER_STORED
}

/// Whether `auto` streams an X that it would otherwise store.
pub(super) fn should_stream(plan: &Plan) -> bool {
    let (n, d) = plan.shape();
    plan.settings.method == Method::Sgd && plan.data.is_none() && n * d * plan.entry_bytes() > STREAMED_FROM
}

pub(super) fn require_drawn(plan: &Plan) -> Result<(), Unfit> {
    require(plan.data.is_none(), "it draws its own X, and cannot use a data file")
}

pub(super) fn lazy_serves(plan: &Plan) -> Result<(), Unfit> {
    require_drawn(plan)?;
    require(
        plan.settings.method != Method::Sgd,
        "sgd needs single rows, and a lazy design has only products",
    )?;
    require(
        plan.rule.class() >= StepClass::Isotropic,
        "it needs a rule of the class Isotropic, which commutes with rotations",
    )?;
    require(
        plan.needs() < Some(Needs::Rows),
        "an observable's products would change its draws",
    )?;
    require_understood(plan, LAZY_UNDERSTANDS)
}

pub(super) fn coordinates_serve(plan: &Plan) -> Result<(), Unfit> {
    require(plan.settings.is_limit(), "it stands in for d = inf only")?;
    require_understood(plan, COORDINATES_UNDERSTAND)?;
    lazy_serves(plan)?;
    require(
        !plan.rule.adds_noise(),
        "noise would leave the directions that it holds",
    )?;
    require(plan.needs() < Some(Needs::Entries), "θ has no entries there to show")?;
    require(
        !plan.hides_teacher,
        "rounding would leave the overlap 0 of an even teacher",
    )?;
    require(
        matches!(plan.settings.init, Start::Random | Start::Overlap(_)),
        "it needs a start that is random, or has a given overlap",
    )
}

/// Where `auto` may take an approximate engine. Their accuracy has been measured on drawn, isotropic problems only.
pub(super) fn is_long_drawn_run(plan: &Plan) -> bool {
    plan.has_gaussian_rows()
        && plan.laws.covariance.is_none()
        && (plan.settings.steps >= LONG_RUN || plan.settings.d > STORABLE)
}
