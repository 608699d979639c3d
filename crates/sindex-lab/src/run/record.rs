//! The result of one trial.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use sindex_optim::{Outcome, Stop};

use crate::point::{Field, NetworkState, PathPoint};
use crate::settings::{EngineKind, Goal, Resolved};

/// How one trial ended. A value is `None` where it is unknown or has overflowed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TrialResult {
    /// The trial's index.
    pub trial: usize,
    /// The cosine with θ*, with its sign. Sweeps of format 1 did not store it.
    #[serde(default)]
    pub overlap: Option<f64>,
    /// The squared cosine with θ*, or the mean of a network's `cosines_sq`.
    pub overlap_sq: Option<f64>,
    /// ‖θ‖, or the root mean square length of a network's neurons.
    pub norm: Option<f64>,
    /// ‖θ − θ*‖², up to sign for an even link.
    pub error_sq: Option<f64>,
    /// The empirical loss.
    pub loss: Option<f64>,
    /// The steps taken.
    pub steps: u64,
    /// Why it ended: [`TrialResult::stop_reason`] by name.
    pub stop: String,
    /// The engine that ran it.
    pub engine: EngineKind,
    /// ½·E(f − g)², without the noise. It is unknown on a user's data.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub risk: Option<f64>,
    /// Where a network has ended.
    #[serde(flatten)]
    pub network: Option<NetworkState>,
    /// The results of the setting `observe`, by name.
    #[serde(flatten)]
    pub observed: BTreeMap<String, Option<f64>>,
    /// The same at each point of the path.
    #[serde(skip)]
    pub observed_path: BTreeMap<String, Vec<Option<f64>>>,
    /// At d = ∞, the same repeat on fewer rows, with its path at the points of this one's.
    #[serde(skip)]
    pub coarse: Option<Box<TrialResult>>,
    /// The recorded path.
    #[serde(skip)]
    pub path: Vec<PathPoint>,
    /// A network's state at each point of the path.
    #[serde(skip)]
    pub network_path: Vec<NetworkState>,
    /// The last iterate, or the rows of a network's W; empty in a sweep.
    #[serde(skip)]
    pub theta: Vec<f64>,
}

impl TrialResult {
    /// The numeric results, by name.
    pub const FIELDS: &[(&str, Field<Self>)] = &[
        ("overlap_sq", |trial| trial.overlap_sq),
        ("norm", |trial| trial.norm),
        ("error_sq", |trial| trial.error_sq),
        ("loss", |trial| trial.loss),
        ("steps", |trial| Some(trial.steps as f64)),
        ("overlap", |trial| trial.overlap),
    ];

    pub(crate) fn new(trial: usize, engine: EngineKind, outcome: Outcome) -> Self {
        let last = PathPoint::from(outcome.last);
        Self {
            trial,
            overlap: outcome.last.overlap.filter(|overlap| overlap.is_finite()),
            overlap_sq: last.overlap_sq,
            norm: last.norm,
            error_sq: last.error_sq,
            loss: last.loss,
            steps: last.step,
            stop: outcome.stop.name().into(),
            engine,
            risk: None,
            observed: BTreeMap::new(),
            observed_path: BTreeMap::new(),
            coarse: None,
            network: outcome.overlaps.as_ref().map(NetworkState::from),
            network_path: outcome.overlaps_path.iter().map(NetworkState::from).collect(),
            path: outcome.path.into_iter().map(PathPoint::from).collect(),
            theta: outcome.theta,
        }
    }

    /// Why it ended; `None` for a reason that a later version stored.
    pub fn stop_reason(&self) -> Option<Stop> {
        Stop::from_name(&self.stop)
    }

    /// One of the [`FIELDS`](Self::FIELDS), the risk, or a result that was observed, by name.
    pub fn value(&self, name: &str) -> Option<f64> {
        match Self::FIELDS.iter().find(|(known, _)| *known == name) {
            Some((_, field)) => field(self),
            None if name == "risk" => self.risk,
            None => *self.observed.get(name)?,
        }
    }

    /// The same at the point of its path with this `index`.
    pub fn value_along(&self, index: usize, name: &str) -> Option<f64> {
        match self.observed_path.get(name) {
            Some(values) => *values.get(index)?,
            None => self.path.get(index)?.value(name),
        }
    }

    /// The same at any [position](PathPoint::position) up to its last, on the line between the two nearest points.
    pub(crate) fn value_at(&self, position: f64, name: &str) -> Option<f64> {
        let next = self.path.partition_point(|point| point.position() < position);
        let (after, value) = (self.path.get(next)?.position(), self.value_along(next, name)?);
        let Some(before) = self.path[..next].last().filter(|_| after > position) else {
            return Some(value);
        };
        let share = (position - before.position()) / (after - before.position());
        Some((1.0 - share) * self.value_along(next - 1, name)? + share * value)
    }

    /// Whether it ended at the setting `success`, or better; `None` if that is unknown. One that diverged did not.
    pub fn has_succeeded(&self, settings: &Resolved) -> Option<bool> {
        if self.diverged() {
            return Some(false);
        }
        let level = settings.success;
        Some(match settings.goal {
            Goal::OverlapSq => self.overlap_sq? >= level,
            Goal::Overlap => self.overlap? >= level,
            Goal::Risk => self.risk? <= level,
            Goal::Observed => self.value(&settings.goal_name())? > level,
        })
    }

    /// Where it has ended, without its θ and its path.
    pub(crate) fn end(&self) -> Self {
        Self {
            path: Vec::new(),
            observed_path: BTreeMap::new(),
            coarse: None,
            network_path: Vec::new(),
            theta: Vec::new(),
            ..self.clone()
        }
    }

    /// Whether the step was too large. Such trials are counted, and kept out of means.
    pub fn diverged(&self) -> bool {
        self.stop_reason() == Some(Stop::Diverged)
    }
}

/// The results that any of these `trials` has observed, in alphabetical order.
pub(crate) fn observed_names<'a>(trials: impl IntoIterator<Item = &'a TrialResult>) -> Vec<&'a str> {
    let names = trials.into_iter().flat_map(|trial| trial.observed.keys());
    names.map(String::as_str).collect::<BTreeSet<_>>().into_iter().collect()
}
