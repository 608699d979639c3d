//! Rows that are equal in everything, as one row with a count. So counts and rows that are written out are the same.

use std::collections::HashSet;

use super::given::CheckedRows;
use super::partition::Partition;

/// The rows of one list of labels.
pub(crate) struct Pool<'a> {
    /// Rows with the same x.
    pub(crate) points: &'a Partition,
    /// The caller's groups.
    pub(crate) groups: &'a Partition,
    /// Rows that are equal in everything. The first stands for all.
    pub(crate) copies: Partition,
    /// What each row counts for in the loss, with 1 for the most, and 0 for one that another stands for.
    pub(crate) weights: Vec<f64>,
    /// How many rows each stands for.
    pub(crate) counts: Vec<f64>,
    /// Whether some x comes with two labels. If none does, a row that repeats is a mere copy, and tells nothing new.
    has_replicates: bool,
}

impl<'a> Pool<'a> {
    /// `gains` are the lengths of the rows, which tell a row from a multiple of itself.
    pub(crate) fn new(rows: &'a CheckedRows, points: &'a Partition, gains: &[f64], labels: &[f64]) -> Self {
        let n = labels.len();
        let groups = &rows.groups;

        // Rows that are the same may differ in length by rounding.
        let x_of = |row: usize| (points.of(row), (gains[row] as f32).to_bits());
        let label_of = |row: usize| (x_of(row), (labels[row] + 0.0).to_bits());
        let group_of = |row: usize| groups.joins_rows().then(|| groups.of(row));
        // Where every x differs, there is nothing to look for.
        let repeated = if points.joins_rows() { 0..n } else { 0..0 };

        let all_of = |row: usize| (label_of(row), rows.precision(row).to_bits(), group_of(row));
        let copies = Partition::of_keys(
            repeated
                .clone()
                .map(|row| rows.is_used(row).then(|| all_of(row)).ok_or(row)),
        );
        let mut counts = vec![0.0; n];
        (0..n).for_each(|row| counts[copies.of(row)] += rows.count(row));

        let used = repeated.filter(|&row| rows.is_used(row));
        let distinct_labels = used.clone().map(label_of).collect::<HashSet<_>>().len();
        let has_replicates = distinct_labels > used.map(x_of).collect::<HashSet<_>>().len();

        let mut weights: Vec<f64> = (0..n).map(|row| rows.precision(row) * counts[row]).collect();
        let largest = weights.iter().copied().fold(0.0, f64::max);
        weights.iter_mut().for_each(|weight| *weight /= largest);
        Self {
            points,
            groups,
            copies,
            weights,
            counts,
            has_replicates,
        }
    }

    /// How many independent labels the row stands for.
    pub(crate) fn observations(&self, row: usize) -> f64 {
        if self.has_replicates { self.counts[row] } else { 1.0 }
    }

    /// These rows, which are in order, and those that they stand for.
    pub(crate) fn with_copies(&self, rows: &[usize]) -> Vec<usize> {
        let all = 0..self.weights.len();
        all.filter(|&row| rows.binary_search(&self.copies.of(row)).is_ok())
            .collect()
    }
}
