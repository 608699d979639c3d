//! A matrix of its own, for work that changes the basis of X's columns.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;
use sindex_model::ModelError;
use sindex_model::vector::{axpy, dot};
use sindex_spectral::Symmetric;

use crate::error::FitError;
use crate::operator::balance::LEAST_TASK_ENTRIES;
use crate::operator::gram::RANK_TOLERANCE;
use crate::vector::times;

/// Products of matrices take so many rows at a time, which stay in the processor's second cache.
const BLOCK_ROWS: usize = 256;

/// n × d, row by row. It may have no rows or no columns.
pub(crate) struct Dense {
    n: usize,
    d: usize,
    entries: Vec<f64>,
}

impl Dense {
    /// `fill(index, row)` gets a row of zeros.
    pub(crate) fn from_fn(n: usize, d: usize, mut fill: impl FnMut(usize, &mut [f64])) -> Result<Self, FitError> {
        let mut entries = Vec::new();
        let refused = ModelError::OutOfMemory { rows: n, columns: d };
        entries.try_reserve_exact(n * d).map_err(|_| refused)?;
        entries.resize(n * d, 0.0);

        let mut matrix = Self { n, d, entries };
        (0..n).for_each(|index| fill(index, matrix.row_mut(index)));
        Ok(matrix)
    }

    pub(crate) fn n(&self) -> usize {
        self.n
    }

    pub(crate) fn d(&self) -> usize {
        self.d
    }

    pub(crate) fn row(&self, index: usize) -> &[f64] {
        &self.entries[index * self.d..][..self.d]
    }

    pub(crate) fn row_mut(&mut self, index: usize) -> &mut [f64] {
        &mut self.entries[index * self.d..][..self.d]
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &[f64]> {
        (0..self.n).map(|index| self.row(index))
    }

    /// A·v.
    pub(crate) fn forward(&self, v: &[f64]) -> Vec<f64> {
        self.rows().map(|row| dot(row, v)).collect()
    }

    /// Aᵀw.
    pub(crate) fn backward(&self, weights: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; self.d];
        for (row, &weight) in self.rows().zip(weights) {
            axpy(weight, row, &mut product);
        }
        product
    }

    /// Σᵢ wᵢ·Aᵢⱼ² for each column j, over the rows that have a weight.
    pub(crate) fn weighted_squares(&self, weights: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.d];
        for (row, weight) in self.rows().zip(weights) {
            sums.iter_mut()
                .zip(row)
                .for_each(|(sum, entry)| *sum += weight * entry * entry);
        }
        sums
    }

    pub(crate) fn scale_columns(&mut self, factors: &[f64]) {
        for row in self.entries.chunks_mut(self.d.max(1)) {
            row.iter_mut().zip(factors).for_each(|(entry, factor)| *entry *= factor);
        }
    }

    pub(crate) fn transposed(&self) -> Result<Self, FitError> {
        let mut other = Self::from_fn(self.d, self.n, |_, _| ())?;
        let own = MatRef::from_row_major_slice(&self.entries, self.n, self.d);
        MatMut::from_column_major_slice_mut(&mut other.entries, self.n, self.d).copy_from(own);
        Ok(other)
    }

    /// Σ wᵢaᵢaᵢᵀ over the rows and weights that `terms` lists.
    pub(crate) fn gram(&self, terms: impl IntoIterator<Item = (usize, f64)>) -> Symmetric {
        let mut lower = Mat::<f64>::zeros(self.d, self.d);
        let (mut plain, mut weighted) = (Vec::new(), Vec::new());
        let mut terms = terms.into_iter().peekable();

        while terms.peek().is_some() && self.d > 0 {
            plain.clear();
            weighted.clear();
            for (index, weight) in terms.by_ref().take(BLOCK_ROWS) {
                plain.extend_from_slice(self.row(index));
                weighted.extend(self.row(index).iter().map(|entry| weight * entry));
            }

            let block = |entries| MatRef::from_row_major_slice(entries, plain.len() / self.d, self.d);
            triangular::matmul(
                lower.as_mut(),
                BlockStructure::TriangularLower,
                Accum::Add,
                block(&weighted).transpose(),
                BlockStructure::Rectangular,
                block(&plain),
                BlockStructure::Rectangular,
                1.0,
                Par::Seq,
            );
        }
        Symmetric::from_fn(self.d, |row, column| lower[(row, column)])
    }

    /// Σ wᵢaᵢaᵢᵀ over all rows.
    pub(crate) fn weighted_gram(&self, weights: &[f64]) -> Symmetric {
        self.gram(weights.iter().copied().enumerate())
    }

    /// A·Bᵀ in the same memory: each row becomes its products with the rows of `basis`, which are no more than d.
    pub(crate) fn in_basis(mut self, basis: &Dense) -> Self {
        let width = basis.n;
        let right = MatRef::from_row_major_slice(&basis.entries, width, self.d).transpose();
        let block_length = BLOCK_ROWS * self.d.max(1);

        let blocks = self.entries.par_chunks_mut(block_length);
        let blocks = blocks.with_min_len(LEAST_TASK_ENTRIES / block_length);
        blocks.for_each_init(Vec::new, |given, block| {
            let rows = block.len() / self.d;
            block.clone_into(given);
            let target = MatMut::from_column_major_slice_mut(&mut block[..rows * width], width, rows).transpose_mut();
            let left = MatRef::from_row_major_slice(given, rows, self.d);
            matmul(target, Accum::Replace, left, right, 1.0, Par::Seq);
        });

        // Each product lies at the start of its block, so narrower rows leave gaps to close.
        for first in (0..self.n).step_by(BLOCK_ROWS).filter(|_| width < self.d) {
            let (start, length) = (first * self.d, BLOCK_ROWS.min(self.n - first) * width);
            self.entries.copy_within(start..start + length, first * width);
        }
        self.entries.truncate(self.n * width);
        Self { d: width, ..self }
    }

    /// The matrix with these vectors of length `d` as its rows.
    pub(crate) fn of_rows(d: usize, rows: &[Vec<f64>]) -> Result<Self, FitError> {
        Self::from_fn(rows.len(), d, |index, row| row.copy_from_slice(&rows[index]))
    }

    /// The rows of a W with W·G·Wᵀ = I, for the Gram matrix G of `d` columns. Dependent directions are left out.
    pub(crate) fn whitening(d: usize, gram: &Symmetric) -> Result<Self, FitError> {
        let pairs = gram.values_with_vectors()?;
        let largest = pairs.first().map_or(0.0, |(value, _)| *value);

        let kept = pairs.iter().filter(|(value, _)| *value > RANK_TOLERANCE * largest);
        let scaled = |(value, vector): &(f64, Vec<f64>)| times(vector, value.sqrt().recip());
        Self::of_rows(d, &kept.map(scaled).collect::<Vec<_>>())
    }

    /// G⁺v, if this is the whitening of G.
    pub(crate) fn solve(&self, v: &[f64]) -> Vec<f64> {
        self.backward(&self.forward(v))
    }
}
