//! Showing the trials of a job to their observables, and to any caller's observer.

use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use sindex_model::Design;
use sindex_optim::{Optimizer, Outcome, Point};

use super::record::TrialResult;
use crate::control::Control;
use crate::error::LabError;
use crate::observe::{Needs, Observable, View};
use crate::point::Iterate;
use crate::problem::{Problem, Source};
use crate::settings::{DesignKind, Plan};

pub(super) struct Watcher<'a> {
    plan: &'a Plan,
    optimizer: Optimizer<'a>,
    source: Option<&'a Source>,
    /// In increasing order, each with its problem and its watch. There are none of those if nothing is to be shown.
    trials: &'a [usize],
    problems: &'a [Problem],
    watches: Vec<Mutex<Watch<'a>>>,
    control: &'a Control,
}

/// What follows one trial.
struct Watch<'a> {
    observables: Vec<Box<dyn Observable>>,
    /// The same X as the engine's, made when it is first needed.
    design: Option<Box<dyn Design + 'a>>,
    seen: Result<Observations, LabError>,
}

/// What was measured of one trial.
#[derive(Default)]
pub(super) struct Observations {
    names: Vec<String>,
    /// A value for each name, after its step. The steps increase, and the last is the trial's.
    rows: Vec<(u64, Vec<Option<f64>>)>,
}

impl<'a> Watcher<'a> {
    pub(super) fn new(
        plan: &'a Plan,
        source: Option<&'a Source>,
        trials: &'a [usize],
        problems: &'a [Problem],
        control: &'a Control,
    ) -> Self {
        let watch = |_| Watch {
            observables: plan.watched.iter().map(|watched| (watched.make)()).collect(),
            design: None,
            seen: Ok(Observations {
                names: plan
                    .watched
                    .iter()
                    .flat_map(|watched| watched.results.clone())
                    .collect(),
                rows: Vec::new(),
            }),
        };
        let watched = if plan.needs().is_some() { problems } else { &[] };
        Self {
            plan,
            optimizer: plan.optimizer(),
            source,
            trials,
            problems,
            watches: watched.iter().map(watch).map(Mutex::new).collect(),
            control,
        }
    }

    /// Takes in a step. It breaks if the observer says so, or an observable has failed.
    pub(super) fn see(&self, trial: usize, point: &Point, theta: Option<&[f64]>) -> ControlFlow<()> {
        let Some(theta) = theta.filter(|_| !self.watches.is_empty()) else {
            return ControlFlow::Continue(());
        };
        let is_recorded = self.records(point.step);
        match self.trials.binary_search(&trial) {
            Ok(place) if is_recorded || self.plan.marked_steps.contains(&point.step) => {
                self.show(place, point, theta, is_recorded)
            }
            _ => ControlFlow::Continue(()),
        }
    }

    /// What was seen of each trial, with its end.
    pub(super) fn finish(self, outcomes: &[Outcome]) -> Result<Vec<Observations>, LabError> {
        for (place, outcome) in outcomes.iter().enumerate().take(self.watches.len()) {
            if self.control.flow().is_continue() && !self.records(outcome.last.step) {
                // The trial is over, so there is nothing left to stop.
                let _ = self.show(place, &outcome.last, &outcome.theta, true);
            }
        }
        let seen = |watch: Mutex<Watch>| watch.into_inner().unwrap_or_else(PoisonError::into_inner).seen;
        let mut all: Vec<Observations> = self.watches.into_iter().map(seen).collect::<Result<_, _>>()?;
        all.resize_with(outcomes.len(), Observations::default);
        Ok(all)
    }

    fn records(&self, step: u64) -> bool {
        self.plan.settings.record_every > 0 && self.optimizer.records(step)
    }

    fn show(&self, place: usize, point: &Point, parameters: &[f64], is_kept: bool) -> ControlFlow<()> {
        let outputs = self.plan.network().map_or(0, |_| self.plan.settings.width);
        let (theta, readout) = parameters.split_at(parameters.len() - outputs);
        let iterate = Iterate {
            trial: self.trials[place],
            point: with_hidden_teacher(self.plan, *point).into(),
            theta,
            readout,
        };

        let watch = &mut *self.watches[place].lock().unwrap_or_else(PoisonError::into_inner);
        if watch.seen.is_ok() && !watch.observables.is_empty() {
            match (
                self.measure(watch, &self.problems[place], iterate, parameters, is_kept),
                &mut watch.seen,
            ) {
                (Ok(values), Ok(seen)) => seen.rows.extend(is_kept.then_some((point.step, values))),
                (Err(error), seen) => *seen = Err(error),
                (Ok(_), Err(_)) => {}
            }
        }
        match &self.plan.observer {
            _ if watch.seen.is_err() => ControlFlow::Break(()),
            Some(observer) if is_kept => observer.show(&iterate),
            _ => ControlFlow::Continue(()),
        }
    }

    /// A step that is not kept is shown only to the observables that have marked it.
    fn measure(
        &self,
        watch: &mut Watch<'a>,
        problem: &Problem,
        iterate: Iterate,
        parameters: &[f64],
        is_kept: bool,
    ) -> Result<Vec<Option<f64>>, LabError> {
        if watch.design.is_none() && self.plan.needs() == Some(Needs::Rows) {
            watch.design = self.source.map(Source::design).transpose()?;
        }
        let mut design = watch.design.as_mut().map(|design| self.control.guard(&mut **design));
        let mut view = View {
            iterate,
            teacher: problem.teacher.as_deref(),
            labels: &problem.labels,
            parameters,
            hidden_fields: &problem.hidden_fields,
            loss: self.plan.training_loss(),
            design: design.as_mut().map(|design| design as &mut dyn Design),
        };

        let mut all = Vec::new();
        for (observable, watched) in watch.observables.iter_mut().zip(&self.plan.watched) {
            let is_due = is_kept || watched.marked_step == Some(iterate.point.step);
            let mut values = if is_due {
                observable.measure(&mut view)?
            } else {
                Vec::new()
            };
            values.resize(watched.results.len(), None);
            all.extend(values.into_iter().map(|value| value.filter(|value| value.is_finite())));
        }
        Ok(all)
    }
}

impl Observations {
    /// The loss and the risk have their places in a point already.
    pub(super) fn add_to(self, result: &mut TrialResult) {
        for (column, name) in self.names.into_iter().enumerate() {
            let at = |step: u64| {
                let row = self.rows.binary_search_by_key(&step, |(step, _)| *step).ok()?;
                self.rows[row].1[column]
            };
            let points = result.path.iter_mut();
            match name.as_str() {
                "loss" => points.for_each(|point| point.loss = at(point.step).or(point.loss)),
                "risk" => points.for_each(|point| point.risk = at(point.step).or(point.risk)),
                _ => {
                    result
                        .observed_path
                        .insert(name.clone(), points.map(|point| at(point.step)).collect());
                    result.observed.insert(name, at(result.steps));
                }
            }
        }
    }
}

/// An engine that holds θ takes a hidden teacher for 0, and so leaves its unit length out of the error.
pub(super) fn with_hidden_teacher(plan: &Plan, mut point: Point) -> Point {
    if plan.hides_teacher && plan.settings.design != DesignKind::Fresh {
        point.error_sq = point.error_sq.map(|error_sq| error_sq + 1.0);
    }
    point
}
