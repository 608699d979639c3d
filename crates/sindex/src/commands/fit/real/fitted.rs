//! The fit of a data set, and the files that hold it.

use std::iter::once;
use std::path::Path;

use serde_json::{Map, Value, json};
use sindex_data::{Annotations, Dataset, FreeMemory, IdColumn, Layout, OutOfMemory};
use sindex_fit::{Estimator, Family, Fit, Prediction, Samples};
use sindex_io::{Array, IoError, Outputs, write_csv, write_npy};
use sindex_lab::{Control, FORMAT, csv_number, write_json};
use sindex_model::error_sq;
use sindex_model::vector::{norm, normalize, scale};

use crate::commands::error::CommandError;
use crate::commands::fit::files::{FITTED_TABLE, JSON, THETA_ARRAY, THETA_TABLE};
use crate::commands::fit::predictions::with_ids;
use crate::commands::fit::remarks::Remarks;

const THETA_COLUMNS: [&str; 6] = ["column", "theta", "standard_error", "p_value", "effect", "effect_error"];
const FITTED_COLUMNS: [&str; 7] = ["row", "z", "y", "fitted", "residual", "standardised", "outlier"];

/// A fit with the names of its columns, and its values on the rows that it was made from.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Fitted {
    /// θ, and how far to trust it.
    pub fit: Fit,
    /// The name of each entry of θ: from the file's header, or else x1, x2, ….
    pub columns: Vec<String>,
    /// The labels; with an exposure, the counts over it.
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
    /// With any exposure as the weights too.
    pub(super) annotations: Annotations,
    /// The words of the labels 0 and 1.
    pub(super) outcomes: Option<Vec<String>>,
    layout: Layout,
    ids: Vec<IdColumn>,
    /// Each row's number in its file, from 1.
    numbers: Vec<usize>,
}

impl Fitted {
    /// Estimates θ from X and the labels, on the threads of the current rayon pool.
    pub(super) fn of(data: &Dataset, estimator: &Estimator, control: &Control) -> Result<Self, CommandError> {
        check_memory(estimator, data.x().n(), data.x().d())?;

        let (labels, annotations) = as_rates(data)?;
        let numbers = data
            .row_numbers()
            .map_or_else(|| (1..=labels.len()).collect(), <[usize]>::to_vec);
        let samples = samples_of(data, &labels, &annotations);
        let fit = control.following(|observer| estimator.clone().with_observer(observer).fit_samples(samples))??;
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
            labels,
            fitted: fit.predict(data.x())?,
            is_outlier: numbers
                .iter()
                .map(|number| fit.outliers.binary_search(number).is_ok())
                .collect(),
            remarks: Remarks {
                target: data.target().map(String::from),
                dropped_rows: data.dropped_rows().to_vec(),
                notes: data.notes_for_fit(),
            },
            annotations,
            outcomes: data.outcomes().map(<[String]>::to_vec),
            layout: data.layout(),
            ids: data.ids().to_vec(),
            numbers,
            error_sq: data.teacher().map(error_to),
            fit,
        })
    }
}

/// Counts over their exposure, with that as their weight, have the same likelihood. Other labels stay as they are.
fn as_rates(data: &Dataset) -> Result<(Vec<f64>, Annotations), CommandError> {
    let (mut labels, mut annotations) = (data.labels().to_vec(), data.annotations().clone());
    for (row, (label, &exposure)) in labels.iter_mut().zip(annotations.exposure.iter().flatten()).enumerate() {
        if exposure < 0.0 || (exposure == 0.0 && *label != 0.0) {
            let number = data.row_numbers().map_or(row + 1, |numbers| numbers[row]);
            let problem =
                format!("is {exposure} in row {number} (counting from 1), whose count is {label}; it must be positive");
            return Err(CommandError::option("exposure", problem));
        }
        *label /= if exposure > 0.0 { exposure } else { 1.0 };
    }
    annotations.weights = annotations.exposure.clone().or(annotations.weights);
    Ok((labels, annotations))
}

