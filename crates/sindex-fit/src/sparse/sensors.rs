//! X as message passing sees it: a real matrix A on the parts of θ.

use rayon::prelude::*;
use sindex_model::vector::{dot, norm, scale};

use crate::error::FitError;
use crate::operator::dense::Dense;
use crate::operator::principal::Principal;
use crate::vector::LEAST_SCALE;

/// How many real numbers a row's z and an entry of θ are: 1, or 2 if complex.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Parts {
    /// Of z.
    pub of_row: usize,
    /// Of an entry.
    pub of_entry: usize,
}

impl Parts {
    /// A real X and a real θ.
    pub const REAL: Self = Self { of_row: 1, of_entry: 1 };
}

/// A, whose columns have about equal lengths.
pub trait Sensors: Send + Sync {
    /// A·θ.
    fn forward(&self, theta: &[f64]) -> Vec<f64>;

    /// Aᵀz.
    fn backward(&self, z: &[f64]) -> Vec<f64>;

    /// The eigenvalues of AᵀA that are not 0.
    fn spectrum(&self) -> &[f64];

    /// (`factor`·AᵀA + `shift`·I)⁻¹·`v`.
    fn solve(&self, factor: f64, shift: f64, v: &[f64]) -> Vec<f64>;

    /// Σᵢ wᵢ·Aᵢⱼ² for each column j of A.
    fn weighted_squares(&self, weights: &[f64]) -> Vec<f64>;
}

pub(super) struct Stored {
    pub(super) a: Dense,
    principal: Principal,
}

impl Stored {
    pub(super) fn new(a: Dense) -> Result<Self, FitError> {
        Ok(Self {
            principal: Principal::of(&a)?,
            a,
        })
    }
}

impl Sensors for Stored {
    fn forward(&self, theta: &[f64]) -> Vec<f64> {
        self.a.forward(theta)
    }

    fn backward(&self, z: &[f64]) -> Vec<f64> {
        self.a.backward(z)
    }

    fn spectrum(&self) -> &[f64] {
        &self.principal.values
    }

    fn solve(&self, factor: f64, shift: f64, v: &[f64]) -> Vec<f64> {
        self.principal.solve(factor, shift, v)
    }

    fn weighted_squares(&self, weights: &[f64]) -> Vec<f64> {
        self.a.weighted_squares(weights)
    }
}

/// Gives the columns of each entry the length 1, so that no unit matters.
pub(super) fn equalise_columns(a: &mut Dense, parts: Parts) {
    let squares = a.weighted_squares(&vec![1.0; a.n()]);
    let scale_of = |entry: &[f64]| entry.iter().sum::<f64>().sqrt().max(LEAST_SCALE).recip();
    let scales = squares.chunks(parts.of_entry).map(scale_of);
    let scales: Vec<f64> = scales.flat_map(|scale| vec![scale; parts.of_entry]).collect();
    a.scale_columns(&scales);
}

/// Gives the rows of each z the length 1, and returns what each was multiplied by.
pub(super) fn equalise_rows(a: &mut Dense, parts: Parts) -> Vec<f64> {
    let firsts = (0..a.n()).step_by(parts.of_row);
    let equalise = |first: usize| {
        let rows = first..first + parts.of_row;
        let squares: f64 = rows.clone().map(|index| dot(a.row(index), a.row(index))).sum();
        let factor = if squares > 0.0 { squares.sqrt().recip() } else { 0.0 };
        rows.for_each(|index| scale(factor, a.row_mut(index)));
        factor
    };
    firsts.map(equalise).collect()
}

/// Whether a column that is not all 0 has a 0, or two entries of a row or of a column have the same size. Only such an
/// X can have two sets of columns that give the same labels for a generic θ, unless it was built for that.
pub(super) fn has_ties(a: &Dense, parts: Parts) -> bool {
    let firsts: Vec<usize> = (0..a.n()).step_by(parts.of_row).collect();
    let sizes = |index: usize| a.row(index).chunks(parts.of_entry).map(size_of_entry);
    let first_column = firsts.iter().flat_map(|&index| sizes(index).take(1)).collect();
    any_tie(first_column) || firsts.par_iter().any(|&index| any_tie(sizes(index).collect()))
}

fn size_of_entry(parts: &[f64]) -> f64 {
    match parts {
        [real] => real.abs(),
        _ => norm(parts),
    }
}

fn any_tie(mut sizes: Vec<f64>) -> bool {
    /// Sizes within this ratio of 1 differ by rounding alone.
    const TIE: f64 = 1e-13;
    // Sizes are not negative, so their bits are in the same order, and quicker to compare.
    sizes.sort_unstable_by_key(|size| size.to_bits());
    sizes.first() == Some(&0.0) || sizes.windows(2).any(|pair| pair[1] - pair[0] <= TIE * pair[1])
}
