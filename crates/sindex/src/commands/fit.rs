//! Estimating θ from someone's own X and y.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sindex_figures::{Diagnostic, PlotFiles, fit_diagnostics, fit_page, fit_plot, fit_table};
use sindex_fit::{Estimator, Prediction, Solver, Verdict};
use sindex_io::{Look, Outputs};
use sindex_lab::{Control, Dataset, Fitted, LabError, Registry};
use sindex_report::{Plot, Table, significant};

use crate::commands::common::files::{Contents, claim_folder, commit};
use crate::commands::common::lookup::find_link;
use crate::commands::error::CommandError;
use crate::commands::outcome::Outcome;

/// Entries of θ, and predictions, in a summary.
const LISTED_ROWS: usize = 20;
/// Significant digits of a prediction in a summary, as many as θ has there.
const PREDICTION_DIGITS: usize = 7;
/// Characters given to the heading of each line of diagnostics.
const HEADING_WIDTH: usize = 12;
const PLOT: PlotFiles = PlotFiles::new("fit");

/// Where X and y are.
#[derive(Debug)]
enum Source {
    Files {
        file: PathBuf,
        labels: Option<PathBuf>,
        target: Option<String>,
    },
    Memory(Box<Dataset>),
}

impl Source {
    /// What the page of the fit calls its data.
    fn name(&self) -> String {
        match self {
            Self::Files { file, .. } => file.file_name().unwrap_or_default().to_string_lossy().into(),
            Self::Memory(_) => "arrays".into(),
        }
    }

    fn files(&self) -> Vec<&PathBuf> {
        match self {
            Self::Files { file, labels, .. } => labels.iter().chain([file]).collect(),
            Self::Memory(_) => Vec::new(),
        }
    }

    fn load(self) -> Result<Dataset, LabError> {
        match self {
            Self::Files { file, labels, target } => Dataset::read(&file, labels.as_deref(), target.as_deref()),
            Self::Memory(data) => Ok(*data),
        }
    }
}

/// Estimates θ in y ≈ σ(Xθ) + b: `sindex fit`.
#[derive(Debug)]
#[non_exhaustive]
pub struct FitCommand {
    source: Source,
    link: String,
    registry: Registry,
    fits_offset: bool,
    solver: Solver,
    restarts: Option<usize>,
    seed: u64,
    new_rows: Option<PathBuf>,
    folder: Option<PathBuf>,
}

impl FitCommand {
    /// Fits the quadratic link to data in memory.
    pub fn new(data: Dataset) -> Self {
        Self::from_source(Source::Memory(Box::new(data)))
    }

    /// Fits the quadratic link to the data that [`Dataset::read`] finds with these arguments.
    pub fn from_files(file: &Path, labels: Option<&Path>, target: Option<&str>) -> Self {
        Self::from_source(Source::Files {
            file: file.into(),
            labels: labels.map(PathBuf::from),
            target: target.map(String::from),
        })
    }

    fn from_source(source: Source) -> Self {
        Self {
            source,
            link: "quadratic".into(),
            registry: Registry::builtin(),
            fits_offset: false,
            solver: Solver::default(),
            restarts: None,
            seed: 0,
            new_rows: None,
            folder: None,
        }
    }

    /// Fits the link of this spelling: one that a run takes, or `hard:auto`.
    pub fn with_link(mut self, spelling: impl Into<String>) -> Self {
        self.link = spelling.into();
        self
    }

    /// Looks the link up in `registry`.
    pub fn with_registry(mut self, registry: &Registry) -> Self {
        self.registry = registry.clone();
        self
    }

    /// Also fits a constant background b.
    pub fn with_offset(mut self) -> Self {
        self.fits_offset = true;
        self
    }

    /// Sets the algorithm.
    pub fn with_solver(mut self, solver: Solver) -> Self {
        self.solver = solver;
        self
    }

    /// Sets the most starts to try.
    pub fn with_restarts(mut self, restarts: usize) -> Self {
        self.restarts = Some(restarts);
        self
    }

    /// Sets the seed of the starts and shuffles.
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Also predicts the labels of the rows in `file`.
    pub fn with_new_rows(mut self, file: impl Into<PathBuf>) -> Self {
        self.new_rows = Some(file.into());
        self
    }

