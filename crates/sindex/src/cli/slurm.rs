//! Flags that say where and whether work runs, and submission to Slurm.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, anyhow, ensure};
use serde_json::json;
use sindex_lab::{FORMAT, Shard};

use super::output::{Output, prepare_folder};

#[derive(clap::Args)]
#[command(next_help_heading = "Planning and clusters")]
pub(super) struct WorkFlags {
    /// List the cells with their engines, memory and time, or with --slurm the scripts, and run nothing
    #[arg(long)]
    pub(super) dry_run: bool,
    /// Say how much is done, and run nothing
    #[arg(long, conflicts_with_all = ["dry_run", "slurm", "shard"])]
    pub(super) status: bool,
    /// Run only part i of N, counting from 0
    #[arg(long, value_name = "i/N", conflicts_with_all = ["slurm", "dry_run"])]
    pub(super) shard: Option<Shard>,
    /// Submit what is missing as a job array of N shards, and a job that merges them
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=Shard::MOST as i64))]
    pub(super) slurm: Option<u32>,
    /// Slurm's partition
    #[arg(long, requires = "slurm")]
    partition: Option<String>,
    /// Slurm's time limit for each job
    #[arg(long, requires = "slurm")]
    time: Option<String>,
    /// Any other options for sbatch, after --
    #[arg(last = true, requires = "slurm", value_name = "SBATCH OPTIONS")]
    sbatch: Vec<String>,
    #[arg(from_global)]
    python: Option<std::path::PathBuf>,
}

/// The cluster did not take a job.
#[derive(Debug)]
pub(super) struct Refused(String);

impl std::fmt::Display for Refused {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "sbatch refused the job: {}", self.0)
    }
}

impl std::error::Error for Refused {}

/// An absolute path as text for a script.
pub(super) fn absolute(path: &Path) -> anyhow::Result<String> {
    let path = std::path::absolute(Path::new(".").join(path))?;
    path.to_str()
        .map(String::from)
        .with_context(|| format!("{} is not valid Unicode; rename it", path.display()))
}

/// Indices as Slurm's ranges, such as `0-3,7`.
fn ranges(indices: &[usize]) -> String {
    let range = |run: &[usize]| {
        if let [first, .., last] = run {
            format!("{first}-{last}")
        } else {
            run[0].to_string()
        }
    };
    indices
        .chunk_by(|a, b| a + 1 == *b)
        .map(range)
        .collect::<Vec<_>>()
        .join(",")
}

fn sbatch(options: &[String], script: &str) -> anyhow::Result<String> {
    let mut command = Command::new("sbatch");
    command
        .args(options.iter().map(OsStr::new))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command
        .spawn()
        .map_err(|error| anyhow!("cannot start sbatch ({error}); run this on a Slurm login node, or use --shard"))?;
    // If sbatch has already refused its options, its message says more than the broken pipe.
    let sent = child.stdin.take().map(|mut input| input.write_all(script.as_bytes()));
    let output = child.wait_with_output()?;
    let id = String::from_utf8_lossy(&output.stdout)
        .trim()
        .split(';')
        .next()
        .unwrap_or_default()
        .to_string();
    ensure!(
        output.status.success() && matches!(sent, Some(Ok(()))) && !id.is_empty(),
        Refused(String::from_utf8_lossy(&output.stderr).trim().into())
    );
    Ok(id)
}

impl WorkFlags {
    /// Submits `sindex ARGUMENTS --shard i/N` for each of `shards`, then `sindex ARGUMENTS FINAL`. Logs go to
    /// `folder/slurm`.
    pub(super) fn submit(
        &self,
        arguments: &[String],
        last: &[&str],
        shards: &[usize],
        folder: &Path,
    ) -> anyhow::Result<Output> {
        let logs = folder.join("slurm");
        // -P keeps a folder named sindex in the job's directory from shadowing the package.
        let program = match &self.python {
            Some(python) => vec![absolute(python)?, "-P".into(), "-m".into(), "sindex".into()],
            None => vec![absolute(&std::env::current_exe()?)?],
        };
        let log_pattern = absolute(&logs)?.replace('%', "%%");
        ensure!(
            !log_pattern.contains('\\'),
            "Slurm cannot write logs to a path with a backslash; choose another --out"
        );
        let command = shlex::try_join(program.iter().chain(arguments).map(String::as_str))?;
        let script =
            |more: &str| format!("#!/bin/sh\nexec {command} --threads \"${{SLURM_CPUS_PER_TASK:-1}}\" {more}\n");
        let (array_script, merge_script) = (
            script(&format!("--shard \"$SLURM_ARRAY_TASK_ID/{}\"", self.slurm.unwrap_or(1))),
            script(&last.join(" ")),
        );
        let options = |name: &str, log: &str, own: Option<String>| -> Vec<String> {
            let defaults = [
                "--parsable".into(),
                format!("--job-name={name}"),
                format!("--output={log_pattern}/{log}.out"),
            ];
            let named = [("partition", &self.partition), ("time", &self.time)]
                .into_iter()
                .filter_map(|(name, value)| Some(format!("--{name}={}", value.as_ref()?)));
            defaults
                .into_iter()
                .chain(named)
                .chain(self.sbatch.iter().cloned())
                .chain(own)
                .collect()
        };
        let array_options = options("sindex", "%A_%a", Some(format!("--array={}", ranges(shards))));
        // It runs however the shards end, so that the tables hold whatever was finished.
        let merge_options = |array: Option<&str>| {
            options(
                "sindex-merge",
                "%j-merge",
                array.map(|id| format!("--dependency=afterany:{id}")),
            )
        };
        if self.dry_run {
            let shown = |options: &[String], script: &str| {
                shlex::try_join(options.iter().map(String::as_str))
                    .map(|options| format!("# sbatch {options}\n{script}\n"))
            };
            let array = if shards.is_empty() {
                String::new()
            } else {
                shown(&array_options, &array_script)?
            };
            let text = array
                + &shown(
                    &merge_options((!shards.is_empty()).then_some("ARRAY_JOB")),
                    &merge_script,
                )?;
            return Ok(Output::new(
                text,
                json!({ "format": FORMAT, "shards": shards, "script": array_script, "merge_script": merge_script, "options": array_options }),
            ));
        }
        prepare_folder(&logs)?;
        let array = (!shards.is_empty())
            .then(|| sbatch(&array_options, &array_script))
            .transpose()?;
        let merge = sbatch(&merge_options(array.as_deref()), &merge_script)?;
        let submitted = array.as_ref().map_or("No shard is missing".into(), |id| {
            format!("Submitted {} shards as job {id}", shards.len())
        });
        let summary = format!(
            "{submitted}; job {merge} merges. Logs are in {}, and --status says what is done.",
            logs.display()
        );
        Ok(Output::new(
            summary,
            json!({ "format": FORMAT, "shards": shards, "array_job": array, "merge_job": merge }),
        ))
    }
}
