//! The lowest eigenpairs of an operator.

use sindex_model::vector::{axpy, norm, scale};
use sindex_model::{ModelError, Precision};

use crate::{Eigenpair, Lanczos, SpectralError, SymmetricOperator};

/// A vector with less than this length after [`SymmetricOperator::restrict`] lies outside the matrix's space.
const MOSTLY_INSIDE: f64 = 0.5;

impl Lanczos {
    /// The pairs from the lowest, within the space of [`SymmetricOperator::restrict`]. `largest` is the top eigenvalue.
    pub fn solve_lowest(
        &self,
        operator: &mut dyn SymmetricOperator,
        largest: f64,
    ) -> Result<Vec<Eigenpair>, SpectralError> {
        let mut negated = Negated {
            operator,
            // Well past the top, and so never taken for a low eigenvalue.
            outside: 2.0 * largest.abs(),
        };
        let mut pairs = self.solve(&mut negated)?;

        pairs.retain(|pair| {
            let mut inside = pair.vector.clone();
            negated.operator.restrict(&mut inside);
            norm(&inside) > MOSTLY_INSIDE
        });
        pairs.iter_mut().for_each(|pair| pair.value = -pair.value);
        Ok(pairs)
    }
}

/// −A, where A is given the eigenvalue `outside` on all that it is not about.
struct Negated<'a> {
    operator: &'a mut dyn SymmetricOperator,
    outside: f64,
}

impl SymmetricOperator for Negated<'_> {
    fn dim(&self) -> usize {
        self.operator.dim()
    }

    fn apply(&mut self, v: &[f64], product: &mut [f64]) -> Result<(), ModelError> {
        self.operator.apply(v, product)?;

        let dim = self.dim().max(1);
        for (v, product) in v.chunks(dim).zip(product.chunks_mut(dim)) {
            let mut minus_outside = v.to_vec();
            self.operator.restrict(&mut minus_outside);
            axpy(-1.0, v, &mut minus_outside);

            scale(-1.0, product);
            axpy(self.outside, &minus_outside, product);
        }
        Ok(())
    }

    fn precision(&self) -> Precision {
        self.operator.precision()
    }
}
