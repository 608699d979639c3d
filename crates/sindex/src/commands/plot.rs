//! Drawing the results of a sweep.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sindex_figures::{Picture, PlotRequest};
use sindex_io::{Look, NamedFile, Outputs};
use sindex_lab::{FORMAT, LabError, Results};
use sindex_report::Format;

use crate::commands::common::files::commit;
use crate::commands::error::CommandError;
use crate::commands::outcome::Outcome;

/// Draws the finished trials in a sweep's folder: `sindex plot`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PlotCommand {
    folder: PathBuf,
    request: PlotRequest,
    file: Option<PathBuf>,
    format: Option<String>,
}

/// A file to write the picture to.
struct Destination {
    path: PathBuf,
    format: Format,
}

impl PlotCommand {
    /// The picture that `request` describes, of the sweep in `folder`.
    pub fn new(folder: impl Into<PathBuf>, request: PlotRequest) -> Self {
        Self {
            folder: folder.into(),
            request,
            file: None,
            format: None,
        }
    }

    /// Writes to `file`, in the format of its ending. Without an ending it gets that of each format written.
    pub fn with_file(mut self, file: impl Into<PathBuf>) -> Self {
        self.file = Some(file.into());
        self
    }

    /// Writes only the format of this name: `svg`, `png` or `pdf`.
    pub fn with_format(mut self, name: &str) -> Self {
        self.format = Some(name.to_lowercase());
        self
    }

    /// Draws the picture, and writes nothing.
    pub fn draw(&self) -> Result<PlotOutcome, CommandError> {
        let results = Results::read(&self.folder)?;
        let (done, trials) = results.progress();
        Ok(PlotOutcome {
            picture: self.request.draw(&results)?,
            files: Vec::new(),
            done,
            trials,
            folder_notes: results.notes().to_vec(),
        })
    }

    /// Draws the picture and writes it, by default as `plot.svg` and `plot.png` in the sweep's folder.
    pub fn execute(&self) -> Result<PlotOutcome, CommandError> {
        let destinations = self.destinations()?;
        let mut outcome = match self.file {
            Some(_) => self.draw_to_named_files(&destinations)?,
            None => self.draw_into_folder(&destinations)?,
        };
        let mut formats = destinations.iter().map(|destination| destination.format);
        let font_warning = formats.find_map(|format| outcome.picture.font_warning(format));
        outcome.folder_notes.extend(font_warning);
        outcome.files = destinations.into_iter().map(|destination| destination.path).collect();
        Ok(outcome)
    }

    fn draw_to_named_files(&self, destinations: &[Destination]) -> Result<PlotOutcome, CommandError> {
        let mut files = Vec::new();
        for Destination { path, format } in destinations {
            let file = NamedFile::claim(path, Look::Picture, Vec::new()).map_err(LabError::writing)?;
            files.push((file, *format));
        }

        let mut outcome = self.draw()?;
        for (file, format) in files {
            outcome.folder_notes.extend(file.note());
            file.write_bytes(&outcome.picture.render(format)?)
                .map_err(LabError::writing)?;
        }
        Ok(outcome)
    }

    /// Pictures in other formats stay, since each format takes a command of its own.
    fn draw_into_folder(&self, destinations: &[Destination]) -> Result<PlotOutcome, CommandError> {
        let name = |destination: &Destination| format!("plot.{}", destination.format.extension());
        let mut outputs = Outputs::new(&self.folder, "plot");
        for destination in destinations {
            outputs = outputs.with_file(&name(destination), Look::Picture);
        }
        // Of a path that is no folder, drawing has more to say.
        if self.folder.is_dir() {
            outputs.check().map_err(LabError::writing)?;
        }

        let mut outcome = self.draw()?;
        for destination in destinations {
            let bytes = outcome.picture.render(destination.format)?;
            outputs
                .draft_bytes(&name(destination), &bytes)
                .map_err(LabError::writing)?;
        }
        outcome.folder_notes.extend(commit(outputs)?);
        Ok(outcome)
    }

    fn destinations(&self) -> Result<Vec<Destination>, CommandError> {
        let file = self.file.clone().unwrap_or_else(|| self.folder.join("plot"));

        if let Some(ending) = lowercase_ending(&file) {
            if self.format.as_ref().is_some_and(|name| *name != ending) {
                return Err(CommandError::FormatsDisagree);
            }
            let format = Format::from_extension(&ending)?;
            return Ok(vec![Destination { path: file, format }]);
        }

        let formats = match &self.format {
            Some(name) => vec![Format::from_extension(name)?],
            None => usual_formats(),
        };
        let with_ending = |format: Format| Destination {
            path: file.with_extension(format.extension()),
            format,
        };
        Ok(formats.into_iter().map(with_ending).collect())
    }
}

fn lowercase_ending(file: &Path) -> Option<String> {
    Some(file.extension()?.to_string_lossy().to_lowercase())
}

/// SVG, and PNG if this build can write it.
fn usual_formats() -> Vec<Format> {
    let mut formats = vec![Format::Svg, Format::Png];
    formats.retain(|format| Format::available().contains(format));
    formats
}

/// The picture of a sweep.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PlotOutcome {
    /// The picture, with its caption.
    pub picture: Picture,
    /// The files that it was written to.
    pub files: Vec<PathBuf>,
    /// The finished trials, which it shows.
    pub done: usize,
    /// All trials of the sweep.
    pub trials: usize,
    folder_notes: Vec<String>,
}

impl PlotOutcome {
    fn file_names(&self) -> Vec<String> {
        self.files.iter().map(|file| file.display().to_string()).collect()
    }
}

impl Outcome for PlotOutcome {
    fn summary(&self) -> String {
        let caption = self.picture.caption();
        if self.files.is_empty() {
            return caption.into();
        }
        format!("{caption}\nWrote {}", self.file_names().join(" and "))
    }

    fn to_json(&self) -> Value {
        json!({ "format": FORMAT, "caption": self.picture.caption(), "files": self.file_names(), "fits": self.picture.laws() })
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = self.folder_notes.clone();
        notes.extend(self.picture.chart().notes());
        if self.done < self.trials {
            notes.push(format!("only {} of {} trials are finished", self.done, self.trials));
        }
        notes
    }
}
