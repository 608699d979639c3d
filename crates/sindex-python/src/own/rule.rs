//! A step rule written in Python.

use std::sync::Arc;

use numpy::IntoPyArray;
use pyo3::prelude::*;
use sindex::optim::{Step, StepContext};

use crate::own::{entries_of, seed_from};
use crate::waiting::Caller;

/// The attributes of `sindex._steps.OwnRule`.
#[derive(FromPyObject)]
pub(crate) struct RuleSpec {
    pub(crate) name: String,
    fingerprint: String,
    adds_noise: bool,
    /// Makes the function that steps one trial, and holds its state.
    begin: Py<PyAny>,
}

#[derive(Clone)]
pub(crate) struct PythonRule {
    spec: Arc<RuleSpec>,
    caller: Caller,
    eta: f64,
    of_trial: Option<Arc<Py<PyAny>>>,
}

impl PythonRule {
    pub(crate) fn new(spec: Arc<RuleSpec>, eta: f64, caller: &Caller) -> Self {
        Self {
            spec,
            caller: caller.clone(),
            eta,
            of_trial: None,
        }
    }

    fn begin(&self, neurons: usize, seed: usize) -> Arc<Py<PyAny>> {
        let (spec, eta) = (self.spec.clone(), self.eta);
        Arc::new(self.caller.ask(move |py| spec.begin.call1(py, (eta, neurons, seed))))
    }
}

impl Step for PythonRule {
    fn prepare(&mut self, context: &StepContext) {
        self.of_trial = Some(self.begin(context.rows, seed_from(context.noise.clone())));
    }

    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        let step = self.of_trial.clone().unwrap_or_else(|| self.begin(1, 0));
        self.of_trial = Some(step.clone());

        let (before, gradient) = (theta.to_vec(), gradient.to_vec());
        let ask = move |py: Python| {
            entries_of(
                &step
                    .bind(py)
                    .call1((before.into_pyarray(py), gradient.into_pyarray(py)))?,
            )
        };
        for (entry, moved) in theta.iter_mut().zip(self.caller.ask(ask)) {
            *entry = moved;
        }
    }

    fn eta(&self) -> f64 {
        self.eta
    }

    fn adds_noise(&self) -> bool {
        self.spec.adds_noise
    }

    fn fingerprint(&self) -> Option<String> {
        Some(self.spec.fingerprint.clone())
    }
}
