//! Gram matrices JᵀJ and their inverses. faer runs on one thread in each task, so threads change no bit.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Accum, Mat, MatRef, Par};
use rayon::prelude::*;
use sindex_model::vector::{axpy, dot};
use sindex_model::{Design, ModelError};
use sindex_spectral::{Eigenpair, Operator, Symmetric};

use crate::FitError;
use crate::problem::Watch;
use crate::scaled::{Scaled, times};

const BLOCK_ROWS: usize = 512;
const PANEL_COLUMNS: usize = 128;
/// Eigenvalues below this share of the largest count as zero: a condition number of 3·10⁶ for J.
const RANK_TOLERANCE: f64 = 1e-13;
/// Cholesky's pivots do not reveal the rank, so a small one hands over to the eigenvalues.
const LEAST_PIVOT: f64 = 1e-6;

/// S·JᵀJ·S, with S diagonal and such that the diagonal is 1. Only the lower triangle is held.
pub(crate) struct Gram {
    lower: Mat<f64>,
    scale: Vec<f64>,
}

impl Gram {
    /// For the J whose row i is `factors[i]` times that of `x`, followed by the entries of `extra_columns`.
    pub(crate) fn new(
        x: &Scaled,
        factors: &[f64],
        extra_columns: &[Vec<f64>],
        watch: &Watch,
    ) -> Result<Self, FitError> {
        let (d, order) = (x.d(), x.d() + extra_columns.len());
        let (mut lower, mut block) = (Mat::<f64>::zeros(order, order), vec![0.0; BLOCK_ROWS.min(x.n()) * order]);
        for first in (0..x.n()).step_by(BLOCK_ROWS) {
            watch.check()?;
            let count = BLOCK_ROWS.min(x.n() - first);
            let block = &mut block[..count * order];
            block.par_chunks_mut(order).enumerate().with_min_len((1 << 16) / order).for_each(|(index, row)| {
                x.read_row(first + index, factors[first + index], &mut row[..d]);
                row[d..].iter_mut().zip(extra_columns).for_each(|(entry, column)| *entry = column[first + index]);
            });
            let rows = MatRef::from_column_major_slice(block, order, count);
            lower.par_col_chunks_mut(PANEL_COLUMNS).enumerate().with_max_len(1).for_each(|(index, panel)| {
                let (start, width) = (index * PANEL_COLUMNS, panel.ncols());
                let (square, below) = panel.subrows_mut(start, order - start).split_at_row_mut(width);
                let (own, later) = rows.subrows(start, order - start).split_at_row(width);
                let (triangle, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
                triangular::matmul(square, triangle, Accum::Add, own, full, own.transpose(), full, 1.0, Par::Seq);
                matmul(below, Accum::Add, later, own.transpose(), 1.0, Par::Seq);
            });
        }
        let scale = |index: usize| if lower[(index, index)] > 1e-280 { lower[(index, index)].powf(-0.5) } else { 0.0 };
        let scale: Vec<f64> = (0..order).map(scale).collect();
        for column in 0..order {
            let entries = lower.col_as_slice_mut(column)[column..].iter_mut();
            entries.zip(&scale[column..]).for_each(|(entry, row)| *entry *= row * scale[column]);
        }
        Ok(Self { lower, scale })
    }

    /// The mean of the squared eigenvalues: 1 + d/n for independent columns, and more for correlated ones.
    pub(crate) fn mean_square_eigenvalue(&self) -> f64 {
        let below = |column: usize| &self.lower.col_as_slice(column)[column + 1..];
        let order = self.scale.len();
        1.0 + 2.0 * (0..order).map(|column| dot(below(column), below(column))).sum::<f64>() / order as f64
    }

    /// The eigenpairs that do not count as zero, from the largest.
    pub(crate) fn eigenpairs(&self) -> Result<Vec<Eigenpair>, FitError> {
        let mut pairs = Symmetric::from_fn(self.scale.len(), |row, column| self.lower[(row, column)]).eigenpairs()?;
        let largest = pairs.first().map_or(0.0, |pair| pair.value);
        pairs.retain(|pair| pair.value > RANK_TOLERANCE * largest);
        Ok(pairs)
    }

    fn cholesky(&self, ridge: f64) -> Option<Mat<f64>> {
        let (mut lower, order) = (self.lower.clone(), self.scale.len());
        (0..order).for_each(|index| lower[(index, index)] += ridge);
        let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<f64>(order, Par::Seq, Default::default()));
        let stack = MemStack::new(&mut scratch);
        cholesky_in_place(lower.as_mut(), Default::default(), Par::Seq, stack, Default::default()).ok()?;
        Some(lower)
    }

