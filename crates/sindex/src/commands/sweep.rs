//! Running a grid of settings into a folder.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use sindex_io::{Look, Outputs};
use sindex_lab::{
    AfterShard, Control, FORMAT, LabError, Progress, Registry, Results, Scale, Shard, Sweep, TrialResult,
};

use crate::commands::common::advice::advice;
use crate::commands::common::files::commit;
use crate::commands::common::thresholds::{add_thresholds, describe_thresholds};
use crate::commands::error::{CommandError, SlurmError};
use crate::commands::outcome::Outcome;
use crate::commands::plan::{Plan, Status};
use crate::commands::slurm::cluster::Cluster;
use crate::commands::slurm::scripts::{Scripts, ShardedWork};
use crate::commands::slurm::submission::Submission;
use crate::commands::slurm::words::{absolute, scale_flag};

const TABLE: &str = "results.csv";

/// Where the grid is written down.
#[derive(Debug, Clone)]
enum Source {
    File(PathBuf),
    Table(Map<String, Value>),
}

/// Runs, plans, merges or submits a sweep: `sindex sweep`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SweepCommand {
    source: Source,
    home: PathBuf,
    scale: Scale,
    registry: Registry,
}

impl SweepCommand {
    /// The sweep of a TOML file, whose data files are sought from its folder.
    pub fn from_file(file: impl Into<PathBuf>) -> Self {
        let file = file.into();
        let home = file.parent().map(PathBuf::from).unwrap_or_default();
        Self::from_source(Source::File(file)).with_home(home)
    }

    /// The sweep of a table with the keys of such a file.
    pub fn from_table(table: Map<String, Value>) -> Self {
        Self::from_source(Source::Table(table))
    }

    fn from_source(source: Source) -> Self {
        Self {
            source,
            home: PathBuf::new(),
            scale: Scale::Standard,
            registry: Registry::builtin(),
        }
    }

    /// Seeks the sweep file's data files from this folder: that of the original, if the file is a copy.
    pub fn with_home(mut self, folder: impl Into<PathBuf>) -> Self {
        self.home = folder.into();
        self
    }

    /// Lays the `[quick]` or `[full]` table over the other keys.
    pub fn with_scale(mut self, scale: Scale) -> Self {
        self.scale = scale;
        self
    }

    /// Looks links, losses and rules up in `registry`.
    pub fn with_registry(mut self, registry: &Registry) -> Self {
        self.registry = registry.clone();
        self
    }

    /// Computes what `folder` lacks of `shard`, and writes the tables from all that it then holds.
    pub fn execute(&self, folder: &Path, shard: Shard, control: &Control) -> Result<SweepOutcome, CommandError> {
        let sweep = self.load()?;
        let results = sweep.execute(folder, shard, control)?;
        Ok(SweepOutcome::new(&sweep, results, folder))
    }

    /// The same at a cost that goes with the shard and not with the sweep: once the folder holds over 4 MB of trials,
    /// only the shard that completes the sweep writes the tables.
    pub fn execute_shard(&self, folder: &Path, shard: Shard, control: &Control) -> Result<ShardOutcome, CommandError> {
        let sweep = self.load()?;
        Ok(ShardOutcome {
            input_notes: sweep.notes(),
            after: sweep.execute_shard(folder, shard, control)?,
            table: folder.join(TABLE),
        })
    }

    /// Writes the tables from what `folder` holds, and computes nothing.
    pub fn merge(&self, folder: &Path) -> Result<SweepOutcome, CommandError> {
        let sweep = self.load()?;
        let results = sweep.merge(folder)?;
        Ok(SweepOutcome::new(&sweep, results, folder))
    }

    /// What the sweep costs, beyond what `folder` holds. Nothing is written.
    pub fn plan(&self, folder: Option<&Path>) -> Result<Plan, CommandError> {
        let sweep = self.load()?;
        let (cells, damage) = match folder {
            Some(folder) => sweep.plan_with_note(folder)?,
            None => (sweep.plan(None)?, None),
        };
        let mut plan = Plan::new(cells);
        plan.caveats.extend(damage);
        Ok(plan)
    }

    /// How much of the sweep `folder` holds. Nothing is written.
    pub fn status(&self, folder: &Path) -> Result<Status, CommandError> {
        let sweep = self.load()?;
        let (left, damage) = sweep.plan_with_note(folder)?;
        let mut status = Status::new(&sweep.plan(None)?, &left);
        status.caveats.extend(damage);
        Ok(status)
    }

    /// The jobs that [`SweepCommand::submit`] would submit. Nothing is written.
    pub fn scripts(&self, folder: &Path, cluster: &Cluster) -> Result<Scripts, CommandError> {
        let sweep = self.load()?;
        let copy = self.copy_for_jobs(folder)?;
        self.scripts_that_read(&copy.path, &sweep, folder, cluster)
    }

    /// Submits what `folder` lacks to Slurm.
    pub fn submit(&self, folder: &Path, cluster: &Cluster) -> Result<Submission, CommandError> {
        let sweep = self.load()?;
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

    fn load(&self) -> Result<Sweep, LabError> {
        match &self.source {
            Source::File(file) => Sweep::read_copy(file, self.scale, &self.home, &self.registry),
            Source::Table(table) => Sweep::from_table(table, self.scale, &self.registry),
        }
    }

    fn copy_for_jobs(&self, folder: &Path) -> Result<FileCopy, SlurmError> {
        let Source::File(file) = &self.source else {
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
        arguments.extend(["--home".into(), absolute(&self.home)?]);
        arguments.extend(["--out".into(), absolute(folder)?]);
        arguments.extend(scale_flag(self.scale));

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
        let mut outputs = Outputs::new(folder, "sweep").with_file(&self.name, Look::NONE);
        outputs
            .draft_bytes(&self.name, &self.bytes)
            .map_err(LabError::writing)?;
        commit(outputs).map(drop)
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
                    "the tables are not up to date; the shard that completes the sweep writes them, as does --merge";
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
    let cells = results.cells.iter().filter(|_| results.thresholds.is_empty());
    let groups: Vec<_> = cells.map(|cell| (&cell.settings, cell.trials.as_slice())).collect();
    [results.notes(), &advice(&groups)].concat()
}

fn has_failed(results: &Results) -> bool {
    let mut trials = results.cells.iter().flat_map(|cell| &cell.trials);
    results.is_complete() && trials.all(TrialResult::diverged)
}
