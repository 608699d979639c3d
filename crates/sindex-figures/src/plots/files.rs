//! Plots as files.

use std::io::Write;
use std::path::Path;

use sindex_io::write_atomically;
use sindex_report::{Format, Plot};

use crate::error::FigureError;

/// Writes `stem`.svg and, if it is among [`Format::available`], `stem`.png.
pub fn write_plot(plot: &Plot, stem: &Path) -> Result<(), FigureError> {
    for format in [Format::Svg, Format::Png] {
        if Format::available().contains(&format) {
            write_in_format(plot, stem, format)?;
        }
    }
    Ok(())
}

/// Writes `stem` with the format's ending.
pub(crate) fn write_in_format(plot: &Plot, stem: &Path, format: Format) -> Result<(), FigureError> {
    let bytes = plot.render(format)?;
    let path = stem.with_extension(format.extension());
    Ok(write_atomically(&path, |out| out.write_all(&bytes))?)
}
