//! Which design serves a plan: X stored, drawn on demand, or held as fast factors.

use std::ops::RangeInclusive;

use sindex_optim::{Step, StepClass};

use super::engine::{Unfit, require, require_understood};
use crate::settings::{Method, Plan};

/// Up to this dimension any X of an ordinary δ can be stored.
pub(super) const STORABLE: usize = 4096;
/// Bytes of X above which `auto` never stores it.
const NEVER_STORED: f64 = 8e9;
/// The δ at which the fast design has been compared with exact ones.
const TESTED_DELTAS: RangeInclusive<f64> = 2.0 / 3.0..=30.0;
/// Steps from which an engine's basis repays its making, on a stored X.
const LONG_RUN: u64 = 50;

/// The optional settings that each design follows. A stored X serves all.
const LAZY_UNDERSTANDS: &[&str] = &[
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
    "repeat",
    "rule",
    "eta_schedule",
    "weight_decay",
    "decay",
    "indices",
    "width",
    "readout",
    "eta_readout",
];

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

fn require_drawn(plan: &Plan) -> Result<(), Unfit> {
    require(plan.data.is_none(), "it draws a Gaussian X, and cannot use a data file")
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
    require_understood(plan, LAZY_UNDERSTANDS)
}

/// Where `auto` may take an approximate engine. Their accuracy has been measured on drawn, isotropic problems only.
pub(super) fn is_long_drawn_run(plan: &Plan) -> bool {
    plan.data.is_none() && plan.covariance.is_none() && (plan.settings.steps >= LONG_RUN || plan.settings.d > STORABLE)
}
