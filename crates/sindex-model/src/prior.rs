//! The law of a teacher's directions.

use crate::Stream;
use crate::vector::{normalize, project_out};

/// All but the first are scaled so that each index ⟨x, θ*⟩ has the variance 1, and different ones are uncorrelated. On
/// isotropic rows that makes them orthonormal.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub enum TeacherPrior {
    /// Uniform and orthonormal, whatever the covariance.
    #[default]
    Unit,
    /// Uniform.
    Uniform,
    /// This share of the entries is Gaussian, and the rest are 0. A teacher's directions have the same entries.
    Sparse(f64),
    /// Entry i is Gaussian, with a variance in proportion to i^(−α).
    Power(f64),
}

impl TeacherPrior {
    /// Whether a direction keeps its law when it is made orthogonal to those of other trials.
    pub fn is_uniform(self) -> bool {
        matches!(self, Self::Unit | Self::Uniform)
    }

    /// The size of each of `d` entries in a teacher of so many `indices`; empty if all are alike.
    pub(crate) fn sizes(self, d: usize, indices: usize, mut stream: Stream) -> Vec<f64> {
        match self {
            Self::Unit | Self::Uniform => Vec::new(),
            Self::Power(exponent) => (1..=d).map(|rank| (rank as f64).powf(-exponent / 2.0)).collect(),
            Self::Sparse(density) => {
                let count = ((density * d as f64).round() as usize).max(indices);
                let mut sizes: Vec<f64> = (0..d).map(|place| f64::from(place < count)).collect();
                stream.shuffle(&mut sizes);
                sizes
            }
        }
    }
}

/// Multiplies each entry of `vector` by its factor, if there are any.
pub(crate) fn stretch(vector: &mut [f64], factors: &[f64]) {
    vector
        .iter_mut()
        .zip(factors)
        .for_each(|(entry, factor)| *entry *= factor);
}

/// Makes `vector` a unit vector at right angles to the orthonormal `others`. A second round removes what rounding left.
pub(crate) fn orthonormalize(others: &[Vec<f64>], vector: &mut [f64]) {
    for other in others.iter().chain(others) {
        project_out(other, vector);
    }
    normalize(vector);
}

/// An orthonormal basis of some independent `directions` in dimension `d`, in their order.
pub fn orthonormal_basis(directions: &[f64], d: usize) -> Vec<f64> {
    let mut basis: Vec<Vec<f64>> = Vec::new();
    for direction in directions.chunks(d.max(1)) {
        let mut direction = direction.to_vec();
        orthonormalize(&basis, &mut direction);
        basis.push(direction);
    }
    basis.concat()
}

impl std::fmt::Display for TeacherPrior {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Unit => f.write_str("unit"),
            Self::Uniform => f.write_str("uniform"),
            Self::Sparse(density) => write!(f, "sparse:{density}"),
            Self::Power(exponent) => write!(f, "power:{exponent}"),
        }
    }
}
