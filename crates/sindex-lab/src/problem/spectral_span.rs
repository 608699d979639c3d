//! The directions that the best spectral method finds for a teacher of several indices.

use sindex_model::vector::{norm, normalize, project_out};
use sindex_model::{Design, ModelError, Precision};
use sindex_network::{Dense, Eigensystem};
use sindex_spectral::{Lanczos, SymmetricOperator};
use sindex_theory::IndexPosterior;

use crate::error::LabError;

/// A direction of an eigenvector counts if it has this share of what each would have if all k were alike.
const LEAST_SHARE: f64 = 0.5;
/// It is new if so much of its length lies outside those that were found.
const LEAST_NEW: f64 = 0.7;

/// (1/d)·Σ T(yᵢ) ⊗ xᵢxᵢᵀ, on k vectors of length d, at right angles to the directions that have been `found`.
struct BlockGram<'a> {
    design: &'a mut dyn Design,
    indices: usize,
    /// Each row's T.
    weights: Vec<&'a Dense>,
    found: Vec<Vec<f64>>,
}

impl BlockGram<'_> {
    fn deflate(&self, vectors: &mut [f64]) {
        for vector in vectors.chunks_mut(self.design.d()) {
            self.found.iter().for_each(|found| _ = project_out(found, vector));
        }
    }
}

impl SymmetricOperator for BlockGram<'_> {
    fn dim(&self) -> usize {
        self.indices * self.design.d()
    }

    fn apply(&mut self, v: &[f64], product: &mut [f64]) -> Result<(), ModelError> {
        let (n, share) = (self.design.n(), (self.design.d() as f64).recip());
        let mut fields = vec![0.0; v.len() / self.design.d() * n];
        let mut v = v.to_vec();
        self.deflate(&mut v);
        self.design.mul(&v, &mut fields)?;

        let weighed = |vector: usize, row: usize| {
            let index = vector % self.indices;
            let terms = self.weights[row]
                .row(index)
                .iter()
                .zip(fields[(vector - index) * n + row..].iter().step_by(n));
            share * terms.map(|(weight, field)| weight * field).sum::<f64>()
        };
        self.design
            .mul_t(Dense::from_fn(fields.len() / n, n, weighed).entries(), product)?;
        self.deflate(product);
        Ok(())
    }

    fn precision(&self) -> Precision {
        self.design.precision()
    }
}

/// At most k orthonormal directions, the surest first. `weights` are those of the `posterior`.
pub(super) fn spectral_span(
    posterior: &IndexPosterior,
    weights: &[Dense],
    design: &mut dyn Design,
    labels: &[f64],
    tolerance: f64,
) -> Result<Vec<Vec<f64>>, LabError> {
    let (indices, d) = (weights[0].rows(), design.d());
    let weights = labels
        .iter()
        .map(|&label| &weights[posterior.place_of(label)])
        .collect();
    let mut matrix = BlockGram {
        design,
        indices,
        weights,
        found: Vec::new(),
    };

    // One eigenvector may hold all directions, or k of them may hold the same one. So each is sought outside the last.
    for _ in 0..indices {
        let pairs = Lanczos::new(1).with_tolerance(tolerance).solve(&mut matrix)?;
        for mut direction in main_directions(&Dense::from_slice(indices, d, &pairs[0].vector)) {
            matrix.deflate(&mut direction);
            if matrix.found.len() < indices && norm(&direction) > LEAST_NEW {
                normalize(&mut direction);
                matrix.found.push(direction);
            }
        }
        if matrix.found.len() == indices {
            break;
        }
    }
    Ok(matrix.found)
}

/// The right singular vectors that carry a unit eigenvector, read as k `rows`.
fn main_directions(rows: &Dense) -> Vec<Vec<f64>> {
    let system = Eigensystem::of(&rows.gram());
    let mut carrying: Vec<(f64, Vec<f64>)> = system
        .values
        .iter()
        .copied()
        .zip(system.vectors.times(rows).to_rows())
        .collect();
    carrying.retain(|(share, _)| share * rows.rows() as f64 >= LEAST_SHARE);
    carrying.sort_by(|a, b| b.0.total_cmp(&a.0));
    carrying.iter_mut().for_each(|(_, direction)| _ = normalize(direction));
    carrying.into_iter().map(|(_, direction)| direction).collect()
}
