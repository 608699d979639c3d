//! The path that one pass under a covariance follows as its steps get small: the population flow.

use sindex_model::vector::{dot, norm};
use sindex_model::{error_sq, orthonormal_basis};
use sindex_network::{Overlaps, Risk};
use sindex_theory::FlowStart;

use super::end::PathEnd;
use super::one_pass::{POINTS, equations, has_equations, watch};
use super::path::{MeanFieldPath, PathKind};
use crate::control::Control;
use crate::error::LabError;
use crate::point::{NetworkState, PathPoint};
use crate::problem::start_without_data;
use crate::settings::{Plan, Registry, Resolved, Start};
use crate::sweep::{Scale, Sweep};

const UNDERSTANDS: &[&str] = &[
    "covariance",
    "teacher_prior",
    "indices",
    "teacher_width",
    "teacher_readout",
    "width",
    "readout",
    "weight_decay",
];
/// With those, the settings that give a trial its teacher, its start and its steps.
const OF_TRIALS: &[&str] = &[
    "link",
    "student",
    "loss",
    "noise",
    "method",
    "geometry",
    "d",
    "n",
    "seed",
    "block",
    "batch",
    "eta",
    "init",
    "init_radius",
];
/// The averages are over the indices and the neurons, and get rough with more.
const MOST_AXES: usize = 16;
/// The noise of a step moves a path by about η·d over the batch, times the link's mean square slope.
const SMALL_STEP: f64 = 0.01;

pub(super) fn serves(settings: &Resolved, registry: &Registry) -> bool {
    let options = settings.options_set();
    let is_understood = options.first_beyond(UNDERSTANDS).is_none() && !options.leaves_out("covariance");
    let has_start = matches!(settings.init, Start::Random | Start::Overlap(_));
    is_understood && has_start && settings.indices + settings.width <= MOST_AXES && has_equations(settings, registry)
}

/// Whether the steps are so small that trials keep near the flow.
pub(super) fn has_small_steps(settings: &Resolved) -> bool {
    settings.eta.unwrap_or_default() * settings.d as f64 <= SMALL_STEP * settings.batch.unwrap_or(1) as f64
}

/// From where this `trial` starts, at about the steps of a `recorded` path.
pub(super) fn follow(
    settings: &Resolved,
    registry: &Registry,
    trial: usize,
    recorded: &[PathPoint],
    control: &Control,
) -> Result<MeanFieldPath, LabError> {
    let plan = &plan_of(settings, registry)?;
    let directions = plan.model()?.teacher(trial);
    let variances = plan.laws.covariance.map(|covariance| covariance.variances(settings.d));
    let start = FlowStart {
        variances: &variances.unwrap_or_default(),
        directions: &directions,
        weights: &start_without_data(plan, trial, &directions)?,
        readout: if settings.is_network() { &plan.readout } else { &[1.0] },
    };

    let thinned = recorded.iter().step_by(recorded.len() / POINTS as usize + 1);
    let mut steps: Vec<u64> = thinned.chain(recorded.last()).map(|point| point.step).collect();
    steps.dedup();
    let times: Vec<f64> = steps.iter().map(|&step| step as f64 / settings.d as f64).collect();

    let loss_slope = |prediction, label| plan.loss.at(prediction, label)[1];
    let equations = equations(settings, &plan.teacher, &*plan.student, &loss_slope);
    let flow = equations.follow_population(start, &times, watch(settings, control))?;
    control.check()?;

    let mut path = MeanFieldPath {
        kind: PathKind::PopulationFlow,
        end: flow.end.map(PathEnd::Network),
        ..MeanFieldPath::default()
    };
    let risk = Risk::coarse(&plan.teacher, &*plan.student, settings.width);
    for (step, weights) in steps.into_iter().zip(&flow.weights) {
        record(&mut path, plan, step, FlowStart { weights, ..start }, &risk)?;
    }
    Ok(path)
}

/// Stored settings as a plan again.
fn plan_of(settings: &Resolved, registry: &Registry) -> Result<Plan, LabError> {
    let (mut keys, options) = (settings.to_map(), settings.options_set());
    let is_kept = |key: &str| (OF_TRIALS.contains(&key) || UNDERSTANDS.contains(&key)) && key != "indices";
    keys.retain(|key, value| is_kept(key) && !value.is_null() && !options.leaves_out(key));
    // These two are not neutral when left out, since their defaults follow other settings.
    for key in ["teacher_prior", "readout"] {
        keys.insert(key.into(), settings.value_of(key).unwrap_or_default());
    }
    Ok(Sweep::from_table(&keys, Scale::Standard, registry)?.cells()[0]
        .run
        .plan
        .clone())
}

fn record(path: &mut MeanFieldPath, plan: &Plan, step: u64, state: FlowStart, risk: &Risk) -> Result<(), LabError> {
    let (weights, directions) = (state.weights, state.directions);
    let mut overlaps = Overlaps::of(weights, state.readout, &orthonormal_basis(directions, plan.settings.d))?.under(
        state.variances,
        weights,
        directions,
    )?;
    if plan.settings.has_wide_teacher() {
        overlaps = overlaps.by_direction();
    }

    let mut point = PathPoint {
        step,
        overlap_sq: overlaps.overlap_sq(),
        norm: Some(overlaps.norm()),
        error_sq: None,
        loss: None,
        time: None,
        risk: Some(risk.at(&overlaps)?),
    };
    if plan.settings.is_network() {
        path.network_path.push(NetworkState::from(&overlaps));
    } else {
        point.overlap_sq = Some((dot(weights, directions) / norm(weights) / norm(directions)).powi(2));
        point.error_sq = Some(error_sq(weights, directions, plan.is_up_to_sign()));
    }
    path.points.push(point);
    Ok(())
}
