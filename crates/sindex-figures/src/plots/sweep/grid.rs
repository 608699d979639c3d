//! The settings that vary across a sweep, as coordinates and names.

use std::collections::BTreeSet;

use serde_json::Value;
use sindex_lab::{CellResults, Results};

use crate::reduce::group::{distinct, group_by};

/// Numeric settings, most wanted as the horizontal axis first.
const PREFERRED: [&str; 6] = ["passes", "link", "delta", "n", "eta", "noise"];
/// A setting with fewer values makes a poor curve, and is a better way to tell curves apart.
const FEWEST_AXIS_VALUES: usize = 4;

/// The keys that take several values within one series, best horizontal axis first.
pub(super) fn varying_keys(results: &Results) -> Vec<String> {
    let series = group_by(&results.cells, |cell| &cell.label);
    let mut keys = distinct(series.iter().flat_map(|(_, cells)| varying_among(cells)));

    keys.sort_by_cached_key(|key| {
        let is_word = !is_numeric(results, key);
        let has_few_values = count_values(&results.cells, key) < FEWEST_AXIS_VALUES;
        (is_word, has_few_values, preference(key))
    });
    keys
}

/// In alphabetical order.
fn varying_among(cells: &[&CellResults]) -> Vec<String> {
    let given: BTreeSet<&String> = cells.iter().flat_map(|cell| cell.given.keys()).collect();
    let varies = |key: &&String| count_values(cells.iter().copied(), key) > 1;
    given.into_iter().filter(varies).cloned().collect()
}

/// The values that the sweep file gives `key`, of which leaving it out is one.
fn count_values<'a>(cells: impl IntoIterator<Item = &'a CellResults>, key: &str) -> usize {
    let values: BTreeSet<_> = cells.into_iter().map(|cell| cell.given.get(key)).collect();
    values.len()
}

/// A key's place among horizontal axes. d is last, since the usual picture has a curve for each d.
fn preference(key: &str) -> usize {
    match PREFERRED.iter().position(|&preferred| preferred == key) {
        Some(place) => place,
        None if key == "d" => PREFERRED.len() + 1,
        None => PREFERRED.len(),
    }
}

/// Whether the cells can be placed along `key`.
pub(super) fn is_numeric(results: &Results, key: &str) -> bool {
    let has_coordinate = |cell: &CellResults| coordinate(cell, key).is_some();
    let giving: Vec<&CellResults> = results
        .cells
        .iter()
        .filter(|cell| cell.given.contains_key(key))
        .collect();
    if giving.is_empty() {
        return results.cells.iter().any(has_coordinate);
    }

    // The levels of different families are not on one scale.
    if key == "link" && distinct(results.cells.iter().map(link_family)).len() > 1 {
        return false;
    }
    giving.into_iter().all(has_coordinate)
}

/// A setting as a number. That of a link is its level M.
pub(super) fn coordinate(cell: &CellResults, key: &str) -> Option<f64> {
    if key == "link" {
        return link_level(&cell.settings.link).filter(|level| level.is_finite());
    }
    if key == "eta" && cell.settings.eta_schedule.is_some() {
        return None;
    }
    if cell.settings.is_limit() && ["d", "n"].contains(&key) {
        return Some(f64::INFINITY);
    }
    cell.settings.value_of(key)?.as_f64()
}

fn link_family(cell: &CellResults) -> &str {
    let name = &cell.settings.link;
    name.split_once(':').map_or(name, |(family, _)| family)
}

/// The truncation level of a built-in link, or the number in the name of a user's own, as in `bump:2`.
fn link_level(name: &str) -> Option<f64> {
    if let Ok(link) = sindex_links::parse(name) {
        return link.truncation();
    }
    let (_, level) = name.split_once(':')?;
    level.trim().parse().ok()
}

/// A setting as the sweep file gave it, or else as it was resolved.
pub(super) fn spelled(cell: &CellResults, key: &str) -> Option<String> {
    if let Some(given) = cell.given.get(key) {
        return Some(given.clone());
    }
    resolved(cell, key)
}

/// The value that a setting ended with, if the cell's method uses it.
fn resolved(cell: &CellResults, key: &str) -> Option<String> {
    match cell.settings.value_of(key) {
        None | Some(Value::Null) => None,
        Some(Value::String(text)) => Some(text),
        Some(number) => Some(number.to_string()),
    }
}
