//! What a command prints, and its exit status.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::anyhow;
use sindex_figures::FigureError;
use sindex_io::Array;
use sindex_lab::LabError;
use sindex_report::{Format, Plot, significant};

/// What a command found.
pub struct Output {
    /// For a reader.
    pub summary: String,
    /// For a program.
    pub json: serde_json::Value,
    /// Advice, for standard error.
    pub notes: Vec<String>,
    /// Whether the work ran to its end and failed.
    pub failed: bool,
    /// For an embedding caller, the numbers that the JSON leaves out.
    pub arrays: Vec<(&'static str, Array)>,
    /// For an embedding caller, the picture as SVG.
    pub svg: Option<Vec<u8>>,
}

impl Output {
    pub(super) fn new(summary: String, json: serde_json::Value) -> Self {
        Self {
            summary,
            json,
            notes: Vec::new(),
            failed: false,
            arrays: Vec::new(),
            svg: None,
        }
    }

    /// Hands over `values` as an array of this shape, if they fill it.
    pub(super) fn attach(&mut self, name: &'static str, shape: Vec<usize>, values: impl IntoIterator<Item = f64>) {
        self.arrays.extend(
            Array::new(shape, Vec::from_iter(values))
                .ok()
                .map(|array| (name, array)),
        );
    }

    pub(super) fn attach_plot(&mut self, plot: Option<&Plot>) -> Result<(), FigureError> {
        self.svg = plot.map(|plot| plot.render(Format::Svg)).transpose()?;
        Ok(())
    }

    pub(super) fn print(self, json: bool) -> u8 {
        let text = if json { self.json.to_string() } else { self.summary };
        let printed = writeln!(std::io::stdout(), "{}", text.trim_end());
        self.notes.iter().for_each(|note| eprintln!("note: {note}"));
        match printed {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                eprintln!("error: could not print the result: {error}");
                1
            }
            _ => self.failed.into(),
        }
    }
}

/// 1 if the machine or the work was at fault, else 2.
pub(super) fn exit_status(error: &anyhow::Error) -> u8 {
    let lab = match error.downcast_ref() {
        Some(FigureError::Lab(lab)) => Some(lab),
        Some(FigureError::Report(_)) => return 1,
        None if error.is::<super::slurm::Refused>() => return 1,
        _ => error.downcast_ref::<LabError>(),
    };
    if lab.is_none_or(LabError::is_bad_input) { 2 } else { 1 }
}

/// A number for a summary.
pub(super) fn shown(value: Option<f64>) -> String {
    value
        .filter(|value| value.is_finite())
        .map_or_else(|| "–".into(), |value| significant(value, 4))
}

/// Makes the output folder before any work is spent on it.
pub(super) fn prepare_folder(folder: &Path) -> anyhow::Result<()> {
    std::fs::create_dir_all(folder).map_err(|error| {
        anyhow!(
            "cannot make the folder {}: {error}; choose another --out",
            folder.display()
        )
    })
}

/// The same, unless one of `others`, each a file and what it marks, shows results that would be overwritten.
pub(super) fn claim_folder(folder: &Path, others: &[(&str, &str)]) -> anyhow::Result<()> {
    match others.iter().find(|(marker, _)| folder.join(marker).exists()) {
        Some((_, what)) => Err(anyhow!("{} holds {what}; choose another --out", folder.display())),
        None => prepare_folder(folder),
    }
}

/// Writes `stem`.svg and `stem`.png.
pub(super) fn write_plots(plot: &Plot, stem: &Path) -> anyhow::Result<()> {
    [Format::Svg, Format::Png].into_iter().try_for_each(|format| {
        write_file(
            &stem.with_extension(format.extension()),
            &plot.render(format).map_err(FigureError::from)?,
        )
    })
}

pub(super) fn write_file(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    Ok(sindex_io::write_atomically(path, |out| out.write_all(bytes)).map_err(LabError::writing)?)
}
