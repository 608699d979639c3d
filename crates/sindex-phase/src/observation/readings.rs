//! Labels in the solvers' units, in which |z|² has a mean of about 1 whatever the scale of X's rows.

use std::f64::consts::LN_2;

use sindex_fit::Family;

use super::model::{Detector, Model, Response, Saturation};
use crate::rows::labels::Labels;
use crate::rows::pool::Pool;
use crate::vector::quantile;

/// A robust fit takes the label with this share below it for the background, since the least may be an outlier.
const DARK_SHARE: f64 = 0.02;
/// Fewer labels could share the largest value by chance.
const FEWEST_AT_CEILING: usize = 2;
/// Taking the dark level off a label and adding it again changes it by less than this share.
const ROUNDING: f64 = 1e-12;
/// Counts and their means are raised by this share of a typical count, so that a mean of 0 has a finite loss.
const LEAST_COUNT: f64 = 0.01;

#[derive(Clone)]
pub(crate) struct Readings {
    pub(crate) model: Model,
    /// y less the dark level and `label_origin`, over `label_unit`.
    pub(crate) labels: Vec<f64>,
    /// The dark level of each row, in the same unit; empty if none is known.
    darks: Vec<f64>,
    /// How far below 0 read noise has taken a count. Counts and their means are raised by it, so it acts as the
    /// variance of that noise, which is of its order for any usual camera. No choice of it biases θ.
    pub(crate) read_noise: f64,
    /// The signal of each row at |z| = 1, in the same unit.
    pub(crate) units: Vec<f64>,
    /// The response before any fit.
    pub(crate) guess: Response,
    /// The background as first guessed, where shifting the labels only shifts the offset; otherwise 0.
    pub(crate) label_origin: f64,
    /// The largest distance of a label from that.
    pub(crate) label_unit: f64,
    /// What the θ of the solvers' coordinates is multiplied by.
    pub(crate) theta_unit: f64,
}

impl Readings {
    /// Rows of weight 0 have no say in the units, and their labels may be anything.
    pub(crate) fn new(model: Model, given: &Labels, pool: &Pool, gains: &[f64]) -> Self {
        let labels = &given.values;
        let used_rows = || (0..gains.len()).filter(|&row| pool.weights[row] > 0.0);
        let label_origin = match model.family {
            Family::Gaussian => guess_background(model, used_rows().map(|row| labels[row])),
            _ => 0.0,
        };
        let largest = used_rows()
            .map(|row| (labels[row] - label_origin).abs())
            .fold(0.0, f64::max);
        let label_unit = if largest > 0.0 { largest } else { 1.0 };
        let scaled = |(row, label): (usize, &f64)| match pool.weights[pool.copies.of(row)] {
            0.0 => 0.0,
            _ => (label - label_origin) / label_unit,
        };
        let labels: Vec<f64> = labels.iter().enumerate().map(scaled).collect();

        let darks: Vec<f64> = given.darks.iter().map(|dark| dark / label_unit).collect();
        let recorded = || used_rows().map(|row| labels[row] + darks.get(row).unwrap_or(&0.0));
        let guess = Response {
            offset: guess_background(model, used_rows().map(|row| labels[row])),
            ceiling: match model.saturation {
                Saturation::Never => f64::INFINITY,
                Saturation::At(level) => (level - label_origin) / label_unit,
                Saturation::Somewhere => shared_top(recorded()).unwrap_or(f64::INFINITY),
            },
        };
        let modulus_of = |row: usize| model.detector.modulus(labels[row] - guess.offset) / gains[row];
        let moduli: Vec<f64> = used_rows().filter(|&row| gains[row] > 0.0).map(modulus_of).collect();
        let clipped = recorded().filter(|&label| reaches(label, guess.ceiling)).count();
        let size = typical_modulus(moduli, clipped, model.is_robust);

        // A row of zeros has no signal in any unit, so its misfit is measured in that of the longest row.
        let longest = gains.iter().copied().fold(0.0, f64::max);
        let unit_of = |&gain: &f64| model.detector.signal(size * if gain > 0.0 { gain } else { longest });
        Self {
            model,
            units: gains.iter().map(unit_of).collect(),
            read_noise: used_rows().map(|row| -labels[row]).fold(0.0, f64::max),
            labels,
            darks,
            guess,
            label_origin,
            label_unit,
            theta_unit: size * model.detector.modulus(label_unit),
        }
    }

    pub(crate) fn detector(&self) -> Detector {
        self.model.detector
    }

    /// A label or an offset in the user's units.
    pub(crate) fn unscaled(&self, label: f64) -> f64 {
        self.label_origin + self.label_unit * label
    }

    /// The row's signal, before any saturation and offset.
    #[inline]
    pub(crate) fn signal(&self, row: usize, modulus: f64) -> f64 {
        self.units[row] * self.model.detector.signal(modulus)
    }

    /// The offset that is 0 in the user's units.
    pub(crate) fn no_offset(&self) -> f64 {
        -self.label_origin / self.label_unit
    }

    #[inline]
    pub(crate) fn dark(&self, row: usize) -> f64 {
        self.darks.get(row).copied().unwrap_or(0.0)
    }

    /// What the row's count and its mean are raised by.
    #[inline]
    pub(crate) fn count_floor(&self, row: usize) -> f64 {
        LEAST_COUNT * self.units[row] + self.read_noise
    }

    /// The signal at which the row's label stops growing; infinite if it does not.
    #[inline]
    pub(crate) fn level(&self, row: usize, response: Response) -> f64 {
        response.ceiling - self.dark(row) - response.offset
    }

    /// Whether the row's label is on a ceiling that was known before any fit.
    pub(crate) fn is_on_ceiling(&self, row: usize) -> bool {
        reaches(self.labels[row] + self.dark(row), self.guess.ceiling)
    }

    #[inline]
    pub(crate) fn prediction(&self, row: usize, modulus: f64, response: Response) -> f64 {
        self.signal(row, modulus).min(self.level(row, response)) + response.offset
    }

    /// The predicted label less the measured one.
    #[inline]
    pub(crate) fn residual(&self, row: usize, modulus: f64, response: Response) -> f64 {
        self.prediction(row, modulus, response) - self.labels[row]
    }
}

/// Intensities are densest at 0, so the lowest labels are close to the background.
fn guess_background(model: Model, labels: impl Iterator<Item = f64>) -> f64 {
    let dark_share = if model.is_robust { DARK_SHARE } else { 0.0 };
    if model.fits_offset {
        quantile(labels.collect(), dark_share)
    } else {
        0.0
    }
}

fn reaches(label: f64, ceiling: f64) -> bool {
    label + ROUNDING * label.abs() >= ceiling
}

/// The largest label, if several have it.
fn shared_top(labels: impl Iterator<Item = f64> + Clone) -> Option<f64> {
    let top = labels.clone().fold(f64::MIN, f64::max);
    (labels.filter(|&label| reaches(label, top)).count() >= FEWEST_AT_CEILING).then_some(top)
}

/// The root mean square of |z|, if |z|² has an exponential law; 1 if there is no signal.
fn typical_modulus(moduli: Vec<f64>, clipped: usize, is_robust: bool) -> f64 {
    let unclipped = moduli.len().saturating_sub(clipped).max(1);
    let from_mean = sindex_model::vector::norm(&moduli) / (unclipped as f64).sqrt();
    let from_median = if is_robust {
        quantile(moduli, 0.5) / LN_2.sqrt()
    } else {
        0.0
    };

    [from_median, from_mean]
        .into_iter()
        .find(|&size| size > 0.0)
        .unwrap_or(1.0)
}
