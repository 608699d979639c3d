//! Queueing all jobs of some work, or none.

use std::path::PathBuf;

use serde_json::{Value, json};
use sindex_lab::FORMAT;

use crate::commands::common::files::make_folder;
use crate::commands::error::{CommandError, SlurmError};
use crate::commands::outcome::Outcome;
use crate::commands::slurm::programs::{QueueLimits, sbatch, scancel};
use crate::commands::slurm::scripts::{Array, Earlier, Scripts};

/// The jobs that Slurm took.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Submission {
    /// The indices of the shards that were missing.
    pub shards: Vec<usize>,
    /// The id of the job array that runs them, if there were any; of the first, if there are several.
    pub array_job: Option<String>,
    /// The ids of all job arrays. There are several if the shards pass the cluster's `MaxArraySize`.
    pub array_jobs: Vec<String>,
    /// The id of the job that merges.
    pub merge_job: String,
    /// The folder of the jobs' logs, unless the options name another place.
    pub logs: PathBuf,
    /// The cluster that took the jobs, if the options gave a choice.
    pub cluster: Option<String>,
    /// Whether the jobs were waited for.
    pub(crate) has_ended: bool,
    /// Whether they were, and left work undone.
    pub(crate) has_failed: bool,
    has_own_logs: bool,
    remarks: Vec<String>,
}

impl Scripts {
    /// If a job is refused, those before it are taken out of the queue again.
    pub(crate) fn submit(self) -> Result<Submission, CommandError> {
        let arrays = self.arrays_within_limits()?;
        make_folder(&self.logs)?;

        let mut earlier = Earlier::default();
        let submission = self.queue(&arrays, &mut earlier);
        Ok(submission.map_err(|cause| withdraw(earlier, cause))?)
    }

    fn arrays_within_limits(&self) -> Result<Vec<Array>, SlurmError> {
        if self.shards.is_empty() {
            return Ok(Vec::new());
        }

        let limits = QueueLimits::of(self.options.clusters.as_deref());
        if limits.array_size == 0 {
            return Err(SlurmError::NoArrays);
        }
        // One place is the merging job's. Left to itself, sbatch would try for minutes before it gave up.
        if self.shards.len() >= limits.job_count {
            return Err(SlurmError::TooManyJobs { most: limits.job_count });
        }
        Ok(self.arrays(limits.array_size))
    }

    fn queue(&self, arrays: &[Array], earlier: &mut Earlier) -> Result<Submission, SlurmError> {
        let mut remarks = Vec::new();
        for array in arrays {
            let job = self.array_job(array, earlier);
            let queued = sbatch(&job.options, &job.script)?;
            earlier.ids.push(queued.id);
            earlier.cluster = queued.cluster;
            remarks.push(queued.remarks);
        }

        let job = self.merge_job(earlier);
        let merge = sbatch(&job.options, &job.script)?;
        remarks.push(merge.remarks);
        remarks.retain(|remark| !remark.is_empty());
        remarks.dedup();

        Ok(Submission {
            shards: self.shards.clone(),
            array_job: earlier.ids.first().cloned(),
            array_jobs: earlier.ids.clone(),
            merge_job: merge.id,
            logs: self.logs.clone(),
            cluster: merge.cluster,
            has_ended: self.options.waits,
            has_failed: self.options.waits && merge.has_failed,
            has_own_logs: self.options.has_own_logs,
            remarks,
        })
    }
}

/// Cancels the `earlier` jobs of a submission that failed, and says what is left of it.
fn withdraw(earlier: Earlier, cause: SlurmError) -> SlurmError {
    if earlier.ids.is_empty() || scancel(&earlier.ids, earlier.cluster.as_deref()) {
        return cause;
    }
    let cluster = earlier.cluster.map(|name| format!("--clusters={name}"));
    let arguments: Vec<String> = cluster.into_iter().chain(earlier.ids).collect();
    SlurmError::StillQueued {
        cause: Box::new(cause),
        jobs: arguments.join(" "),
    }
}

impl Outcome for Submission {
    fn summary(&self) -> String {
        let count = self.shards.len();
        let arrays = match &self.array_jobs[..] {
            [] => "No shard is missing".into(),
            [id] => format!("Submitted {count} shards as job {id}"),
            ids => format!("Submitted {count} shards as jobs {}", ids.join(", ")),
        };
        let cluster = self.cluster.as_ref().map(|name| format!(" on cluster {name}"));
        let merge = match (self.has_ended, self.has_failed) {
            (false, _) => "merges",
            (true, false) => "has merged them",
            (true, true) => "has ended with the work unfinished",
        };
        let logs = if self.has_own_logs {
            "where --output says".into()
        } else {
            format!("in {}", self.logs.display())
        };
        format!(
            "{arrays}{}; job {} {merge}. Logs are {logs}, and --status says what is done.",
            cluster.unwrap_or_default(),
            self.merge_job,
        )
    }

    fn to_json(&self) -> Value {
        json!({
            "format": FORMAT,
            "shards": self.shards,
            "array_job": self.array_job,
            "array_jobs": self.array_jobs,
            "merge_job": self.merge_job,
            "cluster": self.cluster,
        })
    }

    fn notes(&self) -> Vec<String> {
        self.remarks.clone()
    }

    fn is_failure(&self) -> bool {
        self.has_failed
    }
}
