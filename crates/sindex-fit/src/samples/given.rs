//! The rows as a caller gives them.

use sindex_model::{Matrix, ModelError};

use crate::error::{FitError, check_column};
use crate::observation::family::Family;

/// X with its labels, and perhaps a weight, a count, a group and a number for each row.
#[derive(Debug, Clone, Copy)]
pub struct Samples<'a> {
    pub(crate) x: &'a Matrix<'a>,
    pub(super) labels: &'a [f64],
    pub(super) weights: Option<&'a [f64]>,
    pub(super) counts: Option<&'a [f64]>,
    pub(super) groups: Option<&'a [usize]>,
    numbers: Option<&'a [usize]>,
}

impl<'a> Samples<'a> {
    /// Rows of equal weight, numbered from 1.
    pub fn new(x: &'a Matrix<'a>, labels: &'a [f64]) -> Self {
        Self {
            x,
            labels,
            weights: None,
            counts: None,
            groups: None,
            numbers: None,
        }
    }

    /// How precise each label is: 1 over its variance, the trials of a share, or the exposure of a rate. Whole weights
    /// of labels that are all 0 or 1 are counts. Rows of weight 0 are left out.
    pub fn with_weights(self, weights: &'a [f64]) -> Self {
        Self {
            weights: Some(weights),
            ..self
        }
    }

    /// How many times each row was seen. The fit is that of the rows written out. Counts that are not all whole numbers
    /// act as weights.
    pub fn with_counts(self, counts: &'a [f64]) -> Self {
        Self {
            counts: Some(counts),
            ..self
        }
    }

    /// Rows with the same number here belong together: they share a fold, and the errors allow for it.
    pub fn with_groups(self, groups: &'a [usize]) -> Self {
        Self {
            groups: Some(groups),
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

    pub(super) fn number_of(&self, row: usize) -> usize {
        self.numbers.map_or(row + 1, |numbers| numbers[row])
    }

    /// Refuses what can be refused without reading X.
    pub(crate) fn check(&self, family: Family) -> Result<(), FitError> {
        let n = self.x.n();
        ModelError::check_length("y", self.labels.len(), n)?;
        ModelError::check_length("the row numbers", self.numbers.map_or(n, <[usize]>::len), n)?;
        ModelError::check_length("the groups", self.groups.map_or(n, <[usize]>::len), n)?;
        check_column("y", self.labels)?;
        self.check_range("y", self.labels, |label| family.objection_to(label))?;

        for (name, column, objection, values) in [
            (
                "the weights",
                "the column of weights",
                "weights cannot be negative",
                self.weights,
            ),
            (
                "the counts",
                "the column of counts",
                "counts cannot be negative",
                self.counts,
            ),
        ] {
            let Some(values) = values else { continue };
            ModelError::check_length(name, values.len(), n)?;
            check_column(column, values)?;
            self.check_range(column, values, |value| (value < 0.0).then_some(objection))?;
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
}