    /// The inverse of JᵀJ on its range.
    pub(crate) fn inverse(&self) -> Result<Inverse, FitError> {
        let is_sound = |lower: &Mat<f64>| lower.diagonal().column_vector().iter().all(|root| root * root > LEAST_PIVOT);
        let root = match self.cholesky(0.0).filter(is_sound) {
            Some(lower) => Root::Cholesky(lower),
            None => Root::Eigen(self.eigenpairs()?),
        };
        Ok(Inverse { root, scale: self.scale.clone() })
    }

    /// The inverse after adding as small a ridge as makes the matrix definite; none if it is not finite.
    pub(crate) fn ridged_inverse(&self) -> Option<Inverse> {
        let lower = [1e-13, 1e-9, 1e-4].into_iter().find_map(|ridge| self.cholesky(ridge))?;
        Some(Inverse { root: Root::Cholesky(lower), scale: self.scale.clone() })
    }
}

impl Operator for &Gram {
    fn dim(&self) -> usize {
        self.scale.len()
    }

    fn apply(&mut self, v: &[f64], product: &mut [f64]) -> Result<(), ModelError> {
        product.fill(0.0);
        for (v, product) in v.chunks(self.dim()).zip(product.chunks_mut(self.dim())) {
            for column in 0..v.len() {
                let entries = &self.lower.col_as_slice(column)[column..];
                axpy(v[column], &entries[1..], &mut product[column + 1..]);
                product[column] += dot(entries, &v[column..]);
            }
        }
        Ok(())
    }
}

enum Root {
    Cholesky(Mat<f64>),
    Eigen(Vec<Eigenpair>),
}

/// (JᵀJ)⁺ = W·Wᵀ, where J·W has orthonormal columns.
pub(crate) struct Inverse {
    root: Root,
    scale: Vec<f64>,
}

impl Inverse {
    pub(crate) fn rank(&self) -> usize {
        self.eigenpairs().map_or(self.scale.len(), <[Eigenpair]>::len)
    }

    /// The Gram matrix's eigenpairs, if they were needed.
    pub(crate) fn eigenpairs(&self) -> Option<&[Eigenpair]> {
        if let Root::Eigen(pairs) = &self.root { Some(pairs) } else { None }
    }

    /// Wᵀv.
    fn whiten(&self, v: &[f64]) -> Vec<f64> {
        let mut v = times(v, &self.scale);
        match &self.root {
            Root::Eigen(pairs) => return pairs.iter().map(|pair| dot(&pair.vector, &v) / pair.value.sqrt()).collect(),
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
                pairs.iter().zip(u).for_each(|(pair, u)| axpy(u / pair.value.sqrt(), &pair.vector, &mut v));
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
            Root::Cholesky(lower) => diagonal.par_chunks_mut(PANEL_COLUMNS).enumerate().for_each(|(index, panel)| {
                let (start, rest) = (index * PANEL_COLUMNS, order - index * PANEL_COLUMNS);
                let mut columns = Mat::<f64>::identity(rest, panel.len());
                solve_lower_triangular_in_place(lower.submatrix(start, start, rest, rest), columns.as_mut(), Par::Seq);
                panel.iter_mut().zip(columns.col_iter()).for_each(|(entry, column)| *entry = column.squared_norm_l2());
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
