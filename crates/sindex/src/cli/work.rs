//! Flags that say where and whether sweeps run.

use std::path::PathBuf;

use clap::value_parser;
use sindex_lab::Shard;

use crate::commands::{Cluster, CommandError};

#[derive(clap::Args)]
#[command(next_help_heading = "Planning and clusters")]
pub(super) struct WorkFlags {
    /// List the cells with their engines, memory and time, or with --slurm the scripts, and run nothing
    #[arg(long)]
    dry_run: bool,

    /// Say how much is done, and run nothing
    #[arg(long, conflicts_with_all = ["dry_run", "slurm", "shard"])]
    status: bool,

    /// Run only part i of N, counting from 0
    #[arg(long, value_name = "i/N", conflicts_with_all = ["slurm", "dry_run"])]
    shard: Option<Shard>,

    /// Submit what is missing as a job array of N shards, and a job that merges them
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=Shard::MOST as i64))]
    slurm: Option<u32>,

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
    python: Option<PathBuf>,
}

/// What the flags ask to be done with some sweeps.
pub(super) enum Action {
    RunAll,
    RunShard(Shard),
    ShowPlan,
    ShowStatus,
    ShowScripts(Cluster),
    Submit(Cluster),
}

impl WorkFlags {
    pub(super) fn action(self) -> Result<Action, CommandError> {
        Ok(match (self.cluster()?, self.shard) {
            (Some(cluster), _) if self.dry_run => Action::ShowScripts(cluster),
            (Some(cluster), _) => Action::Submit(cluster),
            (None, Some(shard)) => Action::RunShard(shard),
            (None, None) if self.dry_run => Action::ShowPlan,
            (None, None) if self.status => Action::ShowStatus,
            (None, None) => Action::RunAll,
        })
    }

    fn cluster(&self) -> Result<Option<Cluster>, CommandError> {
        let Some(shard_count) = self.slurm else {
            return Ok(None);
        };

        let mut cluster = Cluster::new(shard_count as usize)?.with_options(&self.sbatch);
        if let Some(name) = &self.partition {
            cluster = cluster.with_partition(name);
        }
        if let Some(limit) = &self.time {
            cluster = cluster.with_time_limit(limit);
        }
        if let Some(interpreter) = &self.python {
            cluster = cluster.with_python(interpreter);
        }
        Ok(Some(cluster))
    }
}
