//! What a sweep's searches have found, in words and as JSON.

use std::path::Path;

use serde_json::Value;
use sindex_lab::stats::Finding;
use sindex_lab::{Results, Threshold};
use sindex_report::Table;

use crate::commands::common::text::rounded;

/// The searches in a summary.
const LISTED: usize = 40;

/// A row for each search, with the keys that tell them apart. `beside` is another table of their folder.
pub(crate) fn describe_thresholds(searches: &[Threshold], beside: &Path) -> String {
    let mut table = Table::new(["where", "half of the trials succeed at", "trials"]);
    for search in searches.iter().take(LISTED) {
        table.push([
            place_of(search, searches),
            finding_of(search),
            search.trials.to_string(),
        ]);
    }
    format!(
        "{table}\nAll are in {}",
        beside.with_file_name("thresholds.csv").display()
    )
}

pub(crate) fn add_thresholds(json: &mut Value, results: &Results) {
    if !results.thresholds.is_empty() {
        json["thresholds"] = results.thresholds.iter().map(Threshold::to_map).collect();
    }
}

fn place_of(search: &Threshold, all: &[Threshold]) -> String {
    let rivals = || all.iter().filter(|other| other.point.label == search.point.label);
    let varies = |&(key, value): &(&String, &String)| rivals().any(|other| other.point.given.get(key) != Some(value));
    let tuned = search.tuned.iter().map(|(key, value)| (key, value));

    let keys = search.point.given.iter().filter(varies).chain(tuned);
    let parts: Vec<String> = search
        .point
        .label
        .iter()
        .cloned()
        .chain(keys.map(|(key, value)| format!("{key} = {value}")))
        .collect();
    if parts.is_empty() {
        "as given".into()
    } else {
        parts.join(", ")
    }
}

fn finding_of(search: &Threshold) -> String {
    let (key, number) = (&search.key, |value: f64| rounded(Some(value)));
    match search.finding {
        Some(Finding::Measured(found)) => {
            format!(
                "{key} = {} (95%: {} to {})",
                number(found.value),
                number(found.low),
                number(found.high)
            )
        }
        Some(Finding::AtLeast(bound)) => format!("{key} ≥ {}, if at all", number(bound)),
        Some(Finding::AtMost(bound)) => format!("{key} ≤ {}, if at all", number(bound)),
        Some(Finding::NotMonotone) => format!("no one {key}: the curve is not monotone"),
        Some(Finding::NoCrossing) => format!("no {key} that was found"),
        None => "unfinished".into(),
    }
}
