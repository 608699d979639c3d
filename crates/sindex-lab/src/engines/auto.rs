//! The list of engines, and the choice between them.

use super::batched::Batched;
use super::chain::Chain;
use super::design::{
    STORABLE, coordinates_serve, fast_serves, is_too_large_to_store, keeps_stored, lazy_serves, may_be_fast,
    require_drawn, should_stream,
};
use super::engine::{Engine, Unfit, only_chain_is_fresh, require_fit};
use super::krylov::Krylov;
use super::limit::{SAVED_BY_COORDINATES, coordinates_pay, require_common_steps};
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
/// It gives up a stored X, on which runs are paired, only for a lazy one that is this many times as fast.
const LEAST_LAZY_GAIN: f64 = 1.5;
/// The trials for which those two are compared: midway, in ratio, between one and a block.
const TYPICAL_TRIALS: usize = 4;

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
    let is_fast = |&kind: &EngineKind| engine_of(kind).pays(&plan) && require_fit(engine_of(kind), &plan).is_ok();
    let fastest = || SHORTCUTS.into_iter().find(is_fast).unwrap_or(EngineKind::Plain);
    let engine = plan.asked.engine.unwrap_or_else(fastest);

    match plan.asked.design {
        _ if plan.settings.is_limit() => settle_at_limit(plan, engine),
        _ if engine == EngineKind::Chain => settle(plan, engine, DesignKind::Fresh),
        Some(design) => settle_unbatched(plan, engine, design),
        None if keeps_stored(&plan) => {
            let design = design_with_rows(&plan);
            settle(plan, engine, design)
        }
        None => settle_on_fastest_design(plan, engine),
    }
}

/// On the cheaper of the two designs that can stand in for d = ∞, unless one is named.
fn settle_at_limit(plan: Plan, engine: EngineKind) -> Result<Plan, LabError> {
    let on_coordinates = || {
        let fewer_rows = || plan.on_rows(plan.settings.n / SAVED_BY_COORDINATES);
        let plan = if plan.asked.has_rows {
            plan.clone()
        } else {
            fewer_rows()?
        };
        let engine = plan.asked.engine.or((engine == EngineKind::Subspace).then_some(engine));
        settle(plan, engine.unwrap_or(EngineKind::Plain), DesignKind::Coordinates)
    };
    let settled = match plan.asked.design {
        _ if engine == EngineKind::Chain => settle(plan, engine, DesignKind::Fresh)?,
        Some(DesignKind::Coordinates) => on_coordinates()?,
        Some(design) => settle_unbatched(plan, engine, design)?,
        None => {
            let fast = settle_unbatched(plan.clone(), engine, DesignKind::Fast)?;
            let pays = |coordinates: &Plan| {
                coordinates_pay(coordinates, trial_seconds(coordinates, 1) / trial_seconds(&fast, 1))
            };
            on_coordinates().ok().filter(pays).unwrap_or(fast)
        }
    };
    require_common_steps(&settled, &coarse_plan(&settled)?)?;
    Ok(settled)
}

/// The plan of the coarse run that goes with a repeat at d = ∞.
pub(crate) fn coarse_plan(plan: &Plan) -> Result<Plan, LabError> {
    settle(plan.coarsened()?, plan.settings.engine, plan.settings.design)
}

fn design_with_rows(plan: &Plan) -> DesignKind {
    if should_stream(plan) {
        DesignKind::Streamed
    } else {
        DesignKind::Stored
    }
}

fn settle_on_fastest_design(plan: Plan, engine: EngineKind) -> Result<Plan, LabError> {
    let on = |design| settle_unbatched(plan.clone(), engine, design);
    let stored = on(design_with_rows(&plan))?;
    let lazy = on(DesignKind::Lazy).ok();

    if may_be_fast(&plan) {
        // A whole block is where a stored X does best, so the gain is no less for any number of trials.
        let exact = lazy
            .iter()
            .chain([&stored])
            .map(|exact| trial_seconds(exact, usize::MAX));
        let fast = on(DesignKind::Fast)?;
        if LEAST_FAST_GAIN * trial_seconds(&fast, 1) <= exact.fold(f64::INFINITY, f64::min) {
            return Ok(fast);
        }
    }

    // With a direction for each column, a lazy design holds all of X and more.
    let stays_small = |lazy: &Plan| engine_of(lazy.settings.engine).cost(lazy, 1).products < lazy.settings.d as f64;
    let pays = |lazy: &Plan| {
        stays_small(lazy) && LEAST_LAZY_GAIN * trial_seconds(lazy, 1) <= trial_seconds(&stored, TYPICAL_TRIALS)
    };
    let lazy = lazy.filter(|lazy| is_too_large_to_store(&plan) || pays(lazy));
    Ok(lazy.unwrap_or(stored))
}

/// A lazy design converges only the top pair of a spectrum, so `auto` leaves it for sizes at which X cannot be stored.
pub(crate) fn choose_for_spectra(plan: Plan) -> Result<Plan, LabError> {
    let is_chosen_lazy = plan.asked.design.is_none() && plan.settings.design == DesignKind::Lazy;
    if !is_chosen_lazy || plan.settings.d > STORABLE {
        return Ok(plan);
    }
    let design = if may_be_fast(&plan) {
        DesignKind::Fast
    } else {
        DesignKind::Stored
    };
    let engine = plan.settings.engine;
    settle(plan, engine, design)
}

/// Where each trial has its own X, there is nothing to batch.
fn settle_unbatched(plan: Plan, engine: EngineKind, design: DesignKind) -> Result<Plan, LabError> {
    let is_alone = plan.asked.engine.is_none() && engine == EngineKind::Batched && !design.has_rows();
    settle(plan, if is_alone { EngineKind::Plain } else { engine }, design)
}

/// The likely time of each of this many trials, or of as many as share an X.
fn trial_seconds(plan: &Plan, trials: usize) -> f64 {
    let together = trials.min(plan.settings.block);
    engine_of(plan.settings.engine).cost(plan, together).seconds / together as f64
}

/// Settles the plan on this engine and design, if they serve it.
pub(crate) fn settle(mut plan: Plan, engine: EngineKind, design: DesignKind) -> Result<Plan, LabError> {
    require_fit(engine_of(engine), &plan).map_err(|Unfit(reason)| {
        LabError::setting(
            "engine",
            format!("{engine} cannot serve these settings: {reason}; use auto or plain"),
        )
    })?;
    let suitability = match design {
        DesignKind::Lazy => lazy_serves(&plan),
        DesignKind::Fast => fast_serves(&plan),
        DesignKind::Coordinates => coordinates_serve(&plan),
        DesignKind::Streamed => require_drawn(&plan),
        DesignKind::Fresh if engine != EngineKind::Chain => return Err(only_chain_is_fresh()),
        DesignKind::Fresh | DesignKind::Stored => Ok(()),
    };
    suitability.map_err(|Unfit(reason)| {
        let problem = format!("{design} cannot serve these settings: {reason}; use auto or stored");
        LabError::setting("design", problem)
    })?;

    plan.settings.engine = engine;
    plan.settings.design = design;
    plan.settings.block = if design.has_rows() { plan.asked.block } else { 1 };
    plan.settings.memory = (design == DesignKind::Lazy).then_some(plan.asked.memory);
    Ok(plan)
}
