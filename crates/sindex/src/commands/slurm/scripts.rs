//! The jobs that do some work on a cluster.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sindex_lab::FORMAT;

use crate::commands::error::SlurmError;
use crate::commands::outcome::Outcome;
use crate::commands::slurm::cluster::Cluster;
use crate::commands::slurm::options::Options;
use crate::commands::slurm::words::{absolute, quoted, ranges};

/// The CPUs that were asked for with `--cpus-per-task`, or else all that the job was given, as by `--exclusive`.
const THREADS: &str = "${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}";
/// The indices of an array are one word, and with more than this many it may pass Linux's limit of 128 kB.
const MOST_INDICES: usize = 20_000;

/// Work that the program can do shard by shard.
#[derive(Debug)]
pub(crate) struct ShardedWork<'a> {
    /// The program's arguments, which each task follows with its `--shard`.
    pub(crate) arguments: Vec<String>,
    /// What follows them in the job that merges.
    pub(crate) merge_flags: &'static str,
    /// The indices of the shards that are missing, in increasing order.
    pub(crate) missing_shards: Vec<usize>,
    /// The output folder, in which the logs get a folder of their own.
    pub(crate) folder: &'a Path,
}

/// A script, and the options that sbatch gets with it.
#[derive(Debug, Clone)]
pub(super) struct Job {
    pub(super) options: Vec<String>,
    pub(super) script: String,
}

impl Job {
    fn listing(&self) -> Result<String, SlurmError> {
        Ok(format!("# sbatch {}\n{}\n", quoted(&self.options)?, self.script))
    }
}

/// The shards that one job array runs. Its task i runs shard `offset` + i.
#[derive(Debug, Clone)]
pub(super) struct Array {
    offset: usize,
    tasks: Vec<usize>,
}

/// The arrays that were submitted before a job.
#[derive(Debug, Clone, Default)]
pub(super) struct Earlier {
    pub(super) ids: Vec<String>,
    /// The cluster that took them, if there was a choice. An id means nothing on another.
    pub(super) cluster: Option<String>,
}

/// The jobs that would be submitted: what `--slurm` prints with `--dry-run`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Scripts {
    /// The indices of the shards that are missing. With none, only the job that merges is submitted.
    pub shards: Vec<usize>,
    pub(super) options: Options,
    pub(super) logs: PathBuf,
    /// The folder of the logs as Slurm's patterns spell it.
    log_pattern: String,
    command: String,
    shard_count: usize,
    merge_flags: &'static str,
    listing: String,
}

impl Scripts {
    pub(crate) fn new(cluster: &Cluster, work: ShardedWork) -> Result<Self, SlurmError> {
        let logs = work.folder.join("slurm");
        let mut scripts = Self {
            shards: work.missing_shards,
            options: Options::new(&cluster.options(), cluster.shard_count())?,
            log_pattern: log_pattern(&logs)?,
            logs,
            command: quoted(&[cluster.program()?, work.arguments].concat())?,
            shard_count: cluster.shard_count(),
            merge_flags: work.merge_flags,
            listing: String::new(),
        };

        let mut earlier = Earlier::default();
        if !scripts.shards.is_empty() {
            scripts.listing = scripts.whole_array().listing()?;
            earlier.ids.push("ARRAY_JOB".into());
        }
        scripts.listing += &scripts.merge_job(&earlier).listing()?;
        Ok(scripts)
    }

    /// The missing shards, cut into arrays whose indices are below `size`.
    pub(super) fn arrays(&self, size: usize) -> Vec<Array> {
        let size = size.clamp(1, MOST_INDICES);
        let array = |shards: &[usize]| Array {
            offset: shards[0] / size * size,
            tasks: shards.iter().map(|shard| shard % size).collect(),
        };
        let same_array = |shard: &usize, next: &usize| shard / size == next / size;
        self.shards.chunk_by(same_array).map(array).collect()
    }

    /// All missing shards as one array, which is how a dry run shows them: it does not ask the cluster for its limits.
    fn whole_array(&self) -> Job {
        let tasks = self.shards.clone();
        self.array_job(&Array { offset: 0, tasks }, &Earlier::default())
    }

    pub(super) fn array_job(&self, array: &Array, earlier: &Earlier) -> Job {
        let mut options = self.options_of("sindex", "%A_%a", earlier);
        options.extend(self.options.is_held.then(|| "--hold".into()));

        // Slurm throttles each array by itself, so throttled arrays take turns.
        let previous = earlier.ids.last().filter(|_| self.options.throttle.is_some());
        let dependency = match (previous, &self.options.dependency) {
            // A list of alternatives cannot be joined to a condition.
            (Some(id), Some(own)) if !own.contains('?') => Some(format!("{own},afterany:{id}")),
            (Some(id), _) => Some(format!("afterany:{id}")),
            (None, own) => own.clone(),
        };
        options.extend(dependency.map(|list| format!("--dependency={list}")));

        let throttle = self.options.throttle.map_or(String::new(), |most| format!("%{most}"));
        options.push(format!("--array={}{throttle}", ranges(&array.tasks)));

        let shard = match array.offset {
            0 => "$SLURM_ARRAY_TASK_ID".into(),
            offset => format!("$((SLURM_ARRAY_TASK_ID + {offset}))"),
        };
        let script = self.script(&format!("--shard \"{shard}/{}\"", self.shard_count));
        Job { options, script }
    }

    /// It starts once the arrays have ended in any way, so that the tables hold whatever was finished.
    pub(super) fn merge_job(&self, earlier: &Earlier) -> Job {
        let mut options = self.options_of("sindex-merge", "%j-merge", earlier);
        options.extend(self.options.waits.then(|| "--wait".into()));

        let dependency = if earlier.ids.is_empty() {
            options.extend(self.options.is_held.then(|| "--hold".into()));
            self.options.dependency.clone()
        } else {
            Some(format!("afterany:{}", earlier.ids.join(":")))
        };
        options.extend(dependency.map(|list| format!("--dependency={list}")));

        let script = self.script(self.merge_flags);
        Job { options, script }
    }

    /// The user's options follow the name and the log, so that they can override them.
    fn options_of(&self, job_name: &str, log_name: &str, earlier: &Earlier) -> Vec<String> {
        let mut options = vec![
            "--parsable".into(),
            format!("--job-name={job_name}"),
            format!("--output={}/{log_name}.out", self.log_pattern),
        ];
        options.extend_from_slice(&self.options.shared);

        let clusters = earlier.cluster.as_ref().or(self.options.clusters.as_ref());
        options.extend(clusters.map(|names| format!("--clusters={names}")));
        options
    }

    fn script(&self, flags: &str) -> String {
        format!("#!/bin/sh\nexec {} --threads \"{THREADS}\" {flags}\n", self.command)
    }
}

impl Outcome for Scripts {
    fn summary(&self) -> String {
        self.listing.clone()
    }

    fn to_json(&self) -> Value {
        let array = self.whole_array();
        json!({
            "format": FORMAT,
            "shards": self.shards,
            "script": array.script,
            "merge_script": self.script(self.merge_flags),
            "options": array.options,
        })
    }
}

/// Slurm fills in the `%` codes of a log's name. It would also read any in the folder's path, and none after a backslash.
fn log_pattern(folder: &Path) -> Result<String, SlurmError> {
    let folder = absolute(folder)?.replace('%', "%%");
    if folder.contains('\\') {
        return Err(SlurmError::BackslashInPath);
    }
    Ok(folder)
}
