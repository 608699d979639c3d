//! `sindex reproduce`.

use sindex_lab::Control;

use crate::cli::output::Output;
use crate::cli::plan::PlanListing;
use crate::cli::work::{Action, WorkFlags};
use crate::commands::{CommandError, ReproduceRequest};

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
    #[command(flatten)]
    request: ReproduceRequest,

    #[command(flatten)]
    work: WorkFlags,
}

impl ReproduceFlags {
    pub(super) fn execute(self, control: &Control) -> Result<Output, CommandError> {
        let request = ReproduceRequest {
            commit: std::env::var(COMMIT).ok(),
            ..self.request
        };
        Ok(match self.work.action()? {
            Action::RunAll => Output::new(request.execute(control)?),
            Action::RunShard(shard) => Output::new(request.execute_shard(shard, control)?),
            Action::ShowPlan => Output::new(PlanListing(request.plan()?)),
            Action::ShowStatus => Output::new(request.status()?),
            Action::ShowScripts(cluster) => Output::new(request.scripts(&cluster)?),
            Action::Submit(cluster) => Output::new(request.submit(&cluster)?),
        })
    }
}
