//! Errors as Python's exceptions.

use pyo3::PyErr;
use pyo3::exceptions::{PyOSError, PyValueError};
use sindex::commands::CommandError;

use crate::spelling::with_keywords;

/// `ValueError` if the request was at fault, and `OSError` if the machine was.
pub(crate) fn raised(error: impl Into<CommandError>) -> PyErr {
    let error = error.into();
    let message = with_keywords(&error.to_string());
    if error.is_bad_input() {
        value_error(message)
    } else {
        PyOSError::new_err(message)
    }
}

pub(crate) fn value_error(message: impl ToString) -> PyErr {
    PyValueError::new_err(message.to_string())
}
