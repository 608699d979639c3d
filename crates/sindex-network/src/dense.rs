//! A matrix with a row for each neuron, index or coordinate.

use std::ops::{Index, IndexMut};

/// Running sums of a dot product: enough to fill the vector registers of every processor alike.
const LANES: usize = 16;
/// The columns of a product whose sums stay in registers.
const STRIP: usize = 32;

/// A small matrix, stored row by row.
///
/// Its methods run in inner loops and check no shapes. As with a slice, a place outside the matrix may panic.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Dense {
    rows: usize,
    columns: usize,
    entries: Vec<f64>,
}

impl Dense {
    /// All zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let entries = vec![0.0; rows * columns];
        Self { rows, columns, entries }
    }

    /// With `entry(row, column)` in each place.
    pub fn from_fn(rows: usize, columns: usize, mut entry: impl FnMut(usize, usize) -> f64) -> Self {
        let mut entries = Vec::with_capacity(rows * columns);
        for row in 0..rows {
            entries.extend((0..columns).map(|column| entry(row, column)));
        }
        Self { rows, columns, entries }
    }

    /// The identity.
    pub fn identity(order: usize) -> Self {
        Self::from_fn(order, order, |row, column| f64::from(row == column))
    }

    /// The first entries of `entries`, row after row. Missing ones are 0.
    pub fn from_slice(rows: usize, columns: usize, entries: &[f64]) -> Self {
        let mut entries = entries[..entries.len().min(rows * columns)].to_vec();
        entries.resize(rows * columns, 0.0);
        Self { rows, columns, entries }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// All entries, row after row.
    pub fn entries(&self) -> &[f64] {
        &self.entries
    }

    /// The same, to be changed.
    pub fn entries_mut(&mut self) -> &mut [f64] {
        &mut self.entries
    }

    /// One row.
    pub fn row(&self, row: usize) -> &[f64] {
        &self.entries[row * self.columns..][..self.columns]
    }

    /// The same, to be changed.
    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.entries[row * self.columns..][..self.columns]
    }

    /// Two rows, of which `first` comes before `second`.
    pub(crate) fn two_rows_mut(&mut self, first: usize, second: usize) -> (&mut [f64], &mut [f64]) {
        let (before, after) = self.entries.split_at_mut(second * self.columns);
        (
            &mut before[first * self.columns..][..self.columns],
            &mut after[..self.columns],
        )
    }

    /// A list of its rows.
    pub fn to_rows(&self) -> Vec<Vec<f64>> {
        (0..self.rows).map(|row| self.row(row).to_vec()).collect()
    }

    /// Aᵀ.
    pub fn transposed(&self) -> Self {
        Self::from_fn(self.columns, self.rows, |row, column| self[(column, row)])
    }

    /// A·Bᵀ.
    pub fn times_transposed(&self, other: &Self) -> Self {
        Self::from_fn(self.rows, other.rows, |row, column| {
            dot(self.row(row), other.row(column))
        })
    }

    /// A·Aᵀ.
    pub fn gram(&self) -> Self {
        let mut gram = Self::zeros(self.rows, self.rows);
        for row in 0..self.rows {
            for column in 0..=row {
                let product = dot(self.row(row), self.row(column));
                (gram[(row, column)], gram[(column, row)]) = (product, product);
            }
        }
        gram
    }

    /// A·B.
    pub fn times(&self, other: &Self) -> Self {
        let mut product = Self::zeros(self.rows, other.columns);
        product.add_product(1.0, self, other);
        product
    }

    /// Adds factor·A·B. B may have more rows than A has columns.
    pub fn add_product(&mut self, factor: f64, a: &Self, b: &Self) {
        let in_strips = self.columns.min(b.columns) / STRIP * STRIP;
        let mut strip = Vec::new();
        for first in (0..in_strips).step_by(STRIP) {
            // Copied, since long rows of B would all fall on the same lines of the cache.
            strip.clear();
            strip.extend((0..a.columns).flat_map(|inner| b.row(inner)[first..].first_chunk::<STRIP>()));
            for row in 0..self.rows {
                if let Some(sums) = self.row_mut(row)[first..].first_chunk_mut() {
                    add_strips(factor, a.row(row), &strip, sums);
                }
            }
        }

        for row in (0..self.rows).filter(|_| in_strips < b.columns) {
            for (inner, &entry) in a.row(row).iter().enumerate().filter(|(_, entry)| **entry != 0.0) {
                let rest = &mut self.row_mut(row)[in_strips..];
                axpy(factor * entry, &b.row(inner)[in_strips..], rest);
            }
        }
    }

    /// Adds factor·A.
    pub fn add(&mut self, factor: f64, other: &Self) {
        axpy(factor, &other.entries, &mut self.entries);
    }

    /// Σⱼ weightⱼ·rowⱼ.
    pub fn weighted_sum(&self, weights: &[f64]) -> Vec<f64> {
        let mut sum = vec![0.0; self.columns];
        for (row, &weight) in weights.iter().enumerate() {
            axpy(weight, self.row(row), &mut sum);
        }
        sum
    }

    /// A·v.
    pub fn times_vector(&self, vector: &[f64]) -> Vec<f64> {
        (0..self.rows).map(|row| dot(self.row(row), vector)).collect()
    }

    /// Multiplies each column by its factor.
    pub fn scale_columns(&mut self, factors: &[f64]) {
        for row in 0..self.rows {
            self.row_mut(row)
                .iter_mut()
                .zip(factors)
                .for_each(|(entry, factor)| *entry *= factor);
        }
    }
}

impl Index<(usize, usize)> for Dense {
    type Output = f64;

    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.entries[row * self.columns + column]
    }
}

impl IndexMut<(usize, usize)> for Dense {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.entries[row * self.columns + column]
    }
}

/// The bound makes the closure itself what is inlined. Without it that is a shim, which may stay a scalar call.
#[inline(always)]
pub(crate) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let ((a, a_tail), (b, b_tail)) = (a[..length].as_chunks::<LANES>(), b[..length].as_chunks::<LANES>());
    let tail: f64 = a_tail.iter().zip(b_tail).map(|(a, b)| a * b).sum();

    let sums = vectorized(
        #[inline(always)]
        || {
            let mut sums = [0.0; LANES];
            for (a, b) in a.iter().zip(b) {
                (0..LANES).for_each(|lane| sums[lane] += a[lane] * b[lane]);
            }
            sums
        },
    );
    tail + sums.iter().sum::<f64>()
}

/// Adds factor·Σ weightᵢ·stripᵢ.
fn add_strips(factor: f64, weights: &[f64], strips: &[[f64; STRIP]], total: &mut [f64; STRIP]) {
    vectorized(
        #[inline(always)]
        || {
            let mut sums = *total;
            for (&weight, strip) in weights.iter().zip(strips) {
                if weight != 0.0 {
                    (0..STRIP).for_each(|lane| sums[lane] += factor * weight * strip[lane]);
                }
            }
            *total = sums;
        },
    );
}

pub(crate) fn axpy(factor: f64, x: &[f64], y: &mut [f64]) {
    vectorized(
        #[inline(always)]
        || y.iter_mut().zip(x).for_each(|(y, x)| *y += factor * x),
    );
}
