//! Gram matrices JᵀJ. faer runs on one thread in each task, so threads change no bit.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::traits::RealField;
use faer::{Accum, Mat, MatRef, Par};
use rayon::prelude::*;
use sindex_model::ModelError;
use sindex_model::vector::{axpy, dot};
use sindex_spectral::{Eigenpair, Operator, Symmetric};

use crate::FitError;
use crate::inverse::{Inverse, Root};
use crate::problem::Watch;
use crate::scaled::Scaled;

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

/// The lower triangle of JᵀJ, summed in the type that `round` gives.
fn accumulate<T: RealField + Copy>(
    x: &Scaled,
    (factors, extra_columns): (&[f64], &[Vec<f64>]),
    round: impl Fn(f64) -> T + Sync,
    watch: &Watch,
) -> Result<Mat<T>, FitError> {
    let (d, order, one) = (x.d(), x.d() + extra_columns.len(), round(1.0));
    let (mut lower, mut block) = (
        Mat::<T>::zeros(order, order),
        vec![round(0.0); BLOCK_ROWS.min(x.n()) * order],
    );
    for first in (0..x.n()).step_by(BLOCK_ROWS) {
        watch.check()?;
        let count = BLOCK_ROWS.min(x.n() - first);
        let block = &mut block[..count * order];
        let rows = block.par_chunks_mut(order).enumerate().with_min_len((1 << 16) / order);
        rows.for_each_init(
            || vec![0.0; order],
            |wide, (index, row)| {
                x.read_row(first + index, factors[first + index], &mut wide[..d]);
                wide[d..]
                    .iter_mut()
                    .zip(extra_columns)
                    .for_each(|(entry, column)| *entry = column[first + index]);
                row.iter_mut()
                    .zip(wide)
                    .for_each(|(entry, value)| *entry = round(*value));
            },
        );
        let rows = MatRef::from_column_major_slice(block, order, count);
        lower
            .par_col_chunks_mut(PANEL_COLUMNS)
            .enumerate()
            .with_max_len(1)
            .for_each(|(index, panel)| {
                let (start, width) = (index * PANEL_COLUMNS, panel.ncols());
                let (square, below) = panel.subrows_mut(start, order - start).split_at_row_mut(width);
                let (own, later) = rows.subrows(start, order - start).split_at_row(width);
                let (triangle, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
                triangular::matmul(
                    square,
                    triangle,
                    Accum::Add,
                    own,
                    full,
                    own.transpose(),
                    full,
                    one,
                    Par::Seq,
                );
                matmul(below, Accum::Add, later, own.transpose(), one, Par::Seq);
            });
    }
    Ok(lower)
}

impl Gram {
    /// For the J whose row i is `factors[i]` times that of `x`, followed by the entries of `extra_columns`.
    pub(crate) fn new(
        x: &Scaled,
        factors: &[f64],
        extra_columns: &[Vec<f64>],
        watch: &Watch,
    ) -> Result<Self, FitError> {
        accumulate(x, (factors, extra_columns), |value| value, watch).map(Self::with_unit_diagonal)
    }

    /// For J = `x`, with its inverse. Single precision takes half the time, and serves a large, well-conditioned `x`:
    /// every solve that needs more digits is iterated.
    pub(crate) fn with_inverse(x: &Scaled, watch: &Watch) -> Result<(Self, Inverse), FitError> {
        let factors = vec![1.0; x.n()];
        if x.d() >= 256 && x.n() >= 2 * x.d() {
            let single = accumulate(x, (&factors, &[]), |value| value as f32, watch)?;
            let gram = Self::with_unit_diagonal(Mat::from_fn(x.d(), x.d(), |row, column| single[(row, column)].into()));
            if let Some(inverse) = gram.is_isotropic(x.n()).then(|| gram.cholesky(0.0, 0.2)).flatten() {
                return Ok((gram, inverse));
            }
        }
        let gram = Self::new(x, &factors, &[], watch)?;
        gram.inverse().map(|inverse| (gram, inverse))
    }

    fn with_unit_diagonal(mut lower: Mat<f64>) -> Self {
        let order = lower.nrows();
        let scale = |index: usize| {
            if lower[(index, index)] > 1e-280 {
                lower[(index, index)].powf(-0.5)
            } else {
                0.0
            }
        };
        let scale: Vec<f64> = (0..order).map(scale).collect();
        for column in 0..order {
            let entries = lower.col_as_slice_mut(column)[column..].iter_mut();
            entries
                .zip(&scale[column..])
                .for_each(|(entry, row)| *entry *= row * scale[column]);
        }
        Self { lower, scale }
    }

    /// Whether the columns are no more correlated than independent ones of `n` rows, whose eigenvalues have a mean
    /// square of 1 + d/n.
    pub(crate) fn is_isotropic(&self, n: usize) -> bool {
        let (order, below) = (self.scale.len(), |column: usize| {
            &self.lower.col_as_slice(column)[column + 1..]
        });
        let excess = 2.0 * (0..order).map(|column| dot(below(column), below(column))).sum::<f64>() / order as f64;
        1.0 + excess < 1.15 * (1.0 + order as f64 / n as f64)
    }

    /// The eigenpairs that do not count as zero, from the largest.
    pub(crate) fn eigenpairs(&self) -> Result<Vec<Eigenpair>, FitError> {
        let mut pairs = Symmetric::from_fn(self.scale.len(), |row, column| self.lower[(row, column)]).eigenpairs()?;
        let largest = pairs.first().map_or(0.0, |pair| pair.value);
        pairs.retain(|pair| pair.value > RANK_TOLERANCE * largest);
        Ok(pairs)
    }

    /// The inverse after adding `ridge` to the diagonal, if each pivot exceeds `least_pivot`.
    fn cholesky(&self, ridge: f64, least_pivot: f64) -> Option<Inverse> {
        let (mut lower, order) = (self.lower.clone(), self.scale.len());
        (0..order).for_each(|index| lower[(index, index)] += ridge);
        let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<f64>(order, Par::Seq, Default::default()));
        let stack = MemStack::new(&mut scratch);
        cholesky_in_place(lower.as_mut(), Default::default(), Par::Seq, stack, Default::default()).ok()?;
        let is_sound = (0..order).all(|index| lower[(index, index)].powi(2) > least_pivot);
        is_sound.then(|| Inverse {
            root: Root::Cholesky(lower),
            scale: self.scale.clone(),
        })
    }

    /// The inverse of JᵀJ on its range.
    pub(crate) fn inverse(&self) -> Result<Inverse, FitError> {
        let by_eigenpairs = || {
            Ok(Inverse {
                root: Root::Eigen(self.eigenpairs()?),
                scale: self.scale.clone(),
            })
        };
        self.cholesky(0.0, LEAST_PIVOT).map_or_else(by_eigenpairs, Ok)
    }

    /// The inverse after adding as small a ridge as makes the matrix definite; none if it is not finite.
    pub(crate) fn ridged_inverse(&self) -> Option<Inverse> {
        [1e-13, 1e-9, 1e-4]
            .into_iter()
            .find_map(|ridge| self.cholesky(ridge, 0.0))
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
