//! `sindex run`.

use std::path::PathBuf;

use sindex_lab::{Control, Registry};

use crate::cli::flags::appearance::AppearanceFlags;
use crate::cli::flags::settings::TrainingFlags;
use crate::cli::output::{Failure, Output};
use crate::commands::RunCommand;

const AFTER_HELP: &str = "\
Examples:
  sindex run --d 512 --out run
  sindex run --loss correlation --delta 6 --trials 16 --stop settled
  sindex run --data problem.npz --eta 0.01 --init-radius 'd^-15'
  sindex run --link 'z1*z2' --student quadratic --width 4 --readout alternating";

/// Train on a drawn problem or a data file
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct RunFlags {
    /// Write trajectory.csv, theta.npy, theta_star.npy, settings.json and a plot here
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Lay the path at d = ∞ over the trials in the plot [default: if they start from a given overlap, or are a
    /// network under one-pass sgd]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", requires = "out")]
    mean_field: Option<bool>,

    #[command(flatten)]
    settings: TrainingFlags,

    #[command(flatten)]
    appearance: AppearanceFlags,

    #[arg(from_global)]
    json: bool,
}

impl RunFlags {
    pub(super) fn execute(self, registry: &Registry, control: &Control) -> Result<Output, Failure> {
        let mut command =
            RunCommand::new(self.settings.into_settings(registry)).with_appearance(self.appearance.into_appearance()?);
        command.is_for_json = self.json;
        if let Some(folder) = self.out {
            command = command.with_folder(folder);
        }
        if let Some(is_wanted) = self.mean_field {
            command = command.with_mean_field(is_wanted);
        }
        Ok(Output::new(command.execute(control)?))
    }
}
