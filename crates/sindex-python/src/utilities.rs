//! The functions that are no command.

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;
use pythonize::{depythonize, pythonize};
use sindex::commands::{Keywords, group};
use sindex::io::{NamedFile, Replace, sealed_svg};
use sindex::lab::KEYS;
use sindex::report::{Chart, Format};
use sindex::{links, losses};

use crate::errors::{raised, value_error};
use crate::own::link::{LinkSpec, PythonLink};
use crate::own::loss::{LossSpec, PythonLoss};
use crate::waiting::wait_for;

/// A check of derivatives is one call of the function, which leaves nothing to share out.
const CHECK_THREADS: Option<usize> = Some(1);

/// Runs the program, and returns its exit status.
#[pyfunction]
pub(crate) fn main(py: Python, args: Vec<OsString>) -> u8 {
    py.detach(|| sindex::cli::main(args))
}

/// The name and help of each setting.
#[pyfunction]
pub(crate) fn settings_help() -> Vec<(&'static str, String)> {
    KEYS.iter().map(|key| (key.name, key.help())).collect()
}

/// A chart, as a reply gave it, in the look of these keywords: as SVG, as data again, and its notes.
#[pyfunction]
pub(crate) fn restyle<'py>(
    chart: &Bound<'py, PyAny>,
    keywords: Vec<(String, String)>,
) -> PyResult<(String, Bound<'py, PyAny>, Vec<String>)> {
    let appearance = Keywords::<group::OfPicture>::new(keywords).appearance();
    let styled = depythonize::<Chart>(chart)?
        .styled(&appearance.map_err(raised)?)
        .map_err(raised)?;

    let svg = String::from_utf8(styled.render(Format::Svg).map_err(raised)?)?;
    Ok((sealed_svg(svg), pythonize(chart.py(), &styled)?, styled.notes()))
}

/// Writes an SVG picture in the format of the file's ending. Returns any note on its font.
#[pyfunction]
pub(crate) fn save_picture(py: Python, svg: String, path: PathBuf, force: bool) -> PyResult<Option<String>> {
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let format = Format::from_extension(&ending).map_err(value_error)?;

    let file = NamedFile::claim(&path, Vec::new(), Replace::forced_if(force)).map_err(raised)?;
    let note = format.font_warning(&svg);
    let bytes = py.detach(|| format.convert(svg)).map_err(value_error)?;
    file.write_bytes(&bytes).map_err(raised)?;
    Ok(note)
}

/// Raises `ValueError` if a derivative of the link disagrees with differences.
#[pyfunction]
pub(crate) fn check_link(py: Python, link: LinkSpec) -> PyResult<()> {
    wait_for(py, CHECK_THREADS, None, |_, caller| {
        links::check_derivatives(&PythonLink::new(link, &caller)).map_err(value_error)
    })
}

/// The same for a loss.
#[pyfunction]
pub(crate) fn check_loss(py: Python, loss: LossSpec) -> PyResult<()> {
    wait_for(py, CHECK_THREADS, None, |_, caller| {
        losses::check_derivatives(&PythonLoss::new(loss, &caller)).map_err(value_error)
    })
}
