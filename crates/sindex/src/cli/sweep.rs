//! `sindex sweep`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::json;
use sindex_lab::{FORMAT, Results, Shard, Sweep};

use super::Caller;
use super::advice::advice;
use super::flags::ScaleFlags;
use super::output::{Output, write_file};
use super::plan;
use super::slurm::{WorkFlags, absolute};

/// Run a grid of settings from a TOML file into a folder
#[derive(clap::Args)]
#[command(
    after_help = "The file's keys are the flags of `sindex run`, with underscores; a list is an axis of the grid.\n\
    After any interruption the same command goes on where it stopped.\n\nExamples:\n  sindex sweep study.toml --dry-run\n  \
    sindex sweep study.toml --out study\n  sindex sweep study.toml --out study --slurm 20 --time 2:00:00 -- --cpus-per-task=4"
)]
pub(super) struct SweepCommand {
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

fn report(results: &Results, folder: &Path) -> Output {
    let ((done, trials), table) = (results.progress(), folder.join("results.csv").display().to_string());
    let mut output = Output::new(
        format!(
            "{done} of {trials} trials in {} cells are in {table}",
            results.cells.len()
        ),
        json!({ "format": FORMAT, "cells": results.cells.len(), "trials": trials, "done": done, "results": table }),
    );
    let all = results
        .cells
        .iter()
        .flat_map(|cell| cell.trials.iter().map(|trial| (&cell.settings, trial)));
    output.failed = results.is_complete() && all.clone().all(|(_, trial)| trial.diverged());
    output.notes = advice(all);
    output
}

impl SweepCommand {
    pub(super) fn execute(self, caller: Caller) -> anyhow::Result<Output> {
        let home = self.home.as_deref().or(self.file.parent()).unwrap_or(Path::new(""));
        let sweep = Sweep::read_copy(&self.file, self.scale.scale(), home)?;
        if self.work.dry_run && self.work.slurm.is_none() {
            return Ok(plan::dry_run(&sweep.plan(self.out.as_deref())?));
        }
        let folder = self
            .out
            .as_deref()
            .context("--slurm needs --out, a folder that every node can reach")?;
        if self.work.status {
            return Ok(plan::status(&sweep.plan(None)?, &sweep.plan(Some(folder))?));
        } else if let Some(count) = self.work.slurm {
            return self.submit(&sweep, home, folder, count as usize);
        } else if self.merge {
            return Ok(report(&sweep.merge(folder)?, folder));
        }
        Ok(report(
            &sweep.execute(folder, self.work.shard.unwrap_or(Shard::WHOLE), caller.control)?,
            folder,
        ))
    }

    fn submit(&self, sweep: &Sweep, home: &Path, folder: &Path, count: usize) -> anyhow::Result<Output> {
        // Jobs read a copy, so that the file may be edited while they wait.
        let (text, mut hasher) = (std::fs::read(&self.file)?, DefaultHasher::new());
        text.hash(&mut hasher);
        let (copy, shards) = (
            folder.join(format!("slurm/{:016x}.toml", hasher.finish())),
            sweep.unfinished_shards(folder, count)?,
        );
        if !self.work.dry_run {
            sweep.merge(folder)?;
            write_file(&copy, &text)?;
        }
        let arguments = [
            "sweep".into(),
            absolute(&copy)?,
            "--home".into(),
            absolute(home)?,
            "--out".into(),
            absolute(folder)?,
        ];
        self.work.submit(
            &[&arguments[..], &self.scale.words()].concat(),
            &["--merge"],
            &shards,
            folder,
        )
    }
}
