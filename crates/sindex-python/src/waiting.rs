//! Running work on its own thread, while Python's threads run and its signals are answered.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use sindex::cli::embed::Failure;
use sindex::lab::Control;

const POLL: Duration = Duration::from_millis(50);
/// How long cancelled work gets to end. A step that cannot be cut short then ends unattended.
const GRACE: Duration = Duration::from_millis(300);

pub(crate) fn raised(failure: impl Into<Failure>) -> PyErr {
    match failure.into() {
        Failure {
            message,
            is_bad_input: true,
        } => PyValueError::new_err(message),
        Failure { message, .. } => PyOSError::new_err(message),
    }
}

/// Waits for `work`, and shows `progress` the share that is done. Ctrl-C, or an error in `progress`, cancels it.
pub(crate) fn wait_for<T: Send + 'static>(
    py: Python,
    progress: Option<&Bound<PyAny>>,
    work: impl FnOnce(&Control) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    let (control, (sender, receiver)) = (Arc::new(Control::new()), channel());
    let (shared, receiver) = (control.clone(), Mutex::new(receiver));
    std::thread::Builder::new()
        .stack_size(16 << 20)
        .spawn(move || sender.send(work(&shared)).ok())?;
    let wait = |time: Duration| {
        py.detach(|| {
            receiver
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .recv_timeout(time)
        })
    };
    loop {
        match wait(POLL) {
            Ok(result) => return result,
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err(
                    "sindex met a fault of its own; please report it",
                ));
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        let report = || {
            progress
                .map(|progress| progress.call1((control.fraction(),)))
                .transpose()
        };
        if let Err(interruption) = py.check_signals().and_then(|()| report()) {
            control.cancel();
            let _ = wait(GRACE);
            return Err(interruption);
        }
    }
}
