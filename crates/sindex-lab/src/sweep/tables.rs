//! A sweep's CSV files. Each row starts with the settings of its cell.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::{Map, Value};
use sindex_io::Outputs;

use super::cell_results::CellResults;
use super::results::Results;
use super::search::Threshold;
use crate::error::LabError;
use crate::format::csv_number;
use crate::point::{NetworkState, PathPoint};
use crate::run::TrialResult;
use crate::stats::{Estimate, Quantity, Steps};

type Row = Vec<String>;

const CENSORING_COLUMNS: [&str; 4] = ["blocks", "censored", "steps_mean_at_least", "steps_median_at_least"];
const TRIAL_COLUMNS: [&str; 8] = [
    "trial",
    "overlap_sq",
    "norm",
    "error_sq",
    "loss",
    "steps",
    "stop",
    "overlap",
];

/// The results that only some sweeps have, after the risk.
struct Extras<'a> {
    /// The number of principal cosines.
    cosines: usize,
    observed: Vec<&'a str>,
}

impl Extras<'_> {
    /// `names`, followed by their columns.
    fn after<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Row {
        let names = names
            .into_iter()
            .map(String::from)
            .chain(NetworkState::columns(self.cosines));
        names.chain(self.observed.iter().map(|&name| name.into())).collect()
    }

    /// The cells under those, where `value` gives a result by name.
    fn cells(&self, state: Option<&NetworkState>, value: impl Fn(&str) -> Option<f64>) -> Row {
        let observed = self.observed.iter().map(|name| csv_number(value(name)));
        NetworkState::cells(state, value("risk"), self.cosines)
            .chain(observed)
            .collect()
    }
}

pub(super) fn write_tables(results: &Results, outputs: &mut Outputs) -> Result<(), LabError> {
    let cosines = results
        .cells
        .iter()
        .map(|cell| cell.settings.cosines())
        .max()
        .unwrap_or(0);

    let observed = results.observed_names();
    let extras = &Extras { cosines, observed };

    let summary_rows = |cell: &CellResults| vec![summary_row(cell, &extras.observed)];
    write_table(
        results,
        outputs,
        "summary.csv",
        summary_columns(&extras.observed),
        summary_rows,
    )?;
    let rows = |cell| trial_rows(cell, extras);
    write_table(results, outputs, "results.csv", extras.after(TRIAL_COLUMNS), rows)?;

    if !results.thresholds.is_empty() {
        write_thresholds(&results.thresholds, outputs)?;
    }
    if results.cells.iter().any(|cell| cell.settings.record_every > 0) {
        let columns = extras.after(["trial"].into_iter().chain(PathPoint::COLUMNS));
        write_table(results, outputs, "trajectory.csv", columns, |cell| {
            path_rows(cell, extras)
        })?;
    }
    if cosines > 0 {
        let columns = ["trial"]
            .into_iter()
            .chain(NetworkState::ENTRY_COLUMNS)
            .map(String::from);
        write_table(results, outputs, "overlaps.csv", columns, overlap_rows)?;
    }
    Ok(())
}

/// Series may give other keys, or search another, so the columns are those of any row.
fn write_thresholds(thresholds: &[Threshold], outputs: &mut Outputs) -> Result<(), LabError> {
    let rows: Vec<Map<String, Value>> = thresholds.iter().map(Threshold::to_map).collect();
    let mut seen = HashSet::new();
    let header: Row = rows
        .iter()
        .flat_map(Map::keys)
        .filter(|&key| seen.insert(key))
        .cloned()
        .collect();

    let cells_of = |row: &Map<String, Value>| -> Row {
        let cell = |key| text_of(row.get(key).cloned().unwrap_or_default());
        header.iter().map(cell).collect()
    };
    let lines = std::iter::once(header.clone()).chain(rows.iter().map(cells_of));
    outputs
        .draft("thresholds.csv", |path| sindex_io::write_csv(path, lines))
        .map_err(LabError::writing)
}

/// Only where each trial has ended, since every line repeats the cell's settings.
fn overlap_rows(cell: &CellResults) -> Vec<Row> {
    let mut rows = Vec::new();
    for trial in &cell.trials {
        let lines = trial.network.iter().flat_map(|state| state.entry_lines(trial.steps));
        rows.extend(lines.map(|line| [vec![trial.trial.to_string()], line].concat()));
    }
    rows
}

fn write_table<'a, Rows: IntoIterator<Item = Row>>(
    results: &'a Results,
    outputs: &mut Outputs,
    name: &str,
    columns: impl IntoIterator<Item = String>,
    rows_of: impl Fn(&'a CellResults) -> Rows,
) -> Result<(), LabError> {
    let setting_columns = results.cells.first().map(CellResults::columns).unwrap_or_default();
    let setting_names: Row = setting_columns.into_iter().map(|(name, _)| name).collect();
    let header = (&setting_names, columns.into_iter().collect());

    let settings: Vec<Row> = results.cells.iter().map(setting_cells).collect();
    let rows = (results.cells.iter().zip(&settings))
        .flat_map(|(cell, settings)| rows_of(cell).into_iter().map(move |row| (settings, row)));
    let lines = std::iter::once(header).chain(rows).map(|(settings, row)| {
        let shared = settings.iter().map(|text| Cow::from(text.as_str()));
        shared.chain(row.into_iter().map(Cow::from))
    });
    outputs
        .draft(name, |path| sindex_io::write_csv(path, lines))
        .map_err(LabError::writing)
}

