//! Estimating a θ from complex measurements: phase retrieval as laboratories do it.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sindex_figures::{ThetaPart, complex_diagnostics, complex_page, complex_plot, complex_table};
use sindex_fit::Solver;
use sindex_io::{Entries, Outputs, Tensor};
use sindex_lab::{Control, LabError, MeasurementFiles, Measurements, ReadOptions, Retrieved};
use sindex_phase::{Retrieval, Verdict};
use sindex_report::Plot;

use crate::commands::common::files::commit;
use crate::commands::common::fits::{LISTED_ROWS, PAGE, PLOT, claim, headed_lines, listing, with_pictures};
use crate::commands::error::CommandError;
use crate::commands::outcome::Outcome;

#[derive(Debug)]
enum Source {
    Files(MeasurementFiles),
    Memory(Box<Measurements>),
}

/// Estimates θ in y ≈ |Xθ|², where X or θ is complex: `sindex fit` with a complex X, `--masks` or `--complex`.
#[derive(Debug)]
#[non_exhaustive]
pub struct ComplexFitCommand {
    source: Source,
    retrieval: Retrieval<'static>,
    read_options: ReadOptions,
    new_rows: Option<PathBuf>,
    folder: Option<PathBuf>,
}

impl ComplexFitCommand {
    /// Fits data in memory, as `retrieval` says.
    pub fn new(data: Measurements, retrieval: Retrieval<'static>) -> Self {
        Self::from_source(Source::Memory(Box::new(data)), retrieval)
    }

    /// The same for data in files.
    pub fn from_files(files: MeasurementFiles, retrieval: Retrieval<'static>) -> Self {
        Self::from_source(Source::Files(files), retrieval)
    }

    fn from_source(source: Source, retrieval: Retrieval<'static>) -> Self {
        Self {
            source,
            retrieval,
            read_options: ReadOptions::new(),
            new_rows: None,
            folder: None,
        }
    }

    /// Refuses the options of `sindex fit` that only a real fit has.
    #[doc(hidden)]
    pub fn refuse_real_options(intercept: bool, solver: Solver) -> Result<(), LabError> {
        if intercept {
            return Err(LabError::setting(
                "intercept",
                "a complex fit has none; for a reference beam, add a column of ones to X",
            ));
        }
        if solver != Solver::Auto {
            return Err(LabError::setting(
                "solver",
                "a complex fit has only the solver auto; leave this out",
            ));
        }
        Ok(())
    }

    /// Reads the files with these options, which may name the weights, counts and groups.
    pub fn with_read_options(mut self, options: ReadOptions) -> Self {
        self.read_options = options;
        self
    }

    /// Also predicts the labels of the rows, or the masks, in `file`.
    pub fn with_new_rows(mut self, file: impl Into<PathBuf>) -> Self {
        self.new_rows = Some(file.into());
        self
    }

    /// Also writes `theta.npy`, `fit.json`, `magnitude.png`, `phase.png`, a plot, `index.html` and any
    /// `predictions.npy` to `folder`.
    pub fn with_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = Some(folder.into());
        self
    }

    /// Fits θ. Data that the model does not explain is no error: it gets the verdict `failed`.
    pub fn execute(self, control: &Control) -> Result<ComplexFitOutcome, CommandError> {
        // Whatever can be refused is looked at before the fit, which may take long.
        let outputs = self.folder.as_deref().map(|folder| self.outputs(folder));
        let data_name = self.data_name();
        let options = match self.new_rows {
            Some(_) => self.read_options.before_new_rows(),
            None => self.read_options,
        };
        let data = match self.source {
            Source::Files(files) => files.read(&options)?,
            Source::Memory(data) => *data,
        };
        let new_rows = self
            .new_rows
            .map(|file| data.read_new_rows(&file, &options))
            .transpose()?;
        let outputs = outputs.map(claim).transpose()?;

        let retrieved = data.fit(&self.retrieval, control)?;
        let mut outcome = ComplexFitOutcome {
            predictions: new_rows.map(|rows| retrieved.predict(&rows)).transpose()?,
            file_notes: Vec::new(),
            retrieved,
        };
        drop(data);

        if let Some(mut outputs) = outputs {
            outcome.draft(&mut outputs, &data_name)?;
            outcome.file_notes = commit(outputs)?;
        }
        Ok(outcome)
    }

    fn files(&self) -> Vec<&Path> {
        match &self.source {
            Source::Files(files) => files.paths(),
            Source::Memory(_) => Vec::new(),
        }
    }

    /// What the page of the fit calls its data.
    fn data_name(&self) -> String {
        let name = self
            .files()
            .first()
            .map(|file| file.file_name().unwrap_or_default().to_string_lossy().into());
        name.unwrap_or("arrays".into())
    }

    fn outputs(&self, folder: &Path) -> Outputs {
        let outputs = ThetaPart::added_to(with_pictures(Retrieved::outputs(folder)), true).with_inputs(self.files());
        match &self.new_rows {
            Some(file) => outputs.with_inputs([file]),
            None => outputs.without("predictions.npy"),
        }
    }
}

/// Complex fits, and what they predict.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ComplexFitOutcome {
    /// θ, with its verdict and diagnostics.
    pub retrieved: Retrieved,
    /// The labels of the new rows, if there were any.
    pub predictions: Option<Tensor>,
    /// About the files that were written.
    file_notes: Vec<String>,
}

impl ComplexFitOutcome {
    /// The labels against |⟨x, θ⟩|, under the link.
    pub fn plot(&self) -> Plot {
        complex_plot(&self.retrieved)
    }

    fn draft(&self, outputs: &mut Outputs, data_name: &str) -> Result<(), CommandError> {
        PLOT.draft(&self.plot(), outputs)?;
        ThetaPart::draft(&self.retrieved, outputs)?;
        self.retrieved.draft(outputs, self.predictions.as_ref())?;

        let page = complex_page(&self.retrieved, data_name)?;
        Ok(outputs.draft_bytes(PAGE, page.as_bytes()).map_err(LabError::writing)?)
    }

    /// The `predictions` of the JSON.
    #[doc(hidden)]
    pub fn predictions_as_json(&self) -> Value {
        match self
            .predictions
            .as_ref()
            .map(|tensor| (tensor.shape(), tensor.entries()))
        {
            Some((&[_, columns], Entries::Real(labels))) => labels.chunks(columns).collect(),
            Some((_, Entries::Real(labels))) => json!(labels),
            _ => Value::Null,
        }
    }
}

impl Outcome for ComplexFitOutcome {
    fn summary(&self) -> String {
        let retrieved = &self.retrieved;
        let mut text = headed_lines(complex_diagnostics(retrieved));

        // The first pixels of a picture tell nothing.
        text += &match (&retrieved.fits[..], &retrieved.shape[..]) {
            ([_], [_, _]) => "\n--out writes the picture, and --json prints it\n".into(),
            (_, shape) => listing(
                &complex_table(retrieved, LISTED_ROWS),
                shape.first().copied().unwrap_or(0),
            ),
        };
        if self.predictions.is_some() {
            text += "\n--json and --out give the predictions\n";
        }
        text
    }

    fn to_json(&self) -> Value {
        let mut json = self.retrieved.to_json();
        json["predictions"] = self.predictions_as_json();
        json
    }

    fn notes(&self) -> Vec<String> {
        [&self.retrieved.remarks.notes[..], &self.file_notes].concat()
    }

    fn is_failure(&self) -> bool {
        self.retrieved.verdict() == Verdict::Failed
    }
}
