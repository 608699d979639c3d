//! `sindex fit`.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::value_parser;
use sindex_fit::{Family, Solver};
use sindex_lab::{Annotation, Control, LabError, MeasurementFiles, ReadOptions, Registry};
use sindex_phase::Retrieval;

use crate::cli::flags::settings::ReadingFlags;
use crate::cli::output::{Failure, Output};
use crate::commands::{ComplexFitCommand, FitCommand};

const AFTER_HELP: &str = "\
The exit status is 1 if the verdict is `failed`.

Examples:
  sindex fit harvest.csv --out fit
  sindex fit harvest.csv --link linear --robust
  sindex fit intensities.csv --out fit
  sindex fit X.npy y.npy --link hard:auto --offset
  sindex fit train.csv --target counts --predict new.csv
  sindex fit frames.tif --masks masks.npy --family poisson --out picture
  sindex fit patterns.npy speckles.npy --complex --out matrix";

/// Estimate θ from your own X and y
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct FitFlags {
    /// CSV, TSV, .npy, .npz or .mat, with X (one row for each sample) and y. With --masks, the frames: also a TIFF,
    /// or a folder of PNG or TIFF files
    file: PathBuf,

    /// The labels y, if FILE holds X alone. A complex fit takes a matrix of them, and fits each column
    labels: Option<PathBuf>,

    /// The column or variable that holds the labels [default: y, else the last column]
    #[arg(long, value_name = "NAME")]
    target: Option<String>,

    /// X is these masks (L × h × w, or L × d), each followed by a unitary FFT
    #[arg(long, value_name = "FILE")]
    masks: Option<PathBuf>,

    /// θ is real, though X is complex
    #[arg(long, conflicts_with = "complex")]
    real: bool,

    /// θ is complex, though X is real
    #[arg(long)]
    complex: bool,

    /// auto (learns the link), linear, exp, softplus, logistic, quadratic, abs, hard:M, hard:auto (finds the level),
    /// or any other link of `sindex run` [default: quadratic or auto, whichever suits the data; logistic for binomial
    /// labels; or the link of a sample]
    #[arg(long, allow_hyphen_values = true)]
    link: Option<String>,

    /// Also fit a constant inside the link, for columns that are not centred [default: true for linear, exp, softplus
    /// and logistic]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    intercept: Option<bool>,

    /// Also fit a constant background, outside the link
    #[arg(long)]
    offset: bool,

    /// gaussian (least squares), poisson (counts) or binomial (0 or 1)
    #[arg(long, default_value = "gaussian")]
    family: Family,

    #[command(flatten)]
    annotations: AnnotationFlags,

    /// Find gross outliers, list their rows and leave them out
    #[arg(long)]
    robust: bool,

    /// auto, gd, spectral, optimal-spectral or amplitude-flow
    #[arg(long, default_value = "auto")]
    solver: Solver,

    /// The most starts to try [default: 6 to 200, fewer for a larger X]
    #[arg(long, value_name = "K", value_parser = value_parser!(u16).range(1..))]
    restarts: Option<u16>,

    /// Seed of the starts and shuffles
    #[arg(long, default_value_t = 0)]
    seed: u64,

    /// Apply the fit to the rows of this file
    #[arg(long, value_name = "FILE")]
    predict: Option<PathBuf>,

    /// Write θ, fit.json, pictures, index.html and any predictions here
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    reading: ReadingFlags,
}

/// The columns that say something of each row.
#[derive(clap::Args)]
struct AnnotationFlags {
    /// The column or variable that says how much each row weighs
    #[arg(long, value_name = "COLUMN")]
    weights: Option<String>,

    /// The column or variable that says how many times each row was seen
    #[arg(long, value_name = "COLUMN")]
    counts: Option<String>,

    /// The column or variable that says which rows belong together, or none [default: an id that repeats]
    #[arg(long, value_name = "COLUMN")]
    groups: Option<String>,
}

impl AnnotationFlags {
    fn added_to(self, mut options: ReadOptions) -> ReadOptions {
        for (annotation, column) in Annotation::ALL
            .into_iter()
            .zip([self.weights, self.counts, self.groups])
        {
            if let Some(column) = column {
                options = options.with_annotation(annotation, column);
            }
        }
        options
    }
}

impl FitFlags {
    pub(super) fn execute(self, registry: &Registry, control: &Control) -> Result<Output, Failure> {
        let mut files = MeasurementFiles::new(&self.file, self.labels.as_deref(), self.target.as_deref());
        if let Some(masks) = &self.masks {
            files = files.with_masks(masks);
        }

        if self.complex || files.are_complex() {
            return self.fit_complex(files, control);
        }
        self.fit_real(registry, control)
    }

    fn fit_complex(self, files: MeasurementFiles, control: &Control) -> Result<Output, Failure> {
        ComplexFitCommand::refuse_real_options(self.intercept == Some(true), self.solver)?;
        let mut retrieval = Retrieval::new()
            .with_real(self.real)
            .with_offset(self.offset)
            .with_family(self.family)
            .with_robust(self.robust)
            .with_seed(self.seed);
        if let Some(spelling) = &self.link {
            retrieval = retrieval.with_link(spelling).map_err(LabError::from)?;
        }
        if let Some(restarts) = self.restarts {
            retrieval = retrieval.with_restarts(restarts.into());
        }

        let options = self.annotations.added_to(self.reading.into_options()?);
        let mut command = ComplexFitCommand::from_files(files, retrieval).with_read_options(options);
        if let Some(file) = self.predict {
            command = command.with_new_rows(file);
        }
        if let Some(folder) = self.out {
            command = command.with_folder(folder);
        }
        Ok(Output::new(command.execute(control)?))
    }

    fn fit_real(self, registry: &Registry, control: &Control) -> Result<Output, Failure> {
        let mut command = FitCommand::from_files(&self.file, self.labels.as_deref(), self.target.as_deref())
            .with_registry(registry)
            .with_read_options(self.annotations.added_to(self.reading.into_options()?))
            .with_family(self.family)
            .with_solver(self.solver)
            .with_seed(self.seed);
        if let Some(spelling) = self.link {
            command = command.with_link(spelling);
        }
        if self.offset {
            command = command.with_offset();
        }
        command = match self.intercept {
            Some(true) => command.with_intercept(),
            Some(false) => command.without_intercept(),
            None => command,
        };
        if self.robust {
            command = command.with_robust();
        }
        if let Some(restarts) = self.restarts {
            command = command.with_restarts(restarts.into());
        }
        if let Some(file) = self.predict {
            command = command.with_new_rows(file);
        }
        if let Some(folder) = self.out {
            command = command.with_folder(folder);
        }
        Ok(Output::new(command.execute(control)?))
    }
}
