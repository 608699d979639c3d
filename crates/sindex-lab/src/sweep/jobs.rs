//! A sweep's jobs: which shard has each, and which are still to do.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::cells::Sweep;
use super::inventory::Inventory;
use super::manifest::Manifest;
use super::parts::Finished;
use super::search::Replay;
use super::shard::{Shard, deal};
use super::trial_set::TrialSet;
use super::tuning::{Winners, winners};
use crate::error::LabError;
use crate::run::Job;

/// The rung whose cost stands for a search's. A range is usually chosen with more room above the threshold than below.
pub(super) fn typical(rungs: &[usize]) -> usize {
    rungs[rungs.len() / 4]
}

impl Sweep {
    pub(super) fn jobs_of(&self, shard: Shard) -> Vec<Job> {
        self.jobs_by_shard(shard.count).swap_remove(shard.index)
    }

    /// The jobs of each of `count` shards, whether done or not, so that shards do not move as work gets done. A
    /// tuning goes whole to one shard, which then needs no other's pilots. So does a search, as one job that stands for
    /// all its trials.
    pub(super) fn jobs_by_shard(&self, count: usize) -> Vec<Vec<Job>> {
        let mut bundles: Vec<Vec<Job>> = Vec::new();
        let mut bundle_of_tuning = HashMap::new();
        let mut planned_trials: HashMap<&str, usize> = HashMap::new();
        for (index, cell) in self.cells.iter().enumerate().filter(|(_, cell)| cell.rung.is_none()) {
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
        bundles.extend(self.search_bundles());
        deal(bundles, count)
    }

    /// For each search, or each tuning of searches, a job without trials that has its cost.
    fn search_bundles(&self) -> Vec<Vec<Job>> {
        let indices: Vec<usize> = (0..self.cells.len()).collect();
        let search_of = |cell: usize| Some(self.cells[cell].rung?.search);

        let mut bundles: BTreeMap<usize, Vec<Job>> = BTreeMap::new();
        for rungs in indices.chunk_by(|&a, &b| search_of(a) == search_of(b)) {
            if let Some(index) = search_of(rungs[0]) {
                let search = &self.searches[index];
                let mut job = self.cells[typical(rungs)].run.job(typical(rungs), Vec::new());
                job.seconds = self.seconds_of_search(rungs, search.trials);
                bundles.entry(search.leader(index)).or_default().push(job);
            }
        }
        bundles.into_values().collect()
    }

    /// The likely seconds of this many trials of the search with these `rungs`.
    pub(super) fn seconds_of_search(&self, rungs: &[usize], trials: usize) -> f64 {
        let run = &self.cells[typical(rungs)].run;
        trials as f64 * run.cost(1).seconds * run.work_factor()
    }

    /// The searches among `jobs`, taken as far as the trials of `inventory` go; and those trials.
    pub(super) fn searches_among<'a>(
        &self,
        jobs: &[Job],
        manifest: &'a Manifest,
        inventory: &Inventory,
    ) -> Result<(Replay<'a>, Finished), LabError> {
        let rungs = jobs.iter().filter_map(|job| self.cells[job.cell].rung);
        let leaders: HashSet<usize> = rungs
            .map(|rung| self.searches[rung.search].leader(rung.search))
            .collect();

        let mut replay = Replay::new(manifest, |leader| leaders.contains(&leader));
        let finished = inventory.read_cells(&replay.digests())?;
        replay.catch_up(&finished);
        Ok((replay, finished))
    }

    /// The jobs of the next round of each search.
    pub(super) fn next_round(&self, replay: &Replay, finished: &Finished) -> Vec<Job> {
        let mut jobs = Vec::new();
        for wanted in replay.wanted(finished) {
            let run = &self.cells[wanted.cell].run;
            let groups = wanted.trials.chunks(run.engine().trials_per_job(&run.plan));
            jobs.extend(groups.map(|trials| run.job(wanted.cell, trials.to_vec())));
        }
        jobs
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

    /// What is left of `jobs`, apart from searches. Until a tuning is decided, its first candidate stands in for the winner.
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
