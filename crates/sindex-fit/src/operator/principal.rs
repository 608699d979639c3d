//! The principal axes of a matrix, from the smaller of its two Gram matrices.

use sindex_model::vector::{axpy, dot, normalize};

use crate::error::FitError;
use crate::operator::dense::Dense;
use crate::vector::{entrywise, times};

/// AᵀA = V·diag(`values`)·Vᵀ, without the directions that A does not see.
pub(crate) struct Principal {
    /// From the largest.
    pub(crate) values: Vec<f64>,
    /// V, with a column for each value.
    pub(crate) axes: Dense,
}

impl Principal {
    pub(crate) fn of(a: &Dense) -> Result<Self, FitError> {
        let whitening_of = |a: &Dense| Dense::whitening(a.d(), &a.weighted_gram(&vec![1.0; a.n()]));
        let values_of = |whitening: &Dense| whitening.rows().map(|row| dot(row, row).recip()).collect();

        if a.n() < a.d() {
            let transposed = a.transposed()?;
            let whitening = whitening_of(&transposed)?;
            return Ok(Self {
                values: values_of(&whitening),
                axes: transposed.in_basis(&whitening),
            });
        }
        let mut whitening = whitening_of(a)?;
        let values = values_of(&whitening);
        for axis in 0..whitening.n() {
            normalize(whitening.row_mut(axis));
        }
        Ok(Self {
            values,
            axes: whitening.transposed()?,
        })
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
