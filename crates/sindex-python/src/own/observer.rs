//! A Python function that sees each recorded step.

use std::ops::ControlFlow;
use std::sync::Arc;

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use pythonize::pythonize;
use sindex::lab::{Iterate, PathPoint};

use crate::waiting::Caller;

/// An [`Iterate`] that can be sent to the waiting thread.
pub(super) struct OwnedIterate {
    trial: usize,
    point: PathPoint,
    theta: Vec<f64>,
    readout: Vec<f64>,
}

impl OwnedIterate {
    pub(super) fn of(iterate: &Iterate) -> Self {
        Self {
            trial: iterate.trial,
            point: iterate.point,
            theta: iterate.theta.to_vec(),
            readout: iterate.readout.to_vec(),
        }
    }

    /// What `sindex._iterate.iterate_of` takes.
    pub(super) fn into_parts(self, py: Python) -> PyResult<Bound<PyTuple>> {
        let point = pythonize(py, &self.point)?;
        (
            self.trial,
            point,
            self.theta.into_pyarray(py),
            self.readout.into_pyarray(py),
        )
            .into_pyobject(py)
    }
}

/// Calls `callback` with each iterate's parts, and ends the trial if that is true.
pub(crate) fn observer(
    callback: Py<PyAny>,
    caller: Caller,
) -> impl Fn(&Iterate) -> ControlFlow<()> + Send + Sync + 'static {
    let callback = Arc::new(callback);
    move |iterate| {
        let (callback, iterate) = (callback.clone(), OwnedIterate::of(iterate));
        let should_stop = caller.ask(move |py| callback.bind(py).call1((iterate.into_parts(py)?,))?.is_truthy());
        if should_stop {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}
