//! Computing a sweep's jobs into its folder.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::cells::Sweep;
use super::folder::Folder;
use super::inventory::{Inventory, Verify};
use super::parts::{Finished, Part, list_parts, stored_bytes};
use super::progress::Progress;
use super::results::Results;
use super::search::Replay;
use super::shard::Shard;
use crate::control::Control;
use crate::error::LabError;
use crate::run::memory_for_runs;
use crate::run::{Job, TrialResult, run_jobs};
use sindex_data::FreeMemory;

/// The bytes of parts, some 20,000 trials, up to which tables cost so little that every shard writes them.
const SMALL_FOLDER: u64 = 4 << 20;

/// How a shard has left its folder.
#[derive(Debug, Clone)]
pub enum AfterShard {
    /// The tables are up to date.
    Merged(Results),
    /// The tables were left to the shard that completes the sweep.
    Unmerged {
        /// What the folder holds.
        progress: Progress,
        /// The note on damaged records, if there are any.
        damage: Option<String>,
    },
}

impl Sweep {
    /// Computes what `folder` lacks of `shard`, then writes its tables from all that it holds. A cell that the folder
    /// has begun keeps the defaults, the engine and the design that it got then.
    pub fn execute(&self, folder: &Path, shard: Shard, control: &Control) -> Result<Results, LabError> {
        let folder = Folder::open(self, folder)?;
        folder.check_tables()?;
        let damage = folder.complete(shard, control)?;
        Ok(folder.tabulate()?.with_note(damage))
    }

    /// The same, but the tables of a large folder wait until the sweep is complete. Otherwise each of N shards would
    /// read and write the trials of all N.
    pub fn execute_shard(&self, folder: &Path, shard: Shard, control: &Control) -> Result<AfterShard, LabError> {
        let folder = Folder::open(self, folder)?;
        // The check reads the tables, so for large ones it too is left to the process that replaces them.
        if shard == Shard::WHOLE || is_small(folder.path)? {
            folder.check_tables()?;
        }
        let damage = folder.complete(shard, control)?;

        let inventory = folder.inventory(Verify::None)?;
        let progress = Progress::of(&folder.manifest, &inventory.trials);
        if progress.is_complete() || is_small(folder.path)? {
            return Ok(AfterShard::Merged(folder.tabulate()?.with_note(damage)));
        }
        Ok(AfterShard::Unmerged { progress, damage })
    }

    /// Writes the tables from what `folder` holds, and computes nothing.
    pub fn merge(&self, folder: &Path) -> Result<Results, LabError> {
        let folder = Folder::open(self, folder)?;
        folder.check_tables()?;
        folder.tabulate()
    }

    fn check_memory(&self, jobs: &[Job]) -> Result<(), LabError> {
        let result_bytes = self.result_bytes();
        let free = self.free_memory();
        jobs.iter()
            .try_for_each(|job| self.cells[job.cell].run.check_memory(free, |_| result_bytes))
    }

    /// What all trials take when the tables are written. Reading them back takes as much again as holding them.
    fn result_bytes(&self) -> f64 {
        self.cells.iter().map(|cell| 2.0 * cell.run.result_bytes()).sum()
    }

    fn free_memory(&self) -> FreeMemory {
        memory_for_runs(self.cells.iter().map(|cell| &cell.run))
    }
}

fn is_small(folder: &Path) -> Result<bool, LabError> {
    Ok(stored_bytes(&list_parts(folder)?) <= SMALL_FOLDER)
}

impl Folder<'_> {
    /// Computes what it lacks of `shard`. Returns a note if some of that may have been owed to damaged records.
    fn complete(&self, shard: Shard, control: &Control) -> Result<Option<String>, LabError> {
        let share = self.sweep.jobs_of(shard);
        let own_trials = self.sweep.trials_of(&share);
        let mut inventory = Inventory::take(self.path, Verify::Holding(&own_trials))?;
        let jobs = self.left_of(&share, &inventory)?;
        let (replay, finished) = self.sweep.searches_among(&share, &self.manifest, &inventory)?;
        let first_round = self.sweep.next_round(&replay, &finished);
        self.sweep.check_memory(&jobs)?;
        self.sweep.check_memory(&first_round)?;

        self.claim()?;
        inventory.save_indices(self.path);
        if jobs.is_empty() && first_round.is_empty() {
            return Ok(None);
        }

        // A candidate waits until the pilots have named the winner.
        control.expect(jobs.iter().map(|job| job.seconds).sum());
        let role = |job: &Job| self.sweep.cells[job.cell].role;
        let has_tuning = jobs.iter().any(|job| role(job).is_some());
        let is_ready = |job: &Job| role(job).is_none_or(|role| role.is_pilot);

        let mut part = Part::create(self.path)?;
        let compute = |jobs, part: &mut Part| {
            self.compute(jobs, part, control, |_, _| ())
                .and_then(|_| part.publish())
        };
        compute(jobs.into_iter().filter(is_ready).collect(), &mut part)?;
        if has_tuning {
            let winners_jobs = self.left_of(&share, &self.inventory(Verify::None)?)?;
            compute(winners_jobs, &mut part)?;
        }
        self.search(replay, finished, &mut part, control)?;
        Ok(inventory.damage.note())
    }

    /// Runs the searches side by side, a round at a time.
    fn search(
        &self,
        mut replay: Replay,
        mut finished: Finished,
        part: &mut Part,
        control: &Control,
    ) -> Result<(), LabError> {
        loop {
            let round = self.sweep.next_round(&replay, &finished);
            if round.is_empty() {
                return part.publish();
            }
            self.sweep.check_memory(&round)?;
            control.expect(
                self.sweep
                    .plans_of_searches(&replay)
                    .iter()
                    .map(|plan| plan.seconds)
                    .sum(),
            );

            for (cell, result) in self.compute(round, part, control, |cell, result| (cell, result.end()))? {
                finished.insert(&self.sweep.cells[cell].digest, result);
            }
            replay.catch_up(&finished);
        }
    }

    fn left_of(&self, jobs: &[Job], inventory: &Inventory) -> Result<Vec<Job>, LabError> {
        let winners = self.sweep.winners_among(jobs, &self.manifest, inventory)?;
        Ok(self.sweep.still_to_do(jobs, &inventory.trials, &winners))
    }

    /// Runs `jobs` into `part`. Returns what `keep` makes of each trial and the index of its cell.
    fn compute<T: Send>(
        &self,
        jobs: Vec<Job>,
        part: &mut Part,
        control: &Control,
        keep: impl Fn(usize, &TrialResult) -> T + Sync,
    ) -> Result<Vec<T>, LabError> {
        let shared = Mutex::new(part);
        let room = self.sweep.free_memory().bytes() as f64 - self.sweep.result_bytes();
        run_jobs(jobs, room, control, |job| {
            let cell = &self.sweep.cells[job.cell];
            let trials = cell.run.train(&job.trials, control)?;
            let kept = trials.iter().map(|result| keep(job.cell, result)).collect();
            let mut part = shared.lock().unwrap_or_else(PoisonError::into_inner);
            part.append(&cell.digest, trials)?;
            Ok(kept)
        })
    }
}