    /// Also writes `theta.csv`, `theta.npy`, `fit.json`, a plot, `index.html` and any `predictions.csv` to `folder`.
    pub fn with_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = Some(folder.into());
        self
    }

    /// Fits θ. Data that the model does not explain is no error: it gets the verdict `failed`.
    pub fn execute(self, control: &Control) -> Result<FitOutcome, CommandError> {
        // Whatever can be refused is looked at before the fit, which may take long.
        let estimator = self.estimator()?;
        let outputs = self.folder.as_deref().map(|folder| self.outputs(folder));
        let data_name = self.source.name();
        let data = self.source.load()?;
        let new_rows = self.new_rows.map(|file| data.read_new_rows(&file)).transpose()?;
        let claim = |outputs| claim_folder(outputs, &[Contents::Run, Contents::Figures]);
        let outputs = outputs.map(claim).transpose()?;

        let fitted = data.fit(&estimator, control)?;
        let predictions = new_rows.map(|rows| fitted.fit.predict(&rows)).transpose()?;
        let mut outcome = FitOutcome {
            notes: [data.notes(), &fitted.advice()].concat(),
            fitted,
            predictions,
        };

        if let Some(mut outputs) = outputs {
            outcome.draft(&mut outputs, &data_name)?;
            outcome.notes.extend(commit(outputs)?);
        }
        Ok(outcome)
    }

    fn outputs(&self, folder: &Path) -> Outputs {
        let outputs = PLOT
            .added_to(Fitted::outputs(folder))
            .with_file("index.html", Look::page("The fit of "))
            .with_inputs(self.source.files());
        match &self.new_rows {
            Some(file) => outputs.with_inputs([file]),
            None => outputs.without("predictions.csv"),
        }
    }

    fn estimator<'a>(&self) -> Result<Estimator<'a>, CommandError> {
        let estimator = match find_link(&self.registry, &self.link) {
            Ok(link) => Estimator::new(link),
            // `hard:auto` is a family of links, which only the estimator reads.
            Err(error) => Estimator::parse(&self.link).map_err(|_| error)?,
        };
        let estimator = estimator
            .with_offset(self.fits_offset)
            .with_solver(self.solver)
            .with_seed(self.seed);
        Ok(match self.restarts {
            Some(restarts) => estimator.with_restarts(restarts),
            None => estimator,
        })
    }
}

/// A fit, and what it predicts.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FitOutcome {
    /// θ, with its verdict and diagnostics.
    pub fitted: Fitted,
    /// The fit applied to the new rows, if there were any.
    pub predictions: Option<Prediction>,
    notes: Vec<String>,
}

impl FitOutcome {
    /// The labels against ⟨x, θ⟩, under the link.
    pub fn plot(&self) -> Plot {
        fit_plot(&self.fitted)
    }

    fn draft(&self, outputs: &mut Outputs, data_name: &str) -> Result<(), CommandError> {
        let page = fit_page(&self.fitted, data_name)?;
        PLOT.draft(&self.plot(), outputs)?;
        self.fitted
            .draft(outputs, self.predictions.as_ref())
            .map_err(LabError::writing)?;
        outputs
            .draft_bytes("index.html", page.as_bytes())
            .map_err(LabError::writing)?;
        Ok(())
    }
}

impl Outcome for FitOutcome {
    fn summary(&self) -> String {
        let mut text = String::new();
        for Diagnostic {
            heading, text: line, ..
        } in fit_diagnostics(&self.fitted)
        {
            text += &format!("{heading:HEADING_WIDTH$}{line}\n");
        }

        text += &listing(&fit_table(&self.fitted, LISTED_ROWS), self.fitted.fit.d);
        if let Some(predictions) = &self.predictions {
            text += &listing(&prediction_table(predictions), predictions.y.len());
        }
        text
    }

    fn to_json(&self) -> Value {
        let mut json = self.fitted.to_json();
        json["predictions"] = json!(self.predictions.as_ref().map(|predictions| &predictions.y));
        json
    }

    fn notes(&self) -> Vec<String> {
        self.notes.clone()
    }

    fn is_failure(&self) -> bool {
        self.fitted.fit.verdict == Verdict::Failed
    }
}

fn prediction_table(predictions: &Prediction) -> Table {
    let mut table = Table::new(["new row", "⟨x, θ⟩", "predicted y"]);
    let rows = predictions.z.iter().zip(&predictions.y).take(LISTED_ROWS);
    for (index, (&z, &y)) in rows.enumerate() {
        table.push([
            (index + 1).to_string(),
            significant(z, PREDICTION_DIGITS),
            significant(y, PREDICTION_DIGITS),
        ]);
    }
    table
}

/// A paragraph with the first rows of `total`, which says how many are left out.
fn listing(first_rows: &Table, total: usize) -> String {
    match total.saturating_sub(LISTED_ROWS) {
        0 => format!("\n{first_rows}"),
        unlisted => format!("\n{first_rows}… and {unlisted} more; --json and --out give all\n"),
    }
}