fn setting_cells(cell: &CellResults) -> Row {
    cell.columns().into_iter().map(|(_, value)| text_of(value)).collect()
}

fn text_of(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        number => number.to_string(),
    }
}

fn trial_rows(cell: &CellResults, extras: &Extras) -> impl Iterator<Item = Row> {
    let row = |trial: &TrialResult| {
        let mut row = vec![trial.trial.to_string()];
        row.extend([trial.overlap_sq, trial.norm, trial.error_sq, trial.loss].map(csv_number));
        row.extend([trial.steps.to_string(), trial.stop.clone(), csv_number(trial.overlap)]);
        row.extend(extras.cells(trial.network.as_ref(), |name| trial.value(name)));
        row
    };
    cell.trials.iter().map(row)
}

fn path_rows(cell: &CellResults, extras: &Extras) -> Vec<Row> {
    let mut rows = Vec::new();
    // At d = ∞ a trial has a path even if none was asked for.
    for trial in cell.trials.iter().filter(|_| cell.settings.record_every > 0) {
        for (place, point) in trial.path.iter().enumerate() {
            let of_extras = extras.cells(trial.network_path.get(place), |name| trial.value_along(place, name));
            rows.push(
                [trial.trial.to_string()]
                    .into_iter()
                    .chain(point.cells())
                    .chain(of_extras)
                    .collect(),
            );
        }
    }
    rows
}

fn summary_columns(observed: &[&str]) -> Row {
    let of_mean = |name: &str| ["", "_se", "_low", "_high"].map(|end| format!("{name}{end}"));
    let of_field = |field: &str| {
        let of_median = ["", "_low", "_high"].map(|end| format!("{field}_median{end}"));
        of_mean(&format!("{field}_mean")).into_iter().chain(of_median)
    };

    let mut columns = vec!["finished".to_string(), "diverged".to_string()];
    columns.extend(of_mean("success_fraction"));
    columns.extend(TrialResult::FIELDS.iter().flat_map(|(field, _)| of_field(field)));
    columns.extend(CENSORING_COLUMNS.map(String::from));
    columns.extend(["risk"].iter().chain(observed).flat_map(|name| of_field(name)));
    columns
}

fn summary_row(cell: &CellResults, observed: &[&str]) -> Row {
    let trials = cell.statistics();
    let (mean_steps, median_steps) = (trials.mean_steps(), trials.median_steps());

    let mut row = vec![cell.trials.len().to_string(), trials.diverged().to_string()];
    row.extend(mean_cells(trials.success_fraction(), (0.0, 1.0)));
    for &(name, field) in TrialResult::FIELDS {
        if name == "steps" {
            let mean = mean_cells(mean_steps.map(Steps::estimate), (0.0, f64::INFINITY));
            row.extend(unless_censored(mean, mean_steps));
            row.extend(unless_censored(
                median_cells(median_steps.map(Steps::estimate)),
                median_steps,
            ));
            continue;
        }
        let sample = trials.sample(Quantity::named(name), field);
        row.extend(mean_cells(sample.mean(), sample.range()));
        row.extend(median_cells(sample.median()));
    }

    row.extend([trials.blocks(), trials.censored()].map(|count| count.to_string()));
    row.extend([mean_steps, median_steps].map(bound_cell));

    for sample in ["risk"].iter().chain(observed).map(|name| trials.sample_of(name)) {
        row.extend(mean_cells(sample.mean(), sample.range()));
        row.extend(median_cells(sample.median()));
    }
    row
}

/// A mean, its standard error, and the ends of its interval. Programs read those as numbers, so an open end is that of the range.
fn mean_cells(mean: Option<Estimate>, (floor, ceiling): (f64, f64)) -> [String; 4] {
    let Some(mean) = mean else {
        return Default::default();
    };
    let [low, high] = [mean.low.max(floor), mean.high.min(ceiling)].map(|end| format!("{end:?}"));
    [
        csv_number(Some(mean.value)),
        csv_number(mean.standard_error()),
        low,
        high,
    ]
}

/// A median and the ends of its interval. An open end is empty.
fn median_cells(median: Option<Estimate>) -> [String; 3] {
    match median {
        Some(median) => [median.value, median.low, median.high].map(Some).map(csv_number),
        None => Default::default(),
    }
}

/// A bound has a column of its own, and leaves only its interval here.
fn unless_censored<const N: usize>(mut cells: [String; N], steps: Option<Steps>) -> [String; N] {
    if matches!(steps, Some(Steps::AtLeast(_))) {
        cells[0].clear();
    }
    cells
}

fn bound_cell(steps: Option<Steps>) -> String {
    match steps {
        Some(Steps::AtLeast(bound)) => csv_number(Some(bound.value)),
        _ => String::new(),
    }
}
