//! Distinct rows, with all that is known of how they repeat.

use std::borrow::Cow;

use sindex_model::Matrix;
use sindex_model::vector::{norm, sum};

use crate::error::FitError;
use crate::observation::family::Likelihood;
use crate::vector::{differences, entrywise, gathered, minus, weighted_mean};

/// What makes rows one unit, which is held out as a whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Grouping {
    /// Each row has its own x, and is its own unit.
    None,
    /// The same x. Whether such rows share their noise is for the residuals to show.
    SameX,
    /// The caller's groups, which are taken to share noise.
    Given,
    /// An experiment that repeats so few `points` that none can be spared. Its replicates are held out one by one.
    Designed { points: usize },
}

/// Each list has an entry for each row, and is left out if that would be 1 throughout.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pooled<'a> {
    pub(crate) x: &'a Matrix<'a>,
    pub(crate) labels: &'a [f64],
    /// What the row counts for in the likelihood: its precision times its repeats.
    pub(crate) weights: Option<&'a [f64]>,
    /// Of one label, as the caller stated it.
    pub(crate) precisions: Option<&'a [f64]>,
    /// How many independent observations the row stands for. Mere copies are one.
    pub(crate) counts: Option<&'a [f64]>,
    /// The row's unit. Units are numbered in an order of their x, so the order of the rows changes no fold.
    pub(crate) units: &'a [usize],
    pub(crate) grouping: Grouping,
    numbers: &'a [usize],
}

impl<'a> Pooled<'a> {
    pub(crate) fn n(&self) -> usize {
        self.labels.len()
    }

    /// The sum of the counts.
    pub(crate) fn observations(&self) -> f64 {
        self.counts.map_or(self.n() as f64, sum)
    }

    /// That of the first of the given rows that this one stands for.
    pub(crate) fn number_of(&self, row: usize) -> usize {
        self.numbers[row]
    }

    pub(crate) fn count_of(&self, row: usize) -> f64 {
        self.counts.map_or(1.0, |counts| counts[row])
    }

    pub(crate) fn precision_of(&self, row: usize) -> f64 {
        self.precisions.map_or(1.0, |precisions| precisions[row])
    }

    /// The part of each weight that is due to repeats, copies too.
    pub(crate) fn repeats(&self) -> Vec<f64> {
        (0..self.n())
            .map(|row| self.weight_of(row) / self.precision_of(row))
            .collect()
    }

    /// The units, if their rows may share noise.
    pub(crate) fn groups(&self) -> Option<&'a [usize]> {
        matches!(self.grouping, Grouping::SameX | Grouping::Given).then_some(self.units)
    }

    /// The number of units, and each row's unit when those that are present are numbered from 0.
    pub(crate) fn numbered_units(&self) -> (usize, Vec<usize>) {
        let mut is_present = vec![false; self.units.iter().max().map_or(0, |last| last + 1)];
        self.units.iter().for_each(|&unit| is_present[unit] = true);

        let (mut places, mut present) = (Vec::with_capacity(is_present.len()), 0);
        for is_present in is_present {
            places.push(present);
            present += usize::from(is_present);
        }
        (present, gathered(&places, self.units))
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

    /// The norm of the labels less their mean.
    pub(crate) fn spread(&self) -> f64 {
        self.norm_of(&minus(self.labels, self.mean_label()))
    }

    /// The share of the labels' variance that residuals of this norm leave explained.
    pub(crate) fn r_squared_at(&self, residual_norm: f64) -> f64 {
        1.0 - (residual_norm / self.spread()).powi(2)
    }

    /// The R² of `predictions`, on the rows for which they are not NaN.
    pub(crate) fn r_squared_of(&self, predictions: &[f64]) -> f64 {
        let weight = |(row, prediction): (usize, &f64)| if prediction.is_nan() { 0.0 } else { self.weight_of(row) };
        let weights: Vec<f64> = predictions.iter().enumerate().map(weight).collect();
        let predicted = Pooled {
            weights: Some(&weights),
            ..*self
        };
        let residual = |(prediction, label): (&f64, &f64)| if prediction.is_nan() { 0.0 } else { prediction - label };
        let residuals: Vec<f64> = predictions.iter().zip(self.labels).map(residual).collect();
        predicted.r_squared_at(predicted.norm_of(&residuals))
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

    /// The rows that `is_kept` picks, of which there must be one. X is copied unless that is all of them.
    pub(crate) fn subset(&self, is_kept: impl Fn(usize) -> bool) -> Result<Subset<'a>, FitError> {
        let rows: Vec<usize> = (0..self.n()).filter(|&row| is_kept(row)).collect();
        let pick = |values: &[f64]| gathered(values, &rows);
        let columns = Columns {
            labels: pick(self.labels),
            weights: self.weights.map(pick),
            precisions: self.precisions.map(pick),
            counts: self.counts.map(pick),
            units: gathered(self.units, &rows),
            grouping: self.grouping,
            numbers: gathered(self.numbers, &rows),
        };
        Subset::new(self.x, rows, columns)
    }

    /// The same labels and weights for other columns.
    pub(crate) fn with_x(self, x: &'a Matrix<'a>) -> Self {
        Self { x, ..self }
    }

    pub(crate) fn with_labels(self, labels: &'a [f64]) -> Self {
        Self { labels, ..self }
    }
}

/// The owner of what [`Pooled`] borrows besides X.
pub(super) struct Columns {
    pub(super) labels: Vec<f64>,
    pub(super) weights: Option<Vec<f64>>,
    pub(super) precisions: Option<Vec<f64>>,
    pub(super) counts: Option<Vec<f64>>,
    pub(super) units: Vec<usize>,
    pub(super) grouping: Grouping,
    pub(super) numbers: Vec<usize>,
}

/// Some of the rows of a matrix.
pub(crate) struct Subset<'a> {
    /// Their places among all rows.
    pub(crate) rows: Vec<usize>,
    whole: &'a Matrix<'a>,
    copy: Option<Matrix<'static>>,
    columns: Columns,
}

impl<'a> Subset<'a> {
    pub(super) fn new(whole: &'a Matrix<'a>, rows: Vec<usize>, columns: Columns) -> Result<Self, FitError> {
        let is_whole = rows.iter().copied().eq(0..whole.n());
        let read_row = |index: usize, row: &mut [f64]| whole.read_row(rows[index], row);
        let copy = || Matrix::from_fn(rows.len(), whole.d(), whole.precision(), read_row);
        Ok(Self {
            copy: (!is_whole).then(copy).transpose()?,
            rows,
            whole,
            columns,
        })
    }

    /// A value for each of these rows, at its place among all `n`. The others get NaN.
    pub(crate) fn scattered(&self, values: &[f64], n: usize) -> Vec<f64> {
        let mut all = vec![f64::NAN; n];
        self.rows.iter().zip(values).for_each(|(&row, &value)| all[row] = value);
        all
    }

    pub(crate) fn samples(&self) -> Pooled<'_> {
        let columns = &self.columns;
        Pooled {
            x: self.copy.as_ref().unwrap_or(self.whole),
            labels: &columns.labels,
            weights: columns.weights.as_deref(),
            precisions: columns.precisions.as_deref(),
            counts: columns.counts.as_deref(),
            units: &columns.units,
            grouping: columns.grouping,
            numbers: &columns.numbers,
        }
    }
}
