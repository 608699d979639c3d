//! `sindex sample`.

use std::path::PathBuf;

use clap::Arg;
use sindex_lab::{ReadOptions, Registry};

use crate::cli::flags::settings::ProblemFlags;
use crate::cli::output::{Failure, Output};
use crate::commands::SampleCommand;

const AFTER_HELP: &str = "\
Examples:
  sindex sample --link hard:8 --d 64 --delta 10 --seed 1 --out problem.npz
  sindex sample --link quadratic --d 200 --delta 2 --noise 0.1 --out noisy.npz";

/// Settings of a problem that have little to do with drawing one trial. They are accepted, but not listed.
const UNLISTED: [&str; 6] = ["data", "labels", "target", "design", "memory", "trials"];

/// Write a drawn problem as an .npz that --data and fit read
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, mut_args(hide_if_unlisted))]
pub(super) struct SampleFlags {
    /// The file to write, with X, y, theta_star, link and noise
    #[arg(long, value_name = "FILE.npz")]
    out: PathBuf,

    #[command(flatten)]
    settings: ProblemFlags,
}

fn hide_if_unlisted(flag: Arg) -> Arg {
    let key = flag.get_id().as_str();
    let is_unlisted = UNLISTED.contains(&key) || ReadOptions::KEYS.contains(&key);
    flag.hide(is_unlisted)
}

impl SampleFlags {
    pub(super) fn execute(self, registry: &Registry) -> Result<Output, Failure> {
        let command = SampleCommand::new(self.settings.into_settings(registry)).with_file(self.out);
        Ok(Output::new(command.execute()?))
    }
}
