//! Calling `sbatch`, `scontrol` and `scancel`.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::commands::error::SlurmError;
use crate::commands::slurm::options::HIDDEN_VARIABLES;

/// A job that Slurm took.
#[derive(Debug, Clone)]
pub(super) struct Queued {
    pub(super) id: String,
    /// The cluster that took it, if there was a choice.
    pub(super) cluster: Option<String>,
    /// What sbatch had to say besides.
    pub(super) remarks: String,
    /// Whether sbatch failed afterwards, as under `--wait` it does if the job fails.
    pub(super) has_failed: bool,
}

/// Submits `script`. The `options` must hold `--parsable`.
pub(super) fn sbatch(options: &[String], script: &str) -> Result<Queued, SlurmError> {
    let mut command = Command::new("sbatch");
    for name in HIDDEN_VARIABLES {
        command.env_remove(name);
    }
    let mut child = command
        .args(options)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(|cause| SlurmError::NoSbatch { cause })?;

    // If sbatch has already refused its options, its message says more than the broken pipe.
    if let Some(mut input) = child.stdin.take() {
        let _ = input.write_all(script.as_bytes());
    }
    let output = child.wait_with_output()?;
    let answer = String::from_utf8_lossy(&output.stdout);
    let remarks = String::from_utf8_lossy(&output.stderr).trim().to_string();

    // A site's wrapper may print lines of its own around the id.
    match answer.lines().rev().find_map(read_id) {
        Some((id, cluster)) => Ok(Queued {
            id: id.into(),
            cluster: cluster.map(String::from),
            remarks,
            has_failed: !output.status.success(),
        }),
        None if output.status.success() => Err(SlurmError::NoJobId {
            answer: format!("{}\n{remarks}", answer.trim()).trim().into(),
        }),
        None => Err(SlurmError::Refused { message: remarks }),
    }
}

/// Reads `ID` or `ID;CLUSTER`, or the sentence that sbatch prints if a wrapper drops `--parsable`.
fn read_id(line: &str) -> Option<(&str, Option<&str>)> {
    let (answer, separator) = match line.trim().strip_prefix("Submitted batch job ") {
        Some(rest) => (rest, " on cluster "),
        None => (line.trim(), ";"),
    };
    let mut fields = answer.splitn(2, separator);
    let id = fields.next().filter(|id| id.parse::<u64>().is_ok())?;
    Some((id, fields.next()))
}

/// Takes these jobs out of the queue, and says whether that worked.
pub(super) fn scancel(ids: &[String], cluster: Option<&str>) -> bool {
    let mut command = on_cluster("scancel", cluster);
    // These would narrow the choice of jobs, or ask before each.
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"SCANCEL_")) {
        command.env_remove(name);
    }
    command.args(ids).output().is_ok_and(|output| output.status.success())
}

/// The limits in a cluster's configuration. Where `scontrol` does not tell, sbatch is left to enforce them.
#[derive(Debug, Clone, Copy)]
pub(super) struct QueueLimits {
    /// The indices of an array must be below this.
    pub(super) array_size: usize,
    /// The most jobs in the queue, with each task of an array as one.
    pub(super) job_count: usize,
}

impl QueueLimits {
    /// The tightest limits of these clusters, or those of the local one.
    pub(super) fn of(clusters: Option<&str>) -> Self {
        let configurations: Vec<String> = match clusters {
            Some(names) => names.split(',').map(|name| configuration(Some(name))).collect(),
            None => vec![configuration(None)],
        };
        let least = |key| {
            let values = configurations.iter().filter_map(|text| number_after(key, text));
            values.min().unwrap_or(usize::MAX)
        };
        Self {
            array_size: least("MaxArraySize").min(least("max_array_tasks")),
            job_count: least("MaxJobCount"),
        }
    }
}

fn configuration(cluster: Option<&str>) -> String {
    let output = on_cluster("scontrol", cluster).args(["show", "config"]).output();
    output.map_or(String::new(), |output| String::from_utf8_lossy(&output.stdout).into())
}

/// The number in `key = 5`, or in `other=1,key=5`.
fn number_after(key: &str, configuration: &str) -> Option<usize> {
    let words = configuration.split([' ', '\n', '=', ',']);
    let mut from_key = words.filter(|word| !word.is_empty()).skip_while(|&word| word != key);
    from_key.nth(1)?.parse().ok()
}

fn on_cluster(program: &str, cluster: Option<&str>) -> Command {
    let mut command = Command::new(program);
    command.args(cluster.map(|name| format!("--clusters={name}")));
    command
}
