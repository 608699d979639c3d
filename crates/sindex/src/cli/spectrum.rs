//! `sindex spectrum`.

use std::path::PathBuf;

use clap::value_parser;
use sindex_lab::{Control, Registry};

use crate::cli::flags::settings::TrainingFlags;
use crate::cli::output::{Failure, Output};
use crate::commands::SpectrumCommand;

const AFTER_HELP: &str = "\
The training flags matter only for a matrix that depends on θ.

Examples:
  sindex spectrum --d 1024 --delta 4 --trials 4
  sindex spectrum --d 512 --all --out spectrum
  sindex spectrum --link smooth:8 --loss correlation --steps 60 --along 5
  sindex spectrum --d 128 --delta 2 --matrix hessian --lowest 4";

/// Find the top eigenpairs of A*, or of a matrix along a run
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct SpectrumFlags {
    /// a-star, or where training ends a-theta, b-theta, hessian or gram [default: a-star; with --along, a-theta]
    #[arg(long)]
    matrix: Option<String>,

    /// Also measure every K steps of the run
    #[arg(long, value_name = "K", value_parser = value_parser!(u64).range(1..))]
    along: Option<u64>,

    /// Also find every eigenvalue
    #[arg(long)]
    all: bool,

    /// Also find the K lowest pairs [default: 2 for the hessian, else 0]
    #[arg(long, value_name = "K")]
    lowest: Option<usize>,

    /// The residual sought, relative to the matrix's norm [default: 1e-10; with f32, 1e-6]
    #[arg(long)]
    tolerance: Option<f64>,

    /// Write spectrum.csv here, and with --all or --along a plot
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    settings: TrainingFlags,
}

impl SpectrumFlags {
    pub(super) fn execute(self, registry: &Registry, control: &Control) -> Result<Output, Failure> {
        let mut command = SpectrumCommand::new(self.settings.into_settings(registry));
        if let Some(name) = self.matrix {
            command = command.with_matrix(name);
        }
        if let Some(steps) = self.along {
            command = command.with_along(steps);
        }
        if let Some(count) = self.lowest {
            command = command.with_lowest(count);
        }
        if self.all {
            command = command.with_all_eigenvalues();
        }
        if let Some(tolerance) = self.tolerance {
            command = command.with_tolerance(tolerance);
        }
        if let Some(folder) = &self.out {
            command = command.with_folder(folder);
        }

        let output = Output::new(command.execute(control)?);
        if self.all && self.out.is_none() {
            return Ok(output.with_note("--json or --out gives every eigenvalue"));
        }
        Ok(output)
    }
}
