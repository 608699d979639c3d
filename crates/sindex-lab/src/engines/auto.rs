//! The list of engines, and the choice between them.

use super::batched::Batched;
use super::chain::Chain;
use super::design::{fast_serves, lazy_pays, lazy_serves, may_be_fast};
use super::engine::{Engine, Unfit, only_chain_is_fresh};
use super::krylov::Krylov;
use super::plain::Plain;
use super::subspace::Subspace;
use crate::error::LabError;
use crate::settings::{DesignKind, EngineKind, Plan};

/// Cheapest first. `auto` takes the first that serves and pays, and `plain` if none does.
const SHORTCUTS: [EngineKind; 4] = [
    EngineKind::Chain,
    EngineKind::Krylov,
    EngineKind::Subspace,
    EngineKind::Batched,
];

/// `auto` gives up an exactly Gaussian X only for a run that is this many times as fast.
const LEAST_FAST_GAIN: f64 = 5.0;

pub(crate) fn engine_of(kind: EngineKind) -> &'static dyn Engine {
    match kind {
        EngineKind::Plain => &Plain,
        EngineKind::Batched => &Batched,
        EngineKind::Krylov => &Krylov,
        EngineKind::Subspace => &Subspace,
        EngineKind::Chain => &Chain,
    }
}

/// Settles the plan on the engine and design that were asked for, or on the fastest that serve. The number of trials
/// plays no part, so that a sweep can be given more.
pub(crate) fn choose(plan: Plan) -> Result<Plan, LabError> {
    let is_fast = |&kind: &EngineKind| engine_of(kind).pays(&plan) && engine_of(kind).serves(&plan).is_ok();
    let fastest = || SHORTCUTS.into_iter().find(is_fast).unwrap_or(EngineKind::Plain);
    let engine = plan.asked.engine.unwrap_or_else(fastest);

    let prefers_lazy = || lazy_serves(&plan).is_ok() && lazy_pays(&plan, engine_of(engine).cost(&plan, 1).products);
    let design = match plan.asked.design {
        _ if engine == EngineKind::Chain => DesignKind::Fresh,
        Some(design) => design,
        None if prefers_lazy() => DesignKind::Lazy,
        None => DesignKind::Stored,
    };

    let exact = settle_unbatched(plan.clone(), engine, design)?;
    if design == DesignKind::Fresh || !may_be_fast(&plan) {
        return Ok(exact);
    }

    let fast = settle_unbatched(plan, engine, DesignKind::Fast)?;
    let pays = LEAST_FAST_GAIN * trial_seconds(&fast) <= trial_seconds(&exact);
    Ok(if pays { fast } else { exact })
}

/// Where each trial has its own X, there is nothing to batch.
fn settle_unbatched(plan: Plan, engine: EngineKind, design: DesignKind) -> Result<Plan, LabError> {
    let is_alone = plan.asked.engine.is_none() && engine == EngineKind::Batched && design != DesignKind::Stored;
    settle(plan, if is_alone { EngineKind::Plain } else { engine }, design)
}

/// The likely time of one trial in a full block.
fn trial_seconds(plan: &Plan) -> f64 {
    let block = plan.settings.block;
    engine_of(plan.settings.engine).cost(plan, block).seconds / block as f64
}

/// Settles the plan on this engine and design, if they serve it.
pub(crate) fn settle(mut plan: Plan, engine: EngineKind, design: DesignKind) -> Result<Plan, LabError> {
    engine_of(engine).serves(&plan).map_err(|Unfit(reason)| {
        LabError::setting(
            "engine",
            format!("{engine} cannot serve these settings: {reason}; use auto or plain"),
        )
    })?;
    let suitability = match design {
        DesignKind::Lazy => lazy_serves(&plan),
        DesignKind::Fast => fast_serves(&plan),
        DesignKind::Fresh if engine != EngineKind::Chain => return Err(only_chain_is_fresh()),
        DesignKind::Fresh | DesignKind::Stored => Ok(()),
    };
    suitability.map_err(|Unfit(reason)| {
        let problem = format!("{design} cannot serve these settings: {reason}; use auto or stored");
        LabError::setting("design", problem)
    })?;

    plan.settings.engine = engine;
    plan.settings.design = design;
    // Only a stored X is shared between trials.
    plan.settings.block = if design == DesignKind::Stored {
        plan.asked.block
    } else {
        1
    };
    plan.settings.memory = (design == DesignKind::Lazy).then_some(plan.asked.memory);
    Ok(plan)
}
