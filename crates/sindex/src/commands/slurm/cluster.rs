//! What to ask of Slurm.

use std::path::PathBuf;

use sindex_lab::{LabError, Shard};

use crate::commands::error::{CommandError, SlurmError};
use crate::commands::slurm::words::absolute;

/// How work is spread over a Slurm cluster.
///
/// Jobs start the executable that submits them, so that they know the same links, losses and rules. It must therefore
/// take the flags of `sindex`, as one built on `cli::main_with` does.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Cluster {
    shard_count: usize,
    partition: Option<String>,
    time_limit: Option<String>,
    other_options: Vec<String>,
    python: Option<PathBuf>,
}

impl Cluster {
    /// Cuts the work into this many shards, each of which is a task of a job array.
    pub fn new(shard_count: usize) -> Result<Self, CommandError> {
        if !(1..=Shard::MOST).contains(&shard_count) {
            let problem = format!("must be from 1 to {} shards, not {shard_count}", Shard::MOST);
            return Err(LabError::setting("slurm", problem).into());
        }
        Ok(Self {
            shard_count,
            partition: None,
            time_limit: None,
            other_options: Vec::new(),
            python: None,
        })
    }

    /// Sets Slurm's partition.
    pub fn with_partition(mut self, name: impl Into<String>) -> Self {
        self.partition = Some(name.into());
        self
    }

    /// Sets the time limit of each job, as sbatch spells it.
    pub fn with_time_limit(mut self, limit: impl Into<String>) -> Self {
        self.time_limit = Some(limit.into());
        self
    }

    /// Passes these other options to sbatch. Any that would submit nothing, or other work, is refused with the scripts.
    pub fn with_options(mut self, options: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.other_options = options.into_iter().map(Into::into).collect();
        self
    }

    /// Has jobs start the Python package `sindex` in this interpreter, in place of the executable.
    pub fn with_python(mut self, interpreter: impl Into<PathBuf>) -> Self {
        self.python = Some(interpreter.into());
        self
    }

    pub(crate) fn shard_count(&self) -> usize {
        self.shard_count
    }

    /// The words that start the program on a node.
    pub(super) fn program(&self) -> Result<Vec<String>, SlurmError> {
        match &self.python {
            // -P keeps a folder named sindex in the job's directory from shadowing the package.
            Some(python) => Ok(vec![absolute(python)?, "-P".into(), "-m".into(), "sindex".into()]),
            None => Ok(vec![absolute(&std::env::current_exe()?)?]),
        }
    }

    /// The user's options for sbatch.
    pub(super) fn options(&self) -> Vec<String> {
        let mut options = Vec::new();
        if let Some(partition) = &self.partition {
            options.push(format!("--partition={partition}"));
        }
        if let Some(limit) = &self.time_limit {
            options.push(format!("--time={limit}"));
        }
        options.extend_from_slice(&self.other_options);
        options
    }
}
