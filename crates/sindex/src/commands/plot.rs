//! Drawing the results of a sweep.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};
use sindex_figures::{Picture, SweepView};
use sindex_io::{NamedFile, Outputs, Replace};
use sindex_lab::{FORMAT, Results};
use sindex_report::Format;

use crate::commands::common::context::Context;
use crate::commands::common::fields::path;
use crate::commands::common::keywords::Keywords;
use crate::commands::common::keywords::group::OfPicture;
use crate::commands::error::CommandError;
use crate::commands::outcome::Outcome;

/// Where in a sweep's folder the paths at d = ∞ are kept.
const LIMIT_STORE: &str = ".sindex/limits";

/// Draws the finished trials in a sweep's folder: `sindex plot`.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[allow(
    rustdoc::broken_intra_doc_links,
    reason = "the fields' comments are the program's help"
)]
pub struct PlotRequest {
    /// The sweep's folder
    #[cfg_attr(feature = "cli", arg(required = true))]
    #[serde(deserialize_with = "path")]
    pub folder: Option<PathBuf>,

    /// A setting, step for recorded paths, or a formula in those, such as step/ln(d) [default: chosen from the grid]
    #[cfg_attr(feature = "cli", arg(long))]
    pub x: Option<String>,

    /// overlap_sq, overlap, norm, error_sq, loss, risk, steps, success or what was observed, or a formula in one, such as steps/ln(d); a
    /// second setting, for a heat map; or a network's cosines_sq, M, Q or readouts
    #[cfg_attr(feature = "cli", arg(long))]
    pub y: Option<String>,

    /// Settings that get a curve for each value [default: all others that vary]
    #[cfg_attr(feature = "cli", arg(long, value_delimiter = ','))]
    pub group: Vec<String>,

    /// A setting, or label, that gets a panel for each value
    #[cfg_attr(feature = "cli", arg(long, value_name = "KEY"))]
    pub panels: Option<String>,

    /// Fit a law to each curve: power for a·x^b, or log for a + b·ln x
    #[cfg_attr(feature = "cli", arg(long, value_name = "LAW"))]
    pub fit: Option<String>,

    /// What bars and bands show: se, interval, quartiles or none [default: se, one standard error]
    #[cfg_attr(feature = "cli", arg(long, value_name = "KIND"))]
    pub bars: Option<String>,

    /// Plot the x at which a result reaches a level, against ln d, with its fit
    #[cfg_attr(feature = "cli", arg(long, value_name = "RESULT=LEVEL"))]
    pub threshold: Option<String>,

    /// Lay the path at d = ∞ over recorded paths [default: if they start from a given overlap]
    #[cfg_attr(feature = "cli", arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true"))]
    pub mean_field: Option<bool>,

    /// svg, png or pdf [default: that of --out, else svg and png]
    #[cfg_attr(feature = "cli", arg(long))]
    pub format: Option<String>,

    /// The picture's file [default: plot.svg and plot.png in the folder]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    #[serde(deserialize_with = "path")]
    pub out: Option<PathBuf>,

    /// Replace any file in the way but an input
    #[cfg_attr(feature = "cli", arg(long))]
    pub force: bool,

    /// The look of the picture
    #[cfg_attr(feature = "cli", command(flatten))]
    pub appearance: Keywords<OfPicture>,
}

/// A file to write the picture to.
struct Destination {
    path: PathBuf,
    format: Format,
}

impl PlotRequest {
    /// Draws the picture, and writes no file of it.
    pub fn draw(&self, context: &Context) -> Result<PlotOutcome, CommandError> {
        let view = SweepView {
            x: self.x.clone(),
            y: self.y.clone(),
            group: self.group.clone(),
            threshold: self.threshold.clone(),
            mean_field: self.mean_field,
            limit_store: Some(self.folder().join(LIMIT_STORE)),
            panels: self.panels.clone(),
            fit: self.fit.clone(),
            bars: self.bars.clone(),
            appearance: self.appearance.appearance()?,
            registry: context.registry().clone(),
        };
        let results = Results::read(self.folder())?;
        let (done, trials) = results.progress();
        Ok(PlotOutcome {
            picture: view.draw(&results)?,
            files: Vec::new(),
            done,
            trials,
            folder_notes: results.notes().to_vec(),
        })
    }

    /// Draws the picture and writes it, by default as `plot.svg` and `plot.png` in the sweep's folder.
    pub fn execute(&self, context: &Context) -> Result<PlotOutcome, CommandError> {
        let destinations = self.destinations()?;
        let mut outcome = match self.out {
            Some(_) => self.draw_to_named_files(&destinations, context)?,
            None => self.draw_into_folder(&destinations, context)?,
        };
        let mut formats = destinations.iter().map(|destination| destination.format);
        let font_warning = formats.find_map(|format| outcome.picture.font_warning(format));
        outcome.folder_notes.extend(font_warning);
        outcome.files = destinations.into_iter().map(|destination| destination.path).collect();
        Ok(outcome)
    }

    fn folder(&self) -> &Path {
        self.folder.as_deref().unwrap_or(Path::new("."))
    }

    fn draw_to_named_files(
        &self,
        destinations: &[Destination],
        context: &Context,
    ) -> Result<PlotOutcome, CommandError> {
        let mut files = Vec::new();
        for Destination { path, format } in destinations {
            files.push((
                NamedFile::claim(path, Vec::new(), Replace::forced_if(self.force))?,
                *format,
            ));
        }

        let outcome = self.draw(context)?;
        for (file, format) in files {
            file.write_bytes(&outcome.picture.render(format)?)?;
        }
        Ok(outcome)
    }

    /// Pictures in other formats stay, since each format takes a command of its own.
    fn draw_into_folder(&self, destinations: &[Destination], context: &Context) -> Result<PlotOutcome, CommandError> {
        let name = |destination: &Destination| format!("plot.{}", destination.format.extension());
        let mut outputs = Outputs::new(self.folder(), "plot")
            .with_files(destinations.iter().map(name))
            .replacing(Replace::forced_if(self.force));
        // Of a path that is no folder, drawing has more to say.
        if self.folder().is_dir() {
            outputs.check()?;
        }

        let mut outcome = self.draw(context)?;
        for destination in destinations {
            outputs.draft_bytes(&name(destination), &outcome.picture.render(destination.format)?)?;
        }
        outcome.folder_notes.extend(outputs.commit()?);
        Ok(outcome)
    }

    fn destinations(&self) -> Result<Vec<Destination>, CommandError> {
        let file = self.out.clone().unwrap_or_else(|| self.folder().join("plot"));
        let format = self.format.as_deref().map(str::to_lowercase);

        if let Some(ending) = lowercase_ending(&file) {
            if format.is_some_and(|name| name != ending) {
                return Err(CommandError::FormatsDisagree);
            }
            let format = Format::from_extension(&ending)?;
            return Ok(vec![Destination { path: file, format }]);
        }

        let formats = match &format {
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
