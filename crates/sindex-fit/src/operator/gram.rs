//! Gram matrices JᵀJ, and the ways to invert them.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::{Mat, Par};
use sindex_model::ModelError;
use sindex_model::vector::{axpy, dot};
use sindex_spectral::{Eigenpair, Symmetric, SymmetricOperator};

use crate::error::FitError;
use crate::operator::inverse::{Factorisation, Inverse};
use crate::operator::jacobian::{Jacobian, lower_gram_of_rows};
use crate::operator::scaled::Scaled;
use crate::progress::Progress;
use crate::vector::LEAST_SUM_OF_SQUARES;

/// Eigenvalues below this share of the largest count as zero: a condition number of 3·10⁶ for J.
pub(super) const RANK_TOLERANCE: f64 = 1e-13;
/// Cholesky's pivots do not reveal the rank, so one below this hands over to the eigenvalues.
const LEAST_PIVOT: f64 = 1e-6;
/// What is added to the unit diagonal, in turn, until the matrix is definite.
const RIDGES: [f64; 3] = [1e-13, 1e-9, 1e-4];
/// The eigenvalues' mean square may be this many times that of independent columns, to allow for chance.
const ISOTROPY_MARGIN: f64 = 1.15;

/// S·JᵀJ·S, with S diagonal and such that the diagonal is 1. Only the lower triangle is held.
pub(crate) struct Gram {
    lower: Mat<f64>,
    /// S. A column of zeros has 0.
    scales: Vec<f64>,
}

impl Gram {
    pub(crate) fn new(jacobian: &Jacobian, progress: &Progress) -> Result<Self, FitError> {
        Ok(Self::with_unit_diagonal(jacobian.lower_gram::<f64>(progress)?))
    }

    /// The same in half the time, to about six digits.
    pub(crate) fn in_single_precision(jacobian: &Jacobian, progress: &Progress) -> Result<Self, FitError> {
        let single = jacobian.lower_gram::<f32>(progress)?;
        let widened = Mat::from_fn(single.nrows(), single.ncols(), |row, column| {
            single[(row, column)].into()
        });
        Ok(Self::with_unit_diagonal(widened))
    }

    /// That of the rows of X, in place of the columns.
    pub(super) fn of_rows(x: &Scaled, progress: &Progress) -> Result<Self, FitError> {
        Ok(Self::with_unit_diagonal(lower_gram_of_rows(x, progress)?))
    }

    fn with_unit_diagonal(mut lower: Mat<f64>) -> Self {
        let scale_of = |square: f64| {
            if square > LEAST_SUM_OF_SQUARES {
                square.powf(-0.5)
            } else {
                0.0
            }
        };
        let scales: Vec<f64> = (0..lower.nrows())
            .map(|index| scale_of(lower[(index, index)]))
            .collect();

        for (column, column_scale) in scales.iter().enumerate() {
            let entries = &mut lower.col_as_slice_mut(column)[column..];
            for (entry, row_scale) in entries.iter_mut().zip(&scales[column..]) {
                *entry *= row_scale * column_scale;
            }
        }
        Self { lower, scales }
    }

    fn order(&self) -> usize {
        self.scales.len()
    }

    /// Whether the columns are no more correlated than independent ones of `n` rows, whose eigenvalues have a mean
    /// square of 1 + d/n.
    pub(super) fn is_isotropic(&self, n: usize) -> bool {
        let squares_below_diagonal = |column: usize| {
            let entries = &self.lower.col_as_slice(column)[column + 1..];
            dot(entries, entries)
        };
        let off_diagonal = 2.0 * (0..self.order()).map(squares_below_diagonal).sum::<f64>();

        let d = self.order() as f64;
        let mean_square = 1.0 + off_diagonal / d;
        mean_square < ISOTROPY_MARGIN * (1.0 + d / n as f64)
    }

    /// The eigenpairs that do not count as zero, from the largest.
    pub(super) fn eigenpairs(&self) -> Result<Vec<Eigenpair>, FitError> {
        let matrix = Symmetric::from_fn(self.order(), |row, column| self.lower[(row, column)]);
        let mut pairs = matrix.eigenpairs()?;
        let largest = pairs.first().map_or(0.0, |pair| pair.value);
        pairs.retain(|pair| pair.value > RANK_TOLERANCE * largest);
        Ok(pairs)
    }

    /// The inverse of JᵀJ on its range.
    pub(crate) fn inverse(&self) -> Result<Inverse, FitError> {
        if let Some(inverse) = self.inverse_with_pivots_above(LEAST_PIVOT) {
            return Ok(inverse);
        }
        let factorisation = Factorisation::Eigenpairs(self.eigenpairs()?);
        Ok(Inverse::new(factorisation, self.scales.clone()))
    }

    /// The inverse, if each of Cholesky's pivots exceeds `least_pivot`.
    pub(crate) fn inverse_with_pivots_above(&self, least_pivot: f64) -> Option<Inverse> {
        self.cholesky_inverse(0.0, least_pivot)
    }

    /// The inverse after adding as small a ridge as makes the matrix definite; none if it is not finite.
    pub(crate) fn ridged_inverse(&self) -> Option<Inverse> {
        RIDGES.into_iter().find_map(|ridge| self.cholesky_inverse(ridge, 0.0))
    }

    fn cholesky_inverse(&self, ridge: f64, least_pivot: f64) -> Option<Inverse> {
        let order = self.order();
        let mut factor = self.lower.clone();
        for index in 0..order {
            factor[(index, index)] += ridge;
        }

        let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<f64>(order, Par::Seq, Default::default()));
        let stack = MemStack::new(&mut scratch);
        cholesky_in_place(factor.as_mut(), Default::default(), Par::Seq, stack, Default::default()).ok()?;

        let is_sound = (0..order).all(|index| factor[(index, index)].powi(2) > least_pivot);
        is_sound.then(|| Inverse::new(Factorisation::Cholesky(factor), self.scales.clone()))
    }
}

impl SymmetricOperator for &Gram {
    fn dim(&self) -> usize {
        self.order()
    }

    fn apply(&mut self, v: &[f64], product: &mut [f64]) -> Result<(), ModelError> {
        product.fill(0.0);
        for (v, product) in v.chunks(self.order()).zip(product.chunks_mut(self.order())) {
            for column in 0..v.len() {
                // A stored column also serves as the row that mirrors it.
                let entries = &self.lower.col_as_slice(column)[column..];
                axpy(v[column], &entries[1..], &mut product[column + 1..]);
                product[column] += dot(entries, &v[column..]);
            }
        }
        Ok(())
    }
}
