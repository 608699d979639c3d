//! What a sweep still costs. Nothing here writes.

use std::path::Path;

use super::cells::{Cell, Sweep};
use super::folder::Folder;
use super::inventory::{Inventory, Verify};
use super::shard::Shard;
use super::trial_set::TrialSet;
use super::tuning::Winners;
use crate::error::LabError;
use crate::run::Job;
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
        match folder {
            Some(folder) => Ok(self.plan_with_note(folder)?.0),
            None => {
                let all = self.jobs_of(Shard::WHOLE);
                Ok(self.cost_of(&self.still_to_do(&all, &TrialSet::default(), &Winners::new())))
            }
        }
    }

    /// The same, with a note if some of that cost may be owed to damaged records.
    #[doc(hidden)]
    pub fn plan_with_note(&self, folder: &Path) -> Result<(Vec<CellPlan>, Option<String>), LabError> {
        let Folder { sweep, manifest, .. } = Folder::open(self, folder)?;
        let inventory = Inventory::take(folder, Verify::All)?;

        let all = sweep.jobs_of(Shard::WHOLE);
        let winners = sweep.winners_among(&all, &manifest, &inventory)?;
        let left = sweep.still_to_do(&all, &inventory.trials, &winners);
        Ok((
            sweep.cost_of(&left),
            inventory.damage.note().filter(|_| !left.is_empty()),
        ))
    }

    /// The likely seconds, on one core, of what `folder` still lacks.
    pub fn remaining_seconds(&self, folder: &Path) -> Result<f64, LabError> {
        Ok(self.plan(Some(folder))?.iter().map(|plan| plan.seconds).sum())
    }

    /// The indices of those of `count` shards that `folder` lacks something of.
    pub fn unfinished_shards(&self, folder: &Path, count: usize) -> Result<Vec<usize>, LabError> {
        let Folder { sweep, manifest, .. } = Folder::open(self, folder)?;
        let inventory = Inventory::take(folder, Verify::All)?;

        let shards = sweep.jobs_by_shard(count.min(Shard::MOST));
        let winners = sweep.winners_among(shards.iter().flatten(), &manifest, &inventory)?;
        let is_unfinished = |&index: &usize| {
            !sweep
                .still_to_do(&shards[index], &inventory.trials, &winners)
                .is_empty()
        };
        Ok((0..shards.len()).filter(is_unfinished).collect())
    }

    fn cost_of(&self, jobs: &[Job]) -> Vec<CellPlan> {
        let mut plans: Vec<CellPlan> = self.cells.iter().map(CellPlan::finished).collect();
        for job in jobs {
            plans[job.cell].remaining += job.trials.len();
            plans[job.cell].seconds += job.seconds;
        }
        plans
    }
}
