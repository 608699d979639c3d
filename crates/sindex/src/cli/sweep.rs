//! `sindex sweep`.

use std::path::PathBuf;

use sindex_lab::{Control, Registry, Shard};

use crate::cli::flags::scale::ScaleFlags;
use crate::cli::flags::work::{Action, WorkFlags};
use crate::cli::output::{Failure, Output};
use crate::cli::plan::PlanListing;
use crate::commands::SweepCommand;

const AFTER_HELP: &str = "\
The file's keys are the flags of `sindex run`, with underscores; a list is an axis of the grid.
After any interruption the same command goes on where it stopped.

Examples:
  sindex sweep study.toml --dry-run
  sindex sweep study.toml --out study
  sindex sweep study.toml --out study --slurm 20 -- --cpus-per-task=4";

/// Run a grid of settings from a TOML file into a folder
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct SweepFlags {
    /// The sweep file
    file: PathBuf,

    /// The folder for results.csv and summary.csv. Trials already there are reused
    #[arg(long, value_name = "DIR", required_unless_present = "dry_run")]
    out: Option<PathBuf>,

    /// Write the tables from the trials in the folder, and run nothing
    #[arg(long, conflicts_with_all = ["dry_run", "status", "slurm", "shard"])]
    merge: bool,

    /// The folder of the original, if the file is a copy
    #[arg(long, hide = true)]
    home: Option<PathBuf>,

    #[command(flatten)]
    scale: ScaleFlags,

    #[command(flatten)]
    work: WorkFlags,
}

impl SweepFlags {
    pub(super) fn execute(self, registry: &Registry, control: &Control) -> Result<Output, Failure> {
        let mut command = SweepCommand::from_file(self.file)
            .with_scale(self.scale.scale())
            .with_registry(registry);
        if let Some(home) = self.home {
            command = command.with_home(home);
        }

        Ok(match (self.work.action()?, self.out.as_deref()) {
            (Action::ShowPlan, folder) => Output::new(PlanListing(command.plan(folder)?)),
            // Only a dry run may leave --out out, and this one is of --slurm.
            (_, None) => return Err(Failure::SlurmWithoutFolder),
            (Action::RunAll, Some(folder)) if self.merge => Output::new(command.merge(folder)?),
            (Action::RunAll, Some(folder)) => Output::new(command.execute(folder, Shard::WHOLE, control)?),
            (Action::RunShard(shard), Some(folder)) => Output::new(command.execute_shard(folder, shard, control)?),
            (Action::ShowStatus, Some(folder)) => Output::new(command.status(folder)?),
            (Action::ShowScripts(cluster), Some(folder)) => Output::new(command.scripts(folder, &cluster)?),
            (Action::Submit(cluster), Some(folder)) => Output::new(command.submit(folder, &cluster)?),
        })
    }
}
