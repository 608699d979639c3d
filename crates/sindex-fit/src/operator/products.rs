//! Products of a design with one vector, returned as new vectors.

use sindex_model::{Design, ModelError};

/// A loss that is summed over the rows, with its gradient in θ.
pub(crate) struct LossAndGradient {
    pub(crate) loss: f64,
    pub(crate) gradient: Vec<f64>,
}

/// What one row adds to a [`LossAndGradient`].
pub(crate) struct RowTerm {
    pub(crate) loss: f64,
    /// The gradient gains this multiple of the row.
    pub(crate) weight: f64,
}

pub(crate) trait Products: Design {
    /// Xθ.
    fn forward(&mut self, theta: &[f64]) -> Result<Vec<f64>, ModelError> {
        let mut z = vec![0.0; self.n()];
        self.mul(theta, &mut z)?;
        Ok(z)
    }

    /// Xᵀw.
    fn backward(&mut self, weights: &[f64]) -> Result<Vec<f64>, ModelError> {
        let mut product = vec![0.0; self.d()];
        self.mul_t(weights, &mut product)?;
        Ok(product)
    }

    /// Sums `term(i, zᵢ)` over the rows, where z = Xθ, in one pass over X.
    fn loss_and_gradient(
        &mut self,
        theta: &[f64],
        term: impl Fn(usize, f64) -> RowTerm + Sync,
    ) -> Result<LossAndGradient, ModelError> {
        let map = |_vector: usize, first_row: usize, z: &mut [f64]| {
            let mut loss = 0.0;
            for (z, index) in z.iter_mut().zip(first_row..) {
                let row = term(index, *z);
                *z = row.weight;
                loss += row.loss;
            }
            loss
        };
        let mut gradient = vec![0.0; self.d()];
        let mut loss = 0.0;
        self.pass(theta, &map, &mut gradient, std::slice::from_mut(&mut loss))?;
        Ok(LossAndGradient { loss, gradient })
    }

    /// Xᵀw for wᵢ = `weight(i, zᵢ)`, where z = Xθ, in one pass over X.
    fn gradient(&mut self, theta: &[f64], weight: impl Fn(usize, f64) -> f64 + Sync) -> Result<Vec<f64>, ModelError> {
        let term = |index: usize, z: f64| RowTerm {
            loss: 0.0,
            weight: weight(index, z),
        };
        Ok(self.loss_and_gradient(theta, term)?.gradient)
    }
}

impl<D: Design + ?Sized> Products for D {}
