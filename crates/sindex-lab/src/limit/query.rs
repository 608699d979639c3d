//! Finding the path at d = ∞ that is laid over trials of a finite d.

use std::path::Path;

use serde_json::{Map, Value};
use sindex_optim::{Step, StepClass};

use super::end::PathEnd;
use super::path::{MeanFieldPath, PathKind};
use super::scaled::{keys_at_limit, refuse};
use super::{one_pass, population};
use crate::control::Control;
use crate::engines::REVISION;
use crate::error::LabError;
use crate::observe::Needs;
use crate::run::{Run, TrialResult};
use crate::settings::{Method, Registry, Resolved, Start, scaling_of};
use crate::sweep::{Scale, Shard, Sweep};

/// The equations of a wider network take too long to be solved unasked.
const MOST_UNASKED_WIDTH: usize = 8;
/// The points of a path, which are enough for a picture. One whose observables need X has so many in each doubling.
const POINTS: u64 = 500;
const COSTLY_SPACING: &str = "log:2";
/// A descent that is likely to take longer, on one core, is cut short.
const MOST_SECONDS: f64 = 40.0;

/// The limit of trials with some settings.
///
/// ```
/// use sindex_lab::{Control, MeanFieldQuery, Registry, Settings};
///
/// let settings = Settings::new().with("loss", "correlation")?.with("init", "overlap:0.5")?.with("d", 512)?;
/// let run = settings.with("steps", 10)?.with("record_every", 1)?.resolve()?;
/// let trials = run.execute(&Control::new())?;
/// let limit = MeanFieldQuery::new(run.settings(), &Registry::builtin()).follow(&trials[0], &trials[0], &Control::new())?;
/// assert!((limit.points[10].overlap_sq.unwrap() - trials[0].overlap_sq.unwrap()).abs() < 0.1);
/// # Ok::<(), sindex_lab::LabError>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct MeanFieldQuery<'a> {
    settings: &'a Resolved,
    registry: &'a Registry,
    result: Option<&'a str>,
    store: Option<&'a Path>,
}

impl<'a> MeanFieldQuery<'a> {
    /// The `settings` must not be those of data in memory, which they do not show.
    pub fn new(settings: &'a Resolved, registry: &'a Registry) -> Self {
        Self {
            settings,
            registry,
            result: None,
            store: None,
        }
    }

    /// Also observes what the trials do, if the path would otherwise lack the `result` of this name.
    pub fn with_result(self, result: &'a str) -> Self {
        let is_recorded = ["overlap_sq", "norm", "error_sq", "risk"].contains(&result)
            || (result == "loss" && self.settings.method != Method::Sgd);
        Self {
            result: (!is_recorded).then_some(result),
            ..self
        }
    }

    /// Keeps the repeats in a folder under `store`, if it can be written, and takes them from there another time.
    pub fn with_store(self, store: Option<&'a Path>) -> Self {
        Self { store, ..self }
    }

    /// Which limit it is. Any but the mean of repeats starts where one trial does.
    pub fn kind(&self) -> PathKind {
        match self.result {
            None if one_pass::serves(self.settings, self.registry) => PathKind::SaadSolla,
            None if population::serves(self.settings, self.registry) => PathKind::PopulationFlow,
            _ => PathKind::Repeats,
        }
    }

    /// Whether each trial follows a path that is known from its start, and is quick to find.
    pub fn is_usual(&self) -> bool {
        let settings = self.settings;
        match self.kind() {
            PathKind::SaadSolla => settings.width <= MOST_UNASKED_WIDTH,
            PathKind::PopulationFlow => population::has_small_steps(settings),
            PathKind::Repeats => {
                let is_quick = !settings.is_network() && settings.method != Method::Sgd;
                is_quick && matches!(settings.init, Start::Overlap(_)) && self.check().is_ok()
            }
        }
    }

    /// Refuses settings that have no such path.
    pub fn check(&self) -> Result<(), LabError> {
        if self.kind() != PathKind::Repeats {
            return Ok(());
        }
        self.sweep(self.settings.steps, self.settings.time).map(drop)
    }

