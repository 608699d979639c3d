//! The settings that vary across a sweep, as coordinates and names.

use sindex_lab::{CellResults, Results};
use sindex_report::Axis;

use crate::overlay::link_of;
use crate::reduce::group_by;

/// Numeric settings, most wanted as the horizontal axis first.
const PREFERRED: [&str; 6] = ["passes", "link", "delta", "n", "eta", "noise"];

/// The keys that take several values within one series, best horizontal axis first.
pub(crate) fn varying(results: &Results) -> Vec<String> {
    let mut keys: Vec<String> = Vec::new();
    for (_, cells) in group_by(&results.cells, |cell| cell.label.clone()) {
        let all = cells.iter().flat_map(|cell| cell.given.keys());
        for key in all.collect::<std::collections::BTreeSet<_>>() {
            if cells.iter().any(|cell| cell.given.get(key) != cells[0].given.get(key)) && !keys.contains(key) {
                keys.push(key.clone());
            }
        }
    }
    let count = |key: &str| {
        results
            .cells
            .iter()
            .map(|cell| cell.given.get(key))
            .collect::<std::collections::BTreeSet<_>>()
            .len()
    };
    keys.sort_by_cached_key(|key| {
        let rank = PREFERRED
            .iter()
            .position(|preferred| preferred == key)
            .unwrap_or(PREFERRED.len() + usize::from(key == "d"));
        (!is_numeric(results, key), count(key) < 4, rank)
    });
    keys
}

/// A setting as a number. That of a link is its level M.
pub(crate) fn coordinate(cell: &CellResults, key: &str) -> Option<f64> {
    match key {
        "link" => link_of(&cell.settings)
            .ok()?
            .truncation()
            .filter(|level| level.is_finite()),
        _ => cell.settings.to_map().get(key)?.as_f64(),
    }
}

pub(crate) fn is_numeric(results: &Results, key: &str) -> bool {
    let mut cells = results
        .cells
        .iter()
        .filter(|cell| cell.given.contains_key(key))
        .peekable();
    let family = |cell: &CellResults| cell.settings.link.split(':').next().map(String::from);
    let is_one_family = key != "link"
        || results
            .cells
            .iter()
            .all(|cell| family(cell) == family(&results.cells[0]));
    match cells.peek() {
        Some(_) => is_one_family && cells.all(|cell| coordinate(cell, key).is_some()),
        None => results.cells.iter().any(|cell| coordinate(cell, key).is_some()),
    }
}

/// A setting as the sweep file gave it, or else as it was resolved.
pub(crate) fn spelled(cell: &CellResults, key: &str) -> Option<String> {
    let resolved = || {
        cell.settings
            .to_map()
            .remove(key)
            .filter(|value| !value.is_null())
            .map(|value| value.as_str().map_or(value.to_string(), String::from))
    };
    cell.given.get(key).cloned().or_else(resolved)
}

pub(crate) fn symbol(key: &str) -> &str {
    match key {
        "delta" => "δ",
        "eta" => "η",
        "overlap_sq" => "overlap²",
        "error_sq" => "error²",
        "success" => "success fraction",
        other => other,
    }
}

/// The cell's label and its values of `keys`.
pub(crate) fn group_name(cell: &CellResults, keys: &[String]) -> String {
    let values = keys
        .iter()
        .filter_map(|key| Some(format!("{} = {}", symbol(key), spelled(cell, key)?)));
    cell.label
        .clone()
        .into_iter()
        .chain(values)
        .collect::<Vec<_>>()
        .join(", ")
}

/// Logarithmic if the values are positive and span a wide range.
pub(crate) fn axis_for(key: &str, values: impl Iterator<Item = f64>) -> Axis {
    let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| {
        (low.min(value), high.max(value))
    });
    let label = match key {
        "link" => "truncation level M",
        "delta" => "δ = n/d",
        other => symbol(other),
    };
    match high / low {
        _ if matches!(key, "overlap_sq" | "success") => Axis::linear(label).between(0.0, 1.02),
        ratio if low > 0.0 && ratio > 2000.0 => Axis::log10(label),
        ratio if low > 0.0 && (ratio > 25.0 || key == "d") => Axis::log2(label),
        _ => Axis::linear(label),
    }
}
