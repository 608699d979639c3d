//! A Python function with derivatives, evaluated for many rows in one call.

use std::array::from_fn;
use std::sync::Arc;

use numpy::{IntoPyArray, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::errors::value_error;
use crate::waiting::Caller;

/// The method `evaluate` of a `sindex._own.Function`.
#[derive(Debug, Clone)]
pub(super) struct Function {
    evaluate: Arc<Py<PyAny>>,
    caller: Caller,
}

impl Function {
    pub(super) fn new(evaluate: Py<PyAny>, caller: &Caller) -> Self {
        Self {
            evaluate: Arc::new(evaluate),
            caller: caller.clone(),
        }
    }

    /// The value and both derivatives for each row.
    pub(super) fn at_each(&self, arguments: &[&[f64]]) -> Vec<[f64; 3]> {
        let [values, first, second] = self.evaluate(arguments);
        (0..values.len())
            .map(|row| [values[row], first[row], second[row]])
            .collect()
    }

    /// The first `TERMS` of the values, the derivatives and the second derivatives. Only those are computed.
    ///
    /// Each of `arguments` has an entry for each row, and the shortest sets their number.
    pub(super) fn evaluate<const TERMS: usize>(&self, arguments: &[&[f64]]) -> [Vec<f64>; TERMS] {
        let rows = arguments.iter().map(|argument| argument.len()).min().unwrap_or(0);
        if rows == 0 {
            return from_fn(|_| Vec::new());
        }
        let arguments: Vec<Vec<f64>> = arguments.iter().map(|argument| argument[..rows].to_vec()).collect();

        let evaluate = self.evaluate.clone();
        self.caller.ask(move |py| {
            let arrays: Vec<_> = arguments
                .into_iter()
                .map(|argument| argument.into_pyarray(py))
                .collect();
            let table: PyReadonlyArray2<f64> = evaluate.bind(py).call1((TERMS, arrays))?.extract()?;

            let table = table.as_slice()?;
            if table.len() != TERMS * rows {
                return Err(value_error("the function gave too few values or too many"));
            }
            Ok(from_fn(|term| table[term * rows..][..rows].to_vec()))
        })
    }
}
