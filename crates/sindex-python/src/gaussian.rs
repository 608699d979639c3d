//! The Gaussian designs that are not stored: lazy and fast.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError, TryLockError};

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::{PyMemoryError, PyRuntimeError};
use pyo3::prelude::*;
use sindex::data::{FreeMemory, available_memory};
use sindex::model::{Design, FastGaussian, GaussianModel, LazyGaussian, ModelError, Precision};

use crate::arrays::Floats;
use crate::errors::{raised, value_error};
use crate::waiting::wait_for;

/// Vectors of length n + d that a product takes as working space.
const WORKING_VECTORS: f64 = 8.0;
/// The share of the available memory that the matrix may take, which leaves the rest to the user's algorithm.
const MOST_MEMORY_SHARE: f64 = 0.8;
const BYTES_PER_GB: f64 = 1e9;

enum Kind {
    Lazy(Box<LazyGaussian>),
    Fast(FastGaussian),
}

impl Kind {
    fn design(&mut self) -> &mut dyn Design {
        match self {
            Self::Lazy(x) => &mut **x,
            Self::Fast(x) => x,
        }
    }

    /// Those that have been drawn on demand.
    fn directions(&self) -> usize {
        match self {
            Self::Lazy(x) => x.directions(),
            Self::Fast(_) => 0,
        }
    }
}

#[pyclass(frozen)]
pub(crate) struct Gaussian {
    matrix: Arc<Mutex<Kind>>,
    n: usize,
    d: usize,
    threads: Option<usize>,
    /// The process that used the matrix last.
    process: AtomicU32,
}

#[pymethods]
impl Gaussian {
    /// With a budget of `memory` GB it is lazy, and otherwise fast.
    #[new]
    fn new(
        n: usize,
        d: usize,
        seed: u64,
        is_single: bool,
        memory: Option<f64>,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        check_memory(WORKING_VECTORS * (n as f64 + d as f64)).map_err(value_error)?;

        let precision = if is_single { Precision::F32 } else { Precision::F64 };
        let model = GaussianModel::new(n, d, seed).map_err(value_error)?;
        let matrix = match memory {
            Some(memory) => {
                let budget = (memory * BYTES_PER_GB).min(MOST_MEMORY_SHARE * available_memory() as f64);
                Kind::Lazy(Box::new(model.lazy(0, precision, budget as u64).map_err(value_error)?))
            }
            None => Kind::Fast(model.fast(0, precision).map_err(value_error)?),
        };
        Ok(Self {
            matrix: Arc::new(Mutex::new(matrix)),
            n,
            d,
            threads,
            process: AtomicU32::new(std::process::id()),
        })
    }

    /// X, or Xᵀ, times each of the vectors that lie one after another in `vectors`, and whether that drew a new
    /// direction.
    fn multiply<'py>(
        &self,
        py: Python<'py>,
        vectors: Floats<f64>,
        transposed: bool,
    ) -> PyResult<(Bound<'py, PyArray1<f64>>, bool)> {
        let (vector_length, product_length) = if transposed { (self.n, self.d) } else { (self.d, self.n) };
        let count = vectors.as_ref().len() / vector_length;
        // A single product is part of the working space, which was checked at the start.
        if count > 1 {
            check_memory(count as f64 * product_length as f64).map_err(PyMemoryError::new_err)?;
        }

        self.check_not_abandoned()?;
        let matrix = self.matrix.clone();
        let (products, has_drawn) = wait_for(py, self.threads, None, move |control, _| {
            let mut products = vec![0.0; count * product_length];
            let mut has_drawn = false;
            let pairs = vectors
                .as_ref()
                .chunks(vector_length)
                .zip(products.chunks_mut(product_length));
            for (vector, product) in pairs {
                control.check().map_err(raised)?;
                let mut x = matrix.lock().unwrap_or_else(PoisonError::into_inner);
                let directions = x.directions();
                let multiplied = if transposed {
                    x.design().mul_t(vector, product)
                } else {
                    x.design().mul(vector, product)
                };
                multiplied.map_err(product_error)?;
                has_drawn |= x.directions() > directions;
            }
            Ok((products, has_drawn))
        })?;
        Ok((products.into_pyarray(py), has_drawn))
    }
}

impl Gaussian {
    /// A fork keeps only the thread that forked, so a product that another had begun would hold the lock for ever.
    fn check_not_abandoned(&self) -> PyResult<()> {
        let process = std::process::id();
        let is_first_use_here = self.process.load(Ordering::Relaxed) != process;
        if is_first_use_here && matches!(self.matrix.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(PyRuntimeError::new_err(
                "the process forked in the middle of a product with this matrix; make a new one here",
            ));
        }
        self.process.store(process, Ordering::Relaxed);
        Ok(())
    }
}

/// Refuses to hold this many floats if they do not fit, since a failed allocation would end the interpreter.
fn check_memory(floats: f64) -> Result<(), String> {
    let free = FreeMemory::now();
    let needed = floats * size_of::<f64>() as f64;
    let remedy = || format!("a size of {:.2e} times this would fit", free.bytes() as f64 / needed);
    free.check(needed, remedy).map_err(|error| error.to_string())
}

fn product_error(error: ModelError) -> PyErr {
    match error {
        ModelError::Exhausted { .. } => PyMemoryError::new_err(error.to_string()),
        _ => value_error(error),
    }
}
