//! Estimating θ from someone's own X and y.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sindex_figures::{ThetaPart, fit_diagnostics, fit_page, fit_plot, fit_table, font_warning};
use sindex_fit::{Estimator, Family, Prediction, Solver, Verdict};
use sindex_io::Outputs;
use sindex_lab::{Annotation, Control, Dataset, Fitted, LabError, NewRows, ReadOptions, Registry};
use sindex_report::{Plot, Table, significant};

use crate::commands::common::files::commit;
use crate::commands::common::fits::{LISTED_ROWS, PAGE, PLOT, claim, headed_lines, listing, with_pictures};
use crate::commands::common::lookup::find_link;
use crate::commands::error::CommandError;
use crate::commands::outcome::Outcome;

const LINK_ADVICE: &str = "the default link leaves much unexplained; to learn the link from the data, give --link auto";
/// Significant digits of a prediction in a summary, as many as θ has there.
const PREDICTION_DIGITS: usize = 7;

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

    fn load(self, options: &ReadOptions) -> Result<Dataset, LabError> {
        match self {
            Self::Files { file, labels, target } => {
                Dataset::read_with(&file, labels.as_deref(), target.as_deref(), options)
            }
            Self::Memory(data) => Ok(data.grouped_by_identifier(options)),
        }
    }
}

/// Estimates θ in y ≈ σ(Xθ + c) + b: `sindex fit`.
#[derive(Debug)]
#[non_exhaustive]
pub struct FitCommand {
    source: Source,
    read_options: ReadOptions,
    link: Option<String>,
    annotations: Vec<(Annotation, String)>,
    registry: Registry,
    search: Search,
    new_rows: Option<PathBuf>,
    folder: Option<PathBuf>,
}

impl FitCommand {
    /// Fits data in memory. The link is the one that drew the labels, if that is known, and otherwise the fit
    /// chooses one.
    pub fn new(data: Dataset) -> Self {
        Self::from_source(Source::Memory(Box::new(data)))
    }

    /// The same for the data that [`Dataset::read`] finds with these arguments.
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
            read_options: ReadOptions::new(),
            link: None,
            annotations: Vec::new(),
            registry: Registry::builtin(),
            search: Search::default(),
            new_rows: None,
            folder: None,
        }
    }

    /// Fits the link of this spelling: one that a run takes, `hard:auto`, or `auto` to learn it.
    pub fn with_link(mut self, spelling: impl Into<String>) -> Self {
        self.link = Some(spelling.into());
        self
    }

    /// Reads the files of the data, the labels and the new rows with these options.
    pub fn with_read_options(mut self, options: ReadOptions) -> Self {
        self.read_options = options;
        self
    }

    /// Looks the link up in `registry`.
    pub fn with_registry(mut self, registry: &Registry) -> Self {
        self.registry = registry.clone();
        self
    }

    /// Also fits a constant background b.
    pub fn with_offset(mut self) -> Self {
        self.search.fits_offset = true;
        self
    }

    /// Also fits an intercept c, inside the link.
    pub fn with_intercept(mut self) -> Self {
        self.search.fits_intercept = Some(true);
        self
    }

    /// Fits none, though the link is one of a regression.
    pub fn without_intercept(mut self) -> Self {
        self.search.fits_intercept = Some(false);
        self
    }

    /// Sets the law of the labels. That of binomial ones makes `logistic` the default link.
    pub fn with_family(mut self, family: Family) -> Self {
        self.search.family = family;
        self
    }

    /// Takes a weight for each row from this column or variable of the data file.
    pub fn with_weights(self, column: impl Into<String>) -> Self {
        self.with_annotation(Annotation::Weights, column)
    }

    /// The same for the number of times that each row was seen.
    pub fn with_counts(self, column: impl Into<String>) -> Self {
        self.with_annotation(Annotation::Counts, column)
    }

    /// The same for the groups of rows that belong together. With `none`, not even a repeated `id` makes groups.
    pub fn with_groups(self, column: impl Into<String>) -> Self {
        self.with_annotation(Annotation::Groups, column)
    }

    fn with_annotation(mut self, annotation: Annotation, column: impl Into<String>) -> Self {
        self.annotations.push((annotation, column.into()));
        self
    }

    /// Finds gross outliers, lists them and leaves them out.
    pub fn with_robust(mut self) -> Self {
        self.search.is_robust = true;
        self
    }

    /// Sets the algorithm.
    pub fn with_solver(mut self, solver: Solver) -> Self {
        self.search.solver = solver;
        self
    }

    /// Sets the most starts to try.
    pub fn with_restarts(mut self, restarts: usize) -> Self {
        self.search.restarts = Some(restarts);
        self
    }

    /// Sets the seed of the starts and shuffles.
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.search.seed = seed;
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
        let asked = self
            .link
            .as_deref()
            .map(|spelling| estimator_of(&self.registry, spelling))
            .transpose()?;
        let options = self.checked_read_options()?;
        let outputs = self.folder.as_deref().map(|folder| self.outputs(folder));
        let data_name = self.source.name();
        let data = self.source.load(&options)?;
        data.check_names()?;

        let estimator = match asked {
            Some(asked) => asked,
            None => default_estimator(&self.registry, &data)?,
        };
        let estimator = self.search.configure(estimator);
        let new_rows = self
            .new_rows
            .map(|file| data.read_new_rows_with(&file, &options))
            .transpose()?;
        let outputs = outputs.map(claim).transpose()?;

        let mut fitted = data.fit(&estimator, control)?;
        let predictions = new_rows.as_ref().map(|rows| rows.predict(&fitted.fit)).transpose()?;

        let link_note = data.link_note(self.link.is_some().then_some(&fitted.fit.link));
        let new_rows_notes = new_rows.as_ref().map_or(&[][..], NewRows::notes);
        let is_link_a_guess = self.link.is_none() && data.link().is_none() && fitted.fit.link_choice.is_none();
        let mut advice = fitted.advice();
        advice.extend((is_link_a_guess && fitted.doubts_link()).then(|| LINK_ADVICE.into()));
        fitted
            .remarks
            .notes
            .extend([link_note.as_slice(), new_rows_notes, &advice].concat());
        let mut outcome = FitOutcome {
            file_notes: Vec::new(),
            fitted,
            predictions,
        };

        if let Some(mut outputs) = outputs {
            outcome.draft(&mut outputs, &data_name)?;
            outcome.file_notes.extend(commit(outputs)?);
        }
        Ok(outcome)
    }

    fn outputs(&self, folder: &Path) -> Outputs {
        let outputs =
            ThetaPart::added_to(with_pictures(Fitted::outputs(folder)), false).with_inputs(self.source.files());
        match &self.new_rows {
            Some(file) => outputs.with_inputs([file]),
            None => outputs.without("predictions.csv"),
        }
    }

    fn checked_read_options(&self) -> Result<ReadOptions, LabError> {
        let mut options = self.read_options.clone();
        for (annotation, column) in &self.annotations {
            options = options.with_annotation(*annotation, column);
        }
        if let (Source::Memory(_), Some((annotation, _))) = (&self.source, options.annotations().next()) {
            let name = annotation.name();
            let problem = format!("names a column of a file, and the data is in memory; give the {name} themselves");
            return Err(LabError::setting(name, problem));
        }
        if self.new_rows.is_some() {
            return Ok(options.before_new_rows());
        }

        match (&self.source, options.first_given()) {
            (Source::Memory(_), Some(key)) => Err(LabError::setting(key, "the data is in memory; leave this out")),
            _ => Ok(options),
        }
    }
}

