//! `sindex sweep`.

use sindex_lab::Shard;

use crate::cli::output::Output;
use crate::cli::plan::PlanListing;
use crate::cli::work::{Action, WorkFlags};
use crate::commands::{CommandError, Context, SweepRequest};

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
    #[command(flatten)]
    request: SweepRequest,

    /// Write the tables from the trials in the folder, and run nothing
    #[arg(long, conflicts_with_all = ["dry_run", "status", "slurm", "shard"])]
    merge: bool,

    #[command(flatten)]
    work: WorkFlags,
}

impl SweepFlags {
    pub(super) fn execute(self, context: &Context) -> Result<Output, CommandError> {
        let request = self.request;
        Ok(match self.work.action()? {
            Action::RunAll if self.merge => Output::new(request.merge(context)?),
            Action::RunAll => Output::new(request.execute(Shard::WHOLE, context)?),
            Action::RunShard(shard) => Output::new(request.execute_shard(shard, context)?),
            Action::ShowPlan => Output::new(PlanListing(request.plan(context)?)),
            Action::ShowStatus => Output::new(request.status(context)?),
            Action::ShowScripts(cluster) => Output::new(request.scripts(&cluster, context)?),
            Action::Submit(cluster) => Output::new(request.submit(&cluster, context)?),
        })
    }
}
