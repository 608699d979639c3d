//! What an observable provides, and what it is shown.

use std::sync::Arc;

use sindex_losses::Objective;
use sindex_model::Design;

use super::training_loss::TrainingLoss;
use crate::error::LabError;
use crate::point::Iterate;

/// What an observable must be shown. Each includes those before it, and rules out more engines and designs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Needs {
    /// θ and θ* in any orthonormal coordinates.
    Angles,
    /// Their own entries.
    Entries,
    /// Products with X.
    Rows,
}

/// Numbers that are measured at each recorded step of a trial, and at its end. Each trial has its own, so it may keep state.
///
/// ```
/// use sindex_lab::{Control, LabError, Observable, Registry, Settings, View};
///
/// /// The largest entry of θ, by size.
/// struct Peak;
///
/// impl Observable for Peak {
///     fn measure(&mut self, view: &mut View) -> Result<Vec<Option<f64>>, LabError> {
///         Ok(vec![view.iterate.theta.iter().map(|entry| entry.abs()).reduce(f64::max)])
///     }
/// }
///
/// let settings = Settings::new().with_registry(&Registry::builtin().observable("peak", |_| Peak));
/// let trials = settings.with("observe", "peak")?.with("d", 16)?.resolve()?.execute(&Control::new())?;
/// assert!(trials[0].value("peak").is_some_and(|peak| (0.25..1.0).contains(&peak)));
/// # Ok::<(), LabError>(())
/// ```
pub trait Observable: Send {
    /// A value for each of its results; `None` where there is none.
    fn measure(&mut self, view: &mut View) -> Result<Vec<Option<f64>>, LabError>;

    /// The names of its results, given its own. That has `_` for `-` and `:`.
    fn results(&self, name: &str) -> Vec<String> {
        vec![name.into()]
    }

    /// What it must be shown.
    fn needs(&self) -> Needs {
        Needs::Entries
    }

    /// A step that it must also be shown, whether or not that is recorded.
    fn marked_step(&self) -> Option<u64> {
        None
    }

    /// Text that changes with its definition, so that a sweep's folder does not mix the trials of two.
    fn fingerprint(&self) -> String {
        String::new()
    }
}

/// A trial at one step.
pub struct View<'a> {
    /// Its state, with θ.
    pub iterate: Iterate<'a>,
    /// θ*, or the teacher's directions one after another, if known. It is 0 where d = ∞ holds the overlap at 0.
    pub teacher: Option<&'a [f64]>,
    /// The labels y.
    pub labels: &'a [f64],
    /// θ as the engine holds it: with a network's readout at its end.
    pub(crate) parameters: &'a [f64],
    /// Each row's ⟨x, θ*⟩ if the teacher is hidden, and otherwise empty.
    pub(crate) hidden_fields: &'a [f64],
    pub(crate) loss: TrainingLoss<'a>,
    pub(crate) design: Option<&'a mut dyn Design>,
}

impl<'a> View<'a> {
    /// X, for an observable that [needs](Observable::needs) [`Needs::Rows`].
    pub fn design(&mut self) -> Result<&mut dyn Design, LabError> {
        match &mut self.design {
            Some(design) => Ok(*design),
            None => Err(LabError::setting(
                "observe",
                "an observable that uses X must say that it needs Rows",
            )),
        }
    }

    /// X times each of some `vectors`, one after another.
    pub fn fields_of(&mut self, vectors: &[f64]) -> Result<Vec<f64>, LabError> {
        let design = self.design()?;
        let mut fields = vec![0.0; vectors.len() / design.d() * design.n()];
        design.mul(vectors, &mut fields)?;
        Ok(fields)
    }

    /// The student's link, with the loss of a row.
    pub fn objective(&self) -> Objective<'a> {
        self.loss.objective
    }
}

pub(crate) type MakeObservable = dyn Fn() -> Box<dyn Observable> + Send + Sync;

/// An observable that settings named.
#[derive(Clone)]
pub(crate) struct Watched {
    pub(crate) results: Vec<String>,
    pub(crate) needs: Needs,
    pub(crate) marked_step: Option<u64>,
    pub(crate) fingerprint: String,
    pub(crate) make: Arc<MakeObservable>,
}

impl Watched {
    pub(crate) fn new(name: &str, make: Arc<MakeObservable>) -> Self {
        let sample = make();
        Self {
            results: sample.results(&name.replace(['-', ':'], "_")),
            needs: sample.needs(),
            marked_step: sample.marked_step(),
            fingerprint: sample.fingerprint(),
            make,
        }
    }
}
