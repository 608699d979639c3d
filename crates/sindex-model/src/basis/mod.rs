//! A growing set of long vectors B = [b₁ … b_k], with the products Bc and Bᵀv.

mod segments;
mod store;
mod sweep;

pub(crate) use segments::Layout;
pub(crate) use store::Store;
pub(crate) use sweep::{Request, Swept, Visit};

use crate::vector::{axpy, norm};
use crate::{ModelError, Precision, RowMap};

/// What orthogonalising leaves in the span is removed again if it exceeds this many roundings.
const TOLERATED_ROUNDINGS: f64 = 8.0;

/// Up to `capacity` vectors of one length. Memory is reserved as they are pushed.
pub struct Basis(Store);

impl std::fmt::Debug for Basis {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Basis")
            .field("length", &self.0.length())
            .field("count", &self.0.count())
            .field("capacity", &self.0.capacity())
            .finish_non_exhaustive()
    }
}

impl Basis {
    /// An empty basis.
    pub fn new(length: usize, capacity: usize, precision: Precision) -> Result<Self, ModelError> {
        crate::matrix::check_shape(1, length)?;
        Ok(Self(Store::new(length, capacity, precision, Layout::ByVector)))
    }

    /// The number of vectors held.
    pub fn count(&self) -> usize {
        self.0.count()
    }

    /// Whether no more vectors fit.
    pub fn is_full(&self) -> bool {
        self.0.count() == self.0.capacity()
    }

    /// Forgets every vector, and keeps the memory.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Appends a vector.
    pub fn push(&mut self, vector: &[f64]) -> Result<(), ModelError> {
        self.0.push(vector, 1.0)
    }

    /// Bᵀv.
    pub fn coordinates(&self, v: &[f64]) -> Result<Vec<f64>, ModelError> {
        ModelError::check_length("the vector", v.len(), self.0.length())?;
        Ok(self.0.products(v))
    }

    /// v += Bc, over the first `c.len()` vectors.
    pub fn add_to(&self, c: &[f64], v: &mut [f64]) -> Result<(), ModelError> {
        self.check(c, v)?;
        let add = |_: usize, z: &mut [f64], v: &mut [f64]| {
            axpy(1.0, z, v);
            0.0
        };
        self.sweep(c, v, &add, false);
        Ok(())
    }

    /// Bᵀw for w = f(Bc), and the sum of what `f` returns. Also adds w to `total`.
    pub fn pass(&self, c: &[f64], f: &dyn RowMap, total: &mut [f64]) -> Result<(Vec<f64>, f64), ModelError> {
        self.check(c, total)?;
        let weigh = |first: usize, z: &mut [f64], total: &mut [f64]| {
            let sum = f.apply(0, first, z);
            axpy(1.0, z, total);
            sum
        };
        Ok(self.sweep(c, total, &weigh, true))
    }

    /// The same as two products, so that `f` is called once, with all of Bc.
    pub fn pass_whole(&self, c: &[f64], f: &dyn RowMap, total: &mut [f64]) -> Result<(Vec<f64>, f64), ModelError> {
        self.check(c, total)?;
        let mut weights = vec![0.0; self.0.length()];
        self.add_to(c, &mut weights)?;
        let sum = f.apply(0, 0, &mut weights);
        axpy(1.0, &weights, total);
        Ok((self.coordinates(&weights)?, sum))
    }

    /// For an orthonormal basis: removes from `v` its part in the span, and returns that part's coordinates.
    pub fn orthogonalize(&self, v: &mut [f64]) -> Result<Vec<f64>, ModelError> {
        let subtract = |_: usize, z: &mut [f64], v: &mut [f64]| {
            axpy(-1.0, z, v);
            z.copy_from_slice(v);
            0.0
        };
        let mut coordinates = self.coordinates(v)?;
        let (left_over, _) = self.sweep(&coordinates, v, &subtract, true);
        // Cancellation leaves rounding errors in the span; a second round removes them.
        if norm(&left_over) > TOLERATED_ROUNDINGS * self.0.precision().epsilon() * norm(v) {
            self.sweep(&left_over, v, &subtract, false);
            axpy(1.0, &left_over, &mut coordinates);
        }
        Ok(coordinates)
    }

    fn check(&self, c: &[f64], v: &[f64]) -> Result<(), ModelError> {
        ModelError::check_length("the list of coordinates", c.len(), c.len().min(self.count()))?;
        ModelError::check_length("the vector", v.len(), self.0.length())
    }

    fn sweep(&self, c: &[f64], side: &mut [f64], visit: Visit, pull_back: bool) -> (Vec<f64>, f64) {
        let request = Request {
            parts: &[(&self.0, c)],
            visit,
            pull_back,
            probes: &[],
        };
        let swept = request.sweep(side);
        (swept.products, swept.sum)
    }
}
