//! A checked run, and the work of one job.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use sindex_io::{Array, write_csv, write_npy};
use sindex_links::Link;
use sindex_losses::Objective;
use sindex_model::Design;
use sindex_optim::{FreshSamples, GradientStep, Optimizer, Outcome, Point, Schedule, Trial};

use crate::data::Dataset;
use crate::problem::Source;
use crate::record::cell;
use crate::schedule::{Job, run_jobs};
use crate::{
    Control, Engine, FORMAT, LabError, Method, PathPoint, Problem, Resolved, Start, TrialResult, available_memory,
};

/// Steps between reports of progress.
const REPORT_EVERY: u64 = 64;
/// Entries of an X small enough that splitting its trials over threads beats splitting its rows.
const SMALL_MATRIX: usize = 1 << 19;

/// Trials of the chain in one job: one for each of its lanes.
const CHAIN_TRIALS: usize = 16;
/// Entries of all θ together, above which the chain's are not written out.
const MOST_CHAIN_ENTRIES: f64 = 2e7;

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
    pub fn is_noiseless_model(&self) -> bool {
        self.data.is_none() && self.settings.noise == 0.0
    }

    /// The same run with its path recorded, unless it is already: every step, or about 50,000 of them.
    pub fn recorded(mut self) -> Self {
        if self.settings.record_every == 0 {
            let points = (5_000_000 / self.settings.trials as u64).clamp(10, 50_000);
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
            .chunks(if self.settings.engine == Engine::Chain { CHAIN_TRIALS } else { self.settings.block })
            .map(|trials| self.job(cell, trials.to_vec()))
            .collect()
    }

    pub(crate) fn job(&self, cell: usize, trials: Vec<usize>) -> Job {
        Job { cell, seconds: self.job_seconds(trials.len()), memory: self.memory(), trials }
    }

    /// Runs some trials of one block.
    pub(crate) fn train(&self, trials: &[usize], control: &Control) -> Result<Vec<TrialResult>, LabError> {
        let (seconds, reports) = (self.job_seconds(trials.len()), AtomicU64::new(0));
        let most_reports = (trials.len() as f64 * self.likely_steps() / REPORT_EVERY as f64) as u64;
        let share = 0.95 * seconds / most_reports.max(1) as f64;
        let observer = |_: usize, point: &Point, _: Option<&[f64]>| {
            if point.step % REPORT_EVERY == REPORT_EVERY - 1 && reports.fetch_add(1, Ordering::Relaxed) < most_reports {
                control.advance(share);
            }
            control.flow()
        };
        let outcomes = self.outcomes(&self.optimizer().with_observer(&observer), trials, control)?;
        control.check()?;
        control.advance(seconds - share * reports.into_inner().min(most_reports) as f64);
        Ok(trials
            .iter()
            .zip(outcomes)
            .map(|(&trial, outcome)| TrialResult::new(trial, self.settings.engine, outcome))
            .collect())
    }

    pub(crate) fn objective(&self) -> Objective<'_> {
        Objective::new(&*self.student, self.settings.loss.rows())
    }

    /// With an even link on either side, nothing tells θ* from −θ*.
    pub(crate) fn is_up_to_sign(&self) -> bool {
        self.link.is_even() || self.student.is_even()
    }

    pub(crate) fn optimizer(&self) -> Optimizer<'_> {
        let settings = &self.settings;
        let optimizer = Optimizer::new(self.objective(), settings.steps)
            .with_stop(settings.stop.into())
            .with_sign_ambiguity(self.is_up_to_sign())
            .with_record_every(settings.record_every);
        settings.stop_overlap.map_or(optimizer, |target| optimizer.with_target(target))
    }

    fn outcomes(&self, optimizer: &Optimizer, trials: &[usize], control: &Control) -> Result<Vec<Outcome>, LabError> {
        if self.settings.engine == Engine::Chain {
            return self.chain(optimizer, trials);
        }
        let source = self.source(trials[0])?;
        let mut design = source.design()?;
        let problems = self.problems(&mut control.guard(&mut *design), trials);
        let problems = control.check().and(problems)?;
        if trials.len() == 1 {
            return self.drive(optimizer, &source, &mut *design, &problems, trials[0]);
        }
        let together = match self.settings.engine {
            Engine::Plain => 1,
            Engine::Batched | Engine::Krylov if self.settings.n * self.settings.d < SMALL_MATRIX => 8,
            _ => trials.len(),
        };
        let groups = problems.par_chunks(together).zip(trials.par_chunks(together));
        let outcomes: Vec<Vec<Outcome>> = groups
            .map(|(problems, trials)| self.drive(optimizer, &source, &mut *source.design()?, problems, trials[0]))
            .collect::<Result<_, _>>()?;
        Ok(outcomes.into_iter().flatten().collect())
    }

    fn step_rule(&self) -> GradientStep {
        GradientStep::new(self.settings.eta.unwrap_or_default(), self.settings.geometry.into())
    }

    fn chain(&self, optimizer: &Optimizer, trials: &[usize]) -> Result<Vec<Outcome>, LabError> {
        let (settings, model) = (&self.settings, self.model()?);
        let samples = FreshSamples::new(&*self.link, settings.n as u64, settings.d, settings.init_radius)
            .with_batch(settings.batch.unwrap_or(1) as u64);
        let samples = if let Start::Overlap(cosine) = settings.init {
            samples.with_start_overlap(cosine * cosine)
        } else {
            samples
        }
        .with_noise(settings.noise);
        let streams: Vec<_> = trials.iter().map(|&trial| model.stream("chain", trial)).collect();
        Ok(optimizer.chain(&samples, &self.step_rule(), &streams)?)
    }

    /// Whether results carry each last iterate.
    pub(crate) fn keeps_theta(&self) -> bool {
        self.settings.engine != Engine::Chain
            || self.settings.d as f64 * self.settings.trials as f64 <= MOST_CHAIN_ENTRIES
    }

    /// The chain knows θ's parts along θ* and across it. By symmetry the direction across is uniform.
    fn embed(&self, result: &mut TrialResult) -> Result<(), LabError> {
        let parts = std::mem::take(&mut result.theta);
        if self.keeps_theta() {
            let teacher = self.model()?.teacher(result.trial);
            result.theta = crate::problem::combined(parts[0], &teacher, parts[1], self.model()?.start(result.trial));
        }
        Ok(())
    }

    /// Hands problems to the engine. `first` is the index of the first, and SGD and the flow take only that one.
    pub(crate) fn drive(
        &self,
        optimizer: &Optimizer,
        source: &Source,
        design: &mut dyn Design,
        problems: &[Problem],
        first: usize,
    ) -> Result<Vec<Outcome>, LabError> {
        let settings = &self.settings;
        let trials: Vec<Trial> = problems.iter().map(Problem::trial).collect();
        let rule = self.step_rule();
        Ok(match (settings.method, settings.engine) {
            (Method::Flow, _) => {
                vec![optimizer.flow(design, settings.geometry.into(), settings.time.unwrap_or_default(), &trials[0])?]
            }
            (Method::Sgd, _) => {
                let schedule = Schedule::new(settings.batch.unwrap_or(1), self.model()?.stream("shuffle", first));
                vec![optimizer.sgd(source.matrix()?, &rule, schedule, &trials[0])?]
            }
            (_, Engine::Krylov) => optimizer.krylov(design, &rule, &trials)?,
            (_, Engine::Subspace) => {
                trials.iter().map(|trial| optimizer.subspace(design, &rule, trial)).collect::<Result<_, _>>()?
            }
            _ => optimizer.descend(design, &rule, &trials)?,
        })
    }

    /// The settings and `trials` as one JSON value.
    pub fn to_json(&self, trials: &[impl serde::Serialize]) -> serde_json::Value {
        serde_json::json!({ "format": FORMAT, "settings": self.settings, "trials": trials })
    }

    /// Writes `trajectory.csv`, `theta.npy` and `settings.json`, which also holds how each trial ended.
    pub fn write(&self, folder: &Path, trials: &[TrialResult]) -> Result<(), LabError> {
        let timed = self.settings.method == Method::Flow;
        let header =
            ["trial"].into_iter().chain(PathPoint::COLUMNS).chain(timed.then_some("time")).map(String::from).collect();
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
