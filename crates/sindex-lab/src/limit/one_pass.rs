//! The path that one-pass SGD on a network follows as d grows: that of Saad and Solla.

use std::ops::ControlFlow;

use sindex_losses::Geometry;
use sindex_network::Overlaps;
use sindex_theory::{NetworkMoment, SaadSolla};

use super::end::PathEnd;
use super::path::MeanFieldPath;
use crate::control::Control;
use crate::error::LabError;
use crate::point::{NetworkState, PathPoint};
use crate::settings::{Registry, Resolved};

/// More than a picture resolves.
const POINTS: u64 = 200;
/// The solver's steps times the neurons and the repeats, which bounds its time to about ten seconds.
const MOST_WORK: u64 = 3000;

const UNDERSTANDS: &[&str] = &["indices", "width", "readout", "eta_readout", "weight_decay", "repeat"];

/// Whether these settings have such a path. The equations call the student and the loss too often for costly ones.
pub(super) fn serves(settings: &Resolved, registry: &Registry) -> bool {
    let is_quick = || -> Result<bool, LabError> {
        Ok(!registry.find_teacher(&settings.link)?.is_opaque()
            && !registry.find_link(&settings.student)?.is_costly_to_call()
            && !registry.find_loss(&settings.loss_name())?.rows.is_costly_to_call())
    };
    let is_understood = settings.data.is_none() && settings.options_set().first_beyond(UNDERSTANDS).is_none();
    settings.is_network() && settings.passes == Some(1) && is_understood && is_quick().unwrap_or(false)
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

    let d = settings.d as f64;
    let mut equations = SaadSolla::new(&teacher, &*student, settings.eta.unwrap_or_default() * d)
        .with_loss_slope(&loss_slope)
        .with_readout_rate(settings.eta_readout * d)
        .with_noise(settings.noise)
        .with_weight_decay(settings.weight_decay)
        .with_batch(settings.batch.unwrap_or(1) as u64)
        .with_repeat(settings.repeat as u64);
    if settings.geometry == Geometry::Sphere {
        equations = equations.on_spheres();
    }

    let mut steps: Vec<u64> = (0..=POINTS).map(|point| point * last / POINTS).collect();
    steps.dedup();
    let times: Vec<f64> = steps.iter().map(|&step| step as f64 / d).collect();

    let most_attempts = MOST_WORK / (settings.width * settings.repeat) as u64;
    let watch = |attempts| {
        if attempts > most_attempts {
            ControlFlow::Break(())
        } else {
            control.flow()
        }
    };
    let path = equations.follow(&Overlaps::new(&start.m, &start.q, &start.readout)?, &times, watch)?;
    control.check()?;

    let (points, network_path) = steps.into_iter().zip(path.moments).map(recorded).unzip();
    Ok(MeanFieldPath {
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
