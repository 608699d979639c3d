//! What a sweep has found, and its tables.

use std::path::Path;

use serde_json::Value;

use crate::record::cell;
use crate::stats::{self, Estimate};
use crate::store::{self, Finished, Manifest};
use crate::{LabError, PathPoint, Resolved, TrialResult};

/// The finished trials of one cell.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct CellResults {
    /// The label of its series.
    pub label: Option<String>,
    /// Its keys as the sweep file gave them, less the one under `best_of`.
    #[doc(hidden)]
    pub given: std::collections::BTreeMap<String, String>,
    /// Its settings.
    pub settings: Resolved,
    /// Its finished trials, in order.
    pub trials: Vec<TrialResult>,
}

impl CellResults {
    /// One field of every trial that did not diverge.
    pub fn values(&self, field: impl Fn(&TrialResult) -> Option<f64>) -> Vec<f64> {
        self.trials
            .iter()
            .filter(|trial| !trial.diverged())
            .filter_map(field)
            .collect()
    }

    /// The label and settings under their column names. Results own `loss` and `steps`, so those settings are
    /// `loss_name` and `max_steps`.
    #[doc(hidden)]
    pub fn columns(&self) -> Vec<(String, Value)> {
        let label = (
            "label".to_string(),
            self.label.clone().map_or(Value::Null, Value::String),
        );
        let rename = |(key, value): (String, Value)| match key.as_str() {
            "loss" => ("loss_name".into(), value),
            "steps" => ("max_steps".into(), value),
            "stop" => ("stop_rule".into(), value),
            _ => (key, value),
        };
        std::iter::once(label)
            .chain(self.settings.to_map().into_iter().map(rename))
            .collect()
    }

    /// The share of finished trials whose overlap² ended at or above the setting `success`.
    pub fn success_fraction(&self) -> Option<Estimate> {
        let successes = self
            .values(|trial| trial.overlap_sq)
            .into_iter()
            .filter(|&overlap| overlap >= self.settings.success)
            .count();
        stats::fraction(successes, self.trials.len()).filter(|_| {
            self.trials
                .iter()
                .any(|trial| trial.overlap_sq.is_some() || trial.diverged())
        })
    }

    fn summary(&self) -> Vec<String> {
        let cells = |estimate: Option<Estimate>| {
            estimate
                .map_or([None; 3], |found| [found.value, found.low, found.high].map(Some))
                .map(cell)
        };
        let counts = [
            self.trials.len(),
            self.trials.iter().filter(|trial| trial.diverged()).count(),
        ]
        .map(|count| count.to_string());
        let statistics = TrialResult::FIELDS
            .iter()
            .flat_map(|(_, field)| [stats::mean, stats::median].map(|statistic| cells(statistic(&self.values(field)))));
        counts
            .into_iter()
            .chain(cells(self.success_fraction()))
            .chain(statistics.flatten())
            .collect()
    }

    fn setting_cells(&self) -> Vec<String> {
        let text = |(_, value): (String, Value)| match value {
            Value::Null => String::new(),
            Value::String(text) => text,
            number => number.to_string(),
        };
        self.columns().into_iter().map(text).collect()
    }
}

/// The finished trials of a sweep.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Results {
    /// The cells, in the order of the sweep file.
    pub cells: Vec<CellResults>,
}

impl Results {
    /// Reads what a sweep's folder holds now.
    pub fn read(folder: &Path) -> Result<Self, LabError> {
        let manifest = Manifest::read(folder)?
            .ok_or_else(|| LabError::folder(folder, "has no sweep.json; give the folder that a sweep wrote"))?;
        Ok(Self::gather(&manifest, &store::finished(folder)?))
    }

