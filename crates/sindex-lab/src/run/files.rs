//! What a run hands out: its JSON, its folder, and its sample.

use std::path::{Path, PathBuf};

use sindex_io::{Array, Outputs, write_csv, write_npy};

use super::checked::Run;
use super::record::{TrialResult, observed_names};
use crate::engines::F64_BYTES;
use crate::error::LabError;
use crate::format::{FORMAT, csv_number, write_json};
use crate::point::{NetworkState, PathPoint};
use crate::problem::{Problem, Source};
use crate::settings::Method;
use sindex_data::FreeMemory;

const OVERLAPS_FILE: &str = "overlaps.csv";

impl Run {
    /// The settings and `trials` as one JSON value.
    pub fn to_json(&self, trials: &[impl serde::Serialize]) -> serde_json::Value {
        serde_json::json!({ "format": FORMAT, "settings": self.settings(), "trials": trials })
    }

    /// Writes `trajectory.csv`, `theta.npy`, `theta_star.npy` and `settings.json`, which also holds how each trial
    /// ended, and for a network `overlaps.csv`. They replace those of an earlier run, and no other file.
    pub fn write(&self, folder: &Path, trials: &[TrialResult]) -> Result<(), LabError> {
        let mut outputs = self.outputs(folder);
        self.draft(&mut outputs, trials)?;
        outputs.commit().map(drop).map_err(LabError::writing)
    }

    /// The files of [`Run::write`].
    pub fn outputs(&self, folder: &Path) -> Outputs {
        let mut outputs = Outputs::new(folder, "run").with_inputs(self.input_files()).with_files([
            "trajectory.csv",
            "theta.npy",
            "theta_star.npy",
            OVERLAPS_FILE,
            "settings.json",
        ]);
        if !self.settings().is_network() {
            outputs = outputs.without(OVERLAPS_FILE);
        }

        match (self.keeps_theta(), self.knows_teacher()) {
            (true, true) => outputs,
            (true, false) => outputs.without("theta_star.npy"),
            (false, _) => outputs.without("theta.npy").without("theta_star.npy"),
        }
    }

    /// Drafts them.
    pub fn draft(&self, outputs: &mut Outputs, trials: &[TrialResult]) -> Result<(), LabError> {
        let mut draft_array = |name: &str, array: Option<Array>| match array {
            Some(array) => outputs.draft(name, |path| write_npy(path, &array)),
            None => Ok(()),
        };
        draft_array("theta.npy", self.thetas(trials)).map_err(LabError::writing)?;
        draft_array("theta_star.npy", self.teachers(trials)?).map_err(LabError::writing)?;

        if self.settings().is_network() {
            let drafted = outputs.draft(OVERLAPS_FILE, |path| write_csv(path, overlap_table(trials)));
            drafted.map_err(LabError::writing)?;
        }
        outputs
            .draft("trajectory.csv", |path| write_csv(path, self.trajectory_table(trials)))
            .map_err(LabError::writing)?;
        outputs
            .draft("settings.json", |path| write_json(path, &self.to_json(trials)))
            .map_err(LabError::writing)
    }

    /// The files that its data was read from.
    pub fn input_files(&self) -> Vec<PathBuf> {
        let settings = self.settings();
        settings
            .data
            .iter()
            .chain(&settings.labels)
            .chain(self.plan.inputs_file.as_ref().map(|_| &settings.inputs))
            .map(PathBuf::from)
            .collect()
    }

    /// The last iterate of each of `trials`, as rows, or for a network as matrices; `None` if they kept none.
    pub fn thetas(&self, trials: &[TrialResult]) -> Option<Array> {
        let rows: Vec<&[f64]> = trials.iter().map(|trial| &trial.theta[..]).collect();
        Array::new(self.shape_of(trials.len(), self.settings().width), rows.concat()).ok()
    }

    /// The shape of this many `vectors` in each trial. The single-index model has no axis for them.
    fn shape_of(&self, trials: usize, vectors: usize) -> Vec<usize> {
        let axis = self.settings().is_network().then_some(vectors);
        [trials].into_iter().chain(axis).chain([self.settings().d]).collect()
    }

    /// Whether there is a θ* to measure against.
    pub fn knows_teacher(&self) -> bool {
        self.plan.data.as_ref().is_none_or(|data| data.directions().is_some())
    }

