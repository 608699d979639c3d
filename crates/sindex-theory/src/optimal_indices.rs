//! The best spectral method for several indices (Defilippis et al.; Kovačević, Zhang and Mondelli).
//!
//! It takes the top eigenvectors of Σ T(yᵢ) ⊗ xᵢxᵢᵀ, where T = I − C⁻¹ and C(y) = E[z·zᵀ | y]. If all C(y) have the same
//! axes, that falls apart into a problem of one index along each.

use sindex_network::{Dense, Eigensystem, Teacher};

use crate::TheoryError;
use crate::error::check_delta;
use crate::labels::bins::{Labelled, bin_of};
use crate::labels::noisy::check_noise;
use crate::optimal::overlap_sq_of_moments;

const ESTIMATES: u32 = 4;
/// The axes are common if they leave less than this share of the information off the diagonal.
const MOST_OFF_DIAGONAL: f64 = 0.02;
/// Less information than this is the noise of the estimates.
const LEAST_INFORMATION: f64 = 2e-3;

/// What a label tells about z·zᵀ.
#[derive(Debug, Clone)]
pub struct IndexPosterior {
    edges: Vec<f64>,
    /// For each bin, its chance and C − I.
    bins: Vec<(f64, Dense)>,
}

impl IndexPosterior {
    /// For a teacher of at most eight indices, whose labels have this much Gaussian `noise`.
    pub fn new(teacher: &Teacher, noise: f64) -> Result<Self, TheoryError> {
        check_noise(noise)?;
        if teacher.indices() > Teacher::MOST_INDICES {
            return Err(TheoryError::TooManyIndices);
        }
        let labelled = Labelled { teacher, noise };
        let edges = labelled.edges();
        let estimates: Vec<_> = (0..ESTIMATES).map(|estimate| labelled.bins(&edges, estimate)).collect();

        let merged = |place: usize| {
            let mass: f64 = estimates.iter().map(|bins| bins[place].mass).sum();
            let mut excess = Dense::zeros(teacher.indices(), teacher.indices());
            for bins in estimates.iter().filter(|_| mass > 0.0) {
                excess.add(mass.recip(), &bins[place].second);
            }
            (mass / f64::from(ESTIMATES), excess)
        };
        let bins = (0..estimates[0].len()).map(merged).collect();
        Ok(Self { edges, bins })
    }

    /// The place among the [weights](Self::weights) of those of this label.
    pub fn place_of(&self, label: f64) -> usize {
        bin_of(&self.edges, label)
    }

    /// T for each range of labels, with the eigenvalues of C held at `least_moment` or above.
    pub fn weights(&self, least_moment: f64) -> Vec<Dense> {
        let of_bin = |(_, excess): &(f64, Dense)| {
            let Eigensystem { values, vectors, .. } = Eigensystem::of(excess);
            let mut scaled = vectors.transposed();
            scaled.scale_columns(&Vec::from_iter(
                values.iter().map(|value| 1.0 - (1.0 + value).max(least_moment).recip()),
            ));
            scaled.times(&vectors)
        };
        self.bins.iter().map(of_bin).collect()
    }

    /// Whether the labels say anything about z·zᵀ.
    pub fn is_informative(&self) -> bool {
        self.mean(|excess| excess.entries().iter().map(|entry| entry * entry).sum()) > LEAST_INFORMATION
    }

    /// The squared principal cosines that the method reaches as d → ∞, largest first, to about 0.003. `None` unless the
    /// C(y) have common axes.
    pub fn optimal_cosines_sq(&self, delta: f64) -> Result<Option<Vec<f64>>, TheoryError> {
        check_delta(delta)?;
        let axes = self.likely_axes();
        let along = |axis: &[f64], excess: &Dense| -> f64 {
            excess.times_vector(axis).iter().zip(axis).map(|(a, b)| a * b).sum()
        };
        let information: Vec<f64> = axes
            .iter()
            .map(|axis| self.mean(|excess| along(axis, excess).powi(2)))
            .collect();

        let whole = self.mean(|excess| excess.entries().iter().map(|entry| entry * entry).sum());
        if whole - information.iter().sum::<f64>() > MOST_OFF_DIAGONAL * whole + LEAST_INFORMATION {
            return Ok(None);
        }
        let of_axis = |(axis, information): (&Vec<f64>, f64)| {
            let moments = self
                .bins
                .iter()
                .map(|(mass, excess)| (*mass, 1.0 + along(axis, excess)));
            if information > LEAST_INFORMATION {
                overlap_sq_of_moments(&Vec::from_iter(moments), delta)
            } else {
                0.0
            }
        };
        let mut cosines_sq: Vec<f64> = axes.iter().zip(information).map(of_axis).collect();
        cosines_sq.sort_by(|a, b| b.total_cmp(a));
        Ok(Some(cosines_sq))
    }

    /// Those of a mixture of the C(y) that has no symmetry in y.
    fn likely_axes(&self) -> Vec<Vec<f64>> {
        let indices = self.bins[0].1.rows();
        let (mut mixture, mut quantile) = (Dense::zeros(indices, indices), 0.0);
        for (mass, excess) in &self.bins {
            quantile += mass;
            mixture.add(mass * quantile * quantile * quantile, excess);
        }
        Eigensystem::of(&mixture).vectors.to_rows()
    }

    fn mean(&self, of: impl Fn(&Dense) -> f64) -> f64 {
        self.bins.iter().map(|(mass, excess)| mass * of(excess)).sum()
    }
}
