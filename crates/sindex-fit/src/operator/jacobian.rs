//! J = [F·X | E]: the scaled X with a factor for each row, and a few more columns. It is never stored.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::traits::RealField;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;
use sindex_model::Design;
use sindex_model::vector::dot;

use crate::error::FitError;
use crate::operator::balance::LEAST_TASK_ENTRIES;
use crate::operator::products::Products;
use crate::operator::scaled::Scaled;
use crate::operator::terms::Terms;
use crate::progress::Progress;
use crate::vector::entrywise;

/// JᵀJ is summed over blocks of this many rows, which are all of J that is held at once.
const BLOCK_ROWS: usize = 512;
/// One task updates this many columns of JᵀJ.
const PANEL_COLUMNS: usize = 128;

/// A precision in which JᵀJ can be summed.
pub(super) trait Float: RealField + Copy {
    fn rounded(value: f64) -> Self;
}

impl Float for f64 {
    fn rounded(value: f64) -> Self {
        value
    }
}

impl Float for f32 {
    fn rounded(value: f64) -> Self {
        value as f32
    }
}

pub(crate) struct Jacobian<'a> {
    pub(crate) x: &'a Scaled<'a>,
    /// The diagonal of F.
    pub(crate) row_factors: Vec<f64>,
    /// E, with a column for each unknown besides θ.
    pub(crate) extra_columns: Vec<Vec<f64>>,
}

impl<'a> Jacobian<'a> {
    /// F·X alone.
    pub(crate) fn of_rows(x: &'a Scaled<'a>, row_factors: Vec<f64>) -> Self {
        Self {
            x,
            row_factors,
            extra_columns: Vec::new(),
        }
    }

    /// Jᵀw, through a `design` of the scaled X.
    pub(crate) fn backward(&self, design: &mut dyn Design, weights: &[f64]) -> Result<Vec<f64>, FitError> {
        let mut product = design.backward(&entrywise(&self.row_factors, weights))?;
        product.extend(self.extra_columns.iter().map(|column| dot(column, weights)));
        Ok(product)
    }

    /// The lower triangle of JᵀJ, summed in the precision `T`.
    pub(super) fn lower_gram<T: Float>(&self, progress: &Progress) -> Result<Mat<T>, FitError> {
        let n = self.x.n();
        let order = self.columns();
        let mut lower = Mat::<T>::zeros(order, order);
        let mut buffer = vec![T::rounded(0.0); BLOCK_ROWS.min(n) * order];

        for first_row in (0..n).step_by(BLOCK_ROWS) {
            progress.check()?;
            let rows = BLOCK_ROWS.min(n - first_row);
            let block = &mut buffer[..rows * order];
            self.read_block(first_row, block);

            add_block(&mut lower, MatRef::from_column_major_slice(block, order, rows));
        }
        Ok(lower)
    }

    /// Σᵢ vᵢ·(A·Jᵢ)² entry by entry, over the rows Jᵢ. The first rows of A = `readings` are (JᵀJ)⁻¹, and vᵢ is
    /// `variance` of i and the leverage of Jᵢ. Row i stands for `count` of i observations.
    pub(crate) fn sandwich(
        &self,
        readings: &Mat<f64>,
        variance: impl Fn(usize, f64) -> f64 + Sync,
        count: impl Fn(usize) -> f64 + Sync,
        progress: &Progress,
    ) -> Result<Vec<Terms>, FitError> {
        let (n, order) = (self.x.n(), self.columns());
        let sum_block = |first_row: usize| {
            progress.check()?;
            let rows = BLOCK_ROWS.min(n - first_row);
            let mut block = vec![0.0; rows * order];
            self.read_block(first_row, &mut block);

            let mut influences = Mat::<f64>::zeros(readings.nrows(), rows);
            let transposed = MatRef::from_column_major_slice(&block, order, rows);
            matmul(influences.as_mut(), Accum::Replace, readings, transposed, 1.0, Par::Seq);

            let mut sums = vec![Terms::default(); readings.nrows()];
            for (index, row) in block.chunks(order).enumerate() {
                let influence = influences.col_as_slice(index);
                let variance = variance(first_row + index, dot(&influence[..order], row));
                let count = count(first_row + index);
                for (sum, entry) in sums.iter_mut().zip(influence) {
                    sum.add(variance * entry * entry, count);
                }
            }
            Ok(sums)
        };
        let blocks = (0..n).into_par_iter().step_by(BLOCK_ROWS).map(sum_block);

        let mut total = vec![Terms::default(); readings.nrows()];
        for sums in blocks.collect::<Result<Vec<_>, FitError>>()? {
            total.iter_mut().zip(sums).for_each(|(total, sum)| total.merge(sum));
        }
        Ok(total)
    }

