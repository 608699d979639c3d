//! Sorting the user's options by the jobs that they are meant for.

use crate::commands::error::SlurmError;
use crate::commands::slurm::grammar::{SbatchOption, read_options};

const ARRAY_VARIABLE: &str = "SBATCH_ARRAY_INX";
const WAIT_VARIABLE: &str = "SBATCH_WAIT";
/// The later of these wins.
const CLUSTER_VARIABLES: [&str; 2] = ["SBATCH_CLUSTERS", "SLURM_CLUSTERS"];
/// What sbatch must not see: two that do not suit every job, and one that a job inherits from the job that submits it.
pub(super) const HIDDEN_VARIABLES: [&str; 3] = [ARRAY_VARIABLE, WAIT_VARIABLE, "SLURM_CPUS_PER_TASK"];

/// What the user asks of sbatch, on the command line and in the environment.
#[derive(Debug, Clone, Default)]
pub(super) struct Options {
    /// The options that every job gets.
    pub(super) shared: Vec<String>,
    /// The most shards that run at once.
    pub(super) throttle: Option<u32>,
    /// What the first jobs wait for.
    pub(super) dependency: Option<String>,
    /// The clusters to choose from, with commas between them.
    pub(super) clusters: Option<String>,
    /// Whether the first jobs are held.
    pub(super) is_held: bool,
    /// Whether the submission waits until the last job has ended.
    pub(super) waits: bool,
    /// Whether the user says where the logs go.
    pub(super) has_own_logs: bool,
}

impl Options {
    pub(super) fn new(words: &[String], shard_count: usize) -> Result<Self, SlurmError> {
        let variable = |name: &str| std::env::var(name).ok();
        let is_set = |value: &String| !value.is_empty();
        let mut options = Self {
            clusters: CLUSTER_VARIABLES.into_iter().filter_map(variable).rfind(is_set),
            waits: variable(WAIT_VARIABLE).is_some_and(|value| is_switched_on(&value)),
            ..Self::default()
        };

        let given = read_options(words)?;
        if let Some(array) = variable(ARRAY_VARIABLE).filter(is_set)
            && !given.iter().any(|option| option.name == Some("array"))
        {
            options.throttle = throttle(&format!("{ARRAY_VARIABLE}={array}"), &array, shard_count)?;
        }
        for option in given {
            options.take(option, shard_count)?;
        }
        Ok(options)
    }

    fn take(&mut self, option: SbatchOption, shard_count: usize) -> Result<(), SlurmError> {
        let spelling = option.words.join(" ");
        let refused = |problem| Err(SlurmError::option(&spelling, problem));

        match (option.name.unwrap_or_default(), option.value) {
            ("help" | "usage" | "version", _) => return refused("submits nothing; give it to sbatch itself"),
            ("test-only", _) => return refused("submits nothing; use sindex's --dry-run"),
            ("wrap", _) => return refused("would run in place of the shards; leave it out"),
            ("export-file", Some(file)) if file.parse::<u32>().is_ok() => {
                return refused("can be read only once, and there are several jobs; name a file");
            }

            // It would hide the job's id. The rest of sbatch's answer is not shown anyway.
            ("quiet", None) => {}
            ("hold", None) => self.is_held = true,
            ("wait", None) => self.waits = true,
            ("array", Some(array)) => self.throttle = throttle(&spelling, &array, shard_count)?,
            ("dependency", Some(list)) => self.dependency = Some(list).filter(|list| !list.is_empty()),
            ("cluster" | "clusters", Some(names)) => self.clusters = Some(names),

            (name, _) => {
                self.has_own_logs |= name == "output";
                self.shared.extend(option.words);
            }
        }
        Ok(())
    }
}

/// As sbatch reads a variable that stands for an option without a value.
fn is_switched_on(value: &str) -> bool {
    value.is_empty() || value.eq_ignore_ascii_case("yes") || value.parse::<i64>().is_ok_and(|number| number != 0)
}

/// The K of `%K`. Indices before it may only count the shards, since which of those are missing is found out here.
fn throttle(spelling: &str, array: &str, shard_count: usize) -> Result<Option<u32>, SlurmError> {
    let (indices, most) = array.split_once('%').unwrap_or((array, "0"));
    let all_shards = [format!("0-{}", shard_count - 1), format!("1-{shard_count}")];
    let names_all = indices.is_empty() || all_shards.iter().any(|all| all == indices);

    match most.parse() {
        // Slurm reads %0 as no limit.
        Ok(most) if names_all => Ok(Some(most).filter(|&most| most > 0)),
        _ => {
            let problem = "cannot choose the tasks, which --slurm does; to run at most K at once, write --array=%K";
            Err(SlurmError::option(spelling, problem))
        }
    }
}
