//! The program's commands, and the few functions that results need afterwards.

use std::ffi::OsString;

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sindex::cli::embed;
use sindex::report::Format;

use crate::arrays::{Data, Floats, to_numpy};
use crate::waiting::{raised, wait_for};

/// The JSON, the summary, the notes, the arrays and the SVG.
type Reply<'py> = (String, String, Vec<String>, Bound<'py, PyDict>, Option<String>);

/// Runs the command that `words` spell.
#[pyfunction]
pub(crate) fn call<'py>(
    py: Python<'py>,
    words: Vec<OsString>,
    data: Option<Data>,
    progress: Option<Bound<PyAny>>,
) -> PyResult<Reply<'py>> {
    let (json, output) = wait_for(py, progress.as_ref(), move |control| {
        let mut output = embed::call(words, data.map(Data::into_dataset).transpose()?, control).map_err(raised)?;
        Ok((output.json.take().to_string(), output))
    })?;
    let arrays = PyDict::new(py);
    output
        .arrays
        .into_iter()
        .try_for_each(|(name, array)| arrays.set_item(name, to_numpy(py, array)?))?;
    Ok((
        json,
        output.summary,
        output.notes,
        arrays,
        output.svg.map(String::from_utf8).transpose()?,
    ))
}

/// Runs the program, and returns its exit status.
#[pyfunction]
pub(crate) fn main(py: Python, args: Vec<OsString>) -> u8 {
    py.detach(|| sindex::cli::main(args))
}

/// The name and help of each setting, and whether it describes the problem.
#[pyfunction]
pub(crate) fn settings_help() -> Vec<(&'static str, &'static str, bool)> {
    sindex::lab::KEYS
        .iter()
        .map(|key| (key.name, key.help, key.describes_problem))
        .collect()
}

/// σ of each z.
#[pyfunction]
pub(crate) fn link_values<'py>(py: Python<'py>, link: &str, z: Floats<f64>) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let link = sindex::links::parse(link).map_err(raised)?;
    Ok(py
        .detach(|| Vec::from_iter(z.as_ref().iter().map(|&z| link.at(z)[0])))
        .into_pyarray(py))
}

/// An SVG picture in the format that has this file ending.
#[pyfunction]
pub(crate) fn convert_picture(py: Python, svg: String, ending: &str) -> PyResult<Vec<u8>> {
    let format = Format::from_extension(ending).map_err(|error| PyValueError::new_err(error.to_string()))?;
    py.detach(|| format.convert(svg)).map_err(raised)
}
