//! The work of one job: drawing its problems, and handing them to the engine.

use rayon::prelude::*;
use sindex_model::Design;
use sindex_optim::{Observer, Outcome, Point};

use super::checked::Run;
use super::growth::Growth;
use super::progress::Progress;
use super::record::TrialResult;
use super::watcher::{Observations, Watcher, with_hidden_teacher};
use crate::control::Control;
use crate::engines::{Block, Samples};
use crate::error::LabError;
use crate::problem::{Problem, Risks, Source};
use crate::settings::DesignKind;

impl Run {
    /// Runs some trials of one block, just as they are planned.
    pub(super) fn train_block(&self, trials: &[usize], control: &Control) -> Result<Vec<TrialResult>, LabError> {
        let (plan, progress, growth) = (&self.plan, Progress::new(self, trials.len(), control), self.growth());
        let has_x = plan.settings.design != DesignKind::Fresh;
        let source = has_x.then(|| Source::new(plan, trials[0])).transpose()?;
        let mut design = source.as_ref().map(Source::design).transpose()?;
        let problems = design.as_mut().map_or(Ok(Vec::new()), |design| {
            Problem::draw(plan, &mut control.guard(&mut **design), trials)
        });
        let problems = &control.check().and(problems)?;

        let watcher = Watcher::new(plan, source.as_ref(), trials, problems, control);
        let watch = |trial: usize, point: &Point, theta: Option<&[f64]>| {
            progress.count(point.step);
            control.flow()?;
            if let Some(growth) = &growth {
                growth.watch(point.step)?;
            }
            watcher.see(trial, point, theta)
        };
        let outcomes = match source.as_ref().zip(design.as_deref_mut()) {
            Some((source, design)) => self.outcomes_on(
                Samples {
                    source,
                    design,
                    problems,
                },
                trials,
                &watch,
            )?,
            None => self.engine().run(plan, Block { trials, samples: None }, &watch)?,
        };
        growth.map_or(Ok(()), Growth::finish)?;

        let observations = watcher.finish(&outcomes);
        let observations = control.check().and(observations)?;
        progress.finish();

        let risks = Risks::new(plan);
        let ends = Vec::from_iter(outcomes.into_iter().zip(observations));
        let result = |(&trial, (outcome, seen))| self.result(trial, outcome, seen, risks.as_ref(), control);
        if self.settings().is_network() {
            return trials.par_iter().zip(ends).map(result).collect();
        }
        trials.iter().zip(ends).map(result).collect()
    }

    fn result(
        &self,
        trial: usize,
        mut outcome: Outcome,
        observations: Observations,
        risks: Option<&Risks>,
        control: &Control,
    ) -> Result<TrialResult, LabError> {
        for point in outcome.path.iter_mut().chain([&mut outcome.last]) {
            *point = with_hidden_teacher(&self.plan, *point);
        }
        let (risk, path_risks) = match risks {
            Some(risks) => self.risks_of(trial, &outcome, risks, control)?,
            None => (None, Vec::new()),
        };

        let mut result = TrialResult::new(trial, self.settings().engine, outcome);
        result.risk = risk;
        for (point, risk) in result.path.iter_mut().zip(path_risks) {
            point.risk = risk;
        }
        observations.add_to(&mut result);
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
        let at = |(place, point): (usize, &Point)| {
            control.check()?;
            Ok::<_, LabError>(risks.coarse(point, outcome.overlaps_path.get(place)))
        };
        let along: Result<_, _> = match self.settings().is_network() && !self.plan.student.is_costly_to_call() {
            true => outcome.path.par_iter().enumerate().map(at).collect(),
            false => outcome.path.iter().enumerate().map(at).collect(),
        };
        Ok((at_end, along?))
    }

    fn outcomes_on(&self, samples: Samples, trials: &[usize], watch: Observer) -> Result<Vec<Outcome>, LabError> {
        let (plan, engine) = (&self.plan, self.engine());
        let Samples {
            source,
            design,
            problems,
        } = samples;
        let run_block = |design: &mut dyn Design, trials: &[usize], problems: &[Problem]| {
            let samples = Some(Samples {
                source,
                design,
                problems,
            });
            engine.run(plan, Block { trials, samples }, watch)
        };
        // A lazy design has one trial, which must meet the very X that made its labels.
        if trials.len() == 1 {
            return run_block(design, trials, problems);
        }

        let at_once = engine.trials_at_once(plan).min(trials.len());
        let blocks = trials.par_chunks(at_once).zip(problems.par_chunks(at_once));
        let outcomes: Vec<Vec<Outcome>> = blocks
            .map(|(trials, problems)| run_block(&mut *source.design()?, trials, problems))
            .collect::<Result<_, _>>()?;
        Ok(outcomes.into_iter().flatten().collect())
    }
}
