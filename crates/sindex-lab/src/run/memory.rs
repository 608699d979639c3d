//! Refusing a run that would not fit in memory.

use sindex_model::Precision;

use super::checked::Run;
use super::record::TrialResult;
use crate::engines::F64_BYTES;
use crate::error::LabError;
use crate::point::PathPoint;
use crate::settings::DesignKind;
use sindex_data::FreeMemory;

/// Results are held twice: as they are gathered, and as they are written out.
const COPIES: f64 = 2.0;
/// A report adds arrays of them, and a plot.
const COPIES_WITH_REPORT: f64 = 3.0;
/// Entries of all θ together, above which those of fresh samples are not written out.
const MOST_FRESH_ENTRIES: f64 = 2e7;
/// What an entry of a matrix takes as a JSON value and as its text.
const JSON_ENTRY_BYTES: f64 = 120.0;

impl Run {
    /// What the numbers of one trial take as a JSON value and as its text.
    pub(crate) const JSON_BYTES: f64 = 2.2e3;

    /// The most bytes that one job takes.
    pub fn memory(&self) -> f64 {
        self.cost(1).bytes
    }

    /// Refuses a run that would not fit in memory.
    pub fn check(&self) -> Result<(), LabError> {
        self.room_for_jobs().map(drop)
    }

    /// Refuses a run that would not fit in memory with its results also as JSON, arrays and a plot.
    pub fn check_with_report(&self) -> Result<(), LabError> {
        let with_report = |run: &Self| {
            let of_trial = Self::JSON_BYTES + JSON_ENTRY_BYTES * run.network_entries();
            let json_bytes = of_trial * run.settings().trials as f64;
            json_bytes + run.result_bytes_with_theta() * COPIES_WITH_REPORT / COPIES
        };
        self.check_memory(memory_for_runs([self]), with_report)
    }

    /// The bytes that are free beside all results, unless that is too little for one job.
    pub(super) fn room_for_jobs(&self) -> Result<f64, LabError> {
        let free = memory_for_runs([self]);
        self.check_memory(free, Self::result_bytes_with_theta)?;
        Ok(free.bytes() as f64 - self.result_bytes_with_theta())
    }

    /// Whether results carry each last iterate.
    pub(super) fn keeps_theta(&self) -> bool {
        let is_affordable = self.settings().design != DesignKind::Fresh || self.theta_entries() <= MOST_FRESH_ENTRIES;
        is_affordable && !self.settings().is_limit()
    }

    /// Those of all trials together.
    fn theta_entries(&self) -> f64 {
        let settings = self.settings();
        settings.trials as f64 * settings.width.max(settings.indices) as f64 * settings.d as f64
    }

    /// The bytes that all results take, with their paths.
    pub(crate) fn result_bytes(&self) -> f64 {
        let settings = self.settings();
        let recorded_steps = settings.steps.checked_div(settings.record_every).unwrap_or(0);
        let on_log_grid = settings
            .record_per_doubling
            .map(|points| points * u64::from(u64::BITS - settings.steps.leading_zeros()));
        let points = recorded_steps.min(on_log_grid.or(self.plan.most_points).unwrap_or(u64::MAX)) as f64;
        let network_bytes = (1.0 + points) * F64_BYTES * self.network_entries();
        let observed: usize = self.plan.watched.iter().map(|watched| watched.results.len()).sum();
        let point_bytes = size_of::<PathPoint>() + observed * size_of::<Option<f64>>();
        let runs = if settings.is_limit() { 2.0 } else { 1.0 };
        let trial_bytes = runs * (size_of::<TrialResult>() as f64 + points * point_bytes as f64) + network_bytes;
        COPIES * settings.trials as f64 * trial_bytes
    }

    pub(crate) fn result_bytes_with_theta(&self) -> f64 {
        let entries = if self.keeps_theta() { self.theta_entries() } else { 0.0 };
        self.result_bytes() + COPIES * F64_BYTES * entries
    }

    /// Refuses a run whose jobs cannot fit beside `other_bytes`, which is also asked about smaller runs.
    pub(crate) fn check_memory(&self, free: FreeMemory, other_bytes: impl Fn(&Self) -> f64) -> Result<(), LabError> {
        let needed = |run: &Self| run.memory() + run.leap_bytes() + other_bytes(run);
        let remedy = || {
            let settings = self.settings();
            let trials = free.size_that_fits(settings.trials, |trials| needed(&self.with_trials(trials)));
            let d = free.size_that_fits(settings.d, |d| needed(&self.with_d(d)));

            match (
                d.filter(|_| self.plan.data.is_none() && self.plan.inputs_file.is_none()),
                trials,
            ) {
                (Some(d), Some(trials)) => format!("{}; so would trials = {trials}", self.advise_d(d)),
                (Some(d), None) => self.advise_d(d),
                (None, Some(trials)) => format!("trials = {trials} would fit"),
                (None, None) => "ask for fewer rows, trials, recorded steps or eigenvalues".into(),
            }
        };
        Ok(free.check(needed(self), remedy)?)
    }

    fn with_trials(&self, trials: usize) -> Self {
        let mut run = self.clone();
        run.plan.settings.trials = trials;
        run
    }

    /// The same run at this d and the same δ.
    fn with_d(&self, d: usize) -> Self {
        let mut run = self.clone();
        let settings = &mut run.plan.settings;
        settings.d = d;
        settings.n = (d as f64 * settings.delta) as usize;
        run
    }

    fn advise_d(&self, d: usize) -> String {
        if self.settings().is_limit() {
            return format!("rows = {} would fit", self.with_d(d).settings().n);
        }
        let mut advice = format!("at this delta, d = {d} would fit");
        if self.settings().precision == Precision::F64 {
            advice += ", and more with precision f32";
        }
        if self.settings().design == DesignKind::Lazy {
            advice += " or a smaller `memory`";
        }
        advice
    }
}

/// What is free for these runs. Only a spectral start takes dense algebra.
pub(crate) fn memory_for_runs<'a>(runs: impl IntoIterator<Item = &'a Run>) -> FreeMemory {
    if runs.into_iter().any(|run| run.plan.has_spectral_start()) {
        FreeMemory::for_dense_algebra()
    } else {
        FreeMemory::now()
    }
}