    fn columns(&self) -> usize {
        self.x.d() + self.extra_columns.len()
    }

    /// Fills `block` with rows of J, one after another.
    fn read_block<T: Float>(&self, first_row: usize, block: &mut [T]) {
        let columns = self.columns();
        let rows = block.par_chunks_mut(columns).enumerate();
        rows.with_min_len(LEAST_TASK_ENTRIES / columns).for_each_init(
            || vec![0.0; columns],
            |unrounded, (index, row)| {
                self.read_row(first_row + index, unrounded);
                for (entry, value) in row.iter_mut().zip(unrounded) {
                    *entry = T::rounded(*value);
                }
            },
        );
    }

    pub(crate) fn read_row(&self, index: usize, row: &mut [f64]) {
        let (of_theta, of_extras) = row.split_at_mut(self.x.d());
        self.x.read_row(index, self.row_factors[index], of_theta);
        for (entry, column) in of_extras.iter_mut().zip(&self.extra_columns) {
            *entry = column[index];
        }
    }
}

/// The lower triangle of X·Xᵀ, from a copy of X.
pub(super) fn lower_gram_of_rows(x: &Scaled, progress: &Progress) -> Result<Mat<f64>, FitError> {
    let mut entries = vec![0.0; x.n() * x.d()];
    Jacobian::of_rows(x, vec![1.0; x.n()]).read_block(0, &mut entries);
    let rows = MatRef::from_row_major_slice(&entries, x.n(), x.d());

    let mut lower = Mat::<f64>::zeros(x.n(), x.n());
    for first_column in (0..x.d()).step_by(BLOCK_ROWS) {
        progress.check()?;
        add_block(
            &mut lower,
            rows.subcols(first_column, BLOCK_ROWS.min(x.d() - first_column)),
        );
    }
    Ok(lower)
}

/// Adds the lower triangle of BᵀB to `lower`. `transposed` is Bᵀ.
fn add_block<T: Float>(lower: &mut Mat<T>, transposed: MatRef<T>) {
    let panels = lower.par_col_chunks_mut(PANEL_COLUMNS).enumerate().with_max_len(1);
    panels.for_each(|(index, panel)| add_to_panel(panel, index * PANEL_COLUMNS, transposed));
}

/// Adds the lower triangle of BᵀB to `panel`, which holds the columns from `first_column` on. `transposed` is Bᵀ.
fn add_to_panel<T: Float>(panel: MatMut<T>, first_column: usize, transposed: MatRef<T>) {
    let width = panel.ncols();
    let height = panel.nrows() - first_column;
    let (on_diagonal, below_diagonal) = panel.subrows_mut(first_column, height).split_at_row_mut(width);
    let (own_columns, later_columns) = transposed.subrows(first_column, height).split_at_row(width);

    let right = own_columns.transpose();
    let one = T::rounded(1.0);
    triangular::matmul(
        on_diagonal,
        BlockStructure::TriangularLower,
        Accum::Add,
        own_columns,
        BlockStructure::Rectangular,
        right,
        BlockStructure::Rectangular,
        one,
        Par::Seq,
    );
    matmul(below_diagonal, Accum::Add, later_columns, right, one, Par::Seq);
}
