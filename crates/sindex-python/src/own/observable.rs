//! An observable written in Python.

use std::sync::Arc;

use numpy::IntoPyArray;
use pyo3::prelude::*;
use sindex::lab::{LabError, Observable, View};

use crate::own::observer::OwnedIterate;
use crate::waiting::Caller;

/// The attributes of `sindex._steps.OwnObservable`.
#[derive(FromPyObject)]
pub(crate) struct ObservableSpec {
    pub(crate) name: String,
    fingerprint: String,
    measure: Py<PyAny>,
}

#[derive(Clone)]
pub(crate) struct PythonObservable {
    spec: Arc<ObservableSpec>,
    caller: Caller,
}

impl PythonObservable {
    pub(crate) fn new(spec: ObservableSpec, caller: &Caller) -> Self {
        Self {
            spec: Arc::new(spec),
            caller: caller.clone(),
        }
    }
}

impl Observable for PythonObservable {
    fn measure(&mut self, view: &mut View) -> Result<Vec<Option<f64>>, LabError> {
        let (spec, iterate) = (self.spec.clone(), OwnedIterate::of(&view.iterate));
        let teacher = view.teacher.map(Vec::from);
        let value = self.caller.ask(move |py| {
            let arguments = (iterate.into_parts(py)?, teacher.map(|teacher| teacher.into_pyarray(py)));
            spec.measure.bind(py).call1(arguments)?.extract()
        });
        Ok(vec![value])
    }

    fn fingerprint(&self) -> String {
        self.spec.fingerprint.clone()
    }
}
