//! `sindex growth`.

use std::path::PathBuf;

use sindex_lab::{Control, Registry};

use crate::cli::flags::settings::GainFlags;
use crate::cli::output::{Failure, Output};
use crate::commands::GrowthCommand;

const AFTER_HELP: &str = "\
The gain is G(t) = m(t)/m(0) for an overlap m(0) near 0. A random start has escaped by the time that G is about √d.

Examples:
  sindex growth --delta 6
  sindex growth --delta 2:6:1 --steps 256 --out growth
  sindex growth --link smooth:8 --eta 0.02 --delta 4,8";

/// Follow the growth of a small overlap on the sphere, at d = ∞
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct GrowthFlags {
    /// Rows of each trial; more lower both error and bias [default: from 1e5 to 4e5, by steps and delta]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    rows: Option<String>,

    /// Write growth.csv, growth.json and a plot here
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    settings: GainFlags,
}

impl GrowthFlags {
    pub(super) fn execute(self, registry: &Registry, control: &Control) -> Result<Output, Failure> {
        let mut command = GrowthCommand::new(self.settings.into_settings(registry));
        if let Some(rows) = self.rows {
            command = command.with_rows(rows);
        }
        if let Some(folder) = self.out {
            command = command.with_folder(folder);
        }
        Ok(Output::new(command.execute(control)?))
    }
}
