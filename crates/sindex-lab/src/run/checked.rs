//! A run that is ready to execute, and how settings become one.

use std::sync::Arc;

use sindex_links::Link;

use crate::engines::{self, Cost, Engine};
use crate::error::LabError;
use crate::settings::{EngineKind, KeyUse, Plan, Resolved, Settings, USUAL_PER_DOUBLING, no_effect};
use sindex_data::Dataset;

/// The most points that [`Run::recorded`] keeps of all trials together, and the fewest of each.
const MOST_POINTS: u64 = 5_000_000;
const LEAST_POINTS: u64 = 10;

/// Resolved settings, ready to execute.
#[derive(Debug, Clone)]
pub struct Run {
    pub(crate) plan: Plan,
}

impl Settings {
    /// Fills in defaults, reads the data file if there is one, checks every value and chooses the engine.
    pub fn resolve(&self) -> Result<Run, LabError> {
        self.resolve_alone(self.load_data()?)
    }

    /// The same for data that is in memory, in place of a data file.
    pub fn resolve_on(&self, data: Dataset) -> Result<Run, LabError> {
        if let Some(key) = self.first_about_file()?.or(self.inputs_file().map(|_| "inputs")) {
            return Err(LabError::setting(key, "the data is in memory; leave this out"));
        }
        self.resolve_alone(Some(self.in_precision(data)?))
    }

    fn resolve_alone(&self, data: Option<Arc<Dataset>>) -> Result<Run, LabError> {
        let mut plan = engines::choose(self.plan(data)?)?;

        // A sweep's cells skip this: their engine must not depend on the number of trials.
        let is_batch_of_one = plan.settings.engine == EngineKind::Batched && plan.settings.trials == 1;
        if is_batch_of_one && plan.asked.engine.is_none() {
            plan.settings.engine = EngineKind::Plain;
        }

        let mut key_use = KeyUse::default();
        key_use.add(self, &plan);
        plan.notes.extend(key_use.notes());
        if plan.settings.stop_overlap.is_some() {
            plan.notes.extend(plan.goal_note.clone());
        }
        if self.get("success").is_some() {
            plan.notes
                .push(no_effect("success", "only a sweep's summary counts successes"));
        }
        Ok(Run { plan })
    }
}

impl Run {
    /// Every setting's value.
    pub fn settings(&self) -> &Resolved {
        &self.plan.settings
    }

    /// The teacher's link. A teacher of several indices has none, and this is then the student's.
    pub fn link(&self) -> &dyn Link {
        &*self.plan.link
    }

    /// Whether a link is even, so that nothing tells θ* from −θ*.
    pub fn is_up_to_sign(&self) -> bool {
        self.plan.is_up_to_sign()
    }

    /// The choices made in reading any data file, and the keys that have no effect.
    pub fn notes(&self) -> &[String] {
        &self.plan.notes
    }

    /// Whether X and the labels are drawn, and not a user's.
    pub fn is_drawn(&self) -> bool {
        self.plan.data.is_none()
    }

    /// Whether its trials have a risk, which takes Gaussian rows.
    pub fn has_risk(&self) -> bool {
        self.plan.has_gaussian_rows()
    }

    /// Whether the data are drawn from the model that `sindex-theory` describes.
    pub fn is_noiseless_model(&self) -> bool {
        // These concern the student alone, or the direction of θ*.
        const UNDERSTANDS: &[&str] = &[
            "teacher_prior",
            "rule",
            "eta_schedule",
            "weight_decay",
            "decay",
            "width",
            "readout",
            "eta_readout",
            "repeat",
            "persistence",
        ];
        self.is_drawn() && self.settings().noise == 0.0 && self.plan.options_set.first_beyond(UNDERSTANDS).is_none()
    }

    /// The same run with its path recorded, unless it is already: every step, thinned as the path grows to at most
    /// about `points` of each trial, and five million in all. A network gets at most 500, and a path with observables
    /// is spaced as `log`, since each point may cost many steps.
    pub fn recorded(mut self, points: u64) -> Self {
        if self.settings().record_every == 0 && !self.plan.watched.is_empty() {
            self.plan.settings.record_every = 1;
            self.plan.settings.record_per_doubling = Some(USUAL_PER_DOUBLING);
        }
        if self.settings().record_every == 0 {
            let affordable = if self.settings().is_network() {
                self.affordable_network_points()
            } else {
                MOST_POINTS / self.settings().trials as u64
            };
            self.plan.settings.record_every = 1;
            self.plan.most_points = Some(points.clamp(1, affordable.max(LEAST_POINTS)));
        }
        self
    }

    /// The same run on the design that suits [`Run::spectra`], unless one was named.
    pub fn on_design_for_spectra(self) -> Result<Self, LabError> {
        let plan = engines::choose_for_spectra(self.plan)?;
        Ok(Self { plan })
    }

    /// The names of the results that its trials observe.
    pub fn observed_names(&self) -> Vec<&str> {
        let results = self.plan.watched.iter().flat_map(|watched| &watched.results);
        results
            .map(String::as_str)
            .filter(|name| !["loss", "risk"].contains(name))
            .collect()
    }

    /// Refuses d = ∞ for work that needs one X, with this `remedy`.
    pub(crate) fn require_finite(&self, remedy: &str) -> Result<(), LabError> {
        if self.settings().is_limit() {
            return Err(LabError::setting(
                "d",
                format!("there is no one X at d = inf; {remedy}"),
            ));
        }
        Ok(())
    }

    pub(crate) fn engine(&self) -> &'static dyn Engine {
        engines::engine_of(self.plan.settings.engine)
    }

    /// What a job of this many trials takes.
    pub(crate) fn cost(&self, trials: usize) -> Cost {
        self.engine().cost(&self.plan, trials)
    }
}
