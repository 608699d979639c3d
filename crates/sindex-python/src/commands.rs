//! A function for each command. Its request comes as a dict with the fields of the struct.

use pyo3::prelude::*;
use pythonize::depythonize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sindex::commands::{
    CheckRequest, CommandError, ComplexOutcome, FitData, FitOutcome, FitRequest, GrowthRequest, PlotRequest,
    PredictRequest, RunRequest, SampleRequest, SpectrumRequest, SweepRequest, TheoryRequest,
};
use sindex::io::Array;
use sindex::lab::Shard;

use crate::arrays::Data;
use crate::errors::value_error;
use crate::own::observer::observer;
use crate::reply::Reply;
use crate::tables::Frame;
use crate::tensors::ComplexArrays;
use crate::work::Work;

/// Points of each path that a run hands back unasked: more than a picture resolves.
const PATH_POINTS: u64 = 2000;

fn request<T: DeserializeOwned>(fields: &Bound<PyAny>) -> PyResult<T> {
    depythonize(fields).map_err(value_error)
}

#[pyfunction]
pub(crate) fn run(
    py: Python,
    work: Work,
    #[pyo3(from_py_with = request)] mut request: RunRequest,
    data: Option<Data>,
    callback: Option<Py<PyAny>>,
) -> PyResult<Reply> {
    work.execute(py, move |mut context, caller| {
        if let Some(callback) = callback {
            context = context.with_observer(observer(callback, caller.clone()));
        }
        request.data = data.map(Data::into_dataset).transpose()?;
        request.path_points = Some(PATH_POINTS);
        let outcome = request.execute(&context)?;

        let thetas = outcome.run.thetas(&outcome.trials);
        let teachers = outcome.run.teachers(&outcome.trials)?;
        Reply::new(&outcome)
            .with_arrays(Vec::from_iter(thetas.map(|rows| ("theta", rows))))
            .with_arrays(Vec::from_iter(teachers.map(|rows| ("theta_star", rows))))
            .with_paths(&outcome.trials, &outcome.run.observed_names())
            .with_network_paths(&outcome.trials, outcome.run.settings())
            .with_plot(Some(outcome.plot()))
    })
}

#[pyfunction]
pub(crate) fn sample(
    py: Python,
    work: Work,
    #[pyo3(from_py_with = request)] request: SampleRequest,
) -> PyResult<Reply> {
    work.execute(py, move |context, _| {
        let outcome = request.execute(&context)?;
        Ok(Reply::new(&outcome).with_arrays(outcome.arrays))
    })
}

#[pyfunction]
pub(crate) fn spectrum(
    py: Python,
    work: Work,
    #[pyo3(from_py_with = request)] mut request: SpectrumRequest,
    data: Option<Data>,
) -> PyResult<Reply> {
    work.execute(py, move |context, _| {
        request.data = data.map(Data::into_dataset).transpose()?;
        let outcome = request.execute(&context)?;

        let (trials, first) = (outcome.spectra.len(), &outcome.spectra[0]);
        let vectors = outcome.spectra.iter().flat_map(|spectrum| &spectrum.vector).copied();
        let lowest = outcome.spectra.iter().flat_map(|spectrum| &spectrum.lowest);
        let lowest_shape = [trials, first.lowest.len(), first.vector.len()];
        Reply::new(&outcome)
            .with_array("vector", &[trials, first.vector.len()], vectors)
            .with_array("lowest", &lowest_shape, lowest.flat_map(|pair| &pair.vector).copied())
            .with_plot(outcome.plot()?)
    })
}

#[pyfunction]
pub(crate) fn growth(
    py: Python,
    work: Work,
    #[pyo3(from_py_with = request)] request: GrowthRequest,
) -> PyResult<Reply> {
    work.execute(py, move |context, _| {
        let outcome = request.execute(&context)?;
        Reply::new(&outcome).with_plot(Some(outcome.plot()))
    })
}

#[pyfunction]
pub(crate) fn theory(
    py: Python,
    work: Work,
    #[pyo3(from_py_with = request)] request: TheoryRequest,
) -> PyResult<Reply> {
    work.execute(py, move |context, _| {
        let outcome = request.execute(&context)?;
        Reply::new(&outcome).with_plot(outcome.plot())
    })
}

#[pyfunction]
pub(crate) fn check(py: Python, work: Work, #[pyo3(from_py_with = request)] request: CheckRequest) -> PyResult<Reply> {
    work.execute(py, move |context, _| Ok(Reply::new(&request.execute(&context)?)))
}

#[pyfunction]
pub(crate) fn sweep(
    py: Python,
    work: Work,
    #[pyo3(from_py_with = request)] request: SweepRequest,
    shard: Option<String>,
) -> PyResult<Reply> {
    work.execute(py, move |context, _| {
        let shard = shard.as_deref().map_or(Ok(Shard::WHOLE), str::parse)?;
        Ok(Reply::new(&request.execute(shard, &context)?))
    })
}

#[pyfunction]
pub(crate) fn plot(py: Python, work: Work, #[pyo3(from_py_with = request)] request: PlotRequest) -> PyResult<Reply> {
    work.execute(py, move |context, _| {
        let outcome = request.draw(&context)?;
        Reply::new(&outcome).with_chart(outcome.picture.chart().clone())
    })
}

#[derive(FromPyObject)]
pub(crate) enum Arrays {
    Complex(ComplexArrays),
    Real(Data),
    Table(Frame),
}

#[pyfunction]
pub(crate) fn fit(
    py: Python,
    work: Work,
    #[pyo3(from_py_with = request)] mut request: FitRequest,
    data: Option<Arrays>,
) -> PyResult<Reply> {
    let data = match data {
        Some(Arrays::Table(frame)) => {
            request.data = Some(FitData::Table(frame.into_table()?));
            None
        }
        other => other,
    };
    work.execute(py, move |context, caller| {
        request.data = match data {
            Some(Arrays::Real(data)) => Some(FitData::Real(data.into_dataset()?)),
            Some(Arrays::Complex(data)) => Some(data.into_data(caller)?),
            Some(Arrays::Table(_)) | None => request.data,
        };
        match request.execute(&context)? {
            FitOutcome::Real(outcome) => Reply::new(&outcome).with_plot(Some(outcome.plot())),
            FitOutcome::Complex(outcome) => complex_reply(&outcome),
        }
    })
}

/// The command `predict`.
#[pyfunction]
pub(crate) fn apply(
    py: Python,
    work: Work,
    #[pyo3(from_py_with = request)] mut request: PredictRequest,
    rows: Option<Frame>,
) -> PyResult<Reply> {
    request.rows = rows.map(Frame::into_new_rows).transpose()?;
    work.execute(py, move |context, _| Ok(Reply::new(&request.execute(&context)?)))
}

/// θ comes as the array of its real and imaginary parts, and not among the fields.
fn complex_reply(outcome: &ComplexOutcome) -> Result<Reply, CommandError> {
    let mut fields = outcome.retrieved.diagnostics();
    fields.insert("predictions".into(), outcome.predictions_as_json());

    let parts = outcome.retrieved.entries().flat_map(|entry| [entry.re, entry.im]);
    Reply::of_fields(Value::Object(fields), outcome)
        .with_arrays(vec![("theta", Array::vector(parts.collect()))])
        .with_plot(Some(outcome.plot()))
}
