//! The result of a command, on its way to Python.

use std::iter::repeat;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use pythonize::pythonize;
use serde_json::Value;
use sindex::commands::{CommandError, Outcome};
use sindex::io::{Array, sealed_svg};
use sindex::lab::{NetworkState, Resolved, TrialResult};
use sindex::report::{Chart, Format, Plot};

use crate::arrays::to_numpy;
use crate::spelling::with_keywords;

/// The fields of `sindex._call.Reply`, which Python gets as a tuple.
pub(crate) struct Reply {
    /// The program's JSON as a tree of values, in which a number that is not finite is null.
    fields: Value,
    summary: String,
    notes: Vec<String>,
    /// The numbers that the JSON leaves out.
    arrays: Vec<(String, Array)>,
    /// The picture, as SVG and as data.
    picture: Option<(Vec<u8>, Chart)>,
}

impl Reply {
    pub(crate) fn new(outcome: &impl Outcome) -> Self {
        Self::of_fields(outcome.to_json(), outcome)
    }

    /// The same with other fields than the program's JSON.
    pub(crate) fn of_fields(fields: Value, outcome: &impl Outcome) -> Self {
        Self {
            fields,
            summary: with_keywords(outcome.summary().trim_end()),
            notes: outcome.notes().iter().map(|note| with_keywords(note)).collect(),
            arrays: Vec::new(),
            picture: None,
        }
    }

    pub(crate) fn with_chart(mut self, chart: Chart) -> Result<Self, CommandError> {
        self.picture = Some((chart.render(Format::Svg)?, chart));
        Ok(self)
    }

    pub(crate) fn with_plot(self, plot: Option<Plot>) -> Result<Self, CommandError> {
        match plot {
            Some(plot) => self.with_chart(plot.into()),
            None => Ok(self),
        }
    }

    pub(crate) fn with_arrays(mut self, arrays: Vec<(&'static str, Array)>) -> Self {
        self.arrays
            .extend(arrays.into_iter().map(|(name, array)| (name.into(), array)));
        self
    }

    /// Adds `values` as an array of this shape. If they do not fill it, the result has no such array.
    pub(crate) fn with_array(mut self, name: &str, shape: &[usize], values: impl Iterator<Item = f64>) -> Self {
        if let Ok(array) = Array::new(shape.to_vec(), Vec::from_iter(values)) {
            self.arrays.push((name.into(), array));
        }
        self
    }

    /// Adds the columns of `trajectory.csv`.
    pub(crate) fn with_paths(self, trials: &[TrialResult], observed: &[&str]) -> Self {
        let shape = &[trials.iter().map(|trial| trial.path.len()).sum()];
        let indices = trials
            .iter()
            .flat_map(|trial| trial.path.iter().map(|_| trial.trial as f64));
        let points = || trials.iter().flat_map(|trial| &trial.path);
        let with_result = |reply: Self, name: &&str| {
            let along = |trial: &'_ TrialResult| {
                Vec::from_iter((0..trial.path.len()).map(|index| trial.value_along(index, name)))
            };
            reply.with_array(
                name,
                shape,
                trials.iter().flat_map(along).map(|value| value.unwrap_or(f64::NAN)),
            )
        };

        let reply = self.with_array("trial", shape, indices);
        let reply = reply.with_array("step", shape, points().map(|point| point.step as f64));
        let results = ["overlap_sq", "norm", "error_sq", "loss", "risk"]
            .iter()
            .chain(observed);
        results
            .fold(reply, with_result)
            .with_array("time", shape, points().filter_map(|point| point.time))
    }

    /// Adds a network's cosines, M, Q and readout at the same points. One that has overflowed is NaN.
    pub(crate) fn with_network_paths(self, trials: &[TrialResult], settings: &Resolved) -> Self {
        if !settings.is_network() {
            return self;
        }
        let states = || trials.iter().flat_map(|trial| &trial.network_path);
        let with_field = |reply: Self, name, shape: &[usize], entries: fn(&NetworkState) -> Vec<f64>| {
            let padded = |state| {
                entries(state)
                    .into_iter()
                    .chain(repeat(f64::NAN))
                    .take(shape.iter().product())
            };
            reply.with_array(name, &[&[states().count()], shape].concat(), states().flat_map(padded))
        };

        let (width, indices) = (settings.width, settings.indices);
        let reply = with_field(self, "cosines_sq", &[settings.cosines()], |state| {
            state.cosines_sq.clone()
        });
        if settings.has_wide_teacher() {
            return with_field(reply, "readout", &[width], |state| state.readout.clone());
        }
        let reply = with_field(reply, "M", &[width, indices], |state| state.m.concat());
        let reply = with_field(reply, "Q", &[width, width], |state| state.q.concat());
        with_field(reply, "readout", &[width], |state| state.readout.clone())
    }
}

impl<'py> IntoPyObject<'py> for Reply {
    type Target = PyTuple;
    type Output = Bound<'py, PyTuple>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let arrays = PyDict::new(py);
        for (name, array) in self.arrays {
            arrays.set_item(name, to_numpy(py, array)?)?;
        }

        let fields = pythonize(py, &self.fields)?;
        let (svg, chart) = self.picture.unzip();
        let svg = svg.map(String::from_utf8).transpose()?.map(sealed_svg);
        (fields, self.summary, self.notes, arrays, svg, pythonize(py, &chart)?).into_pyobject(py)
    }
}
