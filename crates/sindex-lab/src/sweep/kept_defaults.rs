//! Going on in a folder with the defaults that began it.
//!
//! A default may differ between versions. The folder records what each came to, so a cell that is begun keeps those
//! values, and no cell with other defaults joins it.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde_json::Value;

use super::cells::{Cell, KeptDefaults, Sweep};
use super::digest::question;
use super::manifest::{Entry, Given, Manifest};
use crate::engines;
use crate::error::LabError;
use crate::run::Run;
use crate::settings::{Method, Resolved};

/// The settings whose defaults follow from the problem or the rule.
const DERIVED: [&str; 11] = [
    "eta",
    "init_radius",
    "readout",
    "steps",
    "time",
    "delta",
    "passes",
    "goal",
    "decay",
    "rows",
    "teacher_prior",
];
/// The settings that may change while a cell's trials stay the same.
const OF_SUMMARY: [&str; 2] = ["trials", "success"];

/// The value of each of [`DERIVED`] as it would be given, or `None` where it cannot be.
type Values = [Option<String>; DERIVED.len()];

/// The keys that were given, with their values, but for those above.
type OtherKeys<'a> = Vec<(&'a String, &'a String)>;

/// A folder's cells, by what was asked of them apart from [`DERIVED`].
pub(super) struct BegunCells<'a>(HashMap<OtherKeys<'a>, Vec<(&'a Entry, Values)>>);

impl<'a> BegunCells<'a> {
    pub(super) fn new(stored: &'a Manifest) -> Self {
        let mut cells: HashMap<_, Vec<_>> = HashMap::new();
        let mut seen = HashSet::new();
        // A pilot follows from its candidate, and many series may repeat one cell.
        let is_candidate = |entry: &&Entry| entry.role.is_none_or(|role| !role.is_pilot);
        for entry in stored.cells.iter().filter(is_candidate) {
            if seen.insert((&entry.digest, &entry.given)) {
                cells
                    .entry(other_keys(&entry.given))
                    .or_default()
                    .push((entry, values(&entry.settings)));
            }
        }
        Self(cells)
    }

    /// `cell` as it was begun, if that was under other defaults. Those join `kept`.
    pub(super) fn with_old_defaults(&self, cell: &'a Cell, kept: &mut KeptDefaults) -> Option<Cell> {
        let (begun, today) = (self.0.get(&other_keys(&cell.given))?, values(cell.run.settings()));
        let asks_the_same = |entry: &Entry, cell: &Cell| question(&entry.settings) == question(cell.run.settings());
        if begun
            .iter()
            .any(|(entry, old)| *old == today && asks_the_same(entry, cell))
        {
            return None;
        }

        begun.iter().find_map(|(entry, old)| {
            let is_left_open = |key: &str| is_open(cell, key) && !entry.given.contains_key(key);
            let differences = || (0..DERIVED.len()).filter(|&place| old[place] != today[place]);
            if !differences().all(|place| is_left_open(DERIVED[place])) {
                return None;
            }

            let old_value = |place: usize| Some((DERIVED[place], old[place].clone()?));
            let pins = (0..DERIVED.len())
                .filter_map(old_value)
                .filter(|(key, _)| is_left_open(key));
            let pinned = cell.with_values(pins).filter(|pinned| asks_the_same(entry, pinned))?;
            for (key, value) in differences().filter_map(old_value) {
                kept.entry(key).or_insert(value);
            }
            Some(pinned)
        })
    }
}

impl Sweep {
    pub(super) fn note_on_defaults(&self) -> Option<String> {
        let values = self.listed_defaults()?;
        Some(format!(
            "this folder keeps the defaults that it was begun with ({values}); a new folder would get others"
        ))
    }

    fn listed_defaults(&self) -> Option<String> {
        let values: Vec<String> = self
            .kept_defaults
            .iter()
            .map(|(key, value)| format!("{key} = {value}"))
            .collect();
        (!values.is_empty()).then(|| values.join(", "))
    }

    /// Refuses to put cells with today's defaults beside those of `stored` that keep others.
    pub(super) fn check_defaults(&self, stored: &Manifest, folder: &Path) -> Result<(), LabError> {
        let Some(values) = self.listed_defaults() else {
            return Ok(());
        };
        let begun: HashSet<&str> = stored.cells.iter().map(|entry| entry.digest.as_str()).collect();
        let mut new_cells = self.cells.iter().filter(|cell| !begun.contains(cell.digest()));
        if new_cells.any(|cell| self.kept_defaults.keys().any(|key| is_open(cell, key))) {
            let problem = format!(
                "was begun with other defaults ({values}) than new cells would get; set those keys in the sweep, or \
                 choose another folder"
            );
            return Err(LabError::folder(folder, problem));
        }
        Ok(())
    }
}

impl Cell {
    /// The same cell as if these `values` had been asked for too.
    fn with_values(&self, values: impl Iterator<Item = (&'static str, String)>) -> Option<Self> {
        let mut settings = (*self.asked).clone();
        settings.values.extend(values);
        let plan = settings
            .plan(self.run.plan.data.clone().or(self.run.plan.inputs_file.clone()))
            .and_then(engines::choose)
            .ok()?;
        Some(self.with_run(Run { plan }))
    }
}

/// Whether `cell` takes the default of `key`.
fn is_open(cell: &Cell, key: &str) -> bool {
    let is_size_given = key == "delta" && cell.asked.first_given(&["n", "data"]).is_some();
    cell.asked.get(key).is_none() && !is_size_given
}

fn other_keys(given: &Given) -> OtherKeys<'_> {
    let is_set_apart = |key: &str| DERIVED.contains(&key) || OF_SUMMARY.contains(&key);
    given.iter().filter(|(key, _)| !is_set_apart(key)).collect()
}

fn values(settings: &Resolved) -> Values {
    let mut stored = settings.to_map();
    DERIVED.map(|key| match (key, settings.method, stored.remove(key)?) {
        (_, _, Value::Null) | ("steps", Method::Sgd, _) | ("decay", Method::Flow, _) => None,
        (_, _, Value::String(word)) => Some(word),
        (_, _, number) => Some(number.to_string()),
    })
}
