//! Where message passing starts. With few rows it cannot leave a random start, however sparse θ is, so most starts
//! keep the columns of the largest Σ yᵢ·xᵢⱼ², and take the best spectral estimate on those.

use sindex_model::vector::{axpy, normalize, scale};
use sindex_model::{ModelError, Stream};
use sindex_spectral::{Lanczos, SymmetricOperator};

use super::problem::Sparse;
use crate::error::FitError;
use crate::vector::{ascending_order, centred, entrywise};

/// The starts in the order tried. Later rounds add noise to those on few columns.
const PLANS: [Plan; 12] = [
    Plan::Few(4),
    Plan::All,
    Plan::Few(1),
    Plan::Held(0.24),
    Plan::Few(16),
    Plan::Held(0.3),
    Plan::Few(2),
    Plan::Held(0.2),
    Plan::Few(8),
    Plan::Held(0.35),
    Plan::Few(64),
    Plan::Held(0.26),
];
/// The overlap with θ, and the density, that a start on all columns assumes.
const BROAD_OVERLAP: f64 = 0.3;
const BROAD_DENSITY: f64 = 0.3;
/// The overlap that a start on few columns assumes, and the nonzeros: twice those columns, and at least 8.
const NARROW_OVERLAP: f64 = 0.6;
const LEAST_NONZEROS: usize = 8;
/// Intensities of mean 1 are cut to this range, so that no single row decides.
const INTENSITY_RANGE: (f64, f64) = (0.2, 8.0);
/// The length of the noise on a repeated start, beside its own 1.
const JITTER: f64 = 0.7;
const EIGENVECTOR_TOLERANCE: f64 = 1e-2;

/// The variance of the noise that a start assumes, and that of one which holds its density.
pub(super) const FIRST_NOISE: f64 = 0.01;
const HELD_NOISE: f64 = 1e-6;
/// Up to this step θ has hardly left its start, and says nothing of the density. A held one waits far longer.
pub(super) const WARM_UP_STEPS: usize = 6;
const HELD_STEPS: usize = 150;
const MOST_HELD_DENSITY: f64 = 0.9;

#[derive(Clone, Copy, PartialEq)]
enum Plan {
    /// The spectral estimate on so many columns.
    Few(usize),
    /// That on all of them.
    All,
    /// A random θ, with the nonzeros held at this share of the rows, and no noise. Near the fewest rows that can do, a
    /// learned density rises to explain a wrong θ, and stays there.
    Held(f64),
}

pub(super) struct Start {
    /// With parts of mean square 1.
    pub(super) theta: Vec<f64>,
    pub(super) overlap: f64,
    pub(super) density: f64,
    pub(super) noise: f64,
    /// The steps before the density is learned.
    pub(super) held_steps: usize,
}

