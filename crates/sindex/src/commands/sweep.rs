//! Running a grid of settings into a folder.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value, json};
use sindex_io::{Outputs, Replace};
use sindex_lab::{AfterShard, FORMAT, LabError, Progress, Results, Shard, Sweep, TrialResult};

use crate::commands::common::advice::advice;
use crate::commands::common::context::Context;
use crate::commands::common::fields::path;
use crate::commands::common::scale::ScaleRequest;
use crate::commands::common::thresholds::{add_thresholds, describe_thresholds};
use crate::commands::error::{CommandError, SlurmError};
use crate::commands::outcome::Outcome;
use crate::commands::plan::{Plan, Status};
use crate::commands::slurm::cluster::Cluster;
use crate::commands::slurm::scripts::{Scripts, ShardedWork};
use crate::commands::slurm::submission::Submission;
use crate::commands::slurm::words::{absolute, scale_flag};

const TABLE: &str = "results.csv";

/// Runs, plans, merges or submits a sweep: `sindex sweep`.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct SweepRequest {
    /// The sweep file
    #[cfg_attr(feature = "cli", arg(required = true))]
    #[serde(deserialize_with = "path")]
    pub file: Option<PathBuf>,

    /// What such a file would hold, in place of it
    #[cfg_attr(feature = "cli", arg(skip))]
    pub table: Map<String, Value>,

    /// The folder for results.csv and summary.csv. Trials already there are reused
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR", required_unless_present = "dry_run"))]
    #[serde(deserialize_with = "path")]
    pub out: Option<PathBuf>,

    /// Replace any file in the way but an input
    #[cfg_attr(feature = "cli", arg(long))]
    pub force: bool,

    /// The folder of the original, if the file is a copy
    #[cfg_attr(feature = "cli", arg(long, hide = true))]
    #[serde(deserialize_with = "path")]
    pub home: Option<PathBuf>,

    /// The size of the experiments
    #[cfg_attr(feature = "cli", command(flatten))]
    pub scale: ScaleRequest,
}

impl SweepRequest {
    /// Computes what the folder lacks of `shard`, and writes the tables from all that it then holds.
    pub fn execute(&self, shard: Shard, context: &Context) -> Result<SweepOutcome, CommandError> {
        let (sweep, folder) = (self.load(context)?, self.folder()?);
        let results = sweep.execute(folder, shard, context.control)?;
        Ok(SweepOutcome::new(&sweep, results, folder))
    }

    /// The same at a cost that goes with the shard and not with the sweep: once the folder holds over 4 MB of trials,
    /// only the shard that completes the sweep writes the tables.
    pub fn execute_shard(&self, shard: Shard, context: &Context) -> Result<ShardOutcome, CommandError> {
        let (sweep, folder) = (self.load(context)?, self.folder()?);
        Ok(ShardOutcome {
            input_notes: sweep.notes(),
            after: sweep.execute_shard(folder, shard, context.control)?,
            table: folder.join(TABLE),
        })
    }

    /// Writes the tables from what the folder holds, and computes nothing.
    pub fn merge(&self, context: &Context) -> Result<SweepOutcome, CommandError> {
        let (sweep, folder) = (self.load(context)?, self.folder()?);
        let results = sweep.merge(folder)?;
        Ok(SweepOutcome::new(&sweep, results, folder))
    }

    /// What the sweep costs, beyond what any folder holds. Nothing is written.
    pub fn plan(&self, context: &Context) -> Result<Plan, CommandError> {
        let sweep = self.load(context)?;
        let (cells, damage) = match &self.out {
            Some(folder) => sweep.plan_with_note(folder)?,
            None => (sweep.plan(None)?, None),
        };
        let mut plan = Plan::new(cells);
        plan.caveats.extend(damage);
        Ok(plan)
    }

    /// How much of the sweep the folder holds. Nothing is written.
    pub fn status(&self, context: &Context) -> Result<Status, CommandError> {
        let sweep = self.load(context)?;
        let (left, damage) = sweep.plan_with_note(self.folder()?)?;
        let mut status = Status::new(&sweep.plan(None)?, &left);
        status.caveats.extend(damage);
        Ok(status)
    }

