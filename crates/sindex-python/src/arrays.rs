//! NumPy's memory as the engines' matrices, and results as NumPy arrays, both without a copy.

use std::marker::PhantomData;

use bytemuck::Pod;
use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::prelude::*;
use pyo3_bytes::PyBytes;
use sindex::data::{DataError, Dataset};
use sindex::io::Array;
use sindex::model::{Matrix, ModelError};

use crate::annotations::Annotated;
use crate::errors::value_error;

/// Floats in a Python buffer, which stays alive as long as this does.
pub(crate) struct Floats<T>(PyBytes, PhantomData<T>);

impl<T: Pod> FromPyObject<'_, '_> for Floats<T> {
    type Error = PyErr;

    fn extract(buffer: Borrowed<PyAny>) -> PyResult<Self> {
        let bytes: PyBytes = buffer.extract()?;
        // An empty buffer may lie at any address.
        let is_aligned = bytemuck::try_cast_slice::<u8, T>(bytes.as_ref()).is_ok();
        if !is_aligned && !bytes.as_slice().is_empty() {
            return Err(value_error("the buffer does not hold aligned floats"));
        }
        Ok(Self(bytes, PhantomData))
    }
}

impl<T: Pod> Floats<T> {
    pub(crate) fn to_vec(&self) -> Vec<T> {
        self.as_ref().to_vec()
    }
}

impl<T: Pod> AsRef<[T]> for Floats<T> {
    fn as_ref(&self) -> &[T] {
        bytemuck::try_cast_slice(self.0.as_ref()).unwrap_or_default()
    }
}

/// The entries of X, as a dict whose one key names their precision.
#[derive(FromPyObject)]
enum Entries {
    Double {
        #[pyo3(item)]
        float64: Floats<f64>,
    },
    Single {
        #[pyo3(item)]
        float32: Floats<f32>,
    },
}

impl Entries {
    fn into_matrix(self, rows: usize, columns: usize) -> Result<Matrix<'static>, ModelError> {
        match self {
            Self::Double { float64 } => Matrix::from_f64(rows, columns, float64),
            Self::Single { float32 } => Matrix::from_f32(rows, columns, float32),
        }
    }
}

/// The attributes of `sindex._arrays.Rows`.
#[derive(FromPyObject)]
pub(crate) struct Rows {
    shape: (usize, usize),
    is_column_major: bool,
    entries: Entries,
}

impl Rows {
    pub(crate) fn into_matrix(self) -> Result<Matrix<'static>, ModelError> {
        // A matrix that lies column by column is the transpose of one that lies row by row.
        let (n, d) = self.shape;
        if self.is_column_major {
            return Ok(self.entries.into_matrix(d, n)?.transposed());
        }
        self.entries.into_matrix(n, d)
    }
}

/// The attributes of `sindex._arrays.Data`.
#[derive(FromPyObject)]
pub(crate) struct Data {
    x: Rows,
    y: Floats<f64>,
    target: Option<String>,
    annotations: Annotated<Floats<f64>>,
    theta_star: Option<Floats<f64>>,
    /// A `theta_star` of several rows.
    directions: Option<Floats<f64>>,
    theta0: Option<Floats<f64>>,
    columns: Option<Vec<String>>,
    /// The link and the noise of a sample.
    drawn_with: Option<(String, f64)>,
}

impl Data {
    pub(crate) fn into_dataset(self) -> Result<Dataset, DataError> {
        let mut data = Dataset::new(self.x.into_matrix()?, self.y.to_vec())?;
        if let Some(name) = self.target {
            data = data.with_target(name);
        }
        for (annotation, values) in self.annotations.0 {
            data = data.with_annotation(annotation, values.to_vec())?;
        }
        if let Some(teacher) = self.theta_star {
            data = data.with_teacher(teacher.to_vec())?;
        }
        if let Some(directions) = self.directions {
            data = data.with_directions(directions.to_vec())?;
        }
        if let Some(start) = self.theta0 {
            data = data.with_start(start.to_vec())?;
        }
        if let Some(names) = self.columns {
            data = data.with_columns(names)?;
        }
        if let Some((link, noise)) = self.drawn_with {
            data = data.drawn_with(link, noise);
        }
        Ok(data)
    }
}

pub(crate) fn to_numpy(py: Python, array: Array) -> PyResult<Bound<PyAny>> {
    let shape = array.shape().to_vec();
    let flat = array.into_values().into_f64().into_pyarray(py);
    Ok(flat.reshape(shape)?.into_any())
}
