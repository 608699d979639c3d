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
use crate::problem::{Problem, Risks, Source};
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

        let risks = Risks::new(&self.plan);
        let result = |(&trial, outcome)| self.result(trial, outcome, risks.as_ref(), control);
        if self.settings().is_network() {
            return trials.par_iter().zip(outcomes).map(result).collect();
        }
        trials.iter().zip(outcomes).map(result).collect()
    }

    fn result(
        &self,
        trial: usize,
        outcome: Outcome,
        risks: Option<&Risks>,
        control: &Control,
    ) -> Result<TrialResult, LabError> {
        let (risk, path_risks) = match risks {
            Some(risks) => self.risks_of(trial, &outcome, risks, control)?,
            None => (None, Vec::new()),
        };

        let mut result = TrialResult::new(trial, self.settings().engine, outcome);
        result.risk = risk;
        for (point, risk) in result.path.iter_mut().zip(path_risks) {
            point.risk = risk;
        }
        if let Some(last) = result.path.last_mut() {
            last.risk = risk;
        }
        if self.settings().is_network() {
            // The readout has a place of its own.
            result.theta.truncate(result.theta.len() - self.settings().width);
        }
        Ok(result)
    }

    /// The risk at the end, and those along the path.
    fn risks_of(
        &self,
        trial: usize,
        outcome: &Outcome,
        risks: &Risks,
        control: &Control,
    ) -> Result<(Option<f64>, Vec<Option<f64>>), LabError> {
        control.check()?;
        let at_end = match &outcome.overlaps {
            Some(overlaps) => risks.fine(&outcome.last, Some(overlaps)),
            None => risks.of_last_theta(trial, &outcome.last, &outcome.theta)?,
        };

        // One neuron's path is long, and a call for each point would cost more than its training.
        if self.plan.student.is_costly_to_call() && !self.settings().is_network() {
            return Ok((at_end, Vec::new()));
        }
        let along = outcome.path.iter().enumerate().map(|(place, point)| {
            control.check()?;
            Ok(risks.coarse(point, outcome.overlaps_path.get(place)))
        });
        Ok((at_end, along.collect::<Result<_, LabError>>()?))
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
