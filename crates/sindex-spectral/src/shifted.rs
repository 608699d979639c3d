//! A matrix plus a multiple of the identity.

use sindex_model::vector::axpy;
use sindex_model::{ModelError, Precision};

use crate::SymmetricOperator;

/// A + λ·I: for a Hessian A, that of the loss with the penalty λ‖θ‖²/2.
pub struct Shifted<'a> {
    matrix: Box<dyn SymmetricOperator + 'a>,
    shift: f64,
}

impl<'a> Shifted<'a> {
    /// With λ = `shift`.
    pub fn new(matrix: Box<dyn SymmetricOperator + 'a>, shift: f64) -> Self {
        Self { matrix, shift }
    }
}

impl SymmetricOperator for Shifted<'_> {
    fn dim(&self) -> usize {
        self.matrix.dim()
    }

    fn apply(&mut self, v: &[f64], product: &mut [f64]) -> Result<(), ModelError> {
        self.matrix.apply(v, product)?;
        axpy(self.shift, v, product);
        Ok(())
    }

    fn precision(&self) -> Precision {
        self.matrix.precision()
    }

    fn restrict(&self, v: &mut [f64]) {
        self.matrix.restrict(v);
    }
}

impl std::fmt::Debug for Shifted<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Shifted")
            .field("shift", &self.shift)
            .finish_non_exhaustive()
    }
}
