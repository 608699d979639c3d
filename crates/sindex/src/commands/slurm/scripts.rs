//! The two jobs that do some work on a cluster.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sindex_lab::FORMAT;

use crate::commands::common::files::make_folder;
use crate::commands::error::{CommandError, SlurmError};
use crate::commands::outcome::Outcome;
use crate::commands::slurm::cluster::Cluster;
use crate::commands::slurm::sbatch::sbatch;
use crate::commands::slurm::words::{absolute, quoted, ranges};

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
struct Job {
    options: Vec<String>,
    script: String,
}

impl Job {
    /// The same job, held until job `id` has ended in any way, so that the tables hold whatever was finished.
    fn after(&self, id: &str) -> Self {
        let mut job = self.clone();
        job.options.push(format!("--dependency=afterany:{id}"));
        job
    }

    fn listing(&self) -> Result<String, SlurmError> {
        Ok(format!("# sbatch {}\n{}\n", quoted(&self.options)?, self.script))
    }

    fn submit(&self) -> Result<String, SlurmError> {
        sbatch(&self.options, &self.script)
    }
}

/// The jobs that would be submitted: what `--slurm` prints with `--dry-run`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Scripts {
    /// The indices of the shards that are missing. With none, only the job that merges is submitted.
    pub shards: Vec<usize>,
    array: Job,
    merge: Job,
    logs: PathBuf,
    listing: String,
}

impl Scripts {
    pub(crate) fn new(cluster: &Cluster, work: ShardedWork) -> Result<Self, SlurmError> {
        let logs = work.folder.join("slurm");
        let command = quoted(&[cluster.program()?, work.arguments].concat())?;
        let script =
            |flags: &str| format!("#!/bin/sh\nexec {command} --threads \"${{SLURM_CPUS_PER_TASK:-1}}\" {flags}\n");

        let mut array = Job {
            options: options(cluster, "sindex", &log_pattern(&logs, "%A_%a")?),
            script: script(&format!("--shard \"$SLURM_ARRAY_TASK_ID/{}\"", cluster.shard_count())),
        };
        array.options.push(format!("--array={}", ranges(&work.missing_shards)));

        let merge = Job {
            options: options(cluster, "sindex-merge", &log_pattern(&logs, "%j-merge")?),
            script: script(work.merge_flags),
        };

        let listing = if work.missing_shards.is_empty() {
            merge.listing()?
        } else {
            array.listing()? + &merge.after("ARRAY_JOB").listing()?
        };
        Ok(Self {
            shards: work.missing_shards,
            array,
            merge,
            logs,
            listing,
        })
    }

    pub(crate) fn submit(self) -> Result<Submission, CommandError> {
        make_folder(&self.logs)?;

        let array_job = if self.shards.is_empty() {
            None
        } else {
            Some(self.array.submit()?)
        };
        let merge_job = match &array_job {
            Some(id) => self.merge.after(id).submit()?,
            None => self.merge.submit()?,
        };
        Ok(Submission {
            shards: self.shards,
            array_job,
            merge_job,
            logs: self.logs,
        })
    }
}

impl Outcome for Scripts {
    fn summary(&self) -> String {
        self.listing.clone()
    }

    fn to_json(&self) -> Value {
        json!({
            "format": FORMAT,
            "shards": self.shards,
            "script": self.array.script,
            "merge_script": self.merge.script,
            "options": self.array.options,
        })
    }
}

/// The user's options come last, so that they can override the name and the log.
fn options(cluster: &Cluster, job_name: &str, log_pattern: &str) -> Vec<String> {
    let mut options = vec![
        "--parsable".into(),
        format!("--job-name={job_name}"),
        format!("--output={log_pattern}"),
    ];
    options.extend(cluster.options());
    options
}

/// Slurm fills in the `%` codes of `name`. It would also read any in the folder's path, and none after a backslash.
fn log_pattern(folder: &Path, name: &str) -> Result<String, SlurmError> {
    let folder = absolute(folder)?.replace('%', "%%");
    if folder.contains('\\') {
        return Err(SlurmError::BackslashInPath);
    }
    Ok(format!("{folder}/{name}.out"))
}

/// The jobs that Slurm took.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Submission {
    /// The indices of the shards that were missing.
    pub shards: Vec<usize>,
    /// The id of the job array that runs them, if there were any.
    pub array_job: Option<String>,
    /// The id of the job that merges.
    pub merge_job: String,
    /// The folder of the jobs' logs.
    pub logs: PathBuf,
}

impl Outcome for Submission {
    fn summary(&self) -> String {
        let array = match &self.array_job {
            Some(id) => format!("Submitted {} shards as job {id}", self.shards.len()),
            None => "No shard is missing".into(),
        };
        format!(
            "{array}; job {} merges. Logs are in {}, and --status says what is done.",
            self.merge_job,
            self.logs.display()
        )
    }

    fn to_json(&self) -> Value {
        json!({ "format": FORMAT, "shards": self.shards, "array_job": self.array_job, "merge_job": self.merge_job })
    }
}