impl Sparse<'_> {
    pub(super) fn start(&self, index: usize, forbidden: Option<usize>) -> Result<Start, FitError> {
        let (d, parts) = (self.d, self.parts.of_entry);
        let mut start = Start {
            theta: vec![0.0; d * parts],
            overlap: if self.are_signs_lost() { BROAD_OVERLAP } else { 0.0 },
            density: BROAD_DENSITY,
            noise: FIRST_NOISE,
            held_steps: WARM_UP_STEPS,
        };
        if !self.are_signs_lost() {
            return Ok(start);
        }

        let random = Stream::new("sparse start", &[self.seed, index as u64]).direction(d * parts);
        let spectral = |kept: usize| {
            let is_kept = self.promising(kept, forbidden);
            let mut theta = self.spectral_estimate(&is_kept)?;
            let mut noise = entrywise(&random, &is_kept);
            normalize(&mut noise);
            axpy(if index < PLANS.len() { 0.0 } else { JITTER }, &noise, &mut theta);
            Ok::<_, FitError>(theta)
        };
        match PLANS[index % PLANS.len()] {
            Plan::Few(kept) if kept < d => {
                start.theta = spectral(kept)?;
                start.overlap = NARROW_OVERLAP;
                start.density = BROAD_DENSITY.min((2 * kept).max(LEAST_NONZEROS) as f64 / d as f64);
            }
            Plan::Few(_) | Plan::All => start.theta = spectral(d)?,
            Plan::Held(share) => {
                start.density = MOST_HELD_DENSITY.min(share * self.readings.len() as f64 / (d * parts) as f64);
                (start.noise, start.held_steps) = (HELD_NOISE, HELD_STEPS);
                start.theta.clone_from(&random);
            }
        }
        normalize(&mut start.theta);
        scale(((d * parts) as f64).sqrt(), &mut start.theta);
        Ok(start)
    }

    /// 1 for each part of so many entries, whose columns go most with the intensities, and otherwise 0.
    fn promising(&self, kept: usize, forbidden: Option<usize>) -> Vec<f64> {
        let parts = self.parts.of_entry;
        let mut is_kept = vec![0.0; self.d * parts];
        let allowed = self.by_promise().into_iter().filter(|&entry| Some(entry) != forbidden);
        allowed
            .take(kept)
            .for_each(|entry| is_kept[entry * parts..][..parts].fill(1.0));
        is_kept
    }

    /// A function of each row's intensity, for each of its parts.
    fn of_intensities(&self, weight: impl Fn(f64) -> f64) -> Vec<f64> {
        let parts = self.parts.of_row;
        let intensities = self.readings.iter().map(|row| row.number().powi(2) / parts as f64);
        intensities
            .flat_map(|intensity| vec![weight(intensity); parts])
            .collect()
    }

    /// The entries, from the one whose column goes most with the intensities.
    fn by_promise(&self) -> Vec<usize> {
        let weights = centred(&self.of_intensities(|intensity| intensity.min(INTENSITY_RANGE.1)));
        let squares = self.x.weighted_squares(&weights);
        let lack = |entry: &[f64]| -entry.iter().sum::<f64>();
        ascending_order(&squares.chunks(self.parts.of_entry).map(lack).collect::<Vec<_>>())
    }

    fn spectral_estimate(&self, is_kept: &[f64]) -> Result<Vec<f64>, FitError> {
        let mut matrix = Spectral {
            problem: self,
            columns: (0..is_kept.len()).filter(|&column| is_kept[column] > 0.0).collect(),
            weights: self.of_intensities(|intensity| 1.0 - intensity.max(INTENSITY_RANGE.0).recip()),
        };
        if matrix.columns.is_empty() {
            return Ok(is_kept.to_vec());
        }
        let pairs = Lanczos::new(1)
            .with_tolerance(EIGENVECTOR_TOLERANCE)
            .solve(&mut matrix)?;
        Ok(pairs
            .first()
            .map_or(is_kept.to_vec(), |top| matrix.scattered(&top.vector)))
    }
}

/// Aᵀ·diag(weights)·A on some columns.
struct Spectral<'a> {
    problem: &'a Sparse<'a>,
    columns: Vec<usize>,
    weights: Vec<f64>,
}

impl Spectral<'_> {
    fn scattered(&self, v: &[f64]) -> Vec<f64> {
        let mut all = vec![0.0; self.problem.d * self.problem.parts.of_entry];
        self.columns
            .iter()
            .zip(v)
            .for_each(|(&column, &entry)| all[column] = entry);
        all
    }
}

impl SymmetricOperator for Spectral<'_> {
    fn dim(&self) -> usize {
        self.columns.len()
    }

    fn apply(&mut self, v: &[f64], product: &mut [f64]) -> Result<(), ModelError> {
        let x = &self.problem.x;
        for (v, product) in v.chunks(self.dim()).zip(product.chunks_mut(self.dim())) {
            let all = x.backward(&entrywise(&x.forward(&self.scattered(v)), &self.weights));
            product
                .iter_mut()
                .zip(&self.columns)
                .for_each(|(entry, &column)| *entry = all[column]);
        }
        Ok(())
    }
}