    /// The jobs that [`SweepRequest::submit`] would submit. Nothing is written.
    pub fn scripts(&self, cluster: &Cluster, context: &Context) -> Result<Scripts, CommandError> {
        let (folder, sweep) = (self.folder()?, self.load(context)?);
        let copy = self.copy_for_jobs(folder)?;
        self.scripts_that_read(&copy.path, &sweep, folder, cluster)
    }

    /// Submits what `folder` lacks to Slurm.
    pub fn submit(&self, cluster: &Cluster, context: &Context) -> Result<Submission, CommandError> {
        let (folder, sweep) = (self.folder()?, self.load(context)?);
        let copy = self.copy_for_jobs(folder)?;
        let scripts = self.scripts_that_read(&copy.path, &sweep, folder, cluster)?;

        // Merging claims the folder for this sweep before any job starts.
        sweep.merge(folder)?;
        copy.write(folder)?;
        let mut submission = scripts.submit()?;

        // The job that merges succeeds even if shards have failed.
        if submission.has_ended {
            submission.has_failed |= !sweep.unfinished_shards(folder, 1)?.is_empty();
        }
        Ok(submission)
    }

    fn folder(&self) -> Result<&Path, CommandError> {
        let problem = "a sweep needs a folder, which on a cluster every node can reach; give one";
        self.out.as_deref().ok_or_else(|| CommandError::option("out", problem))
    }

    /// Where the data files that the sweep names are sought from.
    fn home(&self) -> &Path {
        let of_file = || self.file.as_deref()?.parent();
        self.home.as_deref().or_else(of_file).unwrap_or(Path::new(""))
    }

    fn load(&self, context: &Context) -> Result<Sweep, LabError> {
        let (scale, registry) = (self.scale.scale()?, context.registry());
        let sweep = match &self.file {
            Some(file) => Sweep::read_copy(file, scale, self.home(), registry)?,
            None => Sweep::from_table(&self.table, scale, registry)?,
        };
        Ok(sweep.replacing(Replace::forced_if(self.force)))
    }

    fn copy_for_jobs(&self, folder: &Path) -> Result<FileCopy, SlurmError> {
        let Some(file) = &self.file else {
            return Err(SlurmError::NoSweepFile);
        };
        let bytes = std::fs::read(file)?;

        // Named by its contents, a copy is never replaced under the jobs of an earlier submission.
        let mut hasher = DefaultHasher::new();
        bytes.hash(&mut hasher);
        let name = format!("slurm/{:016x}.toml", hasher.finish());
        Ok(FileCopy {
            path: folder.join(&name),
            name,
            bytes,
        })
    }

    fn scripts_that_read(
        &self,
        file: &Path,
        sweep: &Sweep,
        folder: &Path,
        cluster: &Cluster,
    ) -> Result<Scripts, CommandError> {
        let mut arguments = vec!["sweep".into(), absolute(file)?];
        arguments.extend(["--home".into(), absolute(self.home())?]);
        arguments.extend(["--out".into(), absolute(folder)?]);
        arguments.extend(scale_flag(self.scale.scale()?));
        arguments.extend(self.force.then(|| "--force".into()));

        let work = ShardedWork {
            arguments,
            merge_flags: "--merge",
            missing_shards: sweep.unfinished_shards(folder, cluster.shard_count())?,
            folder,
        };
        Ok(Scripts::new(cluster, work)?)
    }
}

/// Jobs read a copy of the sweep file, so that the original may be edited while they wait.
struct FileCopy {
    path: PathBuf,
    /// Its path within the sweep's folder.
    name: String,
    bytes: Vec<u8>,
}

impl FileCopy {
    fn write(&self, folder: &Path) -> Result<(), CommandError> {
        if std::fs::read(&self.path).is_ok_and(|bytes| bytes == self.bytes) {
            return Ok(());
        }
        let mut outputs = Outputs::new(folder, "sweep").with_files([&self.name]);
        outputs.draft_bytes(&self.name, &self.bytes)?;
        Ok(outputs.commit().map(drop)?)
    }
}

/// What a sweep's folder holds.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SweepOutcome {
    /// The finished trials of each cell.
    pub results: Results,
    /// The table of those trials, `results.csv`.
    pub table: PathBuf,
    input_notes: Vec<String>,
}

