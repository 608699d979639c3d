//! What one cell of a sweep has found.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::run::TrialResult;
use crate::settings::{OptionsSet, Resolved};
use crate::stats::{Estimate, Trials};

/// The finished trials of one cell.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct CellResults {
    /// The label of its series.
    pub label: Option<String>,
    /// Its keys as the sweep file gave them, less the one under `best_of`.
    pub given: BTreeMap<String, String>,
    /// Its settings.
    pub settings: Resolved,
    /// Its finished trials, in order.
    pub trials: Vec<TrialResult>,
    /// The optional settings that some cell of its sweep sets, and that therefore have a column.
    pub(super) optional_columns: OptionsSet,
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

    /// The label and settings under their column names, which all cells of a sweep share. Results own `loss`, `steps`
    /// and `stop`, so those settings are `loss_name`, `max_steps` and `stop_rule`.
    pub fn columns(&self) -> Vec<(String, Value)> {
        let mut settings = self.settings.to_map();
        settings.retain(|key, _| !self.optional_columns.leaves_out(key));

        let mut columns = vec![("label".to_string(), Value::from(self.label.clone()))];
        for (key, value) in settings {
            let name = match key.as_str() {
                "loss" => "loss_name",
                "steps" => "max_steps",
                "stop" => "stop_rule",
                key => key,
            };
            columns.push((name.into(), value));
        }
        columns
    }

    /// The share of finished trials whose goal ended at the setting `success`, or better.
    pub fn success_fraction(&self) -> Option<Estimate> {
        self.statistics().success_fraction()
    }

    /// Means, medians and shares of its trials, with intervals that allow for a shared X and for censoring.
    pub fn statistics(&self) -> Trials<'_> {
        Trials::new(&self.settings, &self.trials, self.settings.data.is_none())
    }
}
