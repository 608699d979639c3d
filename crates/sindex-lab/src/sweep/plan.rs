//! What a sweep still costs. Nothing here writes.

use std::path::Path;

use super::cells::{Cell, Sweep};
use super::folder::Folder;
use super::inventory::{Inventory, Verify};
use super::jobs::typical;
use super::search::{Climb, Replay};
use super::shard::Shard;
use super::trial_set::TrialSet;
use super::tuning::Winners;
use crate::error::LabError;
use crate::run::Job;
use crate::settings::Resolved;

/// What one cell, or one search, still costs.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct CellPlan {
    /// The label of its series.
    pub label: Option<String>,
    /// Its settings, the engine among them.
    pub settings: Resolved,
    /// Whether it is a pilot of `best_of`.
    pub pilot: bool,
    /// The trials still to run. A search may need fewer.
    pub remaining: usize,
    /// The trials that a search which is over has not needed.
    #[serde(skip)]
    pub spared: usize,
    /// The setting that is searched. `settings` then has one of its values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub find: Option<String>,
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
            spared: 0,
            find: None,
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
                let left = self.still_to_do(&all, &TrialSet::default(), &Winners::new());
                let mut plans = self.cost_of(&left);
                if !self.searches.is_empty() {
                    plans.extend(self.plans_of_searches(&Replay::new(&self.manifest(), |_| true)));
                }
                Ok(plans)
            }
        }
    }

    /// The same, with a note if some of that cost may be owed to damaged records.
    pub fn plan_with_note(&self, folder: &Path) -> Result<(Vec<CellPlan>, Option<String>), LabError> {
        let Folder { sweep, manifest, .. } = Folder::open(self, folder)?;
        let inventory = Inventory::take(folder, Verify::All)?;

        let all = sweep.jobs_of(Shard::WHOLE);
        let winners = sweep.winners_among(&all, &manifest, &inventory)?;
        let left = sweep.still_to_do(&all, &inventory.trials, &winners);
        let (replay, _) = sweep.searches_among(&all, &manifest, &inventory)?;

        let plans = [sweep.cost_of(&left), sweep.plans_of_searches(&replay)].concat();
        let is_unfinished = plans.iter().any(|plan| plan.remaining > 0);
        Ok((plans, inventory.damage.note().filter(|_| is_unfinished)))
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
        let mut unfinished = Vec::new();
        for (index, jobs) in shards.iter().enumerate().filter(|(_, jobs)| !jobs.is_empty()) {
            let (replay, finished) = sweep.searches_among(jobs, &manifest, &inventory)?;
            let left = sweep.still_to_do(jobs, &inventory.trials, &winners);
            if !left.is_empty() || !replay.wanted(&finished).is_empty() {
                unfinished.push(index);
            }
        }
        Ok(unfinished)
    }

    /// Of the cells that belong to no search.
    fn cost_of(&self, jobs: &[Job]) -> Vec<CellPlan> {
        let plan_of = |cell: &Cell| cell.rung.is_none().then(|| CellPlan::finished(cell));
        let mut plans: Vec<Option<CellPlan>> = self.cells.iter().map(plan_of).collect();
        for job in jobs {
            if let Some(plan) = &mut plans[job.cell] {
                plan.remaining += job.trials.len();
                plan.seconds += job.seconds;
            }
        }
        plans.into_iter().flatten().collect()
    }

    pub(super) fn plans_of_searches(&self, searches: &Replay) -> Vec<CellPlan> {
        let plan_of = |(climb, _): (&Climb, _)| {
            let unspent = climb.entry.trials.saturating_sub(climb.spent());
            let remaining = if climb.is_over() { 0 } else { unspent };
            let ends = [climb.rungs.first(), climb.rungs.last()].into_iter().flatten();
            CellPlan {
                pilot: climb.entry.is_pilot(),
                remaining,
                spared: unspent - remaining,
                find: Some(climb.entry.key.clone()),
                memory: ends.map(|&end| self.cells[end].run.memory()).fold(0.0, f64::max),
                seconds: self.seconds_of_search(&climb.rungs, remaining),
                ..CellPlan::finished(&self.cells[typical(&climb.rungs)])
            }
        };
        searches.current().into_iter().map(plan_of).collect()
    }
}
