//! The work of one job: drawing its problems, and handing them to the engine.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use sindex_model::Design;
use sindex_optim::{Observer, Outcome, Point};

use super::checked::Run;
use super::growth::Growth;
use super::record::TrialResult;
use crate::control::Control;
use crate::engines::{Block, Samples, likely_steps};
use crate::error::LabError;
use crate::point::Iterate;
use crate::problem::{Problem, Source};
use crate::settings::DesignKind;

/// Steps between reports of progress.
const REPORT_EVERY: u64 = 64;
/// The share of a job's time that is reported along the way, so that a long job never looks finished.
const REPORTED_EARLY: f64 = 0.95;

impl Run {
    /// Runs some trials of one block.
    pub(crate) fn train(&self, trials: &[usize], control: &Control) -> Result<Vec<TrialResult>, LabError> {
        let progress = Progress::new(self, trials.len(), control);
        let optimizer = self.plan.optimizer();
        let growth = self.growth();
        let watch = |trial: usize, point: &Point, theta: Option<&[f64]>| {
            progress.count(point.step);
            control.flow()?;
            if let Some(growth) = &growth {
                growth.watch(point.step)?;
            }
            match theta {
                Some(theta) if self.plan.observer.is_some() && optimizer.records(point.step) => {
                    self.show(trial, point, theta)
                }
                _ => ControlFlow::Continue(()),
            }
        };
        let outcomes = self.outcomes(trials, &watch, control)?;
        growth.map_or(Ok(()), Growth::finish)?;

        for (&trial, outcome) in trials.iter().zip(&outcomes) {
            if control.flow().is_continue() && !optimizer.records(outcome.last.step) {
                // The trial is over, so there is nothing left to stop.
                let _ = self.show(trial, &outcome.last, &outcome.theta);
            }
        }
        control.check()?;
        progress.finish();

        if self.settings().is_network() {
            return self.network_results(trials, outcomes, control);
        }
        let result = |(&trial, outcome)| TrialResult::new(trial, self.settings().engine, outcome);
        Ok(trials.iter().zip(outcomes).map(result).collect())
    }

    fn show(&self, trial: usize, point: &Point, theta: &[f64]) -> ControlFlow<()> {
        let Some(observer) = &self.plan.observer else {
            return ControlFlow::Continue(());
        };
        let outputs = self.plan.network().map_or(0, |_| self.settings().width);
        let (theta, readout) = theta.split_at(theta.len() - outputs);
        observer.show(&Iterate {
            trial,
            point: (*point).into(),
            theta,
            readout,
        })
    }

    fn outcomes(&self, trials: &[usize], watch: Observer, control: &Control) -> Result<Vec<Outcome>, LabError> {
        let (plan, engine) = (&self.plan, self.engine());
        if plan.settings.design == DesignKind::Fresh {
            return engine.run(plan, Block { trials, samples: None }, watch);
        }

        let source = Source::new(plan, trials[0])?;
        let mut design = source.design()?;
        let problems = Problem::draw(plan, &mut control.guard(&mut *design), trials);
        let problems = control.check().and(problems)?;

        let run_block = |design: &mut dyn Design, trials: &[usize], problems: &[Problem]| {
            let samples = Some(Samples {
                source: &source,
                design,
                problems,
            });
            engine.run(plan, Block { trials, samples }, watch)
        };
        // A lazy design has one trial, which must meet the very X that made its labels.
        if trials.len() == 1 {
            return run_block(&mut *design, trials, &problems);
        }

        let at_once = engine.trials_at_once(plan).min(trials.len());
        let blocks = trials.par_chunks(at_once).zip(problems.par_chunks(at_once));
        let outcomes: Vec<Vec<Outcome>> = blocks
            .map(|(trials, problems)| run_block(&mut *source.design()?, trials, problems))
            .collect::<Result<_, _>>()?;
        Ok(outcomes.into_iter().flatten().collect())
    }
}

/// Pays out a job's estimated time as its steps go by.
struct Progress<'a> {
    control: &'a Control,
    seconds: f64,
    seconds_per_report: f64,
    most_reports: u64,
    reports: AtomicU64,
}

impl<'a> Progress<'a> {
    fn new(run: &Run, trials: usize, control: &'a Control) -> Self {
        let seconds = run.cost(trials).seconds;
        let most_reports = (trials as f64 * likely_steps(&run.plan) / REPORT_EVERY as f64) as u64;
        Self {
            control,
            seconds,
            seconds_per_report: REPORTED_EARLY * seconds / most_reports.max(1) as f64,
            most_reports,
            reports: AtomicU64::new(0),
        }
    }

    fn count(&self, step: u64) {
        let is_due = step % REPORT_EVERY == REPORT_EVERY - 1;
        if is_due && self.reports.fetch_add(1, Ordering::Relaxed) < self.most_reports {
            self.control.advance(self.seconds_per_report);
        }
    }

    fn finish(self) {
        let reports = self.reports.into_inner().min(self.most_reports);
        self.control
            .advance(self.seconds - self.seconds_per_report * reports as f64);
    }
}
