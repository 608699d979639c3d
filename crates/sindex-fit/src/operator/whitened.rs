//! √n·X·W, where (XᵀX)⁺ = W·Wᵀ: a design with the range of X, and uncorrelated columns of mean square 1.

use sindex_model::{Design, ModelError};

use crate::operator::inverse::Inverse;
use crate::operator::products::Products;
use crate::operator::scaled::ScaledDesign;
use crate::vector::times;

pub(crate) struct Whitened<'a> {
    pub(super) design: ScaledDesign<'a>,
    pub(super) inverse: &'a Inverse,
}

impl Whitened<'_> {
    /// The scaled θ that these coordinates stand for.
    pub(crate) fn theta(&self, coordinates: &[f64]) -> Vec<f64> {
        times(&self.inverse.unwhiten(coordinates), self.root_n())
    }

    fn root_n(&self) -> f64 {
        (self.n() as f64).sqrt()
    }
}

impl Design for Whitened<'_> {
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
        for (w, g) in w.chunks(self.n()).zip(g.chunks_mut(self.d())) {
            let whitened = self.inverse.whiten(&self.design.backward(w)?);
            g.copy_from_slice(&times(&whitened, self.root_n()));
        }
        Ok(())
    }
}
