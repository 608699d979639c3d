//! `sindex fit`.

use std::path::PathBuf;

use clap::value_parser;
use sindex_fit::Solver;
use sindex_lab::{Control, Registry};

use crate::cli::flags::settings::ReadingFlags;
use crate::cli::output::{Failure, Output};
use crate::commands::FitCommand;

const AFTER_HELP: &str = "\
The exit status is 1 if the verdict is `failed`.

Examples:
  sindex fit intensities.csv --out fit
  sindex fit X.npy y.npy --link hard:auto --offset
  sindex fit train.csv --target counts --predict new.csv";

/// Estimate θ from your own X and y
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct FitFlags {
    /// CSV, TSV, .npy, .npz or .mat, with a real X (one row for each sample) and y
    file: PathBuf,

    /// The labels y, if FILE holds X alone
    labels: Option<PathBuf>,

    /// The column or variable that holds the labels [default: y, else the last column]
    #[arg(long, value_name = "NAME")]
    target: Option<String>,

    /// quadratic, abs, hard:M, hard:auto (finds the level), smooth:M, or any other link of `sindex run`
    /// [default: quadratic, or the link of a sample]
    #[arg(long, allow_hyphen_values = true)]
    link: Option<String>,

    /// Also fit a constant background
    #[arg(long)]
    offset: bool,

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

    /// Write theta.csv, theta.npy, fit.json, a plot, index.html and any predictions.csv here
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    reading: ReadingFlags,
}

impl FitFlags {
    pub(super) fn execute(self, registry: &Registry, control: &Control) -> Result<Output, Failure> {
        let mut command = FitCommand::from_files(&self.file, self.labels.as_deref(), self.target.as_deref())
            .with_registry(registry)
            .with_read_options(self.reading.into_options()?)
            .with_solver(self.solver)
            .with_seed(self.seed);
        if let Some(spelling) = self.link {
            command = command.with_link(spelling);
        }
        if self.offset {
            command = command.with_offset();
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
