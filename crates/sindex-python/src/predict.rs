//! A stored fit, applied to new rows.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pythonize::depythonize;
use sindex::fit::{Predictor, Spline};
use sindex::links::{self, Link};

use crate::arrays::{Floats, Rows};
use crate::errors::value_error;
use crate::own::link::{LinkSpec, PythonLink};
use crate::waiting::wait_for;

/// A product of X with one vector gains little from more.
const THREADS: Option<usize> = Some(1);

/// The numbers of a fit.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Coefficients {
    theta: Floats<f64>,
    intercept: f64,
    offset: f64,
}

impl Coefficients {
    fn predict(self, link: Arc<dyn Link>, rows: Rows) -> PyResult<Vec<f64>> {
        let predictor = Predictor::new(link, self.theta.to_vec())
            .with_intercept(self.intercept)
            .with_offset(self.offset);
        let x = rows.into_matrix().map_err(value_error)?;
        Ok(predictor.predict(&x).map_err(value_error)?.y)
    }
}

#[derive(FromPyObject)]
pub(crate) enum FittedLink<'py> {
    Spelled(String),
    Own(LinkSpec),
    /// The `spline` of a fit's JSON.
    Learned(Bound<'py, PyAny>),
}

/// The label of each row.
#[pyfunction]
pub(crate) fn predict<'py>(
    py: Python<'py>,
    link: FittedLink,
    coefficients: Coefficients,
    rows: Rows,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let labels = match link {
        FittedLink::Spelled(spelling) => {
            let link = links::parse(&spelling).map_err(value_error)?;
            py.detach(|| coefficients.predict(link, rows))
        }
        FittedLink::Learned(spline) => {
            let link = Arc::new(depythonize::<Spline>(&spline).map_err(value_error)?);
            py.detach(|| coefficients.predict(link, rows))
        }
        FittedLink::Own(link) => wait_for(py, THREADS, None, |_, caller| {
            coefficients.predict(Arc::new(PythonLink::new(link, &caller)), rows)
        }),
    };
    Ok(labels?.into_pyarray(py))
}
