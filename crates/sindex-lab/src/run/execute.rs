//! Running all trials of a run.

use super::checked::Run;
use super::record::TrialResult;
use super::schedule::{Job, run_jobs};
use crate::control::Control;
use crate::error::LabError;
use crate::problem::in_plane;
use crate::settings::{COARSENING, DesignKind};

impl Run {
    /// Runs every trial, on the threads of the current rayon pool.
    pub fn execute(&self, control: &Control) -> Result<Vec<TrialResult>, LabError> {
        let room = self.room_for_jobs()?;
        let mut results = run_jobs(self.jobs(0), room, control, |job| {
            let mut results = self.train(&job.trials, control)?;
            if self.settings().design == DesignKind::Fresh {
                results.iter_mut().try_for_each(|result| self.embed_theta(result))?;
            }
            Ok(results)
        })?;
        results.sort_by_key(|result| result.trial);
        Ok(results)
    }

    /// The jobs of this run, as cell number `cell` of a sweep.
    pub(crate) fn jobs(&self, cell: usize) -> Vec<Job> {
        let trials: Vec<usize> = (0..self.settings().trials).collect();
        let blocks = trials.chunks(self.engine().trials_per_job(&self.plan));
        blocks.map(|trials| self.job(cell, trials.to_vec())).collect()
    }

    pub(crate) fn job(&self, cell: usize, trials: Vec<usize>) -> Job {
        let cost = self.cost(trials.len());
        Job {
            cell,
            trials,
            seconds: cost.seconds * self.work_factor(),
            memory: cost.bytes + self.leap_bytes(),
        }
    }

    /// The work of a trial over that of its training. At d = ∞ it has a coarse run too.
    pub(crate) fn work_factor(&self) -> f64 {
        1.0 + f64::from(self.settings().is_limit()) / COARSENING as f64
    }

    /// On fresh samples only θ's parts along θ* and across it are known. By symmetry the direction across is uniform.
    fn embed_theta(&self, result: &mut TrialResult) -> Result<(), LabError> {
        let parts = std::mem::take(&mut result.theta);
        if !self.keeps_theta() {
            return Ok(());
        }
        if self.settings().is_network() {
            result.theta = self.embed_network(result.trial, &parts)?;
        } else if let [along, across] = parts[..] {
            let model = self.plan.model()?;
            result.theta = in_plane(along, &model.teacher(result.trial), across, model.start(result.trial));
        }
        Ok(())
    }
}
