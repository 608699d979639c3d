//! Planning a sweep's jobs, and computing them into its folder.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::cells::{Cell, Sweep};
use super::parts::{Finished, Part};
use super::results::Results;
use super::shard::{Shard, deal};
use super::tables::write_tables;
use super::tuning::{Winners, winners};
use crate::control::Control;
use crate::error::LabError;
use crate::memory::available_memory;
use crate::run::{Job, run_jobs};
use crate::settings::Resolved;

/// What one cell still costs.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct CellPlan {
    /// The label of its series.
    pub label: Option<String>,
    /// Its settings, the engine among them.
    pub settings: Resolved,
    /// Whether it is a pilot of `best_of`.
    pub pilot: bool,
    /// The trials still to run.
    pub remaining: usize,
    /// The most bytes that one of its jobs takes.
    pub memory: f64,
    /// A rough estimate of the seconds still needed, on one core.
    pub seconds: f64,
}

impl CellPlan {
    fn finished(cell: &Cell) -> Self {
        Self {
            label: cell.label.clone(),
            settings: cell.run.settings().clone(),
            pilot: cell.role.is_some_and(|role| role.is_pilot),
            remaining: 0,
            memory: cell.run.memory(),
            seconds: 0.0,
        }
    }
}

impl Sweep {
    /// What each cell costs, beyond what `folder` holds. Nothing is written.
    pub fn plan(&self, folder: Option<&Path>) -> Result<Vec<CellPlan>, LabError> {
        let Some(folder) = folder else {
            return Ok(self.plan_beyond(&Finished::default()));
        };
        let sweep = self.resumed(folder)?;
        Ok(sweep.plan_beyond(&sweep.finished_in(folder)?))
    }

    /// The likely seconds, on one core, of what `folder` still lacks.
    pub fn remaining_seconds(&self, folder: &Path) -> Result<f64, LabError> {
        Ok(self.plan(Some(folder))?.iter().map(|plan| plan.seconds).sum())
    }

    /// The indices of those of `count` shards that `folder` lacks something of.
    pub fn unfinished_shards(&self, folder: &Path, count: usize) -> Result<Vec<usize>, LabError> {
        let sweep = self.resumed(folder)?;
        let finished = sweep.finished_in(folder)?;
        let winners = winners(&sweep.manifest().cells, &finished);

        let mut unfinished = Vec::new();
        for (index, jobs) in sweep.jobs_by_shard(count.min(Shard::MOST)).into_iter().enumerate() {
            if !sweep.still_to_do(jobs, &finished, &winners).is_empty() {
                unfinished.push(index);
            }
        }
        Ok(unfinished)
    }

    /// Computes what `folder` lacks of `shard`, then writes its tables from all that it holds. A cell that the folder
    /// has begun keeps the engine and design that `auto` chose then.
    pub fn execute(&self, folder: &Path, shard: Shard, control: &Control) -> Result<Results, LabError> {
        let sweep = self.resumed(folder)?;
        let jobs = sweep.jobs(&Finished::read(folder)?, shard);
        sweep.check_memory(&jobs)?;

        sweep.manifest().claim(folder)?;
        if !jobs.is_empty() {
            sweep.compute(jobs, folder, shard, control)?;
        }
        sweep.tabulate(folder)
    }

    /// Writes the tables from what `folder` holds, and computes nothing.
    pub fn merge(&self, folder: &Path) -> Result<Results, LabError> {
        self.resumed(folder)?.tabulate(folder)
    }

    fn finished_in(&self, folder: &Path) -> Result<Finished, LabError> {
        self.manifest().check(folder)?;
        Finished::read(folder)
    }

    fn plan_beyond(&self, finished: &Finished) -> Vec<CellPlan> {
        let mut plans: Vec<CellPlan> = self.cells.iter().map(CellPlan::finished).collect();
        for job in self.jobs(finished, Shard::WHOLE) {
            plans[job.cell].remaining += job.trials.len();
            plans[job.cell].seconds += job.seconds;
        }
        plans
    }

