//! What a sweep has found.

use std::path::Path;

use super::cell_results::CellResults;
use super::manifest::{Entry, Manifest};
use super::parts::Finished;
use super::search::{Replay, Threshold};
use super::tuning::winners;
use crate::error::LabError;
use crate::run::observed_names;
use crate::settings::OptionsSet;

/// The finished trials of a sweep.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Results {
    /// The cells, in the order of the sweep file.
    pub cells: Vec<CellResults>,
    /// What each search has found. The values that it has tried are among the cells, after all others.
    pub thresholds: Vec<Threshold>,
    pub(super) notes: Vec<String>,
}

impl Results {
    /// Reads what a sweep's folder holds now. Its links, losses and rules need not be known to this program.
    pub fn read(folder: &Path) -> Result<Self, LabError> {
        let missing = || LabError::folder(folder, "has no sweep.json; give the folder that a sweep wrote");
        let manifest = Manifest::read(folder)?.ok_or_else(missing)?;
        Ok(Self::gather(&manifest, &Finished::read(folder)?))
    }

    pub(super) fn gather(manifest: &Manifest, finished: &Finished) -> Self {
        let winners = winners(&manifest.cells, finished);
        let optional_columns = manifest
            .cells
            .iter()
            .map(|entry| entry.settings.options_set())
            .fold(OptionsSet::default(), OptionsSet::join);
        let without_trials = |entry: &Entry| CellResults {
            label: entry.label.clone(),
            given: entry.given.clone(),
            settings: entry.settings.clone(),
            trials: Vec::new(),
            optional_columns: optional_columns.clone(),
        };
        let with_first_trials = |entry: &Entry, planned: usize| {
            let mut cell = without_trials(entry);
            cell.settings.trials = planned;
            cell.trials.extend(
                (0..planned)
                    .filter_map(|trial| finished.get(&entry.digest, trial))
                    .cloned(),
            );
            cell
        };
        let with_trials = |entry: &Entry| with_first_trials(entry, entry.settings.trials);

        // A tuning is shown once, in the place of its first candidate, which has no trials until it is decided.
        let shown = |(index, entry): (usize, &Entry)| match (entry.role, winners.get(&index)) {
            _ if entry.rung.is_some() => None,
            (None, _) => Some(with_trials(entry)),
            (Some(role), _) if role.first_candidate != index => None,
            (Some(_), Some(&winner)) => Some(with_trials(&manifest.cells[winner])),
            (Some(_), None) => Some(without_trials(entry)),
        };
        let mut cells: Vec<CellResults> = manifest.cells.iter().enumerate().filter_map(shown).collect();

        let mut replay = Replay::new(manifest, |_| true);
        replay.catch_up(finished);
        let (thresholds, tried) = replay.results(with_first_trials);
        cells.extend(tried);

        let results = Self {
            cells,
            notes: Threshold::notes(&thresholds),
            thresholds,
        };
        let damage = finished.damage.note().filter(|_| !results.is_complete());
        let on_limits = results.note_on_limits();
        results
            .with_note(damage)
            .with_note(manifest.note_on_revision())
            .with_note(on_limits)
    }

    fn note_on_limits(&self) -> Option<String> {
        let limits = self.cells.iter().filter(|cell| cell.settings.is_limit());
        let notes: Vec<String> = limits.clone().filter_map(|cell| cell.statistics().note()).collect();
        let (first, count, all) = (notes.first()?, notes.len(), limits.count());
        Some(format!(
            "{count} of {all} cells at d = ∞ end early. In the first, {first}"
        ))
    }

    /// The names of the results that some trial has observed.
    pub fn observed_names(&self) -> Vec<&str> {
        observed_names(self.cells.iter().filter_map(|cell| cell.trials.first()))
    }

    pub(super) fn with_note(mut self, note: Option<String>) -> Self {
        self.notes.extend(note.filter(|note| !self.notes.contains(note)));
        self
    }

    /// What its owner should know of the folder, such as that damaged records were not used.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The number of trials finished, and the number planned.
    pub fn progress(&self) -> (usize, usize) {
        let finished = self.cells.iter().map(|cell| cell.trials.len()).sum();
        let planned = self.cells.iter().map(|cell| cell.settings.trials).sum();
        (finished, planned)
    }

    /// Whether every trial is finished.
    pub fn is_complete(&self) -> bool {
        let (finished, planned) = self.progress();
        finished == planned && self.thresholds.iter().all(|threshold| threshold.finding.is_some())
    }
}
