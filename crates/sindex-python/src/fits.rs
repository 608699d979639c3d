//! `fit`, for real data and complex.

use std::path::PathBuf;

use pyo3::prelude::*;
use serde_json::Value;
use sindex::commands::{CommandError, ComplexFitCommand, FitCommand};
use sindex::io::Array;
use sindex::lab::{LabError, MeasurementFiles, ReadOptions};
use sindex::phase::Retrieval;

use crate::annotations::Annotated;
use crate::arrays::Data;
use crate::commands::Keywords;
use crate::reply::Reply;
use crate::tensors::ComplexArrays;
use crate::waiting::Caller;
use crate::work::Work;

#[derive(FromPyObject)]
#[expect(clippy::large_enum_variant, reason = "there is one for each call")]
pub(crate) enum FitData {
    /// The file, any file of labels, and the labels' name.
    Files(PathBuf, Option<PathBuf>, Option<String>),
    Arrays(Data),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct FitOptions {
    link: Option<String>,
    offset: bool,
    intercept: Option<bool>,
    family: Option<String>,
    /// The names of columns of the data file.
    annotations: Annotated<String>,
    robust: bool,
    real: bool,
    solver: Option<String>,
    restarts: Option<usize>,
    seed: u64,
    predict: Option<PathBuf>,
    reading: Keywords,
    out: Option<PathBuf>,
}

impl FitOptions {
    fn read_options(&self) -> Result<ReadOptions, LabError> {
        let mut options = ReadOptions::new();
        for (annotation, column) in &self.annotations.0 {
            options = options.with_annotation(*annotation, column);
        }
        self.reading
            .iter()
            .try_fold(options, |options, (key, value)| options.with(key, value))
    }

    fn retrieval(&self) -> Result<Retrieval<'static>, CommandError> {
        let solver = self.solver.as_deref().map(str::parse).transpose()?;
        ComplexFitCommand::refuse_real_options(self.intercept == Some(true), solver.unwrap_or_default())?;

        let family = self.family.as_deref().map(str::parse).transpose()?;
        let mut retrieval = Retrieval::new()
            .with_real(self.real)
            .with_offset(self.offset)
            .with_family(family.unwrap_or_default())
            .with_robust(self.robust)
            .with_seed(self.seed);
        if let Some(spelling) = &self.link {
            retrieval = retrieval.with_link(spelling).map_err(LabError::from)?;
        }
        Ok(self
            .restarts
            .map_or(retrieval, |restarts| retrieval.with_restarts(restarts)))
    }

    fn into_complex_command(self, data: ComplexData, caller: &Caller) -> Result<ComplexFitCommand, CommandError> {
        let (retrieval, reading) = (self.retrieval()?, self.read_options()?);

        let mut command = match data {
            ComplexData::Files(files) => {
                ComplexFitCommand::from_files(files_of(files), retrieval).with_read_options(reading)
            }
            ComplexData::Arrays(arrays) => ComplexFitCommand::new(arrays.into_measurements(caller)?, retrieval),
        };
        if let Some(file) = self.predict {
            command = command.with_new_rows(file);
        }
        if let Some(folder) = self.out {
            command = command.with_folder(folder);
        }
        Ok(command)
    }

    fn into_command(self, data: FitData) -> Result<FitCommand, CommandError> {
        let command = match data {
            FitData::Files(file, labels, target) => FitCommand::from_files(&file, labels.as_deref(), target.as_deref()),
            FitData::Arrays(data) => FitCommand::new(data.into_dataset()?),
        };

        let mut command = command.with_read_options(self.read_options()?).with_seed(self.seed);
        if let Some(spelling) = self.link {
            command = command.with_link(spelling);
        }
        if self.offset {
            command = command.with_offset();
        }
        command = match self.intercept {
            Some(true) => command.with_intercept(),
            Some(false) => command.without_intercept(),
            None => command,
        };
        if let Some(name) = self.family {
            command = command.with_family(name.parse()?);
        }
        if self.robust {
            command = command.with_robust();
        }
        if let Some(name) = self.solver {
            command = command.with_solver(name.parse()?);
        }
        if let Some(restarts) = self.restarts {
            command = command.with_restarts(restarts);
        }
        if let Some(file) = self.predict {
            command = command.with_new_rows(file);
        }
        if let Some(folder) = self.out {
            command = command.with_folder(folder);
        }
        Ok(command)
    }
}

#[pyfunction]
pub(crate) fn fit(py: Python, work: Work, data: FitData, options: FitOptions) -> PyResult<Reply> {
    work.execute(py, move |context| {
        let command = options.into_command(data)?.with_registry(&context.registry);
        let outcome = command.execute(context.control)?;
        Reply::new(&outcome).with_plot(Some(outcome.plot()))
    })
}

/// The file, any file of labels, the labels' name, and any file of masks.
type ComplexFiles = (PathBuf, Option<PathBuf>, Option<String>, Option<PathBuf>);

#[derive(FromPyObject)]
pub(crate) enum ComplexData {
    Files(ComplexFiles),
    Arrays(ComplexArrays),
}

fn files_of((data, labels, target, masks): ComplexFiles) -> MeasurementFiles {
    let files = MeasurementFiles::new(&data, labels.as_deref(), target.as_deref());
    masks.into_iter().fold(files, MeasurementFiles::with_masks)
}

#[pyfunction]
pub(crate) fn are_complex(files: ComplexFiles) -> bool {
    files_of(files).are_complex()
}

/// θ comes as the array of its real and imaginary parts, and not among the fields.
#[pyfunction]
pub(crate) fn complex_fit(py: Python, work: Work, data: ComplexData, options: FitOptions) -> PyResult<Reply> {
    work.execute(py, move |context| {
        let outcome = options
            .into_complex_command(data, &context.caller)?
            .execute(context.control)?;
        let retrieved = &outcome.retrieved;

        let mut fields = retrieved.diagnostics();
        fields.insert("predictions".into(), outcome.predictions_as_json());

        let parts = retrieved.entries().flat_map(|entry| [entry.re, entry.im]);
        Reply::of_fields(Value::Object(fields), &outcome)
            .with_arrays(vec![("theta", Array::vector(parts.collect()))])
            .with_plot(Some(outcome.plot()))
    })
}
