//! What every engine is told: the objective, when to stop and what to record.

use std::ops::ControlFlow;

use sindex_losses::{Geometry, Objective};
use sindex_model::ModelError;
use sindex_model::vector::normalize;

use crate::Point;

/// Why a run could not start.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum OptimError {
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error("the krylov engine needs a gradient that is linear in θ: the quadratic link with the correlation loss")]
    NotLinear,
    #[error("{what} must be a positive number, not {value}")]
    NotPositive { what: &'static str, value: f64 },
}

pub(crate) fn positive(what: &'static str, value: f64) -> Result<(), OptimError> {
    if value > 0.0 && value.is_finite() {
        Ok(())
    } else {
        Err(OptimError::NotPositive { what, value })
    }
}

/// When a run may end before its last step. A run that blows up always ends at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum StopRule {
    /// Take every step.
    Never,
    /// Stop once ‖gradient‖ ≤ 1e-9·‖θ‖ (3e-6 in single precision).
    Converged,
    /// Also stop once the means of overlap² over two successive windows are at least 0.3 and within 0.005, and
    /// those of ‖θ‖ within 0.5%. A window is 25/η steps, and at least 250. A trapped trial never settles.
    Settled,
}

impl std::fmt::Display for StopRule {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(match self {
            Self::Never => "never",
            Self::Converged => "converged",
            Self::Settled => "settled",
        })
    }
}

/// Sees each step of each trial, with θ where the engine holds it, and may cancel the trial.
pub type Observer<'a> = &'a (dyn Fn(usize, &Point, Option<&[f64]>) -> ControlFlow<()> + Sync);

/// The labels and start of one run, and the teacher to measure it against.
#[derive(Debug, Clone, Copy)]
pub struct Trial<'a> {
    pub(crate) labels: &'a [f64],
    pub(crate) start: &'a [f64],
    pub(crate) teacher: Option<&'a [f64]>,
}

impl<'a> Trial<'a> {
    /// A trial without a teacher. On the sphere only the start's direction counts.
    pub fn new(labels: &'a [f64], start: &'a [f64]) -> Self {
        Self {
            labels,
            start,
            teacher: None,
        }
    }

    /// The same, measured against `teacher`.
    pub fn with_teacher(self, teacher: &'a [f64]) -> Self {
        Self {
            teacher: Some(teacher),
            ..self
        }
    }

    /// θ₀, once the shapes are known to agree.
    pub(crate) fn checked_start(&self, n: usize, d: usize, geometry: Geometry) -> Result<Vec<f64>, OptimError> {
        ModelError::check_length("y", self.labels.len(), n)?;
        ModelError::check_length("the start", self.start.len(), d)?;
        ModelError::check_length("the teacher", self.teacher.map_or(d, <[f64]>::len), d)?;
        let mut start = self.start.to_vec();
        if geometry == Geometry::Sphere {
            positive("the norm of a start on the sphere", normalize(&mut start))?;
        }
        Ok(start)
    }
}

/// An objective with a step budget. Its methods are the engines.
#[derive(Clone, Copy)]
pub struct Optimizer<'a> {
    pub(crate) objective: Objective<'a>,
    pub(crate) steps: u64,
    pub(crate) rule: StopRule,
    pub(crate) target: Option<f64>,
    pub(crate) record_every: u64,
    pub(crate) up_to_sign: bool,
    pub(crate) observer: Option<Observer<'a>>,
}

impl<'a> Optimizer<'a> {
    /// Takes up to `steps` steps, stops on convergence and records no path.
    pub fn new(objective: Objective<'a>, steps: u64) -> Self {
        let up_to_sign = objective.link().is_even();
        Self {
            objective,
            steps,
            rule: StopRule::Converged,
            target: None,
            record_every: 0,
            up_to_sign,
            observer: None,
        }
    }

    /// Sets when a run may end early.
    pub fn with_stop(self, rule: StopRule) -> Self {
        Self { rule, ..self }
    }

    /// Also stops once overlap² is at least `overlap_sq`.
    pub fn with_stop_overlap(self, overlap_sq: f64) -> Self {
        Self {
            target: Some(overlap_sq),
            ..self
        }
    }

    /// Records the path every `steps` steps; 0 records none.
    pub fn with_record_every(self, steps: u64) -> Self {
        Self {
            record_every: steps,
            ..self
        }
    }

    /// Sets whether −θ* counts as θ*. By default it does when the student's link is even.
    pub fn with_sign_ambiguity(self, up_to_sign: bool) -> Self {
        Self { up_to_sign, ..self }
    }

    /// Shows each step to `observer`.
    pub fn with_observer(self, observer: Observer<'a>) -> Self {
        Self {
            observer: Some(observer),
            ..self
        }
    }
}
