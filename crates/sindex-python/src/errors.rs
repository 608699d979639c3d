//! Errors as Python's exceptions.

use pyo3::PyErr;
use pyo3::exceptions::{PyOSError, PyValueError};
use sindex::commands::CommandError;

/// `ValueError` if the request was at fault, and `OSError` if the machine was.
pub(crate) fn raised(error: impl Into<CommandError>) -> PyErr {
    let error = error.into();
    if error.is_bad_input() {
        value_error(error)
    } else {
        PyOSError::new_err(error.to_string())
    }
}

pub(crate) fn value_error(message: impl ToString) -> PyErr {
    PyValueError::new_err(message.to_string())
}
