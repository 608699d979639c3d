//! The inverse of a Gram matrix, as (JᵀJ)⁺ = W·Wᵀ, where J·W has orthonormal columns.
//!
//! With S·JᵀJ·S = L·Lᵀ, W = S·L⁻ᵀ. With S·JᵀJ·S = V·Λ·Vᵀ, W = S·V·Λ^(−1/2), which has as many columns as J has rank.

use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Accum, Mat, Par};
use rayon::prelude::*;
use sindex_model::ModelError;
use sindex_model::vector::{axpy, dot, normalize};
use sindex_spectral::{Eigenpair, SymmetricOperator};

use crate::vector::entrywise;

/// One task finds this many columns of L⁻¹.
const PANEL_COLUMNS: usize = 64;

/// A factorisation of S·JᵀJ·S, the Gram matrix with unit diagonal.
pub(super) enum Factorisation {
    /// L, for a matrix that clearly has full rank.
    Cholesky(Mat<f64>),
    /// The eigenpairs that do not count as zero.
    Eigenpairs(Vec<Eigenpair>),
    /// The matrix is taken as I.
    Identity,
}

pub(crate) struct Inverse {
    factorisation: Factorisation,
    /// S.
    scales: Vec<f64>,
}

impl Inverse {
    pub(super) fn new(factorisation: Factorisation, scales: Vec<f64>) -> Self {
        Self { factorisation, scales }
    }

    /// A stand-in for `d` columns of `n` rows and mean square 1, which ignores their correlations.
    pub(super) fn of_uncorrelated(n: usize, d: usize) -> Self {
        Self::new(Factorisation::Identity, vec![(n as f64).sqrt().recip(); d])
    }

    /// The same to steer by. A Cholesky factor is rounded, which halves what each solve reads.
    pub(crate) fn rounded(self) -> Preconditioner {
        let Factorisation::Cholesky(lower) = &self.factorisation else {
            return Preconditioner::Exact(self);
        };
        Preconditioner::Rounded {
            lower: Mat::from_fn(self.order(), self.order(), |row, column| lower[(row, column)] as f32),
            scales: self.scales,
        }
    }

    pub(crate) fn order(&self) -> usize {
        self.scales.len()
    }

    pub(crate) fn rank(&self) -> usize {
        self.eigenpairs().map_or(self.order(), <[Eigenpair]>::len)
    }

    /// The Gram matrix's eigenpairs, if they were needed to invert it.
    pub(super) fn eigenpairs(&self) -> Option<&[Eigenpair]> {
        match &self.factorisation {
            Factorisation::Cholesky(_) | Factorisation::Identity => None,
            Factorisation::Eigenpairs(pairs) => Some(pairs),
        }
    }

    /// (JᵀJ)⁺v.
    pub(crate) fn solve(&self, v: &[f64]) -> Vec<f64> {
        self.unwhiten(&self.whiten(v))
    }

    /// Wᵀv.
    pub(crate) fn whiten(&self, v: &[f64]) -> Vec<f64> {
        let scaled = entrywise(v, &self.scales);
        match &self.factorisation {
            Factorisation::Identity => scaled,
            Factorisation::Cholesky(lower) => forward_substitution(lower, scaled),
            Factorisation::Eigenpairs(pairs) => {
                let coordinate = |pair: &Eigenpair| dot(&pair.vector, &scaled) / pair.value.sqrt();
                pairs.iter().map(coordinate).collect()
            }
        }
    }

    /// W·u.
    pub(crate) fn unwhiten(&self, u: &[f64]) -> Vec<f64> {
        let unscaled = match &self.factorisation {
            Factorisation::Identity => u.to_vec(),
            Factorisation::Cholesky(lower) => back_substitution(lower, u),
            Factorisation::Eigenpairs(pairs) => {
                let mut sum = vec![0.0; self.order()];
                for (pair, coordinate) in pairs.iter().zip(u) {
                    axpy(coordinate / pair.value.sqrt(), &pair.vector, &mut sum);
                }
                sum
            }
        };
        entrywise(&unscaled, &self.scales)
    }