impl SweepOutcome {
    fn new(sweep: &Sweep, results: Results, folder: &Path) -> Self {
        let table = folder.join(TABLE);
        Self {
            results,
            table,
            input_notes: sweep.notes(),
        }
    }

    fn censored(&self) -> usize {
        let cells = self.results.cells.iter();
        cells.map(|cell| cell.statistics().censored()).sum()
    }
}

impl Outcome for SweepOutcome {
    fn summary(&self) -> String {
        let summary = describe(Progress::from(&self.results), &self.table);
        if !self.results.thresholds.is_empty() {
            // A search needs trials that fail, so their number is no news.
            return format!(
                "{summary}\n\n{}",
                describe_thresholds(&self.results.thresholds, &self.table)
            );
        }
        match self.censored() {
            0 => summary,
            censored => format!("{summary}\n{censored} ended before they arrived, so their steps are censored"),
        }
    }

    fn to_json(&self) -> Value {
        let mut json = to_json(Progress::from(&self.results), &self.table);
        json["censored"] = self.censored().into();
        add_thresholds(&mut json, &self.results);
        json
    }

    fn notes(&self) -> Vec<String> {
        [self.input_notes.clone(), notes_on(&self.results)].concat()
    }

    fn is_failure(&self) -> bool {
        has_failed(&self.results)
    }
}

/// What a sweep's folder holds after one of its shards.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ShardOutcome {
    after: AfterShard,
    input_notes: Vec<String>,
    table: PathBuf,
}

impl ShardOutcome {
    /// The finished trials of all shards, if this one wrote the tables.
    pub fn results(&self) -> Option<&Results> {
        match &self.after {
            AfterShard::Merged(results) => Some(results),
            AfterShard::Unmerged { .. } => None,
        }
    }

    fn progress(&self) -> Progress {
        match &self.after {
            AfterShard::Merged(results) => Progress::from(results),
            AfterShard::Unmerged { progress, .. } => *progress,
        }
    }
}

impl Outcome for ShardOutcome {
    fn summary(&self) -> String {
        match self.results() {
            Some(results) if !results.thresholds.is_empty() => {
                let thresholds = describe_thresholds(&results.thresholds, &self.table);
                format!("{}\n\n{thresholds}", describe(self.progress(), &self.table))
            }
            Some(_) => describe(self.progress(), &self.table),
            None => describe(self.progress(), &self.table.with_file_name("parts")),
        }
    }

    fn to_json(&self) -> Value {
        let mut json = to_json(self.progress(), &self.table);
        json["merged"] = self.results().is_some().into();
        if let Some(results) = self.results() {
            add_thresholds(&mut json, results);
        }
        json
    }

    fn notes(&self) -> Vec<String> {
        let on_trials = match &self.after {
            AfterShard::Merged(results) => notes_on(results),
            AfterShard::Unmerged { damage, .. } => {
                let note =
                    "the tables are not up to date; the shard that completes the sweep writes them, as does ⟦merge⟧";
                damage.iter().cloned().chain([note.into()]).collect()
            }
        };
        [self.input_notes.clone(), on_trials].concat()
    }

    fn is_failure(&self) -> bool {
        self.results().is_some_and(has_failed)
    }
}

fn describe(
    Progress {
        cells, trials, done, ..
    }: Progress,
    place: &Path,
) -> String {
    format!("{done} of {trials} trials in {cells} cells are in {}", place.display())
}

fn to_json(progress: Progress, table: &Path) -> Value {
    json!({
        "format": FORMAT,
        "cells": progress.cells,
        "trials": progress.trials,
        "done": progress.done,
        "results": table.display().to_string(),
    })
}

fn notes_on(results: &Results) -> Vec<String> {
    // Advice on trials that fail is not for a search, which seeks them.
    let searched: HashSet<_> = results.thresholds.iter().map(|search| &search.point.label).collect();
    let cells = results.cells.iter().filter(|cell| !searched.contains(&cell.label));
    let groups: Vec<_> = cells.map(|cell| (&cell.settings, cell.trials.as_slice())).collect();
    [results.notes(), &advice(&groups)].concat()
}

fn has_failed(results: &Results) -> bool {
    let mut trials = results.cells.iter().flat_map(|cell| &cell.trials);
    results.is_complete() && trials.all(TrialResult::diverged)
}
