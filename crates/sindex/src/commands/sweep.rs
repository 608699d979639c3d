//! Running a grid of settings into a folder.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use sindex_lab::{Control, FORMAT, LabError, Registry, Results, Scale, Shard, Sweep, TrialResult};

use crate::commands::common::advice::advice;
use crate::commands::common::files::write_file;
use crate::commands::error::{CommandError, SlurmError};
use crate::commands::outcome::Outcome;
use crate::commands::plan::{Plan, Status};
use crate::commands::slurm::cluster::Cluster;
use crate::commands::slurm::scripts::{Scripts, ShardedWork, Submission};
use crate::commands::slurm::words::{absolute, scale_flag};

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
        let results = self.load()?.execute(folder, shard, control)?;
        Ok(SweepOutcome::new(results, folder))
    }

    /// Writes the tables from what `folder` holds, and computes nothing.
    pub fn merge(&self, folder: &Path) -> Result<SweepOutcome, CommandError> {
        let results = self.load()?.merge(folder)?;
        Ok(SweepOutcome::new(results, folder))
    }

    /// What the sweep costs, beyond what `folder` holds. Nothing is written.
    pub fn plan(&self, folder: Option<&Path>) -> Result<Plan, CommandError> {
        Ok(Plan::new(self.load()?.plan(folder)?))
    }

    /// How much of the sweep `folder` holds. Nothing is written.
    pub fn status(&self, folder: &Path) -> Result<Status, CommandError> {
        let sweep = self.load()?;
        Ok(Status::new(&sweep.plan(None)?, &sweep.plan(Some(folder))?))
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
        write_file(&copy.path, &copy.bytes)?;
        scripts.submit()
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
        let path = folder.join(format!("slurm/{:016x}.toml", hasher.finish()));
        Ok(FileCopy { path, bytes })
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
    bytes: Vec<u8>,
}

/// What a sweep's folder holds.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SweepOutcome {
    /// The finished trials of each cell.
    pub results: Results,
    /// The table of those trials, `results.csv`.
    pub table: PathBuf,
}

impl SweepOutcome {
    fn new(results: Results, folder: &Path) -> Self {
        let table = folder.join("results.csv");
        Self { results, table }
    }
}

impl Outcome for SweepOutcome {
    fn summary(&self) -> String {
        let (done, trials) = self.results.progress();
        let cells = self.results.cells.len();
        format!(
            "{done} of {trials} trials in {cells} cells are in {}",
            self.table.display()
        )
    }

    fn to_json(&self) -> Value {
        let (done, trials) = self.results.progress();
        json!({
            "format": FORMAT,
            "cells": self.results.cells.len(),
            "trials": trials,
            "done": done,
            "results": self.table.display().to_string(),
        })
    }

    fn notes(&self) -> Vec<String> {
        let cells = self.results.cells.iter();
        let groups: Vec<_> = cells.map(|cell| (&cell.settings, cell.trials.as_slice())).collect();
        advice(&groups)
    }

    fn is_failure(&self) -> bool {
        let mut trials = self.results.cells.iter().flat_map(|cell| &cell.trials);
        self.results.is_complete() && trials.all(TrialResult::diverged)
    }
}
