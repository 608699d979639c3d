//! The path that one-pass SGD on a network follows as d grows: that of Saad and Solla.

use std::ops::ControlFlow;

use sindex_links::Link;
use sindex_losses::Geometry;
use sindex_network::{Overlaps, Teacher};
use sindex_theory::{NetworkMoment, SaadSolla};

use super::end::PathEnd;
use super::path::{MeanFieldPath, PathKind};
use crate::control::Control;
use crate::error::LabError;
use crate::point::{NetworkState, PathPoint};
use crate::settings::{Registry, Resolved};

/// More than a picture resolves.
pub(super) const POINTS: u64 = 200;
/// The solver's steps times the neurons and the repeats, which bounds its time to about ten seconds.
const MOST_WORK: u64 = 3000;

const UNDERSTANDS: &[&str] = &["indices", "width", "readout", "eta_readout", "weight_decay", "repeat"];

/// Whether these settings have such a path.
pub(super) fn serves(settings: &Resolved, registry: &Registry) -> bool {
    let is_understood = settings.options_set().first_beyond(UNDERSTANDS).is_none();
    settings.is_network() && is_understood && has_equations(settings, registry)
}

/// Whether these are one pass over drawn rows, with parts that the equations can call as often as they must.
pub(super) fn has_equations(settings: &Resolved, registry: &Registry) -> bool {
    let is_quick = || -> Result<bool, LabError> {
        let teacher = registry.find_teacher(&settings.link)?;
        Ok(!teacher.is_opaque()
            && teacher.has_variance()
            && !registry.find_link(&settings.student)?.is_costly_to_call()
            && !registry.find_loss(&settings.loss_name())?.rows.is_costly_to_call())
    };
    settings.data.is_none() && settings.passes == Some(1) && is_quick().unwrap_or(false)
}

/// The equations of these `settings`.
pub(super) fn equations<'a>(
    settings: &Resolved,
    teacher: &'a Teacher,
    student: &'a dyn Link,
    loss_slope: &'a (dyn Fn(f64, f64) -> f64 + Sync),
) -> SaadSolla<'a> {
    let d = settings.d as f64;
    let equations = SaadSolla::new(teacher, student, settings.eta.unwrap_or_default() * d)
        .with_loss_slope(loss_slope)
        .with_readout_rate(settings.eta_readout * d)
        .with_noise(settings.noise)
        .with_weight_decay(settings.weight_decay)
        .with_batch(settings.batch.unwrap_or(1) as u64)
        .with_repeat(settings.repeat as u64);
    match settings.geometry {
        Geometry::Sphere => equations.on_spheres(),
        _ => equations,
    }
}

/// Ends a solver when it has done its share of work, or is cancelled.
pub(super) fn watch(settings: &Resolved, control: &Control) -> impl FnMut(u64) -> ControlFlow<()> {
    let most_attempts = MOST_WORK / (settings.width * settings.repeat) as u64;
    move |attempts| {
        if attempts > most_attempts {
            ControlFlow::Break(())
        } else {
            control.flow()
        }
    }
}

/// The path from `start` up to step `last`, or as far as they are known and the time allows.
pub(super) fn follow(
    settings: &Resolved,
    registry: &Registry,
    start: &NetworkState,
    last: u64,
    control: &Control,
) -> Result<MeanFieldPath, LabError> {
    let (teacher, student) = (
        registry.find_teacher(&settings.link)?,
        registry.find_link(&settings.student)?,
    );
    let loss = registry.find_loss(&settings.loss_name())?.rows;
    let loss_slope = |prediction, label| loss.at(prediction, label)[1];

    let mut steps: Vec<u64> = (0..=POINTS).map(|point| point * last / POINTS).collect();
    steps.dedup();
    let times: Vec<f64> = steps.iter().map(|&step| step as f64 / settings.d as f64).collect();

    let start = Overlaps::new(&start.m, &start.q, &start.readout)?;
    let path =
        equations(settings, &teacher, &*student, &loss_slope).follow(&start, &times, watch(settings, control))?;
    control.check()?;

    let (points, network_path) = steps.into_iter().zip(path.moments).map(recorded).unzip();
    Ok(MeanFieldPath {
        kind: PathKind::SaadSolla,
        points,
        network_path,
        end: path.end.map(PathEnd::Network),
        ..MeanFieldPath::default()
    })
}

fn recorded((step, moment): (u64, NetworkMoment)) -> (PathPoint, NetworkState) {
    let point = PathPoint {
        step,
        overlap_sq: moment.overlaps.overlap_sq(),
        norm: Some(moment.overlaps.norm()),
        error_sq: None,
        loss: None,
        time: None,
        risk: Some(moment.risk),
    };
    (point, NetworkState::from(&moment.overlaps))
}
