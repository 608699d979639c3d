//! Fitting someone's own data.

use std::path::Path;

use serde_json::{Value, json};
use sindex_fit::{Estimator, Fit, Prediction};
use sindex_io::{Array, write_csv, write_npy};
use sindex_model::Matrix;

use crate::format::{csv_number, write_json};
use crate::{Control, Dataset, FORMAT, LabError, available_memory, stats};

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
    /// ‖θ − θ*‖², up to sign under an even link, if the data holds θ*. The fit does not see it.
    pub error_sq: Option<f64>,
}

impl Dataset {
    /// Estimates θ from X and the labels, on the threads of the current rayon pool.
    pub fn fit(&self, estimator: &Estimator, control: &Control) -> Result<Fitted, LabError> {
        let (x, labels): (&Matrix, _) = (self.x(), self.labels());
        let (needed, available) = (Estimator::memory(x.n(), x.d()), available_memory() as f64);
        if needed > available {
            return Err(LabError::Memory {
                needed,
                available,
                remedy: "a fit holds d × d matrices; use fewer columns".into(),
            });
        }
        control.expect(1.0);
        let observer = |done: f64| {
            control.advance(done - control.fraction());
            control.flow()
        };
        let fit = estimator.clone().with_observer(&observer).fit(x, labels);
        let fit = control.check().and(fit.map_err(LabError::from))?;
        let numbered = || (1..=x.d()).map(|column| format!("x{column}")).collect();
        Ok(Fitted {
            columns: self.columns().map_or_else(numbered, <[String]>::to_vec),
            labels: labels.to_vec(),
            fitted: fit.predict(x)?,
            error_sq: self
                .teacher()
                .map(|teacher| sindex_model::error_sq(&fit.theta, teacher, fit.sign_ambiguous)),
            fit,
        })
    }
}

impl Fitted {
    /// Signs in the labels that another model would fit better.
    pub fn advice(&self) -> Vec<String> {
        let Self {
            fit, labels, fitted, ..
        } = self;
        if fit.stop == "exact" {
            return Vec::new();
        }
        let top = labels.iter().copied().fold(f64::MIN, f64::max);
        let ties = labels.iter().filter(|&&label| label == top).count();
        let gaps: Vec<f64> = labels
            .iter()
            .zip(&fitted.y)
            .map(|(label, fitted)| label - fitted)
            .collect();
        // The interval is one of 95%, so twice its width is some four standard errors.
        let is_biased = stats::mean(&gaps).is_some_and(|mean| mean.value.abs() > 2.0 * (mean.high - mean.value));
        let advice = [
            (ties > 2 && ties < labels.len() && fit.link == "quadratic").then(|| {
                format!("{ties} labels share the largest value; if the detector saturates, use the link hard:auto")
            }),
            (is_biased && fit.offset.is_none() && fit.solver == "auto")
                .then(|| "the residuals do not average to zero; if there is a background, fit an offset".into()),
        ];
        advice.into_iter().flatten().collect()
    }

    /// The fit as one JSON value.
    pub fn to_json(&self) -> Value {
        let mut json = json!({ "format": FORMAT });
        if let (Some(all), Value::Object(fit)) = (json.as_object_mut(), json!(self.fit)) {
            all.extend(fit.into_iter().chain([
                ("columns".into(), json!(self.columns)),
                ("error_sq".into(), json!(self.error_sq)),
            ]));
        }
        json
    }

    /// Writes `theta.csv`, `theta.npy` and `fit.json`, and for new rows `predictions.csv`.
    pub fn write(&self, folder: &Path, predictions: Option<&Prediction>) -> Result<(), LabError> {
        let Fit {
            theta, standard_errors, ..
        } = &self.fit;
        let error = |at: usize| standard_errors.as_ref().and_then(|errors| errors.get(at).copied());
        let rows = self.columns.iter().zip(theta).enumerate();
        let rows = rows.map(|(at, (name, &entry))| [name.clone(), csv_number(Some(entry)), csv_number(error(at))]);
        let header = ["column", "theta", "standard_error"].map(String::from);
        write_csv(&folder.join("theta.csv"), std::iter::once(header).chain(rows)).map_err(LabError::writing)?;
        if let Ok(array) = Array::new(vec![theta.len()], theta.clone()) {
            write_npy(&folder.join("theta.npy"), &array).map_err(LabError::writing)?;
        }
        if let Some(Prediction { z, y, .. }) = predictions {
            let rows = z
                .iter()
                .zip(y)
                .map(|(&z, &y)| [csv_number(Some(z)), csv_number(Some(y))]);
            let lines = std::iter::once(["z", "y"].map(String::from)).chain(rows);
            write_csv(&folder.join("predictions.csv"), lines).map_err(LabError::writing)?;
        }
        write_json(&folder.join("fit.json"), &self.to_json())
    }
}
