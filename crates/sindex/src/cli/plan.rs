//! What `--dry-run` and `--status` print.

use std::time::Duration;

use indicatif::{DecimalBytes, HumanDuration};
use serde_json::json;
use sindex_lab::{CellPlan, FORMAT, available_memory};
use sindex_report::{Table, significant};

use super::output::Output;

const LISTED_CELLS: usize = 200;

/// The cells, each with its engine, memory and time. Only settings that differ between cells are shown.
pub(super) fn dry_run(plans: &[CellPlan]) -> Output {
    let maps: Vec<_> = plans
        .iter()
        .take(LISTED_CELLS)
        .map(|plan| plan.settings.to_map())
        .collect();
    let is_shown = |key: &&String| {
        matches!(key.as_str(), "d" | "engine" | "design") || maps.iter().any(|map| map[*key] != maps[0][*key])
    };
    let keys: Vec<&String> = maps
        .iter()
        .take(1)
        .flat_map(|map| map.keys())
        .filter(is_shown)
        .filter(|key| !matches!(key.as_str(), "trials" | "success"))
        .collect();
    let mut table = Table::new(
        ["label"]
            .into_iter()
            .chain(keys.iter().map(|key| key.as_str()))
            .chain(["to run", "memory", "seconds"]),
    );
    for (plan, map) in plans.iter().zip(&maps) {
        let text = |key: &&String| {
            map[*key]
                .as_f64()
                .map(|number| significant(number, 4))
                .or(map[*key].as_str().map(String::from))
                .unwrap_or_default()
        };
        let label = plan.label.clone().unwrap_or_default() + if plan.pilot { " (pilot)" } else { "" };
        let costs = [
            plan.remaining.to_string(),
            DecimalBytes(plan.memory as u64).to_string(),
            significant(plan.seconds, 2),
        ];
        table.push([label].into_iter().chain(keys.iter().map(text)).chain(costs));
    }
    let (threads, memory) = (
        rayon::current_num_threads(),
        plans.iter().map(|plan| plan.memory).fold(0.0, f64::max),
    );
    let (trials, seconds) = (
        plans.iter().map(|plan| plan.remaining).sum::<usize>(),
        plans.iter().map(|plan| plan.seconds).sum::<f64>() / threads as f64,
    );
    let summary = format!(
        "{table}{}\n{} cells, {trials} trials to run: roughly {} on {threads} threads, and up to {} for a job.",
        if plans.len() > LISTED_CELLS {
            "… and more; --json lists all\n"
        } else {
            ""
        },
        plans.len(),
        HumanDuration(Duration::from_secs_f64(seconds.min(1e15))),
        DecimalBytes(memory as u64),
    );
    let mut output = Output::new(
        summary,
        json!({ "format": FORMAT, "cells": plans, "remaining": trials, "seconds": seconds, "memory": memory }),
    );
    output.notes.extend(
        (memory > available_memory() as f64).then(|| "the largest job does not fit in this machine's memory".into()),
    );
    output
}

/// How many of the trials, pilots included, are done; `all` is the plan for an empty folder.
pub(super) fn status(all: &[CellPlan], left: &[CellPlan]) -> Output {
    let [trials, remaining] = [all, left].map(|plans| plans.iter().map(|plan| plan.remaining).sum::<usize>());
    let (done, cells) = (
        trials.saturating_sub(remaining),
        left.iter().filter(|plan| plan.remaining > 0).count(),
    );
    let advice = if remaining == 0 {
        String::new()
    } else {
        format!("; {remaining} in {cells} cells are missing, and the same command runs only those")
    };
    let json =
        json!({ "format": FORMAT, "trials": trials, "done": done, "remaining": remaining, "complete": remaining == 0 });
    Output::new(format!("{done} of {trials} trials are done{advice}"), json)
}
