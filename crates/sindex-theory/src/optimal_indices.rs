//! The best spectral method for several indices (Defilippis et al.; Kovačević, Zhang and Mondelli).
//!
//! It takes the top eigenvectors of Σ T(yᵢ) ⊗ xᵢxᵢᵀ, where T = I − C⁻¹ and C(y) = E[z·zᵀ | y].
//!
//! The top eigenvalue is 1, and leaving one row out gives its eigenvector. With G = C − I and B = G·(I + P·G)⁻¹, its k
//! directions have the overlaps P with the teacher's, and the Gram matrix S outside them:
//!
//! ```text
//! P·(I − P)⁻¹ = δ·E[G − B],    S = δ·(I − P)·E[B·(P·C·P + S)·B]·(I − P).
//! ```

use sindex_network::{Dense, Eigensystem, Teacher};

use crate::TheoryError;
use crate::error::check_delta;
use crate::labels::bins::{Labelled, bin_of};
use crate::labels::noisy::check_noise;

const ESTIMATES: u32 = 4;
/// These steps reach a fixed point unless δ is within a percent of a threshold, where the overlap is below 0.01.
const MOST_STEPS: usize = 2000;
const ROUNDING: f64 = 1e-10;
/// A smaller overlap is on its way to 0.
const LEAST_OVERLAP: f64 = 2e-3;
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

    /// The squared principal cosines that the method reaches as d → ∞, largest first, to about 0.003.
    pub fn optimal_cosines_sq(&self, delta: f64) -> Result<Vec<f64>, TheoryError> {
        check_delta(delta)?;
        let indices = self.bins[0].1.rows();
        if !self.is_informative() {
            return Ok(vec![0.0; indices]);
        }
        let overlap = self.overlap(delta);
        let mut gram = self.outside(&overlap, delta);
        gram.add(1.0, &overlap.times(&overlap));

        let inverse = Eigensystem::of(&gram).map(|value| if value > ROUNDING { value.recip() } else { 0.0 });
        let mut cosines_sq = Eigensystem::of(&sandwich(&overlap, &inverse)).values;
        cosines_sq
            .iter_mut()
            .for_each(|cosine_sq| *cosine_sq = cosine_sq.clamp(0.0, 1.0));
        cosines_sq.sort_by(|a, b| b.total_cmp(a));
        Ok(cosines_sq)
    }

    /// P.
    fn overlap(&self, delta: f64) -> Dense {
        let start = Eigensystem::of(&self.bins[0].1).map(|_| 0.5);
        let found = fixed_point(start, |overlap| {
            let lost = Losses::new(overlap);
            let gain = self.matrix_mean(delta, |excess| lost.of(excess));
            Eigensystem::of(&gain).map(|value| value / (1.0 + value))
        });
        Eigensystem::of(&found).map(|value| if value > LEAST_OVERLAP { value } else { 0.0 })
    }

    /// S.
    fn outside(&self, overlap: &Dense, delta: f64) -> Dense {
        let (lost, resolvent) = (Losses::new(overlap), Eigensystem::of(overlap).map(|value| 1.0 - value));
        let of_bin = |(mass, excess): &(f64, Dense)| {
            let (mut response, mut signal) = (excess.clone(), overlap.times(overlap));
            response.add(-1.0, &lost.of(excess));
            signal.add(1.0, &sandwich(overlap, excess));
            (delta * mass, resolvent.times(&response), signal)
        };
        let terms: Vec<(f64, Dense, Dense)> = self.bins.iter().map(of_bin).collect();

        let zero = Dense::zeros(overlap.rows(), overlap.rows());
        fixed_point(zero.clone(), |outside| {
            let mut next = zero.clone();
            for (weight, factor, signal) in &terms {
                let mut variance = signal.clone();
                variance.add(1.0, outside);
                next.add(*weight, &sandwich(factor, &variance));
            }
            next
        })
    }

    /// `factor` times the mean of a function of G.
    fn matrix_mean(&self, factor: f64, of: impl Fn(&Dense) -> Dense) -> Dense {
        let mut mean = Dense::zeros(self.bins[0].1.rows(), self.bins[0].1.rows());
        self.bins
            .iter()
            .for_each(|(mass, excess)| mean.add(factor * mass, &of(excess)));
        mean
    }

    fn mean(&self, of: impl Fn(&Dense) -> f64) -> f64 {
        self.bins.iter().map(|(mass, excess)| mass * of(excess)).sum()
    }
}

/// G − B = G·P^½·(I + P^½·G·P^½)⁻¹·P^½·G, in a form that keeps every matrix symmetric.
struct Losses {
    root: Dense,
}

impl Losses {
    fn new(overlap: &Dense) -> Self {
        let root = Eigensystem::of(overlap).map(|value| value.max(0.0).sqrt());
        Self { root }
    }

    fn of(&self, excess: &Dense) -> Dense {
        let inverse = Eigensystem::of(&sandwich(&self.root, excess)).map(|value| (1.0 + value).max(ROUNDING).recip());
        sandwich(&excess.times(&self.root), &inverse)
    }
}

/// A·M·Aᵀ.
fn sandwich(outer: &Dense, middle: &Dense) -> Dense {
    outer.times(middle).times_transposed(outer)
}

fn fixed_point(mut matrix: Dense, next: impl Fn(&Dense) -> Dense) -> Dense {
    for _ in 0..MOST_STEPS {
        let last = matrix.clone();
        matrix = next(&last);
        let mut changes = matrix.entries().iter().zip(last.entries());
        if changes.all(|(entry, last)| (entry - last).abs() < ROUNDING) {
            break;
        }
    }
    matrix
}
