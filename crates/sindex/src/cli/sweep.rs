//! `sindex sweep`.

use std::path::PathBuf;

use serde_json::json;
use sindex_lab::{FORMAT, Shard, Sweep};

use super::flags::ScaleFlags;
use super::output::Output;
use super::progress::with_progress;
use super::run::advice;

/// Run a grid of settings from a TOML file into a folder
#[derive(clap::Args)]
#[command(
    after_help = "The file's keys are the flags of `sindex run`, with underscores; a list is an axis of the grid.\n\n\
    Example:\n  sindex sweep data/experiments/fig1b.toml --quick --out fig1b"
)]
pub(super) struct SweepCommand {
    /// The sweep file
    file: PathBuf,
    /// The folder for results.csv. Trials already there are reused
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Run only part i of N, counting from 0
    #[arg(long, value_name = "i/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    scale: ScaleFlags,
}

impl SweepCommand {
    pub(super) fn execute(self) -> anyhow::Result<Output> {
        let sweep = Sweep::read(&self.file, self.scale.scale())?;
        let results = with_progress(|control| sweep.execute(&self.out, self.shard.unwrap_or(Shard::WHOLE), control))?;
        let ((done, trials), table) = (results.progress(), self.out.join("results.csv").display().to_string());
        let mut output = Output::new(
            format!("{done} of {trials} trials in {} cells are in {table}", results.cells.len()),
            json!({ "format": FORMAT, "cells": results.cells.len(), "trials": trials, "done": done, "results": table }),
        );
        let all = results.cells.iter().flat_map(|cell| cell.trials.iter().map(|trial| (&cell.settings, trial)));
        output.failed = results.is_complete() && all.clone().all(|(_, trial)| trial.diverged());
        output.notes = advice(all);
        Ok(output)
    }
}
