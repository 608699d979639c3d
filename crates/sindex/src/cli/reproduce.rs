//! `sindex reproduce`.

use std::path::PathBuf;

use sindex_figures::figure_names;
use sindex_lab::Control;

use crate::cli::flags::scale::ScaleFlags;
use crate::cli::flags::work::{Action, WorkFlags};
use crate::cli::output::{Failure, Output};
use crate::cli::plan::PlanListing;
use crate::commands::ReproduceCommand;

/// The variable in which `cargo xtask reproduce` names the commit that it has built.
const COMMIT: &str = "SINDEX_COMMIT";

const AFTER_HELP: &str = "\
Examples:
  sindex reproduce
  sindex reproduce fig1b --quick
  sindex reproduce all --out figures";

/// Compute and draw figures, with an HTML report
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct ReproduceFlags {
    #[arg(value_name = "FIGURE", help = format!("Any of {} [default: paper]", figure_names().join(", ")))]
    figures: Vec<String>,

    #[command(flatten)]
    scale: ScaleFlags,

    /// The folder for pictures, tables and index.html. Trials already there are reused
    #[arg(long, value_name = "DIR", default_value = "results")]
    out: PathBuf,

    #[command(flatten)]
    work: WorkFlags,
}

impl ReproduceFlags {
    pub(super) fn execute(self, control: &Control) -> Result<Output, Failure> {
        let mut command = ReproduceCommand::new(self.out)
            .with_figures(self.figures)
            .with_scale(self.scale.scale());
        if let Ok(commit) = std::env::var(COMMIT) {
            command = command.with_commit(commit);
        }

        Ok(match self.work.action()? {
            Action::RunAll => Output::new(command.execute(control)?),
            Action::RunShard(shard) => Output::new(command.execute_shard(shard, control)?),
            Action::ShowPlan => Output::new(PlanListing(command.plan()?)),
            Action::ShowStatus => Output::new(command.status()?),
            Action::ShowScripts(cluster) => Output::new(command.scripts(&cluster)?),
            Action::Submit(cluster) => Output::new(command.submit(&cluster)?),
        })
    }
}
