//! The rows that a fit is made from.

use std::borrow::Cow;

use sindex_model::vector::norm;
use sindex_model::{Matrix, ModelError};

use crate::error::{FitError, check_column};
use crate::observation::family::{Family, Likelihood};
use crate::vector::{differences, entrywise, gathered, minus, weighted_mean};

/// X with its labels, and perhaps a weight and a number for each row.
#[derive(Debug, Clone, Copy)]
pub struct Samples<'a> {
    pub(crate) x: &'a Matrix<'a>,
    pub(crate) labels: &'a [f64],
    pub(crate) weights: Option<&'a [f64]>,
    numbers: Option<&'a [usize]>,
}

impl<'a> Samples<'a> {
    /// Rows of equal weight, numbered from 1.
    pub fn new(x: &'a Matrix<'a>, labels: &'a [f64]) -> Self {
        Self {
            x,
            labels,
            weights: None,
            numbers: None,
        }
    }

    /// Each row counts this many times in the likelihood. Those of weight 0 are left out.
    pub fn with_weights(self, weights: &'a [f64]) -> Self {
        Self {
            weights: Some(weights),
            ..self
        }
    }

    /// What results and messages call each row, if some were left out before.
    pub fn with_row_numbers(self, numbers: &'a [usize]) -> Self {
        Self {
            numbers: Some(numbers),
            ..self
        }
    }

    pub(crate) fn n(&self) -> usize {
        self.labels.len()
    }

    pub(crate) fn number_of(&self, row: usize) -> usize {
        self.numbers.map_or(row + 1, |numbers| numbers[row])
    }

    pub(crate) fn weight_of(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    pub(crate) fn weights_or_ones(&self) -> Cow<'a, [f64]> {
        self.weights.map_or_else(|| vec![1.0; self.n()].into(), Cow::from)
    }

    pub(crate) fn mean_label(&self) -> f64 {
        weighted_mean(self.labels, &self.weights_or_ones())
    }

    /// The root of Σ wᵢvᵢ².
    pub(crate) fn norm_of(&self, values: &[f64]) -> f64 {
        let Some(weights) = self.weights else {
            return norm(values);
        };
        let roots: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
        norm(&entrywise(values, &roots))
    }

    /// The share of the labels' variance that residuals of this norm leave explained.
    pub(crate) fn r_squared_at(&self, residual_norm: f64) -> f64 {
        1.0 - (residual_norm / self.norm_of(&minus(self.labels, self.mean_label()))).powi(2)
    }

    pub(crate) fn residual_norm(&self, predictions: &[f64]) -> f64 {
        self.norm_of(&differences(predictions, self.labels))
    }

    /// The deviance of predictions that exceed the labels by `residuals`.
    pub(crate) fn deviance(&self, likelihood: Likelihood, residuals: &[f64]) -> f64 {
        let rows = self.labels.iter().zip(residuals).enumerate();
        rows.map(|(row, (&label, residual))| self.weight_of(row) * likelihood.deviance(label, label + residual))
            .sum()
    }

    /// Refuses what can be refused without reading X.
    pub(crate) fn check(&self, family: Family) -> Result<(), FitError> {
        let n = self.x.n();
        ModelError::check_length("y", self.labels.len(), n)?;
        ModelError::check_length("the row numbers", self.numbers.map_or(n, <[usize]>::len), n)?;
        check_column("y", self.labels)?;
        self.check_range("y", self.labels, |label| family.objection_to(label))?;

        let Some(weights) = self.weights else {
            return Ok(());
        };
        ModelError::check_length("the weights", weights.len(), n)?;
        check_column("the column of weights", weights)?;
        let objection = |weight: f64| (weight < 0.0).then_some("weights cannot be negative");
        self.check_range("the column of weights", weights, objection)?;
        if weights.iter().all(|&weight| weight == 0.0) {
            return Err(FitError::ZeroWeights);
        }
        Ok(())
    }

    fn check_range(
        &self,
        what: &'static str,
        values: &[f64],
        objection: impl Fn(f64) -> Option<&'static str>,
    ) -> Result<(), FitError> {
        for (row, &value) in values.iter().enumerate() {
            if let Some(remedy) = objection(value) {
                let row = self.number_of(row);
                return Err(FitError::OutOfRange {
                    what,
                    row,
                    value,
                    remedy,
                });
            }
        }
        Ok(())
    }

    /// The rows that `is_kept` picks, of which there must be one. X is copied unless that is all of them.
    pub(crate) fn subset(&self, is_kept: impl Fn(usize) -> bool) -> Result<Subset<'a>, FitError> {
        let rows: Vec<usize> = (0..self.n()).filter(|&row| is_kept(row)).collect();
        let read_row = |index: usize, row: &mut [f64]| self.x.read_row(rows[index], row);
        let copy = || Matrix::from_fn(rows.len(), self.x.d(), self.x.precision(), read_row);

        Ok(Subset {
            whole: self.x,
            copy: (rows.len() < self.n()).then(copy).transpose()?,
            labels: gathered(self.labels, &rows),
            weights: self.weights.map(|weights| gathered(weights, &rows)),
            numbers: rows.iter().map(|&row| self.number_of(row)).collect(),
            rows,
        })
    }

    /// The same labels and weights for other columns.
    pub(crate) fn with_x(self, x: &'a Matrix<'a>) -> Self {
        Self { x, ..self }
    }

    pub(crate) fn with_labels(self, labels: &'a [f64]) -> Self {
        Self { labels, ..self }
    }
}

/// Some of the rows of [`Samples`].
pub(crate) struct Subset<'a> {
    /// Their places among all rows.
    pub(crate) rows: Vec<usize>,
    whole: &'a Matrix<'a>,
    copy: Option<Matrix<'static>>,
    labels: Vec<f64>,
    weights: Option<Vec<f64>>,
    numbers: Vec<usize>,
}

impl Subset<'_> {
    pub(crate) fn samples(&self) -> Samples<'_> {
        Samples {
            x: self.copy.as_ref().unwrap_or(self.whole),
            labels: &self.labels,
            weights: self.weights.as_deref(),
            numbers: Some(&self.numbers),
        }
    }
}
