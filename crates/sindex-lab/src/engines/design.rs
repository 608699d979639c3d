//! Which design serves a plan: X stored, drawn on demand, or held as fast factors.

use std::ops::RangeInclusive;

use sindex_optim::{Step, StepClass};

use super::engine::{Unfit, require};
use crate::settings::{Asked, Method, Plan};

/// Up to this dimension `auto` stores X, so that runs can be paired.
const ALWAYS_STORED: usize = 4096;
/// Bytes of X above which `auto` never stores it.
const NEVER_STORED: f64 = 8e9;
/// A lazy design pays while there are this many columns for each product.
const COLUMNS_PER_PRODUCT: f64 = 8.0;
/// The δ at which the fast design has been compared with exact ones.
const TESTED_DELTAS: RangeInclusive<f64> = 2.0 / 3.0..=30.0;
/// Steps from which an engine's basis repays its making, on a stored X.
const LONG_RUN: u64 = 50;

pub(super) fn fast_serves(plan: &Plan) -> Result<(), Unfit> {
    require_drawn(plan)
}

/// Whether `auto` may take the fast design, which is only tested to be as good as Gaussian. Whoever sets a lazy design's
/// memory has asked for that.
pub(super) fn may_be_fast(plan: &Plan) -> bool {
    let is_tested = !plan.has_own_rule && !plan.has_spectral_start() && TESTED_DELTAS.contains(&plan.settings.delta);
    let is_left_open = plan.asked.design.is_none() && plan.asked.memory == Asked::USUAL_MEMORY;
    fast_serves(plan).is_ok() && is_tested && is_left_open && plan.settings.d > ALWAYS_STORED
}

fn require_drawn(plan: &Plan) -> Result<(), Unfit> {
    require(plan.data.is_none(), "it draws a Gaussian X, and cannot use a data file")
}

pub(super) fn lazy_serves(plan: &Plan) -> Result<(), Unfit> {
    require_drawn(plan)?;
    require(
        plan.covariance.is_none(),
        "it draws an isotropic X, and cannot have a covariance",
    )?;
    require(
        plan.settings.method != Method::Sgd,
        "sgd needs single rows, and a lazy design has only products",
    )?;
    require(
        plan.rule.class() >= StepClass::Isotropic,
        "it needs a rule of the class Isotropic, which commutes with rotations",
    )
}

/// Whether `auto` should take the lazy design for a trial of this many products.
pub(super) fn lazy_pays(plan: &Plan, products: f64) -> bool {
    let (n, d) = plan.shape();
    let has_few_products = products <= d / COLUMNS_PER_PRODUCT;
    let is_too_large_to_store = n * d * plan.entry_bytes() > NEVER_STORED;
    plan.settings.d > ALWAYS_STORED && (has_few_products || is_too_large_to_store)
}

/// Where `auto` may take an approximate engine. Their accuracy has been measured on drawn, isotropic problems only.
pub(super) fn is_long_drawn_run(plan: &Plan) -> bool {
    plan.data.is_none()
        && plan.covariance.is_none()
        && (plan.settings.steps >= LONG_RUN || plan.settings.d > ALWAYS_STORED)
}
