//! The inverse of a Gram matrix, and the whitened design that it gives.

use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Mat, Par};
use rayon::prelude::*;
use sindex_model::vector::{axpy, dot};
use sindex_model::{Design, ModelError};
use sindex_spectral::{Eigenpair, Operator};

use crate::scaled::times;

const PANEL_COLUMNS: usize = 64;

/// A factorisation of the Gram matrix with unit diagonal.
pub(crate) enum Root {
    Cholesky(Mat<f64>),
    Eigen(Vec<Eigenpair>),
}

/// (JᵀJ)⁺ = W·Wᵀ, where J·W has orthonormal columns.
pub(crate) struct Inverse {
    pub(crate) root: Root,
    /// What gave the matrix its unit diagonal.
    pub(crate) scale: Vec<f64>,
}

impl Inverse {
    pub(crate) fn rank(&self) -> usize {
        self.eigenpairs().map_or(self.scale.len(), <[Eigenpair]>::len)
    }

    /// The Gram matrix's eigenpairs, if they were needed.
    pub(crate) fn eigenpairs(&self) -> Option<&[Eigenpair]> {
        if let Root::Eigen(pairs) = &self.root {
            Some(pairs)
        } else {
            None
        }
    }

    /// Wᵀv.
    fn whiten(&self, v: &[f64]) -> Vec<f64> {
        let mut v = times(v, &self.scale);
        match &self.root {
            Root::Eigen(pairs) => {
                return pairs
                    .iter()
                    .map(|pair| dot(&pair.vector, &v) / pair.value.sqrt())
                    .collect();
            }
            Root::Cholesky(lower) => (0..v.len()).for_each(|column| {
                let entries = &lower.col_as_slice(column)[column..];
                v[column] /= entries[0];
                axpy(-v[column], &entries[1..], &mut v[column + 1..]);
            }),
        }
        v
    }

    /// W·u.
    pub(crate) fn color(&self, u: &[f64]) -> Vec<f64> {
        let mut v = vec![0.0; self.scale.len()];
        match &self.root {
            Root::Eigen(pairs) => {
                pairs
                    .iter()
                    .zip(u)
                    .for_each(|(pair, u)| axpy(u / pair.value.sqrt(), &pair.vector, &mut v));
            }
            Root::Cholesky(lower) => (0..v.len()).rev().for_each(|column| {
                let entries = &lower.col_as_slice(column)[column..];
                v[column] = (u[column] - dot(&entries[1..], &v[column + 1..])) / entries[0];
            }),
        }
        times(&v, &self.scale)
    }

    /// (JᵀJ)⁺v.
    pub(crate) fn solve(&self, v: &[f64]) -> Vec<f64> {
        self.color(&self.whiten(v))
    }

    /// The diagonal of (JᵀJ)⁺.
    pub(crate) fn diagonal(&self) -> Vec<f64> {
        let (order, mut diagonal) = (self.scale.len(), vec![0.0; self.scale.len()]);
        match &self.root {
            Root::Eigen(pairs) => {
                pairs
                    .iter()
                    .for_each(|pair| axpy(pair.value.recip(), &times(&pair.vector, &pair.vector), &mut diagonal));
            }
            Root::Cholesky(lower) => diagonal
                .par_chunks_mut(PANEL_COLUMNS)
                .enumerate()
                .for_each(|(index, panel)| {
                    let (start, rest) = (index * PANEL_COLUMNS, order - index * PANEL_COLUMNS);
                    let mut columns = Mat::<f64>::identity(rest, panel.len());
                    solve_lower_triangular_in_place(
                        lower.submatrix(start, start, rest, rest),
                        columns.as_mut(),
                        Par::Seq,
                    );
                    panel
                        .iter_mut()
                        .zip(columns.col_iter())
                        .for_each(|(entry, column)| *entry = column.squared_norm_l2());
                }),
        }
        times(&times(&diagonal, &self.scale), &self.scale)
    }
}

impl Operator for &Inverse {
    fn dim(&self) -> usize {
        self.scale.len()
    }

    fn apply(&mut self, v: &[f64], product: &mut [f64]) -> Result<(), ModelError> {
        let pairs = v.chunks(self.dim()).zip(product.chunks_mut(self.dim()));
        pairs.for_each(|(v, product)| product.copy_from_slice(&self.solve(v)));
        Ok(())
    }
}

/// √n·X·W: the design with uncorrelated columns of mean square 1.
pub(crate) struct Whitened<'a, D> {
    pub(crate) design: D,
    pub(crate) inverse: &'a Inverse,
}

impl<D: Design> Whitened<'_, D> {
    /// The θ of X that these coordinates stand for.
    pub(crate) fn theta(&self, coordinates: &[f64]) -> Vec<f64> {
        times(&self.inverse.color(coordinates), &[(self.n() as f64).sqrt()])
    }
}

impl<D: Design> Design for Whitened<'_, D> {
    fn n(&self) -> usize {
        self.design.n()
    }

    fn d(&self) -> usize {
        self.inverse.rank()
    }

    fn mul(&mut self, v: &[f64], z: &mut [f64]) -> Result<(), ModelError> {
        let thetas: Vec<f64> = v.chunks(self.d()).flat_map(|v| self.theta(v)).collect();
        self.design.mul(&thetas, z)
    }

    fn mul_t(&mut self, w: &[f64], g: &mut [f64]) -> Result<(), ModelError> {
        let (mut pulled, root_n) = (vec![0.0; self.design.d()], (self.n() as f64).sqrt());
        for (w, g) in w.chunks(self.n()).zip(g.chunks_mut(self.d())) {
            self.design.mul_t(w, &mut pulled)?;
            g.copy_from_slice(&times(&self.inverse.whiten(&pulled), &[root_n]));
        }
        Ok(())
    }
}
