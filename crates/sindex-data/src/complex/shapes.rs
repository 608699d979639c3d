//! The shapes and the entries of tensors, as the checks need them.

use sindex_io::{Entries, Tensor};

use crate::error::DataError;

/// A label such as z·z̄ is stored as complex, with an imaginary part below this share of it.
const ROUNDING: f64 = 1e-6;

/// A shape as a message gives it.
pub(super) fn spelled(shape: &[usize]) -> String {
    let sizes: Vec<String> = shape.iter().map(usize::to_string).collect();
    if sizes.is_empty() {
        "one number".into()
    } else {
        sizes.join(" × ")
    }
}

/// MATLAB stores a vector as a matrix, and one frame is a stack of one.
pub(super) fn squeezed(shape: &[usize]) -> Vec<usize> {
    shape.iter().copied().filter(|&size| size != 1).collect()
}

pub(super) fn real_entries(name: &'static str, tensor: Tensor) -> Result<Vec<f64>, DataError> {
    match tensor.into_entries() {
        Entries::Real(values) => Ok(values),
        Entries::Complex(values) if values.iter().all(|value| value.im.abs() <= ROUNDING * value.re.abs()) => {
            Ok(values.iter().map(|value| value.re).collect())
        }
        Entries::Complex(_) => Err(DataError::setting(
            name,
            "is complex, and must be real; for intensities give |z|²",
        )),
    }
}

pub(super) fn check_finite(name: &'static str, tensor: &Tensor) -> Result<(), DataError> {
    tensor
        .check_finite(name)
        .map_err(|fault| DataError::setting("data", fault))
}
