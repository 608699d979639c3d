//! The table that `--dry-run` prints.

use std::time::Duration;

use indicatif::{DecimalBytes, HumanDuration};
use serde_json::{Map, Value};
use sindex_lab::CellPlan;
use sindex_report::{Table, significant};

use crate::commands::{Outcome, Plan};

/// Cells in a summary.
const LISTED_CELLS: usize = 200;
/// Settings that get a column even if all cells agree on them, since they decide the cost.
const ALWAYS_LISTED: [&str; 3] = ["d", "engine", "design"];
/// Settings that get none: the trials to run have their own column, and `success` changes no work.
const NEVER_LISTED: [&str; 2] = ["trials", "success"];
/// Significant digits of a setting, and of a time that is only a rough estimate.
const SETTING_DIGITS: usize = 4;
const SECONDS_DIGITS: usize = 2;
/// Estimates are cut to this many seconds, which a `Duration` can hold.
const LONGEST_SECONDS: f64 = 1e15;

/// A plan, with times and sizes in the units that suit them.
pub(super) struct PlanListing(pub(super) Plan);

impl Outcome for PlanListing {
    fn summary(&self) -> String {
        let Self(plan) = self;
        let listed = plan.cells.len().min(LISTED_CELLS);
        let mut text = table(&plan.cells[..listed]).to_string();
        if listed < plan.cells.len() {
            text += "… and more; --json lists all\n";
        }

        text += &format!(
            "\n{} cells, {} trials to run: roughly {} on {} threads, and up to {} for a job.",
            plan.cells.len(),
            plan.remaining(),
            spell_seconds(plan.seconds()),
            plan.threads,
            spell_bytes(plan.memory()),
        );
        text
    }

    fn to_json(&self) -> Value {
        self.0.to_json()
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes()
    }
}

fn table(cells: &[CellPlan]) -> Table {
    let settings: Vec<_> = cells.iter().map(|cell| cell.settings.to_map()).collect();
    let mut keys = listed_keys(&settings);
    if cells.iter().all(|cell| cell.find.is_some()) {
        // Each value of a search has its own.
        keys.retain(|&key| key != "seed");
    }

    let header = [&["label"], keys.as_slice(), &["to run", "peak memory", "seconds"]].concat();
    let mut table = Table::new(header);
    for (cell, settings) in cells.iter().zip(&settings) {
        let mut row = vec![label(cell)];
        row.extend(keys.iter().map(|&key| match cell.find.as_deref() == Some(key) {
            true => "searched".into(),
            false => spell_setting(&settings[key]),
        }));
        row.push(cell.remaining.to_string());
        row.push(spell_bytes(cell.memory));
        row.push(significant(cell.seconds, SECONDS_DIGITS));
        table.push(row);
    }
    table
}

/// The settings that tell the cells apart.
fn listed_keys(settings: &[Map<String, Value>]) -> Vec<&str> {
    let varies = |key: &str| settings.windows(2).any(|pair| pair[0].get(key) != pair[1].get(key));

    let keys = settings.first().into_iter().flat_map(Map::keys).map(String::as_str);
    keys.filter(|&key| !NEVER_LISTED.contains(&key) && (ALWAYS_LISTED.contains(&key) || varies(key)))
        .collect()
}

fn label(cell: &CellPlan) -> String {
    let series = cell.label.clone().unwrap_or_default();
    if cell.pilot { series + " (pilot)" } else { series }
}

fn spell_setting(value: &Value) -> String {
    match value.as_f64() {
        Some(number) => significant(number, SETTING_DIGITS),
        None if value.is_boolean() => value.to_string(),
        None => value.as_str().unwrap_or_default().into(),
    }
}

fn spell_bytes(bytes: f64) -> String {
    DecimalBytes(bytes as u64).to_string()
}

fn spell_seconds(seconds: f64) -> String {
    let duration = Duration::try_from_secs_f64(seconds.min(LONGEST_SECONDS)).unwrap_or_default();
    HumanDuration(duration).to_string()
}
