//! The result of one trial.

use serde::{Deserialize, Serialize};
use sindex_optim::{Outcome, Stop};

use crate::point::{Field, NetworkState, PathPoint};
use crate::settings::{EngineKind, Goal};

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

    /// Its value of `goal`.
    pub fn value_of(&self, goal: Goal) -> Option<f64> {
        match goal {
            Goal::OverlapSq => self.overlap_sq,
            Goal::Overlap => self.overlap,
            Goal::Risk => self.risk,
        }
    }

    /// Whether it ended at this `level` of `goal` or better; `None` if that is unknown. One that diverged did not.
    pub fn has_reached(&self, goal: Goal, level: f64) -> Option<bool> {
        if self.diverged() {
            return Some(false);
        }
        let value = self.value_of(goal)?;
        Some(if goal == Goal::Risk {
            value <= level
        } else {
            value >= level
        })
    }

    /// Where it has ended, without its θ and its path.
    pub(crate) fn end(&self) -> Self {
        Self {
            path: Vec::new(),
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
