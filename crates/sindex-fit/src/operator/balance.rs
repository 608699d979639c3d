//! Finds diagonal R and C that give all rows of R·X·C one length, and each column a mean square of 1.

use rayon::prelude::*;
use sindex_model::Matrix;
use sindex_model::vector::{axpy, dot};

use crate::error::{FitError, check_entries};
use crate::vector::LEAST_SUM_OF_SQUARES;

/// How often the rows and then the columns are rescaled. Each round reads X once.
const ROUNDS: usize = 2;
/// Sums over rows are cut into this many parts, whatever the threads, so that their rounding is always the same.
const PARTS: usize = 8;
/// A task with fewer entries of X than this costs more to hand to a thread than to do.
pub(super) const LEAST_TASK_ENTRIES: usize = 1 << 16;
/// The square of the limit on values: a column whose sum of squares is smaller holds no bad value.
const SAFE_SUM_OF_SQUARES: f64 = 1e200;

/// The diagonals of R and C. A row or column of zeros has the scale 0.
pub(super) struct Scales {
    pub(super) rows: Vec<f64>,
    pub(super) columns: Vec<f64>,
}

/// Sinkhorn's iteration on the squared entries. It also refuses an X with a bad value.
pub(super) fn balance(x: &Matrix) -> Result<Scales, FitError> {
    let column_squares_from = |sums: &[f64]| -> Vec<f64> { sums.iter().map(|&sum| inverse_mean(sum, x.n())).collect() };

    let mut row_squares = vec![1.0; x.n()];
    let sums = weighted_column_sums(x, &mut row_squares, |_| 1.0);
    if !sums.iter().all(|&sum| sum < SAFE_SUM_OF_SQUARES) {
        check_entries(x, 0..x.n())?;
    }
    let mut column_squares = column_squares_from(&sums);

    for _ in 0..ROUNDS {
        let row_square = |squares: &[f64]| inverse_mean(dot(squares, &column_squares), x.d());
        let sums = weighted_column_sums(x, &mut row_squares, row_square);
        column_squares = column_squares_from(&sums);
    }

    Ok(Scales {
        rows: row_squares.into_iter().map(f64::sqrt).collect(),
        columns: column_squares.into_iter().map(f64::sqrt).collect(),
    })
}

/// The factor that gives `count` squares with this `sum` a mean of 1; 0 if they vanish.
fn inverse_mean(sum: f64, count: usize) -> f64 {
    if sum > LEAST_SUM_OF_SQUARES {
        count as f64 / sum
    } else {
        0.0
    }
}

/// Σᵢ wᵢ·xᵢⱼ² for each column j. `weigh` gives wᵢ from the squared entries of row i, and `weights` receives it.
fn weighted_column_sums(x: &Matrix, weights: &mut [f64], weigh: impl Fn(&[f64]) -> f64 + Sync) -> Vec<f64> {
    let rows_per_part = x.n().div_ceil(PARTS).max(LEAST_TASK_ENTRIES / x.d());
    let sum_part = |(part, weights): (usize, &mut [f64])| {
        let mut squares = vec![0.0; x.d()];
        let mut sums = vec![0.0; x.d()];
        for (index, weight) in weights.iter_mut().enumerate() {
            x.read_row(part * rows_per_part + index, &mut squares);
            for entry in &mut squares {
                *entry *= *entry;
            }
            *weight = weigh(&squares);
            axpy(*weight, &squares, &mut sums);
        }
        sums
    };
    let parts: Vec<Vec<f64>> = weights
        .par_chunks_mut(rows_per_part)
        .enumerate()
        .map(sum_part)
        .collect();

    let mut total = vec![0.0; x.d()];
    for part in &parts {
        axpy(1.0, part, &mut total);
    }
    total
}
