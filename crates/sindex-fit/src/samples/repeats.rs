//! Which rows have the same x, and which are tied together by that and by their groups.

use std::collections::HashMap;

use rayon::prelude::*;
use sindex_model::Matrix;

/// The `rows` in the lexicographic order of their x, which no positive scale or shift of a column changes.
pub(super) struct Points {
    ordered: Vec<usize>,
    /// Whether each has another x than the one before it.
    is_new: Vec<bool>,
}

impl Points {
    /// It reads a column only for the rows that tie in all before it.
    pub(super) fn new(x: &Matrix, rows: Vec<usize>) -> Self {
        let mut keyed: Vec<(f64, usize)> = rows.into_iter().map(|row| (0.0, row)).collect();
        let mut is_new = vec![false; keyed.len()];

        let mut ties = vec![(0..keyed.len(), 0)];
        while let Some((range, column)) = ties.pop() {
            let run = &mut keyed[range.clone()];
            // Adding 0 turns −0 into 0.
            run.iter_mut().for_each(|(key, row)| *key = x.entry(*row, column) + 0.0);
            run.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

            let mut start = range.start;
            for equal in run.chunk_by(|a, b| a.0 == b.0) {
                is_new[start] = true;
                if equal.len() > 1 && column + 1 < x.d() {
                    ties.push((start..start + equal.len(), column + 1));
                }
                start += equal.len();
            }
        }
        Self {
            ordered: keyed.into_iter().map(|(_, row)| row).collect(),
            is_new,
        }
    }

    /// Each row in order, with the number of its x from 0.
    pub(super) fn numbered(&self) -> impl Iterator<Item = (usize, usize)> {
        let mut points = 0;
        self.ordered.iter().zip(&self.is_new).map(move |(&row, &is_new)| {
            points += usize::from(is_new);
            (row, points - 1)
        })
    }
}

/// A number for each of `keys`, from 0 in the order of their first appearance.
pub(super) fn renumbered(keys: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut numbers = HashMap::new();
    let number = |key: usize| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    };
    keys.map(number).collect()
}

/// The `groups`, numbered from 0, with those joined that share one of the `points`, which are in order.
pub(super) fn joined(groups: &[usize], points: &[usize]) -> Vec<usize> {
    let mut parents: Vec<usize> = (0..groups.len()).collect();
    for row in (1..groups.len()).filter(|&row| points[row] == points[row - 1]) {
        let (one, other) = (root(&mut parents, groups[row]), root(&mut parents, groups[row - 1]));
        parents[one] = other;
    }
    renumbered(groups.iter().map(|&group| root(&mut parents, group)))
}

/// The group that stands for all that are joined with this one. It halves the path on its way.
fn root(parents: &mut [usize], mut group: usize) -> usize {
    while parents[group] != group {
        parents[group] = parents[parents[group]];
        group = parents[group];
    }
    group
}
