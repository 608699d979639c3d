//! Weights, counts and groups, as Python names them.

use std::collections::HashMap;

use pyo3::prelude::*;
use sindex::data::Annotation;

/// A dict from the names of some annotations to their values.
pub(crate) struct Annotated<T>(pub(crate) Vec<(Annotation, T)>);

impl<'py, T: FromPyObjectOwned<'py>> FromPyObject<'_, 'py> for Annotated<T> {
    type Error = PyErr;

    fn extract(dict: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let mut named: HashMap<String, T> = dict.extract()?;
        let take = |annotation: Annotation| Some((annotation, named.remove(annotation.name())?));
        Ok(Self(Annotation::ALL.into_iter().filter_map(take).collect()))
    }
}
