//! Where message passing starts. With few rows it cannot leave a random start, however sparse θ is, so most starts
//! keep the columns of the largest Σ yᵢ·xᵢⱼ², and take the best spectral estimate on those.

use sindex_model::vector::{axpy, normalize, scale};
use sindex_model::{ModelError, Stream};
use sindex_spectral::{Lanczos, SymmetricOperator};

use super::search::Sparse;
use crate::error::FitError;
use crate::vector::{ascending_order, centred, entrywise};

/// How many columns each start keeps, in the order tried. Later rounds add noise to these.
const KEPT_COLUMNS: [usize; 8] = [4, usize::MAX, 1, 16, usize::MAX, 2, 8, 64];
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

pub(super) struct Start {
    /// With parts of mean square 1.
    pub(super) theta: Vec<f64>,
    pub(super) overlap: f64,
    pub(super) density: f64,
}

impl Sparse<'_> {
    pub(super) fn start(&self, index: usize, forbidden: Option<usize>) -> Result<Start, FitError> {
        let (d, parts) = (self.d, self.parts.of_entry);
        if !self.are_signs_lost() {
            return Ok(Start {
                theta: vec![0.0; d * parts],
                overlap: 0.0,
                density: BROAD_DENSITY,
            });
        }

        let place = index % KEPT_COLUMNS.len();
        let kept = KEPT_COLUMNS[place].min(d);
        let mut is_kept = vec![0.0; d * parts];
        let allowed = self.by_promise().into_iter().filter(|&entry| Some(entry) != forbidden);
        allowed
            .take(kept)
            .for_each(|entry| is_kept[entry * parts..][..parts].fill(1.0));

        let mut theta = self.spectral_estimate(&is_kept)?;
        if index != place || KEPT_COLUMNS[..place].contains(&KEPT_COLUMNS[place]) {
            let noise = Stream::new("sparse start", &[self.seed, index as u64]).direction(theta.len());
            axpy(JITTER, &entrywise(&noise, &is_kept), &mut theta);
        }
        normalize(&mut theta);
        scale(((d * parts) as f64).sqrt(), &mut theta);

        let narrow_density = (2 * kept).max(LEAST_NONZEROS) as f64 / d as f64;
        Ok(Start {
            theta,
            overlap: if kept == d { BROAD_OVERLAP } else { NARROW_OVERLAP },
            density: narrow_density.min(BROAD_DENSITY),
        })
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
