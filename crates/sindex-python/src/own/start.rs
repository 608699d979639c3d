//! A start that is given in Python.

use std::sync::Arc;

use numpy::IntoPyArray;
use pyo3::prelude::*;
use sindex::data::FreeMemory;
use sindex::lab::{LabError, OwnStart, StartView};
use sindex::model::Design;

use crate::own::{entries_of, seed_from};
use crate::waiting::Caller;

/// The attributes of `sindex._steps.OwnStart`.
#[derive(FromPyObject)]
pub(crate) struct StartSpec {
    pub(crate) name: String,
    fingerprint: String,
    needs_x: bool,
    choose: Py<PyAny>,
}

#[derive(Clone)]
pub(crate) struct PythonStart {
    spec: Arc<StartSpec>,
    caller: Caller,
}

impl PythonStart {
    pub(crate) fn new(spec: StartSpec, caller: &Caller) -> Self {
        Self {
            spec: Arc::new(spec),
            caller: caller.clone(),
        }
    }
}

impl OwnStart for PythonStart {
    fn start(&self, view: StartView) -> Result<Vec<f64>, LabError> {
        let (spec, d, width, seed) = (self.spec.clone(), view.design.d(), view.width, seed_from(view.stream));
        let columns = spec.needs_x.then(|| columns_of(view.design)).transpose()?;
        let arrays = [columns, Some(view.labels.to_vec()), view.teacher.map(Vec::from)];

        Ok(self.caller.ask(move |py| {
            let [columns, labels, teacher] = arrays.map(|array| array.map(|entries| entries.into_pyarray(py)));
            entries_of(&spec.choose.bind(py).call1((d, width, seed, columns, labels, teacher))?)
        }))
    }

    fn fingerprint(&self) -> String {
        self.spec.fingerprint.clone()
    }
}

/// The entries of X, column by column.
fn columns_of(design: &mut dyn Design) -> Result<Vec<f64>, LabError> {
    /// Columns that share one pass over X.
    const AT_ONCE: usize = 64;

    let (n, d) = (design.n(), design.d());
    let bytes = n as f64 * d as f64 * size_of::<f64>() as f64;
    FreeMemory::now().check(bytes, || {
        "a start that takes `X` gets all its entries; use a smaller d".to_string()
    })?;

    let mut columns = vec![0.0; n * d];
    for (block, together) in columns.chunks_mut(AT_ONCE * n).enumerate() {
        let mut axes = vec![0.0; together.len() / n * d];
        for (place, axis) in axes.chunks_mut(d).enumerate() {
            axis[block * AT_ONCE + place] = 1.0;
        }
        design.mul(&axes, together)?;
    }
    Ok(columns)
}
