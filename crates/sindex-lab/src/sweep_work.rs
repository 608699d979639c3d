//! Planning, sharding and computing a sweep into its folder.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::contest::winners;
use crate::schedule::{Job, deal, run_jobs};
use crate::store::{self, Entry, Finished, Log, Manifest};
use crate::{Cell, Control, LabError, Results, Sweep, available_memory};

/// What one cell still costs.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct CellPlan {
    /// The label of its series.
    pub label: Option<String>,
    /// Its settings, the engine among them.
    pub settings: crate::Resolved,
    /// Whether it is a pilot of `best_of`.
    pub pilot: bool,
    /// The trials still to run.
    pub remaining: usize,
    /// The most bytes that one of its jobs takes.
    pub memory: f64,
    /// A rough estimate of the seconds still needed, on one core.
    pub seconds: f64,
}

/// Part `index` of `count`, from 0. Parts are of about equal cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// The most shards that a sweep is cut into.
    #[doc(hidden)]
    pub const MOST: usize = 100_000;
    /// The only part of one.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// The part `by` places on. Sweeps that are sharded together use it, so that their largest jobs fall apart.
    #[doc(hidden)]
    pub fn rotated(self, by: usize) -> Self {
        Self {
            index: (self.index + by % self.count) % self.count,
            ..self
        }
    }
}

impl std::str::FromStr for Shard {
    type Err = LabError;

    fn from_str(text: &str) -> Result<Self, LabError> {
        match text
            .split_once('/')
            .map(|(index, count)| (index.trim().parse(), count.trim().parse()))
        {
            Some((Ok(index), Ok(count))) if index < count && count <= Self::MOST => Ok(Self { index, count }),
            _ => Err(LabError::setting(
                "shard",
                format!(
                    "`{text}` is not i/N with i from 0 to N − 1 and N at most {}",
                    Self::MOST
                ),
            )),
        }
    }
}

impl Sweep {
    fn manifest(&self) -> Manifest {
        let entry = |cell: &Cell| Entry {
            digest: cell.digest.clone(),
            label: cell.label.clone(),
            settings: cell.run.settings.clone(),
            role: cell.role,
            given: cell.given.clone(),
        };
        Manifest::new(self.cells.iter().map(entry).collect())
    }

    /// The jobs of each of `count` shards, whether done or not, so that shards do not move as work gets done. A
    /// contest goes whole to one shard, which then needs no other's pilots.
    fn hands(&self, count: usize) -> Vec<Vec<Job>> {
        let (mut planned, mut bundles, mut contests) = (HashSet::new(), Vec::<Vec<Job>>::new(), HashMap::new());
        for (index, cell) in self.cells.iter().enumerate() {
            for mut job in cell.run.jobs(index) {
                job.trials
                    .retain(|&trial| cell.role.is_some() || planned.insert((&cell.digest, trial)));
                let bundle = cell.role.map_or(bundles.len(), |role| {
                    *contests.entry(role.contest).or_insert(bundles.len())
                });
                bundles.resize_with(bundles.len().max(bundle + 1), Vec::new);
                bundles[bundle].push(job);
            }
        }
        deal(bundles, count)
    }

    /// Those of `jobs` that are still to do. Until a contest is decided its first candidate stands in for the winner.
    fn unfinished(&self, jobs: Vec<Job>, finished: &Finished, winners: &HashMap<usize, usize>) -> Vec<Job> {
        let is_wanted = |job: &Job| {
            self.cells[job.cell]
                .role
                .is_none_or(|role| role.is_pilot || job.cell == *winners.get(&role.contest).unwrap_or(&role.contest))
        };
        let unfinished = |Job { cell, mut trials, .. }: Job| {
            let done = finished.get(&self.cells[cell].digest);
            trials.retain(|trial| done.is_none_or(|done| !done.contains_key(trial)));
            (!trials.is_empty()).then(|| self.cells[cell].run.job(cell, trials))
        };
        jobs.into_iter().filter(is_wanted).filter_map(unfinished).collect()
    }

    fn jobs(&self, finished: &Finished, shard: Shard) -> Vec<Job> {
        self.unfinished(
            self.hands(shard.count).swap_remove(shard.index),
            finished,
            &winners(&self.manifest().cells, finished),
        )
    }

