//! A Python function that sees each recorded step.

use std::ops::ControlFlow;
use std::sync::Arc;

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pythonize::pythonize;
use sindex::lab::Iterate;

use crate::waiting::Caller;

/// Calls `callback(trial, point, theta, readout)`, and ends the trial if that is true.
pub(crate) fn observer(
    callback: Py<PyAny>,
    caller: Caller,
) -> impl Fn(&Iterate) -> ControlFlow<()> + Send + Sync + 'static {
    let callback = Arc::new(callback);
    move |iterate| {
        let callback = callback.clone();
        let trial = iterate.trial;
        let point = iterate.point;
        let theta = iterate.theta.to_vec();
        let readout = iterate.readout.to_vec();

        let should_stop = caller.ask(move |py| {
            let arguments = (
                trial,
                pythonize(py, &point)?,
                theta.into_pyarray(py),
                readout.into_pyarray(py),
            );
            callback.bind(py).call1(arguments)?.is_truthy()
        });
        if should_stop {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}
