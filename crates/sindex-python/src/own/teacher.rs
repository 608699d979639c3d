//! A teacher of several indices, written in Python.

use std::sync::Arc;

use numpy::IntoPyArray;
use pyo3::prelude::*;

use crate::own::entries_of;
use crate::waiting::Caller;

/// The attributes of `sindex._own.OwnTeacher`.
#[derive(FromPyObject)]
pub(crate) struct TeacherSpec {
    pub(crate) name: String,
    pub(crate) indices: usize,
    labels: Py<PyAny>,
}

/// The function that a registry takes.
pub(crate) fn labeller(
    spec: TeacherSpec,
    caller: &Caller,
) -> impl Fn(&[f64]) -> Vec<f64> + Clone + Send + Sync + use<> {
    let (labels, caller) = (Arc::new(spec.labels), caller.clone());
    move |fields| {
        let (labels, fields) = (labels.clone(), fields.to_vec());
        caller.ask(move |py| entries_of(&labels.bind(py).call1((fields.into_pyarray(py),))?))
    }
}