fn estimator_of<'a>(registry: &Registry, spelling: &str) -> Result<Estimator<'a>, CommandError> {
    match find_link(registry, spelling) {
        Ok(link) => Ok(Estimator::new(link)),
        // `auto` and `hard:auto` are families of links, which only the estimator reads.
        Err(error) => Estimator::parse(spelling).map_err(|_| error),
    }
}

/// A sample says how its labels were drawn, and that was with no intercept.
fn default_estimator<'a>(registry: &Registry, data: &Dataset) -> Result<Estimator<'a>, CommandError> {
    let of_sample = |link| Estimator::new(link).with_intercept(false);
    Ok(registry.find_link_of(data)?.map(of_sample).unwrap_or_default())
}

/// What is sought besides θ, and how.
#[derive(Debug, Clone, Copy, Default)]
struct Search {
    fits_offset: bool,
    /// None leaves it to the link.
    fits_intercept: Option<bool>,
    family: Family,
    is_robust: bool,
    solver: Solver,
    restarts: Option<usize>,
    seed: u64,
}

impl Search {
    fn configure(self, estimator: Estimator<'_>) -> Estimator<'_> {
        let mut estimator = estimator
            .with_offset(self.fits_offset)
            .with_family(self.family)
            .with_robust(self.is_robust)
            .with_solver(self.solver)
            .with_seed(self.seed);
        if let Some(fits_intercept) = self.fits_intercept {
            estimator = estimator.with_intercept(fits_intercept);
        }
        match self.restarts {
            Some(restarts) => estimator.with_restarts(restarts),
            None => estimator,
        }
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
    /// About the files that were written.
    file_notes: Vec<String>,
}

impl FitOutcome {
    /// The labels against ⟨x, θ⟩, under the link.
    pub fn plot(&self) -> Plot {
        fit_plot(&self.fitted)
    }

    fn draft(&mut self, outputs: &mut Outputs, data_name: &str) -> Result<(), CommandError> {
        let page = fit_page(&self.fitted, data_name)?;
        let plot = self.plot();
        PLOT.draft(&plot, outputs)?;
        self.file_notes.extend(font_warning(&plot));
        self.fitted
            .draft(outputs, self.predictions.as_ref())
            .map_err(LabError::writing)?;
        outputs.draft_bytes(PAGE, page.as_bytes()).map_err(LabError::writing)?;
        Ok(())
    }
}

impl Outcome for FitOutcome {
    fn summary(&self) -> String {
        let mut text = headed_lines(fit_diagnostics(&self.fitted));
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
        [&self.fitted.remarks.notes[..], &self.file_notes].concat()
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
