//! What a run hands out: its JSON, its folder, and its sample.

use std::path::Path;

use sindex_io::{Array, write_csv, write_npy};

use super::checked::Run;
use super::record::TrialResult;
use crate::engines::F64_BYTES;
use crate::error::LabError;
use crate::format::{FORMAT, csv_number, write_json};
use crate::memory::available_memory;
use crate::point::PathPoint;
use crate::problem::{Problem, Source};
use crate::settings::Method;

impl Run {
    /// The settings and `trials` as one JSON value.
    pub fn to_json(&self, trials: &[impl serde::Serialize]) -> serde_json::Value {
        serde_json::json!({ "format": FORMAT, "settings": self.settings(), "trials": trials })
    }

    /// Writes `trajectory.csv`, `theta.npy` and `settings.json`, which also holds how each trial ended.
    pub fn write(&self, folder: &Path, trials: &[TrialResult]) -> Result<(), LabError> {
        write_csv(&folder.join("trajectory.csv"), self.trajectory_table(trials)).map_err(LabError::writing)?;

        // Trials that kept no θ leave no such file.
        let thetas: Vec<f64> = trials.iter().flat_map(|trial| &trial.theta).copied().collect();
        if let Ok(thetas) = Array::new(vec![trials.len(), self.settings().d], thetas) {
            write_npy(&folder.join("theta.npy"), &thetas).map_err(LabError::writing)?;
        }

        write_json(&folder.join("settings.json"), &self.to_json(trials))
    }

    fn trajectory_table(&self, trials: &[TrialResult]) -> impl Iterator<Item = Vec<String>> {
        let has_time = self.settings().method == Method::Flow;
        let mut header = vec!["trial"];
        header.extend(PathPoint::COLUMNS);
        header.extend(has_time.then_some("time"));

        let row = move |trial: &TrialResult, point: &PathPoint| {
            let mut cells = vec![trial.trial.to_string()];
            cells.extend(point.cells());
            cells.extend(has_time.then(|| csv_number(point.time)));
            cells
        };
        let rows = trials
            .iter()
            .flat_map(move |trial| trial.path.iter().map(move |point| row(trial, point)));
        std::iter::once(header.into_iter().map(String::from).collect()).chain(rows)
    }

    /// The first trial's `X`, `y` and `theta_star`, as the setting `data` reads them.
    pub fn sample(&self) -> Result<Vec<(&'static str, Array)>, LabError> {
        let (n, d) = (self.settings().n, self.settings().d);

        // X is held twice, and both shrink together, so the run's own X gets its share of the memory.
        let copy_bytes = F64_BYTES * n as f64 * d as f64;
        self.check_memory(
            0.0,
            available_memory() as f64 * self.memory() / (self.memory() + copy_bytes),
        )?;

        let source = Source::new(&self.plan, 0)?;
        let x = source.matrix()?;
        let mut rows = vec![0.0; n * d];
        for (index, row) in rows.chunks_mut(d).enumerate() {
            x.read_row(index, row);
        }

        let mut arrays = vec![("X", vec![n, d], rows)];
        for problem in Problem::draw(&self.plan, &mut *x.design(), &[0])? {
            arrays.push(("y", vec![n], problem.labels));
            arrays.extend(problem.teacher.map(|teacher| ("theta_star", vec![d], teacher)));
        }
        let named = |(name, shape, values)| Some((name, Array::new(shape, values).ok()?));
        Ok(arrays.into_iter().filter_map(named).collect())
    }
}
