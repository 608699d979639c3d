//! A loss written in Python.

use pyo3::prelude::*;
use sindex::losses::RowLoss;

use crate::own::function::Function;
use crate::waiting::Caller;

/// The attributes of `sindex._own.OwnLoss`.
#[derive(FromPyObject)]
pub(crate) struct LossSpec {
    pub(crate) name: String,
    evaluate: Py<PyAny>,
}

#[derive(Debug, Clone)]
pub(crate) struct PythonLoss(Function);

impl PythonLoss {
    pub(crate) fn new(spec: LossSpec, caller: &Caller) -> Self {
        Self(Function::new(spec.evaluate, caller))
    }
}

impl RowLoss for PythonLoss {
    fn at(&self, prediction: f64, label: f64) -> [f64; 3] {
        self.at_each(&[prediction], &[label])[0]
    }

    fn is_costly_to_call(&self) -> bool {
        true
    }

    fn at_each(&self, predictions: &[f64], labels: &[f64]) -> Vec<[f64; 3]> {
        self.0.at_each(&[predictions, labels])
    }

    fn block(&self, values: &mut [f64], slopes: &[f64], labels: &[f64], weights: &mut [f64]) {
        let rows = values.len().min(slopes.len()).min(labels.len()).min(weights.len());
        let [losses, derivatives] = self.0.evaluate(&[&values[..rows], labels]);

        values[..rows].copy_from_slice(&losses);
        for ((weight, derivative), slope) in weights.iter_mut().zip(derivatives).zip(slopes) {
            *weight = derivative * slope;
        }
    }
}
