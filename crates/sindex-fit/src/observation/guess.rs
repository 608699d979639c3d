//! What is assumed of the labels of a folded link before θ is known.

use crate::observation::response::{Extras, Response, ValueRange};
use crate::vector::{quantile, rms, sorted};

/// The share of the labels that a trimmed guess takes to lie below the offset, pushed there by noise.
const LOW_TRIM: f64 = 0.08;
/// The share that it takes to lie above the level. Saturated labels crowd there, so it is larger.
const HIGH_TRIM: f64 = 3.0 * LOW_TRIM;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Guess {
    pub(crate) extras: Extras,
    /// The standard deviation of the label noise.
    pub(crate) noise: f64,
}

impl Guess {
    /// Puts an unknown offset at the least label and an unknown level at the greatest, as suits labels without noise.
    pub(crate) fn from_extremes(response: &Response, labels: &[f64]) -> Self {
        Self::from_quantiles(response, labels, 0.0, 1.0)
    }

    /// Puts them some way inside the labels, as suits noisy ones.
    pub(crate) fn from_trimmed(response: &Response, labels: &[f64]) -> Self {
        Self::from_quantiles(response, labels, LOW_TRIM, 1.0 - HIGH_TRIM)
    }

    fn from_quantiles(response: &Response, labels: &[f64], offset_quantile: f64, level_quantile: f64) -> Self {
        let ordered = sorted(labels.to_vec());
        let range = response.range(Extras::NONE);

        let mut extras = Extras::NONE;
        if response.fits_offset {
            extras.offset = quantile(&ordered, offset_quantile) - range.bottom;
        }
        if response.fits_level {
            extras.level = (quantile(&ordered, level_quantile) - extras.offset).max(0.0);
        }

        let noise = noise_outside(range, labels, extras.offset);
        Self { extras, noise }
    }
}

/// Only noise puts a label outside the link's range, so the distances of those labels show its size.
fn noise_outside(range: ValueRange, labels: &[f64], offset: f64) -> f64 {
    let distance = |label: &f64| {
        let value = label - offset;
        (range.bottom - value).max(value - range.top)
    };
    let distances: Vec<f64> = labels.iter().map(distance).filter(|&distance| distance > 0.0).collect();
    rms(&distances)
}
