//! The lowest eigenpairs of an operator.

use sindex_model::vector::{axpy, norm, normalize, scale};
use sindex_model::{ModelError, Precision, Stream};

use crate::{Eigenpair, Lanczos, SpectralError, SymmetricOperator};

/// A vector with less than this length after [`SymmetricOperator::restrict`] lies outside the matrix's space.
const MOSTLY_INSIDE: f64 = 0.5;
/// The random part of a start from a guess. Without it, a guess that is another eigenvector would never be left.
const RANDOM_SHARE: f64 = 0.1;

impl Lanczos {
    /// The pairs from the lowest, within the space of [`SymmetricOperator::restrict`]. `largest` is the top eigenvalue.
    pub fn solve_lowest(
        &self,
        operator: &mut dyn SymmetricOperator,
        largest: f64,
    ) -> Result<Vec<Eigenpair>, SpectralError> {
        self.lowest_from(operator, largest, None)
    }

    /// The lowest pair in that space, sought from a `guess` at its vector, which may be empty. `None` if the space is.
    pub fn lowest_near(
        &self,
        operator: &mut dyn SymmetricOperator,
        guess: &[f64],
    ) -> Result<Option<Eigenpair>, SpectralError> {
        let mut start = Stream::new("lanczos", &[]).direction(operator.dim());
        operator.restrict(&mut start);
        normalize(&mut start);

        // The length of any unit vector's image is at least the lowest eigenvalue.
        let mut image = vec![0.0; start.len()];
        operator.apply(&start, &mut image)?;

        axpy(RANDOM_SHARE.recip(), guess, &mut start);
        operator.restrict(&mut start);
        normalize(&mut start);
        Ok(self
            .lowest_from(operator, norm(&image), Some(start))?
            .into_iter()
            .next())
    }

    fn lowest_from(
        &self,
        operator: &mut dyn SymmetricOperator,
        largest: f64,
        start: Option<Vec<f64>>,
    ) -> Result<Vec<Eigenpair>, SpectralError> {
        let mut negated = Negated {
            operator,
            // Well past the top, and so never taken for a low eigenvalue.
            outside: 2.0 * largest.abs(),
        };
        let mut pairs = self.solve_from(&mut negated, start)?;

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