    /// The θ* of each of `trials`, laid out likewise; `None` if a data file lacks it, or if the trials kept no θ.
    pub fn teachers(&self, trials: &[TrialResult]) -> Result<Option<Array>, LabError> {
        if trials.iter().any(|trial| trial.theta.is_empty()) {
            return Ok(None);
        }
        let entries = match &self.plan.data {
            Some(data) => data.directions().unwrap_or_default().repeat(trials.len()),
            None => self.drawn_teachers(trials)?,
        };
        Ok(Array::new(self.shape_of(trials.len(), self.settings().indices), entries).ok())
    }

    /// Each θ* depends on those before it in its block, so a block's are drawn together.
    fn drawn_teachers(&self, trials: &[TrialResult]) -> Result<Vec<f64>, LabError> {
        let block = self.settings().block;

        let mut entries = Vec::with_capacity(trials.len() * self.settings().d);
        for group in trials.chunk_by(|a, b| a.trial < b.trial && a.trial / block == b.trial / block) {
            let first = group[0].trial;
            let spanned = self.plan.teachers(first..group[group.len() - 1].trial + 1)?;
            entries.extend(group.iter().flat_map(|trial| &spanned[trial.trial - first]));
        }
        Ok(entries)
    }

    fn trajectory_table(&self, trials: &[TrialResult]) -> impl Iterator<Item = Vec<String>> {
        let has_time = self.settings().method == Method::Flow;
        let cosines = self.settings().cosines();
        let names = ["trial"]
            .into_iter()
            .chain(PathPoint::COLUMNS)
            .chain(has_time.then_some("time"));
        let observed = observed_names(trials);
        let names = names.map(String::from).chain(NetworkState::columns(cosines));
        let header = names.chain(observed.iter().map(|&name| name.into())).collect();

        let row = move |trial: &TrialResult, place: usize| {
            let (point, state) = (&trial.path[place], trial.network_path.get(place));
            let mut cells = vec![trial.trial.to_string()];
            cells.extend(point.cells());
            cells.extend(has_time.then(|| csv_number(point.time)));
            cells.extend(NetworkState::cells(state, point.risk, cosines));
            cells.extend(observed.iter().map(|name| csv_number(trial.value_along(place, name))));
            cells
        };
        let places = trials
            .iter()
            .flat_map(|trial| (0..trial.path.len()).map(move |place| (trial, place)));
        let rows = places.map(move |(trial, place)| row(trial, place));
        std::iter::once(header).chain(rows)
    }

    /// The first trial's `X`, `y` and `theta_star`, as the setting `data` reads them.
    pub fn sample(&self) -> Result<Vec<(&'static str, Array)>, LabError> {
        self.require_finite("give a finite d")?;
        let (n, d) = (self.settings().n, self.settings().d);

        // X is held twice: as a design, and as the array that is handed out.
        self.check_memory(FreeMemory::now(), |run| {
            let (n, d) = run.plan.shape();
            F64_BYTES * n * d
        })?;

        let source = Source::new(&self.plan, 0)?;
        let x = source.matrix()?;
        let mut rows = vec![0.0; n * d];
        for (index, row) in rows.chunks_mut(d).enumerate() {
            x.read_row(index, row);
        }

        let mut arrays = vec![("X", vec![n, d], rows)];
        for problem in Problem::draw(&self.plan, &mut *x.design(), &[0])? {
            arrays.push(("y", vec![n], problem.labels));
            let indices = self.settings().indices;
            let shape = if indices > 1 { vec![indices, d] } else { vec![d] };
            // A network is measured against a basis of the planted directions, which did not make the labels.
            let planted = self
                .plan
                .inputs_file
                .as_ref()
                .map(|_| self.plan.teachers(0..1))
                .transpose()?;
            let teacher = planted.map(|teachers| teachers.concat()).or(problem.teacher);
            arrays.extend(teacher.map(|teacher| ("theta_star", shape, teacher)));
        }
        let named = |(name, shape, values)| Some((name, Array::new(shape, values).ok()?));
        Ok(arrays.into_iter().filter_map(named).collect())
    }
}

fn overlap_table(trials: &[TrialResult]) -> impl Iterator<Item = Vec<String>> {
    let header = ["trial"]
        .into_iter()
        .chain(NetworkState::ENTRY_COLUMNS)
        .map(String::from)
        .collect();
    let lines = trials.iter().flat_map(|trial| {
        let states = trial.path.iter().zip(&trial.network_path);
        let lines = states.flat_map(|(point, state)| state.entry_lines(point.step));
        lines.map(|line| [vec![trial.trial.to_string()], line].concat())
    });
    std::iter::once(header).chain(lines)
}
