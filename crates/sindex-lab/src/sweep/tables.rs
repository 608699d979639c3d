//! A sweep's CSV files. Each row starts with the settings of its cell.

use serde_json::Value;
use sindex_io::Outputs;

use super::results::{CellResults, Results};
use crate::error::LabError;
use crate::format::csv_number;
use crate::point::PathPoint;
use crate::run::TrialResult;
use crate::tables::stats::{self, Estimate};

type Row = Vec<String>;
type Statistic = fn(&[f64]) -> Option<Estimate>;

const STATISTICS: [(&str, Statistic); 2] = [("mean", stats::mean), ("median", stats::median)];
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

pub(super) fn write_tables(results: &Results, outputs: &mut Outputs) -> Result<(), LabError> {
    let summary_rows = |cell: &CellResults| vec![summary_row(cell)];
    write_table(results, outputs, "summary.csv", summary_columns(), summary_rows)?;
    write_table(
        results,
        outputs,
        "results.csv",
        TRIAL_COLUMNS.map(String::from),
        trial_rows,
    )?;

    if results.cells.iter().any(|cell| cell.settings.record_every > 0) {
        let columns = ["trial"].into_iter().chain(PathPoint::COLUMNS).map(String::from);
        write_table(results, outputs, "trajectory.csv", columns, path_rows)?;
    }
    Ok(())
}

fn write_table(
    results: &Results,
    outputs: &mut Outputs,
    name: &str,
    columns: impl IntoIterator<Item = String>,
    rows_of: fn(&CellResults) -> Vec<Row>,
) -> Result<(), LabError> {
    let setting_columns = results.cells.first().map(CellResults::columns).unwrap_or_default();
    let header = setting_columns
        .into_iter()
        .map(|(name, _)| name)
        .chain(columns)
        .collect();

    let rows = results.cells.iter().flat_map(|cell| {
        let settings = setting_cells(cell);
        rows_of(cell).into_iter().map(move |row| [&settings[..], &row].concat())
    });
    outputs
        .draft(name, |path| {
            sindex_io::write_csv(path, std::iter::once(header).chain(rows))
        })
        .map_err(LabError::writing)
}

fn setting_cells(cell: &CellResults) -> Row {
    let text = |(_, value): (String, Value)| match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        number => number.to_string(),
    };
    cell.columns().into_iter().map(text).collect()
}

fn trial_rows(cell: &CellResults) -> Vec<Row> {
    let row = |trial: &TrialResult| {
        let mut row = vec![trial.trial.to_string()];
        row.extend([trial.overlap_sq, trial.norm, trial.error_sq, trial.loss].map(csv_number));
        row.extend([trial.steps.to_string(), trial.stop.clone(), csv_number(trial.overlap)]);
        row
    };
    cell.trials.iter().map(row).collect()
}

fn path_rows(cell: &CellResults) -> Vec<Row> {
    let mut rows = Vec::new();
    for trial in &cell.trials {
        let row = |point: &PathPoint| [trial.trial.to_string()].into_iter().chain(point.cells()).collect();
        rows.extend(trial.path.iter().map(row));
    }
    rows
}

fn summary_columns() -> Row {
    let with_ends = |name: &str| ["", "_low", "_high"].map(|end| format!("{name}{end}"));

    let mut columns = vec!["finished".to_string(), "diverged".to_string()];
    columns.extend(with_ends("success_fraction"));
    for (field, _) in TrialResult::FIELDS {
        for (statistic, _) in STATISTICS {
            columns.extend(with_ends(&format!("{field}_{statistic}")));
        }
    }
    columns
}

fn summary_row(cell: &CellResults) -> Row {
    let with_ends = |estimate: Option<Estimate>| match estimate {
        Some(estimate) => [estimate.value, estimate.low, estimate.high].map(Some).map(csv_number),
        None => Default::default(),
    };
    let diverged = cell.trials.iter().filter(|trial| trial.diverged()).count();

    let mut row = vec![cell.trials.len().to_string(), diverged.to_string()];
    row.extend(with_ends(cell.success_fraction()));
    for (_, field) in TrialResult::FIELDS {
        let values = cell.values(field);
        for (_, statistic) in STATISTICS {
            row.extend(with_ends(statistic(&values)));
        }
    }
    row
}
