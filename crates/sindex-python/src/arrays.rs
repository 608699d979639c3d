//! NumPy's memory as the engines' matrices, and results as NumPy arrays, both without a copy.

use std::marker::PhantomData;

use bytemuck::Pod;
use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3_bytes::PyBytes;
use sindex::io::Array;
use sindex::lab::Dataset;
use sindex::model::Matrix;

use crate::waiting::raised;

/// Floats in a Python buffer, which stays alive as long as this does.
pub(crate) struct Floats<T>(PyBytes, PhantomData<T>);

impl<T: Pod> FromPyObject<'_, '_> for Floats<T> {
    type Error = PyErr;

    fn extract(buffer: Borrowed<PyAny>) -> PyResult<Self> {
        let bytes: PyBytes = buffer.extract()?;
        match bytemuck::try_cast_slice::<u8, T>(bytes.as_ref()) {
            Err(_) if !bytes.as_slice().is_empty() => {
                Err(PyValueError::new_err("the buffer does not hold aligned floats"))
            }
            _ => Ok(Self(bytes, PhantomData)),
        }
    }
}

impl<T: Pod> AsRef<[T]> for Floats<T> {
    fn as_ref(&self) -> &[T] {
        bytemuck::try_cast_slice(self.0.as_ref()).unwrap_or_default()
    }
}

/// The attributes of `sindex._arrays.Data`.
#[derive(FromPyObject)]
pub(crate) struct Data {
    shape: (usize, usize),
    is_column_major: bool,
    x64: Option<Floats<f64>>,
    x32: Option<Floats<f32>>,
    y: Floats<f64>,
    theta_star: Option<Floats<f64>>,
    theta0: Option<Floats<f64>>,
    columns: Option<Vec<String>>,
}

impl Data {
    pub(crate) fn into_dataset(self) -> PyResult<Dataset> {
        let (n, d) = self.shape;
        let (runs, length) = if self.is_column_major { (d, n) } else { (n, d) };
        let x = match (self.x64, self.x32) {
            (Some(entries), _) => Matrix::from_f64(runs, length, entries),
            (_, Some(entries)) => Matrix::from_f32(runs, length, entries),
            _ => Matrix::from_f64(runs, length, []),
        };
        let x = x
            .map(|x| if self.is_column_major { x.transposed() } else { x })
            .map_err(raised)?;
        let owned = |floats: Floats<f64>| floats.as_ref().to_vec();
        Dataset::new(x, owned(self.y))
            .and_then(|data| {
                self.theta_star
                    .map(owned)
                    .into_iter()
                    .try_fold(data, Dataset::with_teacher)
            })
            .and_then(|data| self.theta0.map(owned).into_iter().try_fold(data, Dataset::with_start))
            .and_then(|data| self.columns.into_iter().try_fold(data, Dataset::with_columns))
            .map_err(raised)
    }
}

pub(crate) fn to_numpy(py: Python, array: Array) -> PyResult<Bound<PyAny>> {
    let shape = array.shape().to_vec();
    Ok(array
        .into_values()
        .into_f64()
        .into_pyarray(py)
        .reshape(shape)?
        .into_any())
}
