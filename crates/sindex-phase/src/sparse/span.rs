//! A column that could stand in for one of the support.

use rayon::prelude::*;

use super::selection::Columns;
use crate::vector::Complex;

/// A column is a combination of others if they leave less than this share of its length.
const DEPENDENT_SHARE: f64 = 1e-6;

/// The first column outside the `support` that is a combination of those in it, on these `rows`.
pub(super) fn column_in_span(columns: &Columns, support: &[usize], rows: &[usize]) -> Option<usize> {
    let mut basis: Vec<Vec<Complex>> = Vec::new();
    let on_rows = |entry: usize| Vec::from_iter(rows.iter().map(|&row| columns[entry][row]));
    for &entry in support {
        let rest = outside(&basis, outside(&basis, on_rows(entry)));
        let size = length(&rest).max(f64::MIN_POSITIVE);
        basis.push(rest.iter().map(|entry| entry / size).collect());
    }

    let is_in_span = |&entry: &usize| {
        let column = on_rows(entry);
        let least = DEPENDENT_SHARE * length(&column);
        support.binary_search(&entry).is_err() && length(&outside(&basis, column)) < least
    };
    (0..columns.len()).into_par_iter().find_first(is_in_span)
}

/// `column` without its parts along an orthonormal `basis`.
fn outside(basis: &[Vec<Complex>], mut column: Vec<Complex>) -> Vec<Complex> {
    for axis in basis {
        let along: Complex = axis.iter().zip(&column).map(|(a, x)| a.conj() * x).sum();
        column.iter_mut().zip(axis).for_each(|(x, a)| *x -= along * a);
    }
    column
}

fn length(column: &[Complex]) -> f64 {
    sindex_model::vector::norm(bytemuck::cast_slice(column))
}