    pub(crate) fn gather(manifest: &Manifest, finished: &Finished) -> Self {
        let winners = crate::contest::winners(&manifest.cells, finished);
        // An undecided contest is shown by its first candidate, with no trials.
        let places = manifest
            .cells
            .iter()
            .enumerate()
            .filter(|(index, entry)| entry.role.is_none_or(|role| role.contest == *index));
        let cells = places.map(|(index, first)| {
            let entry = winners.get(&index).map_or(first, |&winner| &manifest.cells[winner]);
            let is_decided = entry.role.is_none_or(|role| winners.contains_key(&role.contest));
            let trial = |index: usize| finished.get(&entry.digest).filter(|_| is_decided)?.get(&index).cloned();
            let trials = (0..entry.settings.trials).filter_map(trial).collect();
            CellResults {
                label: entry.label.clone(),
                given: entry.given.clone(),
                settings: entry.settings.clone(),
                trials,
            }
        });
        Self { cells: cells.collect() }
    }

    /// The number of trials finished, and the number planned.
    pub fn progress(&self) -> (usize, usize) {
        self.cells.iter().fold((0, 0), |(done, all), cell| {
            (done + cell.trials.len(), all + cell.settings.trials)
        })
    }

    /// Whether every trial is finished.
    pub fn is_complete(&self) -> bool {
        let (done, all) = self.progress();
        done == all
    }

    /// A header, then each cell's settings followed by each of its `rows`.
    fn table<'a>(
        &'a self,
        columns: Vec<impl Into<String>>,
        rows: impl Fn(&CellResults) -> Vec<Vec<String>> + 'a,
    ) -> impl Iterator<Item = Vec<String>> + 'a {
        let settings = self
            .cells
            .first()
            .map(CellResults::columns)
            .unwrap_or_default()
            .into_iter()
            .map(|(name, _)| name);
        let header = settings.chain(columns.into_iter().map(Into::into)).collect();
        std::iter::once(header).chain(self.cells.iter().flat_map(move |cell| {
            let settings = cell.setting_cells();
            rows(cell).into_iter().map(move |row| [settings.clone(), row].concat())
        }))
    }

    /// The lines of `results.csv`: a header, then a row for each trial.
    fn trial_table(&self) -> impl Iterator<Item = Vec<String>> {
        let row = |trial: &TrialResult| {
            let numbers = [trial.overlap_sq, trial.norm, trial.error_sq, trial.loss].map(cell);
            [trial.trial.to_string()]
                .into_iter()
                .chain(numbers)
                .chain([trial.steps.to_string(), trial.stop.clone()])
                .collect()
        };
        self.table(
            vec!["trial", "overlap_sq", "norm", "error_sq", "loss", "steps", "stop"],
            move |cell| cell.trials.iter().map(row).collect(),
        )
    }

    /// The lines of `summary.csv`: a header, then a row for each cell.
    fn summary_table(&self) -> impl Iterator<Item = Vec<String>> {
        let statistics = TrialResult::FIELDS
            .iter()
            .flat_map(|(name, _)| ["mean", "median"].map(|statistic| format!("{name}_{statistic}")));
        let estimates = ["success_fraction".to_string()]
            .into_iter()
            .chain(statistics)
            .flat_map(|name| ["", "_low", "_high"].map(|end| format!("{name}{end}")));
        let columns: Vec<String> = ["finished", "diverged"]
            .map(String::from)
            .into_iter()
            .chain(estimates)
            .collect();
        self.table(columns, |cell| vec![cell.summary()])
    }

    pub(crate) fn write(&self, folder: &Path) -> Result<(), LabError> {
        sindex_io::write_csv(&folder.join("summary.csv"), self.summary_table()).map_err(LabError::writing)?;
        sindex_io::write_csv(&folder.join("results.csv"), self.trial_table()).map_err(LabError::writing)?;
        if self.cells.iter().any(|cell| cell.settings.record_every > 0) {
            let rows = |cell: &CellResults| {
                let points = cell
                    .trials
                    .iter()
                    .flat_map(|trial| trial.path.iter().map(|point| (trial.trial, point)));
                points
                    .map(|(trial, point)| [trial.to_string()].into_iter().chain(point.cells()).collect())
                    .collect()
            };
            let table = self.table([&["trial"][..], &PathPoint::COLUMNS].concat(), rows);
            sindex_io::write_csv(&folder.join("trajectory.csv"), table).map_err(LabError::writing)?;
        }
        Ok(())
    }
}
