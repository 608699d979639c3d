//! A Python object's two products as an X.

use std::sync::Arc;

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use sindex::phase::{Complex, Operator};

use crate::errors::value_error;
use crate::waiting::Caller;

/// The attributes of `sindex._complex.Products`.
#[derive(FromPyObject)]
pub(crate) struct OperatorSpec {
    shape: (usize, usize),
    forward: Py<PyAny>,
    adjoint: Py<PyAny>,
}

pub(crate) struct PythonOperator {
    shape: (usize, usize),
    forward: Arc<Py<PyAny>>,
    adjoint: Arc<Py<PyAny>>,
    caller: Caller,
}

impl PythonOperator {
    pub(crate) fn new(spec: OperatorSpec, caller: &Caller) -> Self {
        Self {
            shape: spec.shape,
            forward: Arc::new(spec.forward),
            adjoint: Arc::new(spec.adjoint),
            caller: caller.clone(),
        }
    }

    fn call(&self, product: &Arc<Py<PyAny>>, vector: &[Complex], image: &mut [Complex]) {
        let (product, vector, length) = (product.clone(), vector.to_vec(), image.len());
        image.copy_from_slice(&self.caller.ask(move |py| {
            let found: PyReadonlyArray1<Complex> = product.bind(py).call1((vector.into_pyarray(py),))?.extract()?;
            match found.as_slice()? {
                found if found.len() == length => Ok(found.to_vec()),
                found => Err(value_error(format!(
                    "the operator gave {} entries where its shape says {length}",
                    found.len()
                ))),
            }
        }));
    }
}

impl Operator for PythonOperator {
    fn shape(&self) -> (usize, usize) {
        self.shape
    }

    fn forward(&self, theta: &[Complex], z: &mut [Complex]) {
        self.call(&self.forward, theta, z);
    }

    fn adjoint(&self, z: &[Complex], theta: &mut [Complex]) {
        self.call(&self.adjoint, z, theta);
    }
}
