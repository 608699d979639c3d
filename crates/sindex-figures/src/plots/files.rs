//! Plots as files.

use std::path::Path;

use sindex_io::{NamedFile, Outputs, Replace};
use sindex_report::{Chart, Format, Plot};

use crate::error::FigureError;

/// The formats in which a command's plot is written.
const USUAL_FORMATS: [Format; 2] = [Format::Svg, Format::Png];

/// Writes `stem`.svg and, if it is among [`Format::available`], `stem`.png. They replace only plots of sindex
/// that have not been edited.
pub fn write_plot(plot: &Plot, stem: &Path) -> Result<(), FigureError> {
    let mut files = Vec::new();
    for format in available(&USUAL_FORMATS) {
        let path = stem.with_extension(format.extension());
        files.push((NamedFile::claim(&path, Vec::new(), Replace::Own)?, format));
    }
    for (file, format) in files {
        file.write_bytes(&plot.render(format)?)?;
    }
    Ok(())
}

/// What to tell a user if a PNG of `plot` lacks some of its characters.
pub fn font_warning(plot: &Plot) -> Option<String> {
    let svg = plot.render(Format::Svg).ok()?;
    Format::Png.font_warning(&String::from_utf8_lossy(&svg))
}

/// A plot among the files of a folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PlotFiles {
    stem: &'static str,
    formats: &'static [Format],
}

impl PlotFiles {
    /// `stem`.svg and `stem`.png.
    pub const fn new(stem: &'static str) -> Self {
        Self {
            stem,
            formats: &USUAL_FORMATS,
        }
    }

    pub(crate) const fn in_every_format(stem: &'static str) -> Self {
        Self {
            stem,
            formats: Format::ALL,
        }
    }

    /// Adds the files to `outputs`. One in a format that this build lacks can only be stale.
    pub fn added_to(self, mut outputs: Outputs) -> Outputs {
        for &format in self.formats {
            outputs = outputs.with_files([self.name(format)]);
            if !Format::available().contains(&format) {
                outputs = outputs.without(&self.name(format));
            }
        }
        outputs
    }

    /// Says that this time `outputs` will have no such plot.
    pub fn left_out_of(self, outputs: Outputs) -> Outputs {
        let names = self.formats.iter().map(|&format| self.name(format));
        names.fold(outputs, |outputs, name| outputs.without(&name))
    }

    /// Drafts `plot` in each format that this build has.
    pub fn draft(self, plot: &Plot, outputs: &mut Outputs) -> Result<(), FigureError> {
        self.draft_chart(&plot.clone().into(), outputs)
    }

    /// The same for any chart.
    pub fn draft_chart(self, chart: &Chart, outputs: &mut Outputs) -> Result<(), FigureError> {
        for format in available(self.formats) {
            outputs.draft_bytes(&self.name(format), &chart.render(format)?)?;
        }
        Ok(())
    }

    fn name(self, format: Format) -> String {
        format!("{}.{}", self.stem, format.extension())
    }
}

fn available(formats: &[Format]) -> impl Iterator<Item = Format> {
    let is_available = |format: &Format| Format::available().contains(format);
    formats.iter().copied().filter(is_available)
}
