//! How far a sweep has come, counted without reading its trials.

use std::collections::HashMap;

use super::manifest::Manifest;
use super::results::Results;
use super::trial_set::TrialSet;

/// The size of a sweep's tables. Pilots are not counted, and a tuning is one cell.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The cells.
    pub cells: usize,
    /// The trials that are planned.
    pub trials: usize,
    /// Those that are finished.
    pub done: usize,
}

impl Progress {
    /// Searches are left out, since only their outcomes say what they still need.
    pub(super) fn of(manifest: &Manifest, finished: &TrialSet) -> Self {
        let mut total = Self::default();
        let mut tunings: HashMap<usize, Tuning> = HashMap::new();
        for entry in manifest.cells.iter().filter(|entry| entry.rung.is_none()) {
            let trials = entry.settings.trials;
            let done = finished.count(&entry.digest, trials);
            let Some(role) = entry.role else {
                total.add_cell(trials, done);
                continue;
            };

            let tuning = tunings.entry(role.first_candidate).or_default();
            if role.is_pilot {
                tuning.is_undecided |= done < trials;
            } else if done >= tuning.done {
                (tuning.trials, tuning.done) = (trials, done);
            }
        }

        for tuning in tunings.into_values() {
            total.add_cell(tuning.trials, if tuning.is_undecided { 0 } else { tuning.done });
        }
        total
    }

    fn add_cell(&mut self, trials: usize, done: usize) {
        self.cells += 1;
        self.trials += trials;
        self.done += done;
    }

    pub(super) fn is_complete(self) -> bool {
        self.done == self.trials
    }
}

impl From<&Results> for Progress {
    fn from(results: &Results) -> Self {
        let (done, trials) = results.progress();
        let cells = results.cells.len();
        Self { cells, trials, done }
    }
}

/// Only the winner of a tuning is run, so it is taken to be the candidate that has come furthest.
#[derive(Default)]
struct Tuning {
    is_undecided: bool,
    trials: usize,
    done: usize,
}