fn samples_of<'a>(data: &'a Dataset, labels: &'a [f64], annotations: &'a Annotations) -> Samples<'a> {
    let mut samples = Samples::new(data.x(), labels);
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
    /// The fit as a JSON object, which is also the model that `predict` reads.
    pub fn to_json(&self) -> Map<String, Value> {
        let mut object = Map::new();

        object.insert("format".into(), json!(FORMAT));
        if let Value::Object(fields) = json!(self.fit) {
            object.extend(fields);
        }
        object.insert("columns".into(), json!(self.columns));
        object.insert("error_sq".into(), json!(self.error_sq));
        object.insert("target_levels".into(), json!(self.outcomes));
        object.extend(self.remarks.to_json());
        object.insert("layout".into(), json!(self.layout));
        object
    }

    /// Drafts θ, the fitted values and the JSON.
    pub(super) fn draft(&self, outputs: &mut Outputs) -> Result<(), IoError> {
        let theta = Array::vector(self.fit.theta.clone());
        outputs.draft(THETA_ARRAY, |path| write_npy(path, &theta))?;
        outputs.draft(THETA_TABLE, |path| self.write_theta_table(path))?;
        outputs.draft(FITTED_TABLE, |path| self.write_fitted_table(path))?;
        outputs.draft(JSON, |path| write_json(path, &self.to_json()))
    }

    fn write_theta_table(&self, path: &Path) -> Result<(), IoError> {
        let fit = &self.fit;
        let lists = [
            Some(&fit.theta),
            fit.standard_errors.as_ref(),
            fit.p_values.as_ref(),
            Some(&fit.effects),
            fit.effect_errors.as_ref(),
        ];
        let line = |(index, name): (usize, &String)| {
            let numbers = lists.map(|list| csv_number(list.map(|list| list[index])));
            Vec::from_iter(once(name.clone()).chain(numbers))
        };
        let header = THETA_COLUMNS.map(String::from).to_vec();
        write_csv(path, once(header).chain(self.columns.iter().enumerate().map(line)))
    }

    fn write_fitted_table(&self, path: &Path) -> Result<(), IoError> {
        let standardised = self.standardised_residuals();
        let cells = |(row, &number): (usize, &usize)| {
            let exposure = self.annotations.exposure.as_ref().map_or(1.0, |exposure| exposure[row]);
            let (label, fitted) = (self.counted(row, exposure), exposure * self.fitted.y[row]);
            let numbers = [self.fitted.z[row], label, fitted, label - fitted, standardised[row]];
            let cells = once(number.to_string()).chain(numbers.map(|value| csv_number(Some(value))));
            (
                number - 1,
                cells.chain([u8::from(self.is_outlier[row]).to_string()]).collect(),
            )
        };
        write_csv(
            path,
            with_ids(&self.ids, &FITTED_COLUMNS, self.numbers.iter().enumerate().map(cells)),
        )
    }

    /// The label as it was given, without the rounding of its rate.
    fn counted(&self, row: usize, exposure: f64) -> f64 {
        let count = exposure * self.labels[row];
        let is_whole = exposure != 1.0 && (count - count.round()).abs() <= 2.0 * f64::EPSILON * count;
        if is_whole { count.round() } else { count }
    }

    /// Each residual over the standard deviation that the family and the row's weight give it, or that the fit has found.
    pub(super) fn standardised_residuals(&self) -> Vec<f64> {
        let pearson = |(row, (&label, &mean)): (usize, (&f64, &f64))| {
            let variance = match self.fit.family {
                Family::Poisson => mean,
                Family::Binomial => mean * (1.0 - mean),
                _ => 1.0,
            };
            let weight = self.annotations.weights.as_ref().map_or(1.0, |weights| weights[row]);
            (label - mean) * (weight / variance).sqrt()
        };
        let mut residuals: Vec<f64> = self
            .labels
            .iter()
            .zip(&self.fitted.y)
            .enumerate()
            .map(pearson)
            .collect();
        if self.fit.family == Family::Gaussian {
            let kept = residuals
                .iter()
                .zip(&self.is_outlier)
                .filter(|(_, is_outlier)| !**is_outlier);
            let kept: Vec<f64> = kept.map(|(&residual, _)| residual).collect();
            scale((kept.len() as f64).sqrt() / norm(&kept), &mut residuals);
        }
        residuals
    }
}
