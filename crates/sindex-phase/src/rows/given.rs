//! What the caller says of the rows.

use sindex_model::ModelError;

use super::partition::Partition;
use crate::error::{PhaseError, check_each, check_finite};

/// What the detector shows without light. It is subtracted from the labels, and the level of saturation includes it.
#[derive(Debug, Clone, Copy)]
pub enum Dark<'a> {
    /// A level for each row, as for the pixels of frames.
    OfRows(&'a [f64]),
    /// A level for each list of labels, as for the pixels behind a transmission matrix.
    OfLists(&'a [f64]),
}

/// A weight, a count, a group and a dark level for each row, any of which may be left out.
///
/// A row of weight or count 0 is left out, and its labels may be NaN.
#[derive(Debug, Clone, Copy, Default)]
pub struct Rows<'a> {
    weights: Option<&'a [f64]>,
    counts: Option<&'a [f64]>,
    groups: Option<&'a [usize]>,
    dark: Option<Dark<'a>>,
}

impl<'a> Rows<'a> {
    /// Rows that are all alike.
    pub fn new() -> Self {
        Self::default()
    }

    /// Each label has a variance in proportion to 1 over its weight.
    pub fn with_weights(mut self, weights: &'a [f64]) -> Self {
        self.weights = Some(weights);
        self
    }

    /// Each row was seen so many times. Counts that are not whole act as weights.
    pub fn with_counts(mut self, counts: &'a [f64]) -> Self {
        self.counts = Some(counts);
        self
    }

    /// Rows with the same number here may share their noise. They are held out together, and the error allows for it.
    pub fn with_groups(mut self, groups: &'a [usize]) -> Self {
        self.groups = Some(groups);
        self
    }

    /// The labels were recorded on top of these levels.
    pub fn with_dark(mut self, dark: Dark<'a>) -> Self {
        self.dark = Some(dark);
        self
    }

    /// For so many `lists` of `n` labels.
    pub(crate) fn checked(self, n: usize, lists: usize) -> Result<CheckedRows<'a>, PhaseError> {
        if let Some(dark) = self.dark {
            let (levels, expected) = match dark {
                Dark::OfRows(levels) => (levels, n),
                Dark::OfLists(levels) => (levels, lists),
            };
            ModelError::check_length("the dark level", levels.len(), expected)?;
            check_finite("the dark level", levels.iter().copied())?;
        }
        for (what, factors) in [("weights", self.weights), ("counts", self.counts)] {
            let Some(factors) = factors else { continue };
            ModelError::check_length(what, factors.len(), n)?;
            check_finite(what, factors.iter().copied())?;
            check_each(
                what,
                factors.iter().copied(),
                |factor| factor >= 0.0,
                "these cannot be negative",
            )?;
        }
        ModelError::check_length("groups", self.groups.map_or(n, <[usize]>::len), n)?;

        let rows = CheckedRows {
            given: self,
            are_counts_whole: self.counts.into_iter().flatten().all(|count| count.fract() == 0.0),
            groups: Partition::of_keys(self.groups.into_iter().flatten()),
        };
        if !(0..n).any(|row| rows.is_used(row)) {
            return Err(PhaseError::ZeroWeights);
        }
        Ok(rows)
    }
}

/// [`Rows`] that go with their X.
pub(crate) struct CheckedRows<'a> {
    given: Rows<'a>,
    are_counts_whole: bool,
    pub(crate) groups: Partition,
}

impl<'a> CheckedRows<'a> {
    pub(crate) fn dark(&self) -> Option<Dark<'a>> {
        self.given.dark
    }

    /// Of one label.
    pub(crate) fn precision(&self, row: usize) -> f64 {
        let fractions = self.given.counts.filter(|_| !self.are_counts_whole);
        self.given
            .weights
            .iter()
            .chain(&fractions)
            .map(|factors| factors[row])
            .product()
    }

    /// A whole number.
    pub(crate) fn count(&self, row: usize) -> f64 {
        let counts = self.given.counts.filter(|_| self.are_counts_whole);
        counts.map_or(1.0, |counts| counts[row])
    }

    pub(crate) fn is_used(&self, row: usize) -> bool {
        self.precision(row) * self.count(row) > 0.0
    }

    /// Whether the precisions of the first `n` rows differ, and so say how noisy each is.
    pub(crate) fn state_noise(&self, n: usize) -> bool {
        let mut precisions = (0..n).filter(|&row| self.is_used(row)).map(|row| self.precision(row));
        let first = precisions.next();
        precisions.any(|precision| Some(precision) != first)
    }
}