    /// Follows it as far as the recorded path of the trial `last` goes, or as far as it is known. Equations start where
    /// the trial `first` does.
    pub fn follow(
        &self,
        first: &TrialResult,
        last: &TrialResult,
        control: &Control,
    ) -> Result<MeanFieldPath, LabError> {
        let recorded = &last.path;
        let Some(last) = recorded.last() else {
            return Ok(MeanFieldPath::default());
        };
        if self.kind() == PathKind::PopulationFlow {
            return population::follow(self.settings, self.registry, first.trial, recorded, control);
        }
        if let Some(first) = first
            .network_path
            .first()
            .filter(|_| self.kind() == PathKind::SaadSolla)
        {
            return one_pass::follow(self.settings, self.registry, first, last.step, control);
        }

        // Trials in other dimensions end at other steps, and can then share what is stored.
        let wanted = self
            .store
            .map_or(last.step, |_| last.step.next_power_of_two().min(self.settings.steps));
        let time = last.time.filter(|&time| time > 0.0).or(self.settings.time);
        let (mut steps, mut sweep) = (wanted, self.sweep(wanted, time)?);
        while self.settings.method == Method::Gd && steps > 1 && seconds_of(&sweep.cells()[0].run) > MOST_SECONDS {
            steps /= 2;
            sweep = self.sweep(steps, time)?;
        }

        let settings = sweep.cells()[0].run.settings();
        let mut path = MeanFieldPath::of_repeats(settings, &self.repeats(&sweep, control)?);
        path.end = path.end.or((steps < wanted).then_some(PathEnd::Cost));
        path.cut_at(last.position());
        Ok(path)
    }

    fn repeats(&self, sweep: &Sweep, control: &Control) -> Result<Vec<TrialResult>, LabError> {
        let cell = &sweep.cells()[0];
        let folder = self
            .store
            .map(|store| store.join(format!("{}-{REVISION}", cell.digest())));
        match folder.map(|folder| sweep.execute(&folder, Shard::WHOLE, control)) {
            Some(Ok(mut results)) => Ok(results.cells.swap_remove(0).trials),
            None | Some(Err(LabError::Folder { .. } | LabError::Write { .. })) => cell.run.execute(control),
            Some(Err(error)) => Err(error),
        }
    }

    /// Its one cell, which takes so many `steps` of descent, or flows for this `time`.
    fn sweep(&self, steps: u64, time: Option<f64>) -> Result<Sweep, LabError> {
        let settings = self.settings;
        let is_random = settings.init == Start::Random;
        let mut keys = keys_at_limit(settings, is_random.then(|| (settings.d as f64).sqrt().recip()))?;
        let (key, value, every) = match settings.method {
            Method::Gd => ("steps", Value::from(steps), steps / POINTS),
            Method::Flow => ("time", time.into(), 1),
            Method::Sgd => ("passes", settings.passes.into(), settings.steps / POINTS),
        };
        keys.insert(key.into(), value);
        keys.insert("record_every".into(), every.max(1).into());
        if let Some(points) = settings.record_per_doubling {
            keys.insert("record_every".into(), format!("log:{points}").into());
        }
        if let Some(observables) = self.result.and(settings.observe.as_deref()) {
            keys.insert("observe".into(), self.observables_for(observables).into());
        }

        let mut sweep = self.sweep_of(&keys)?;
        let plan = &sweep.cells()[0].run.plan;
        if scaling_of(&settings.rule).is_none() && (plan.rule.class() < StepClass::Isotropic || plan.rule.adds_noise())
        {
            return refuse(
                "the limit cannot know how a registered rule changes with d, unless it is isotropic and has no noise",
            );
        }
        if plan.needs() == Some(Needs::Rows) && self.result != Some("loss") {
            keys.insert("record_every".into(), COSTLY_SPACING.into());
            sweep = self.sweep_of(&keys)?;
        }
        Ok(sweep)
    }

    /// Those of some `observables` after which the result is named, or else all.
    fn observables_for(&self, observables: &str) -> String {
        let result = self.result.unwrap_or_default();
        let is_its = |name: &&str| result.starts_with(&name.replace(['-', ':'], "_"));
        let own: Vec<&str> = observables.split(',').filter(is_its).collect();
        if own.is_empty() {
            observables.into()
        } else {
            own.join(",")
        }
    }

    fn sweep_of(&self, keys: &Map<String, Value>) -> Result<Sweep, LabError> {
        Sweep::from_table(keys, Scale::Standard, self.registry).or_else(|error| refuse(&format!("at d = inf, {error}")))
    }
}

fn seconds_of(run: &Run) -> f64 {
    run.settings().trials as f64 * run.cost(1).seconds * run.work_factor()
}
