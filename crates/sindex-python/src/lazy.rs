//! The lazy Gaussian design.

use std::sync::{Arc, Mutex, PoisonError};

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use sindex::cli::embed::thread_pool;
use sindex::lab::available_memory;
use sindex::model::{self, Design, GaussianModel, ModelError, Precision};

use crate::arrays::Floats;
use crate::waiting::{raised, wait_for};

/// Vectors of length n + d that a product takes as working space.
const WORKING_VECTORS: f64 = 8.0;

#[pyclass(frozen)]
pub(crate) struct LazyGaussian {
    matrix: Arc<Mutex<model::LazyGaussian>>,
    n: usize,
    d: usize,
    threads: Option<u16>,
}

/// A failed allocation would end the interpreter, so sizes are checked first.
fn shortage(vectors: f64, length: f64) -> Option<String> {
    let (needed, available) = (8e-9 * vectors * length, available_memory() as f64 / 1e9);
    (needed > available)
        .then(|| format!("this needs {needed:.1} GB of memory and {available:.1} GB is available; use a smaller size"))
}

#[pymethods]
impl LazyGaussian {
    #[new]
    fn new(n: usize, d: usize, seed: u64, is_single: bool, memory: f64, threads: Option<u16>) -> PyResult<Self> {
        if let Some(message) = shortage(WORKING_VECTORS, n as f64 + d as f64) {
            return Err(PyValueError::new_err(message));
        }
        let precision = if is_single { Precision::F32 } else { Precision::F64 };
        let budget = (memory * 1e9).min(0.8 * available_memory() as f64) as u64;
        let matrix = GaussianModel::new(n, d, seed)
            .and_then(|model| model.lazy(0, precision, budget))
            .map_err(raised)?;
        Ok(Self {
            matrix: Arc::new(Mutex::new(matrix)),
            n,
            d,
            threads,
        })
    }

    /// X, or Xᵀ, times each of the vectors that lie one after another in `vectors`.
    fn multiply<'py>(
        &self,
        py: Python<'py>,
        vectors: Floats<f64>,
        transposed: bool,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (from, to) = if transposed { (self.n, self.d) } else { (self.d, self.n) };
        let (matrix, threads, count) = (self.matrix.clone(), self.threads, vectors.as_ref().len() / from);
        if let Some(message) = (count > 1).then(|| shortage(count as f64, to as f64)).flatten() {
            return Err(PyMemoryError::new_err(message));
        }
        let products = wait_for(py, None, move |control| {
            let (mut products, pool) = (vec![0.0; count * to], thread_pool(threads).map_err(raised)?);
            for (vector, product) in vectors.as_ref().chunks(from).zip(products.chunks_mut(to)) {
                control.check().map_err(raised)?;
                let x = &mut *matrix.lock().unwrap_or_else(PoisonError::into_inner);
                match pool.install(|| {
                    if transposed {
                        x.mul_t(vector, product)
                    } else {
                        x.mul(vector, product)
                    }
                }) {
                    Err(error @ ModelError::Exhausted { .. }) => return Err(PyMemoryError::new_err(error.to_string())),
                    done => done.map_err(raised)?,
                }
            }
            Ok(products)
        })?;
        Ok(products.into_pyarray(py))
    }
}
