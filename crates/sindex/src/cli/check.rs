//! `sindex check`.

use sindex_claims::Checker;
use sindex_lab::{Control, Registry};

use crate::cli::output::{Failure, Output};
use crate::commands::{CheckCommand, ClaimList};

const AFTER_HELP: &str = "\
A verdict is on the conclusion; whether the hypotheses are met is stated apart. \
A violation counts against the paper, and gives the exit status 1, only if they are.

Examples:
  sindex check --quick
  sindex check --claim lem-d.7 --d 1024
  sindex check --claim prop-d.14 --link hard:16 --delta 20";

/// Check the paper's statements by measurement
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct CheckFlags {
    /// Check only these claims
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    claim: Vec<String>,

    /// List the claims and check nothing
    #[arg(long)]
    list: bool,

    /// Fewer samples and shorter searches
    #[arg(long)]
    quick: bool,

    /// The link for every claim [default: each claim's own, with M = 8]
    #[arg(long, allow_hyphen_values = true)]
    link: Option<String>,

    /// Dimension [default: 64; with --quick, 32]
    #[arg(long)]
    d: Option<usize>,

    /// Samples per dimension
    #[arg(long, default_value_t = 10.0, allow_negative_numbers = true)]
    delta: f64,

    /// Seed of every random draw
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl CheckFlags {
    pub(super) fn execute(self, registry: &Registry, control: &Control) -> Result<Output, Failure> {
        if self.list {
            return Ok(Output::new(ClaimList));
        }

        let mut checker = Checker::new()
            .with_quick(self.quick)
            .with_delta(self.delta)
            .with_seed(self.seed);
        if let Some(d) = self.d {
            checker = checker.with_d(d);
        }

        let mut command = CheckCommand::new(checker)
            .with_claims(self.claim)
            .with_registry(registry);
        if let Some(spelling) = self.link {
            command = command.with_link(spelling);
        }
        Ok(Output::new(command.execute(control)?))
    }
}
