//! The checked cells of a sweep.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use sindex_io::Replace;

use super::digest::digest;
use super::manifest::{Entry, Given, Manifest, Role, Rung, SearchEntry};
use super::tuning::PILOT_SEED_BIT;
use crate::run::Run;
use crate::settings::Settings;

/// One point of a grid.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Cell {
    /// The label of its series.
    pub label: Option<String>,
    /// Its settings.
    pub run: Run,
    pub(super) digest: String,
    pub(super) role: Option<Role>,
    pub(super) rung: Option<Rung>,
    pub(super) given: Given,
    /// All that was asked for, from which it can be planned again.
    pub(super) asked: Arc<Settings>,
    /// The fingerprint of its data file; empty without one.
    pub(super) data: Arc<[u8]>,
}

impl Cell {
    pub(super) fn new(label: Option<String>, run: Run, given: Given, asked: Arc<Settings>, data: Arc<[u8]>) -> Self {
        Self {
            digest: digest(&run.plan, &data),
            label,
            run,
            role: None,
            rung: None,
            given,
            asked,
            data,
        }
    }

    /// The same cell with other settings.
    pub(super) fn with_run(&self, run: Run) -> Self {
        Self {
            digest: digest(&run.plan, &self.data),
            run,
            ..self.clone()
        }
    }

    /// The same as if this seed had been asked for.
    pub(super) fn with_seed(&self, seed: u64) -> Self {
        let (mut run, mut asked) = (self.run.clone(), (*self.asked).clone());
        run.plan.settings.seed = seed;
        asked.values.insert("seed", seed.to_string());
        Self {
            asked: Arc::new(asked),
            ..self.with_run(run)
        }
    }

    /// A name for everything that the cell's trials depend on.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    /// The same on other seeds and without a path, to be compared with its rivals.
    fn pilot(&self) -> Self {
        let mut run = self.run.clone();
        run.plan.settings.seed ^= PILOT_SEED_BIT;
        run.plan.settings.record_every = 0;
        run.plan.settings.record_per_doubling = None;
        self.with_run(run)
    }

    fn in_role(self, role: Role) -> Self {
        Self {
            role: Some(role),
            ..self
        }
    }
}

/// A point of the grid, before repeats are dropped and pilots added.
#[derive(Debug, Clone)]
pub(super) struct Request {
    pub(super) cell: Cell,
    /// The index of its series, if that has `best_of`.
    pub(super) tuned_series: Option<usize>,
}

/// For each default that is not today's, its value in the first cell that keeps it.
pub(super) type KeptDefaults = BTreeMap<&'static str, String>;

/// The cells of a sweep file, each checked.
#[derive(Debug, Clone)]
pub struct Sweep {
    /// Which of these are repeats depends on their engines, which a folder may change.
    pub(super) requests: Vec<Request>,
    pub(super) cells: Vec<Cell>,
    pub(super) searches: Vec<SearchEntry>,
    /// The data files that it was read with, which its tables must not replace.
    pub(super) inputs: Vec<PathBuf>,
    /// What its tables may take the place of.
    pub(super) replace: Replace,
    /// Notes on the keys that no cell uses, and on the goal.
    pub(super) key_notes: Vec<String>,
    /// The defaults that a folder began with, where they are not today's.
    pub(super) kept_defaults: KeptDefaults,
}

impl Sweep {
    pub(super) fn new(requests: Vec<Request>, searches: Vec<SearchEntry>) -> Self {
        let mut cells = Vec::new();
        let mut seen = HashSet::new();
        let mut first_candidates = HashMap::new();
        for Request { cell, tuned_series } in &requests {
            // The digest leaves out what changes only the summary.
            let settings = cell.run.settings();
            let summary = (settings.trials, settings.goal_name(), settings.success.to_bits());
            if cell.rung.is_none() && !seen.insert((&cell.label, &cell.digest, summary)) {
                continue;
            }
            let Some(series) = tuned_series else {
                cells.push(cell.clone());
                continue;
            };

            // Rivals differ only in the tuned key, which `given` leaves out.
            let first_candidate = *first_candidates.entry((series, &cell.given)).or_insert(cells.len());
            let role = |is_pilot| Role {
                first_candidate,
                is_pilot,
            };
            cells.push(cell.clone().in_role(role(false)));
            cells.push(cell.pilot().in_role(role(true)));
        }
        Self {
            requests,
            cells,
            searches,
            inputs: Vec::new(),
            replace: Replace::Own,
            key_notes: Vec::new(),
            kept_defaults: KeptDefaults::new(),
        }
    }

    /// The cells, in the order of the file. Under `best_of`, each candidate is followed by its pilot. A search
    /// has a cell for each value that it may try.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    pub(super) fn manifest(&self) -> Manifest {
        let entry = |cell: &Cell| Entry {
            digest: cell.digest.clone(),
            label: cell.label.clone(),
            given: cell.given.clone(),
            settings: cell.run.settings().clone(),
            role: cell.role,
            rung: cell.rung,
        };
        Manifest::new(self.cells.iter().map(entry).collect(), self.searches.clone())
    }
}