    /// What is left of one shard.
    fn jobs(&self, finished: &Finished, shard: Shard) -> Vec<Job> {
        let jobs = self.jobs_by_shard(shard.count).swap_remove(shard.index);
        self.still_to_do(jobs, finished, &winners(&self.manifest().cells, finished))
    }

    /// The jobs of each of `count` shards, whether done or not, so that shards do not move as work gets done. A
    /// tuning goes whole to one shard, which then needs no other's pilots.
    fn jobs_by_shard(&self, count: usize) -> Vec<Vec<Job>> {
        let mut bundles: Vec<Vec<Job>> = Vec::new();
        let mut bundle_of_tuning = HashMap::new();
        let mut planned = HashSet::new();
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
            for mut job in jobs {
                job.trials.retain(|&trial| planned.insert((&cell.digest, trial)));
                bundles.push(vec![job]);
            }
        }
        deal(bundles, count)
    }

    /// Until a tuning is decided, its first candidate stands in for the winner.
    fn still_to_do(&self, jobs: Vec<Job>, finished: &Finished, winners: &Winners) -> Vec<Job> {
        let is_wanted = |job: &Job| match self.cells[job.cell].role {
            Some(role) if !role.is_pilot => {
                job.cell == *winners.get(&role.first_candidate).unwrap_or(&role.first_candidate)
            }
            _ => true,
        };
        let unfinished_part = |mut job: Job| {
            let cell = &self.cells[job.cell];
            job.trials.retain(|&trial| finished.get(&cell.digest, trial).is_none());
            (!job.trials.is_empty()).then(|| cell.run.job(job.cell, job.trials))
        };
        jobs.into_iter().filter(is_wanted).filter_map(unfinished_part).collect()
    }

    fn check_memory(&self, jobs: &[Job]) -> Result<(), LabError> {
        let result_bytes = self.cells.iter().map(|cell| cell.run.result_bytes()).sum();
        let available = available_memory() as f64;
        jobs.iter()
            .try_for_each(|job| self.cells[job.cell].run.check_memory(result_bytes, available))
    }

    fn compute(&self, jobs: Vec<Job>, folder: &Path, shard: Shard, control: &Control) -> Result<(), LabError> {
        let part = Mutex::new(Part::create(folder)?);
        let train_and_store = |job: &Job| {
            let cell = &self.cells[job.cell];
            let trials = cell.run.train(&job.trials, control)?;
            part.lock()
                .unwrap_or_else(PoisonError::into_inner)
                .append(&cell.digest, trials)?;
            Ok(Vec::<()>::new())
        };
        control.expect(jobs.iter().map(|job| job.seconds).sum());

        // A candidate waits until the pilots have named the winner.
        let role = |job: &Job| self.cells[job.cell].role;
        let has_tuning = jobs.iter().any(|job| role(job).is_some());
        let ready = jobs
            .into_iter()
            .filter(|job| role(job).is_none_or(|role| role.is_pilot));
        run_jobs(ready.collect(), control, train_and_store)?;
        if has_tuning {
            run_jobs(self.jobs(&Finished::read(folder)?, shard), control, train_and_store)?;
        }
        Ok(())
    }

    fn tabulate(&self, folder: &Path) -> Result<Results, LabError> {
        let manifest = self.manifest();
        manifest.claim(folder)?;
        let results = Results::gather(&manifest, &Finished::read(folder)?);
        write_tables(&results, folder)?;
        if results.is_complete() {
            return Ok(results);
        }

        // Another process may have finished meanwhile, and these tables may just have replaced its full ones.
        let latest = Results::gather(&manifest, &Finished::read(folder)?);
        if !latest.is_complete() {
            return Ok(results);
        }
        write_tables(&latest, folder)?;
        Ok(latest)
    }
}
