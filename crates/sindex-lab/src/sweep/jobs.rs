//! A sweep's jobs: which shard has each, and which are still to do.

use std::collections::HashMap;

use super::cells::Sweep;
use super::inventory::Inventory;
use super::manifest::Manifest;
use super::shard::{Shard, deal};
use super::trial_set::TrialSet;
use super::tuning::{Winners, winners};
use crate::error::LabError;
use crate::run::Job;

impl Sweep {
    pub(super) fn jobs_of(&self, shard: Shard) -> Vec<Job> {
        self.jobs_by_shard(shard.count).swap_remove(shard.index)
    }

    /// The jobs of each of `count` shards, whether done or not, so that shards do not move as work gets done. A
    /// tuning goes whole to one shard, which then needs no other's pilots.
    pub(super) fn jobs_by_shard(&self, count: usize) -> Vec<Vec<Job>> {
        let mut bundles: Vec<Vec<Job>> = Vec::new();
        let mut bundle_of_tuning = HashMap::new();
        let mut planned_trials: HashMap<&str, usize> = HashMap::new();
        for (index, cell) in self.cells.iter().enumerate() {
            let jobs = cell.run.jobs(index);
            if let Some(role) = cell.role {
                let bundle = *bundle_of_tuning.entry(role.first_candidate).or_insert_with(|| {
                    bundles.push(Vec::new());
                    bundles.len() - 1
                });
                bundles[bundle].extend(jobs);
                continue;
            }

            // Series with the same settings share their trials.
            let planned = planned_trials.entry(&cell.digest).or_default();
            for mut job in jobs {
                job.trials.retain(|trial| trial >= planned);
                bundles.push(vec![job]);
            }
            *planned = cell.run.settings().trials.max(*planned);
        }
        deal(bundles, count)
    }

    pub(super) fn trials_of(&self, jobs: &[Job]) -> TrialSet {
        let mut trials = TrialSet::default();
        for job in jobs {
            for &trial in &job.trials {
                trials.add(&self.cells[job.cell].digest, trial);
            }
        }
        trials.tidy();
        trials
    }

    /// The winners of the tunings among `jobs`. Only their pilots are read.
    pub(super) fn winners_among<'a>(
        &self,
        jobs: impl IntoIterator<Item = &'a Job>,
        manifest: &Manifest,
        inventory: &Inventory,
    ) -> Result<Winners, LabError> {
        let cells = jobs.into_iter().map(|job| &self.cells[job.cell]);
        let pilots = cells.filter(|cell| cell.role.is_some_and(|role| role.is_pilot));
        let finished = inventory.read_cells(&pilots.map(|pilot| pilot.digest.as_str()).collect())?;
        Ok(winners(&manifest.cells, &finished))
    }

    /// What is left of `jobs`. Until a tuning is decided, its first candidate stands in for the winner.
    pub(super) fn still_to_do(&self, jobs: &[Job], finished: &TrialSet, winners: &Winners) -> Vec<Job> {
        let is_wanted = |job: &&Job| match self.cells[job.cell].role {
            Some(role) if !role.is_pilot => {
                job.cell == *winners.get(&role.first_candidate).unwrap_or(&role.first_candidate)
            }
            _ => true,
        };
        let unfinished_part = |job: &Job| {
            let cell = &self.cells[job.cell];
            let is_missing = |&trial: &usize| !finished.contains(&cell.digest, trial);
            let missing: Vec<usize> = job.trials.iter().copied().filter(is_missing).collect();
            (!missing.is_empty()).then(|| cell.run.job(job.cell, missing))
        };
        jobs.iter().filter(is_wanted).filter_map(unfinished_part).collect()
    }
}