    fn finished_in(&self, folder: Option<&Path>) -> Result<Finished, LabError> {
        folder.map_or(Ok(Finished::new()), |folder| {
            self.manifest().check(folder).and_then(|_| store::finished(folder))
        })
    }

    /// What each cell costs, beyond what `folder` holds. Nothing is written.
    pub fn plan(&self, folder: Option<&Path>) -> Result<Vec<CellPlan>, LabError> {
        let plan = |cell: &Cell| {
            let (label, settings, pilot) = (
                cell.label.clone(),
                cell.run.settings.clone(),
                cell.role.is_some_and(|role| role.is_pilot),
            );
            CellPlan {
                label,
                settings,
                pilot,
                remaining: 0,
                memory: cell.run.memory(),
                seconds: 0.0,
            }
        };
        let mut plans: Vec<CellPlan> = self.cells.iter().map(plan).collect();
        for job in self.jobs(&self.finished_in(folder)?, Shard::WHOLE) {
            plans[job.cell].remaining += job.trials.len();
            plans[job.cell].seconds += job.seconds;
        }
        Ok(plans)
    }

    /// The likely seconds, on one core, of what `folder` still lacks.
    #[doc(hidden)]
    pub fn remaining_seconds(&self, folder: &Path) -> Result<f64, LabError> {
        Ok(self.plan(Some(folder))?.iter().map(|plan| plan.seconds).sum())
    }

    /// The indices of those of `count` shards that `folder` lacks something of.
    #[doc(hidden)]
    pub fn unfinished_shards(&self, folder: &Path, count: usize) -> Result<Vec<usize>, LabError> {
        let finished = self.finished_in(Some(folder))?;
        let winners = winners(&self.manifest().cells, &finished);
        let hands = self.hands(count.min(Shard::MOST)).into_iter().enumerate();
        Ok(hands
            .filter_map(|(index, jobs)| (!self.unfinished(jobs, &finished, &winners).is_empty()).then_some(index))
            .collect())
    }

    /// Computes what `folder` lacks of `shard`, then writes its tables from all that it holds.
    pub fn execute(&self, folder: &Path, shard: Shard, control: &Control) -> Result<Results, LabError> {
        let (results, available) = (
            self.cells.iter().map(|cell| cell.run.result_memory(false)).sum(),
            available_memory() as f64,
        );
        let jobs = self.jobs(&store::finished(folder)?, shard);
        jobs.iter()
            .try_for_each(|job| self.cells[job.cell].run.check_memory(results, available))?;
        self.manifest().claim(folder)?;
        if !jobs.is_empty() {
            let log = Mutex::new(Log::create(folder)?);
            let work = |job: &Job| {
                let cell = &self.cells[job.cell];
                let trials = cell.run.train(&job.trials, control)?;
                log.lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .append(&cell.digest, trials)
            };
            control.expect(jobs.iter().map(|job| job.seconds).sum());
            let role = |job: &Job| self.cells[job.cell].role;
            let has_contests = jobs.iter().any(|job| role(job).is_some());
            // A candidate waits until its contest's pilots have named the winner.
            let ready = jobs
                .into_iter()
                .filter(|job| role(job).is_none_or(|role| role.is_pilot))
                .collect();
            run_jobs(ready, control, work)?;
            if has_contests {
                run_jobs(self.jobs(&store::finished(folder)?, shard), control, work)?;
            }
        }
        self.merge(folder)
    }

    /// Writes the tables from what `folder` holds, and computes nothing.
    pub fn merge(&self, folder: &Path) -> Result<Results, LabError> {
        let manifest = self.manifest();
        manifest.claim(folder)?;
        let gather = || store::finished(folder).map(|finished| Results::gather(&manifest, &finished));
        let results = gather()?;
        results.write(folder)?;
        if !results.is_complete() {
            // Another process may have finished meanwhile, and these tables may just have replaced its full ones.
            let latest = gather()?;
            if latest.is_complete() {
                latest.write(folder)?;
                return Ok(latest);
            }
        }
        Ok(results)
    }
}
