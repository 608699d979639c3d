//! A checked run.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use sindex_io::{Array, write_csv, write_npy};
use sindex_links::Link;

use crate::data::Dataset;
use crate::record::cell;
use crate::schedule::{Job, run_jobs};
use crate::{Control, Engine, FORMAT, LabError, Method, PathPoint, Resolved, TrialResult, available_memory};

/// Trials of the chain in one job: one for each of its lanes.
const CHAIN_TRIALS: usize = 16;
/// Resolved settings, ready to execute.
#[derive(Clone)]
pub struct Run {
    pub(crate) settings: Resolved,
    pub(crate) link: Arc<dyn Link>,
    pub(crate) student: Arc<dyn Link>,
    pub(crate) data: Option<Arc<Dataset>>,
}

impl Run {
    /// Every setting's value.
    pub fn settings(&self) -> &Resolved {
        &self.settings
    }

    /// The teacher's link.
    pub fn link(&self) -> &dyn Link {
        &*self.link
    }

    /// The choices made in reading the data file, if there is one.
    pub fn notes(&self) -> &[String] {
        self.data.as_deref().map_or(&[], Dataset::notes)
    }

    /// Whether the data are drawn from the model that `sindex-theory` describes.
    #[doc(hidden)]
    pub fn is_noiseless_model(&self) -> bool {
        self.data.is_none() && self.settings.noise == 0.0
    }

    /// The same run with its path recorded, unless it is already: at most about `points` of each trial, and five
    /// million in all.
    pub fn recorded(mut self, points: u64) -> Self {
        if self.settings.record_every == 0 {
            let points = (5_000_000 / self.settings.trials as u64).max(10).min(points.max(1));
            self.settings.record_every = self.settings.steps.div_ceil(points).max(1);
        }
        self
    }

    /// Refuses a run that would not fit in memory.
    pub fn check(&self) -> Result<(), LabError> {
        self.check_memory(self.result_memory(true), available_memory() as f64)
    }

    /// Runs every trial, on the threads of the current rayon pool.
    pub fn execute(&self, control: &Control) -> Result<Vec<TrialResult>, LabError> {
        self.check()?;
        let results = Mutex::new(Vec::new());
        run_jobs(self.jobs(0), control, |job| {
            let mut trials = self.train(&job.trials, control)?;
            if self.settings.engine == Engine::Chain {
                trials.iter_mut().try_for_each(|trial| self.embed(trial))?;
            }
            results.lock().unwrap_or_else(PoisonError::into_inner).extend(trials);
            Ok(())
        })?;
        let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
        results.sort_by_key(|result: &TrialResult| result.trial);
        Ok(results)
    }

    /// One job for each block of trials.
    pub(crate) fn jobs(&self, cell: usize) -> Vec<Job> {
        let trials: Vec<usize> = (0..self.settings.trials).collect();
        trials
            .chunks(if self.settings.engine == Engine::Chain {
                CHAIN_TRIALS
            } else {
                self.settings.block
            })
            .map(|trials| self.job(cell, trials.to_vec()))
            .collect()
    }

    pub(crate) fn job(&self, cell: usize, trials: Vec<usize>) -> Job {
        Job {
            cell,
            seconds: self.job_seconds(trials.len()),
            memory: self.memory(),
            trials,
        }
    }

    /// The settings and `trials` as one JSON value.
    pub fn to_json(&self, trials: &[impl serde::Serialize]) -> serde_json::Value {
        serde_json::json!({ "format": FORMAT, "settings": self.settings, "trials": trials })
    }

    /// Writes `trajectory.csv`, `theta.npy` and `settings.json`, which also holds how each trial ended.
    pub fn write(&self, folder: &Path, trials: &[TrialResult]) -> Result<(), LabError> {
        let timed = self.settings.method == Method::Flow;
        let header = ["trial"]
            .into_iter()
            .chain(PathPoint::COLUMNS)
            .chain(timed.then_some("time"))
            .map(String::from)
            .collect();
        let rows = trials.iter().flat_map(|trial| {
            let row = move |point: &PathPoint| -> Vec<String> {
                [trial.trial.to_string()]
                    .into_iter()
                    .chain(point.cells())
                    .chain(timed.then(|| cell(point.time)))
                    .collect()
            };
            trial.path.iter().map(row)
        });
        write_csv(&folder.join("trajectory.csv"), std::iter::once(header).chain(rows)).map_err(LabError::writing)?;
        let thetas: Vec<f64> = trials.iter().flat_map(|trial| &trial.theta).copied().collect();
        if let Ok(thetas) = Array::new(vec![trials.len(), self.settings.d], thetas) {
            write_npy(&folder.join("theta.npy"), &thetas).map_err(LabError::writing)?;
        }
        crate::store::write_json(&folder.join("settings.json"), &self.to_json(trials))
    }
}
