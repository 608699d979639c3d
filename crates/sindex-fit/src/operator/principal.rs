//! The principal axes of a matrix, from the smaller of its two Gram matrices.

use sindex_model::vector::{axpy, dot, normalize};
use sindex_spectral::Symmetric;

use crate::error::FitError;
use crate::operator::dense::Dense;
use crate::operator::gram::RANK_TOLERANCE;
use crate::vector::{entrywise, gathered, times};

/// Columns whose cosines are all below this are on their principal axes already.
const ORTHOGONAL: f64 = 1e-11;

/// AᵀA = V·diag(`values`)·Vᵀ, without the directions that A does not see.
pub(crate) struct Principal {
    /// From the largest.
    pub(crate) values: Vec<f64>,
    /// V, with a column for each value.
    pub(crate) axes: Dense,
}

impl Principal {
    pub(crate) fn of(a: &Dense) -> Result<Self, FitError> {
        let gram_of = |a: &Dense| a.weighted_gram(&vec![1.0; a.n()]);
        let values_of = |whitening: &Dense| whitening.rows().map(|row| dot(row, row).recip()).collect();

        if a.n() < a.d() {
            let transposed = a.transposed()?;
            let whitening = Dense::whitening(a.n(), &gram_of(&transposed))?;
            return Ok(Self {
                values: values_of(&whitening),
                axes: transposed.in_basis(&whitening),
            });
        }

        let gram = gram_of(a);
        if let Some(principal) = Self::of_orthogonal_columns(a.d(), &gram)? {
            return Ok(principal);
        }
        let mut whitening = Dense::whitening(a.d(), &gram)?;
        let values = values_of(&whitening);
        for axis in 0..whitening.n() {
            normalize(whitening.row_mut(axis));
        }
        Ok(Self {
            values,
            axes: whitening.transposed()?,
        })
    }

    /// Such columns need only be sorted. A wide X has them once it is on its own axes, unless its rows are reweighted.
    fn of_orthogonal_columns(d: usize, gram: &Symmetric) -> Result<Option<Self>, FitError> {
        let squares: Vec<f64> = gram.entries().iter().step_by(d + 1).copied().collect();
        let are_orthogonal =
            |i: usize, j: usize| gram.entries()[i * d + j].abs() <= ORTHOGONAL * squares[i].sqrt() * squares[j].sqrt();
        if !squares.iter().all(|square| square.is_finite()) || !(0..d).all(|i| (0..i).all(|j| are_orthogonal(i, j))) {
            return Ok(None);
        }

        let largest = squares.iter().copied().fold(0.0, f64::max);
        let mut seen: Vec<usize> = (0..d).filter(|&i| squares[i] > RANK_TOLERANCE * largest).collect();
        seen.sort_by(|&i, &j| squares[j].total_cmp(&squares[i]));
        let axes = Dense::from_fn(seen.len(), d, |axis, row| row[seen[axis]] = 1.0)?;
        Ok(Some(Self {
            values: gathered(&squares, &seen),
            axes: axes.transposed()?,
        }))
    }

    /// (`factor`·AᵀA + `shift`·I)⁻¹·`v`. Without a shift, the directions that A does not see are left out.
    pub(crate) fn solve(&self, factor: f64, shift: f64, v: &[f64]) -> Vec<f64> {
        // Where A sees every direction, nothing is divided by a shift that may be tiny.
        let unseen_gain = if self.values.len() < v.len() && shift > 0.0 {
            shift.recip()
        } else {
            0.0
        };
        let gain = |value: &f64| (factor * value + shift).recip() - unseen_gain;
        let gains: Vec<f64> = self.values.iter().map(gain).collect();

        let mut solution = times(v, unseen_gain);
        axpy(
            1.0,
            &self.axes.forward(&entrywise(&self.axes.backward(v), &gains)),
            &mut solution,
        );
        solution
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orthogonal_columns_give_the_same_solution_as_nearly_orthogonal_ones() -> Result<(), FitError> {
        let solution = |tilt: f64| {
            let rows = [[1.0, 3.0, 0.0], [1.0, -3.0 + tilt, 0.0], [0.0, 0.0, 0.0]].map(Vec::from);
            let principal = Principal::of(&Dense::of_rows(3, &rows)?)?;
            assert!((principal.values[0] - 18.0).abs() < 1e-6 && principal.values.len() == 2);
            Ok::<_, FitError>(principal.solve(1.0, 2.0, &[4.0, 10.0, 6.0]))
        };
        for found in [solution(0.0)?, solution(1e-8)?] {
            assert!(
                found
                    .iter()
                    .zip([1.0, 0.5, 3.0])
                    .all(|(found, exact)| (found - exact).abs() < 1e-7)
            );
        }
        Ok(())
    }
}
