//! The work of one job: handing a block of trials to its engine.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use sindex_losses::Objective;
use sindex_model::Design;
use sindex_optim::{FreshSamples, GradientStep, Optimizer, Outcome, Point, Schedule, Trial};

use crate::problem::Source;
use crate::{Control, Engine, LabError, Method, Problem, Run, Start, TrialResult};

/// Steps between reports of progress.
const REPORT_EVERY: u64 = 64;
/// Entries of an X small enough that splitting its trials over threads beats splitting its rows.
const SMALL_MATRIX: usize = 1 << 19;

/// Entries of all θ together, above which the chain's are not written out.
const MOST_CHAIN_ENTRIES: f64 = 2e7;

impl Run {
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
            .with_stop(settings.stop)
            .with_sign_ambiguity(self.is_up_to_sign())
            .with_record_every(settings.record_every);
        settings
            .stop_overlap
            .map_or(optimizer, |target| optimizer.with_stop_overlap(target))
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
        GradientStep::new(self.settings.eta.unwrap_or_default(), self.settings.geometry)
    }

    fn chain(&self, optimizer: &Optimizer, trials: &[usize]) -> Result<Vec<Outcome>, LabError> {
        let (settings, model) = (&self.settings, self.model()?);
        let samples = FreshSamples::new(&*self.link, settings.n as u64, settings.d, settings.init_radius)
            .with_batch(settings.batch.unwrap_or(1) as u64);
        let samples = if let Start::Overlap(cosine) = settings.init {
            samples.with_start_overlap_sq(cosine * cosine)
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
    pub(crate) fn embed(&self, result: &mut TrialResult) -> Result<(), LabError> {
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
                vec![optimizer.flow(design, settings.geometry, settings.time.unwrap_or_default(), &trials[0])?]
            }
            (Method::Sgd, _) => {
                let schedule = Schedule::new(settings.batch.unwrap_or(1), self.model()?.stream("shuffle", first));
                vec![optimizer.sgd(source.matrix()?, &rule, schedule, &trials[0])?]
            }
            (_, Engine::Krylov) => optimizer.krylov(design, &rule, &trials)?,
            (_, Engine::Subspace) => trials
                .iter()
                .map(|trial| optimizer.subspace(design, &rule, trial))
                .collect::<Result<_, _>>()?,
            _ => optimizer.descend(design, &rule, &trials)?,
        })
    }
}