    /// All of (JᵀJ)⁺.
    pub(crate) fn dense(&self) -> Mat<f64> {
        let order = self.order();
        let mut unscaled = Mat::<f64>::identity(order, order);
        match &self.factorisation {
            Factorisation::Identity => {}
            Factorisation::Cholesky(lower) => unscaled.par_col_chunks_mut(PANEL_COLUMNS).for_each(|mut panel| {
                solve_lower_triangular_in_place(lower.as_ref(), panel.as_mut(), Par::Seq);
                solve_upper_triangular_in_place(lower.transpose(), panel, Par::Seq);
            }),
            Factorisation::Eigenpairs(pairs) => {
                let root = Mat::from_fn(order, pairs.len(), |row, at| {
                    pairs[at].vector[row] / pairs[at].value.sqrt()
                });
                matmul(
                    unscaled.as_mut(),
                    Accum::Replace,
                    &root,
                    root.transpose(),
                    1.0,
                    Par::Seq,
                );
            }
        }
        Mat::from_fn(order, order, |row, column| {
            self.scales[row] * unscaled[(row, column)] * self.scales[column]
        })
    }

    /// The diagonal of (JᵀJ)⁺.
    pub(crate) fn diagonal(&self) -> Vec<f64> {
        let unscaled = match &self.factorisation {
            Factorisation::Identity => vec![1.0; self.order()],
            Factorisation::Cholesky(lower) => inverse_diagonal(lower),
            Factorisation::Eigenpairs(pairs) => {
                let mut sum = vec![0.0; self.order()];
                for pair in pairs {
                    axpy(pair.value.recip(), &entrywise(&pair.vector, &pair.vector), &mut sum);
                }
                sum
            }
        };
        let entries = unscaled.iter().zip(&self.scales);
        entries.map(|(entry, scale)| entry * scale * scale).collect()
    }
}

/// An inverse of which only a few digits are needed.
pub(crate) enum Preconditioner {
    Exact(Inverse),
    /// L in single precision, and S.
    Rounded {
        lower: Mat<f32>,
        scales: Vec<f64>,
    },
}

impl Preconditioner {
    pub(crate) fn solve(&self, v: &[f64]) -> Vec<f64> {
        let (lower, scales) = match self {
            Self::Exact(inverse) => return inverse.solve(v),
            Self::Rounded { lower, scales } => (lower, scales),
        };

        // At unit length no entry that matters leaves the range of single precision.
        let mut scaled = entrywise(v, scales);
        let length = normalize(&mut scaled);
        let mut column = Mat::from_fn(scaled.len(), 1, |row, _| scaled[row] as f32);
        solve_lower_triangular_in_place(lower.as_ref(), column.as_mut(), Par::Seq);
        solve_upper_triangular_in_place(lower.transpose(), column.as_mut(), Par::Seq);

        let entries = column.col_as_slice(0).iter().zip(scales);
        entries
            .map(|(&entry, scale)| f64::from(entry) * length * scale)
            .collect()
    }
}

impl SymmetricOperator for &Inverse {
    fn dim(&self) -> usize {
        self.order()
    }

    fn apply(&mut self, v: &[f64], product: &mut [f64]) -> Result<(), ModelError> {
        for (v, product) in v.chunks(self.order()).zip(product.chunks_mut(self.order())) {
            product.copy_from_slice(&self.solve(v));
        }
        Ok(())
    }
}

/// L⁻¹v.
fn forward_substitution(lower: &Mat<f64>, mut v: Vec<f64>) -> Vec<f64> {
    for column in 0..v.len() {
        let entries = &lower.col_as_slice(column)[column..];
        v[column] /= entries[0];
        axpy(-v[column], &entries[1..], &mut v[column + 1..]);
    }
    v
}

/// L⁻ᵀu.
fn back_substitution(lower: &Mat<f64>, u: &[f64]) -> Vec<f64> {
    let mut v = vec![0.0; lower.ncols()];
    for column in (0..v.len()).rev() {
        let entries = &lower.col_as_slice(column)[column..];
        v[column] = (u[column] - dot(&entries[1..], &v[column + 1..])) / entries[0];
    }
    v
}

/// The diagonal of (L·Lᵀ)⁻¹, which holds the squared norms of the columns of L⁻¹.
fn inverse_diagonal(lower: &Mat<f64>) -> Vec<f64> {
    let order = lower.ncols();
    let fill_panel = |(index, panel): (usize, &mut [f64])| {
        // L⁻¹ is lower triangular too, so these columns are zero above `first`.
        let first = index * PANEL_COLUMNS;
        let height = order - first;
        let corner = lower.submatrix(first, first, height, height);
        let mut columns = Mat::<f64>::identity(height, panel.len());
        solve_lower_triangular_in_place(corner, columns.as_mut(), Par::Seq);

        for (entry, column) in panel.iter_mut().zip(columns.col_iter()) {
            *entry = column.squared_norm_l2();
        }
    };

    let mut diagonal = vec![0.0; order];
    diagonal.par_chunks_mut(PANEL_COLUMNS).enumerate().for_each(fill_panel);
    diagonal
}
