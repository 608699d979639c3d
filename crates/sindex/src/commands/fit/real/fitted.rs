//! The fit of a data set, and the files that hold it.

use std::iter::once;
use std::path::Path;

use serde_json::{Value, json};
use sindex_data::{Annotations, Dataset, FreeMemory, OutOfMemory};
use sindex_fit::{Estimator, Fit, Prediction, Samples};
use sindex_io::{Array, IoError, Outputs, write_csv, write_npy};
use sindex_lab::{Control, FORMAT, csv_number, write_json};
use sindex_model::error_sq;
use sindex_model::vector::normalize;

use crate::commands::error::CommandError;
use crate::commands::fit::files::{JSON, PREDICTION_TABLE, THETA_ARRAY, THETA_TABLE};
use crate::commands::fit::remarks::Remarks;

const THETA_COLUMNS: [&str; 3] = ["column", "theta", "standard_error"];
const PREDICTION_COLUMNS: [&str; 2] = ["z", "y"];

/// A fit with the names of its columns, and its values on the rows that it was made from.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Fitted {
    /// θ, and how far to trust it.
    pub fit: Fit,
    /// The name of each entry of θ: from the file's header, or else x1, x2, ….
    pub columns: Vec<String>,
    /// The labels.
    pub labels: Vec<f64>,
    /// What the fit predicts for the same rows.
    pub fitted: Prediction,
    /// ‖θ − θ*‖², up to sign under an even link, if the data holds θ*. The fit does not see it. Under a learned link
    /// both are given length 1.
    pub error_sq: Option<f64>,
    /// For each row, whether the fit lists it among its outliers.
    pub is_outlier: Vec<bool>,
    /// The name of the labels, the rows that were dropped, and the notes.
    pub remarks: Remarks,
    pub(super) annotations: Annotations,
}

impl Fitted {
    /// Estimates θ from X and the labels, on the threads of the current rayon pool.
    pub(super) fn of(data: &Dataset, estimator: &Estimator, control: &Control) -> Result<Self, CommandError> {
        check_memory(estimator, data.x().n(), data.x().d())?;

        let fit =
            control.following(|observer| estimator.clone().with_observer(observer).fit_samples(samples_of(data)))??;
        let error_to = |teacher: &[f64]| {
            let (mut theta, mut teacher) = (fit.theta.clone(), teacher.to_vec());
            if fit.spline.is_some() {
                normalize(&mut theta);
                normalize(&mut teacher);
            }
            error_sq(&theta, &teacher, fit.sign_ambiguous)
        };
        Ok(Self {
            columns: column_names(data),
            labels: data.labels().to_vec(),
            fitted: fit.predict(data.x())?,
            is_outlier: outlier_marks(data, &fit),
            remarks: Remarks {
                target: data.target().map(String::from),
                dropped_rows: data.dropped_rows().to_vec(),
                notes: data.notes_for_fit(),
            },
            annotations: data.annotations().clone(),
            error_sq: data.teacher().map(error_to),
            fit,
        })
    }
}

fn samples_of(data: &Dataset) -> Samples<'_> {
    let (mut samples, annotations) = (Samples::new(data.x(), data.labels()), data.annotations());
    if let Some(weights) = &annotations.weights {
        samples = samples.with_weights(weights);
    }
    if let Some(counts) = &annotations.counts {
        samples = samples.with_counts(counts);
    }
    if let Some(groups) = &annotations.groups {
        samples = samples.with_groups(groups);
    }
    if let Some(numbers) = data.row_numbers() {
        samples = samples.with_row_numbers(numbers);
    }
    samples
}

/// Whether each row is one that the fit lists as an outlier.
fn outlier_marks(data: &Dataset, fit: &Fit) -> Vec<bool> {
    let number_of = |row: usize| data.row_numbers().map_or(row + 1, |numbers| numbers[row]);
    let is_outlier = |row: usize| fit.outliers.binary_search(&number_of(row)).is_ok();
    (0..data.x().n()).map(is_outlier).collect()
}

fn column_names(data: &Dataset) -> Vec<String> {
    match data.columns() {
        Some(names) => names.to_vec(),
        None => (1..=data.x().d()).map(|column| format!("x{column}")).collect(),
    }
}

fn check_memory(estimator: &Estimator, n: usize, d: usize) -> Result<(), OutOfMemory> {
    let free = FreeMemory::for_dense_algebra();
    free.check(estimator.memory_for(n, d), || {
        if Estimator::memory(n, d) <= free.bytes() as f64 {
            return "a fit keeps a number for each row and start; ask for fewer restarts".into();
        }
        let columns = free.size_that_fits(d, |d| estimator.memory_for(n, d));
        let rows = free.size_that_fits(n, |n| estimator.memory_for(n, d));
        match (columns, rows) {
            (Some(columns), _) => format!("a fit holds d × d matrices, and {columns} columns would fit"),
            (None, Some(rows)) => format!("{rows} rows would fit"),
            (None, None) => "use fewer rows and columns".into(),
        }
    })
}

impl Fitted {
    /// The fit as one JSON value.
    pub fn to_json(&self) -> Value {
        let mut object = serde_json::Map::new();

        object.insert("format".into(), json!(FORMAT));
        if let Value::Object(fields) = json!(self.fit) {
            object.extend(fields);
        }
        object.insert("columns".into(), json!(self.columns));
        object.insert("error_sq".into(), json!(self.error_sq));
        object.extend(self.remarks.to_json());

        Value::Object(object)
    }

    /// Drafts θ, the JSON and any predictions.
    pub(super) fn draft(&self, outputs: &mut Outputs, predictions: Option<&Prediction>) -> Result<(), IoError> {
        let theta = Array::vector(self.fit.theta.clone());
        outputs.draft(THETA_ARRAY, |path| write_npy(path, &theta))?;
        outputs.draft(THETA_TABLE, |path| self.write_theta_table(path))?;
        if let Some(predictions) = predictions {
            outputs.draft(PREDICTION_TABLE, |path| write_predictions(path, predictions))?;
        }
        outputs.draft(JSON, |path| write_json(path, &self.to_json()))
    }

    fn write_theta_table(&self, path: &Path) -> Result<(), IoError> {
        let standard_errors = self.fit.standard_errors.as_deref().unwrap_or_default();

        let entries = self.columns.iter().zip(&self.fit.theta).enumerate();
        let rows = entries.map(|(index, (name, &entry))| {
            let standard_error = standard_errors.get(index).copied();
            [name.clone(), csv_number(Some(entry)), csv_number(standard_error)]
        });
        write_csv(path, once(THETA_COLUMNS.map(String::from)).chain(rows))
    }
}

fn write_predictions(path: &Path, predictions: &Prediction) -> Result<(), IoError> {
    let pairs = predictions.z.iter().zip(&predictions.y);
    let rows = pairs.map(|(&z, &y)| [csv_number(Some(z)), csv_number(Some(y))]);

    write_csv(path, once(PREDICTION_COLUMNS.map(String::from)).chain(rows))
}
