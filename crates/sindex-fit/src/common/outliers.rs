//! Which rows lie too far from a fit to be noise.

use crate::vector::{ascending_order, gathered, quantile, sorted};

/// A row is an outlier beyond this many standard deviations of the noise.
pub const OUTLIER_DEVIATIONS: f64 = 5.0;
/// The noise's size is read from this quantile of the residuals' sizes, so no more than the rest can be outliers.
pub const TRUSTED_SHARE: f64 = 0.8;
/// That quantile, and the median, for the size of a standard normal number.
const NORMAL_QUANTILE: f64 = 1.2816;
const NORMAL_MEDIAN: f64 = 0.6745;
/// Noise may grow with the label, so rows of like prediction are also measured among themselves, in bins.
const LEAST_BIN_ROWS: usize = 25;
const MOST_BINS: usize = 50;

/// How far each label is from its prediction.
#[derive(Debug, Clone)]
pub struct Distances {
    pub(crate) sizes: Vec<f64>,
    /// Their standard deviation, outliers aside.
    pub(crate) noise: f64,
}

impl Distances {
    /// For the sizes of the residuals, which may be infinite. The noise is not taken below `least_noise`.
    pub fn new(sizes: Vec<f64>, least_noise: f64) -> Self {
        let noise = if sizes.is_empty() {
            least_noise
        } else {
            (quantile(&sorted(sizes.clone()), TRUSTED_SHARE) / NORMAL_QUANTILE).max(least_noise)
        };
        Self { sizes, noise }
    }

    /// Whether each row is no outlier. `leverage` is the mean of the rows that were fitted; a row that was not has
    /// residuals 1/(1 − that) times theirs. With lists of unequal lengths, no row is an outlier.
    pub fn agreeing_rows(&self, predictions: &[f64], was_fitted: &[bool], leverage: f64) -> Vec<bool> {
        let n = self.sizes.len();
        let mut agrees = vec![true; n];
        if leverage >= 1.0 || n == 0 || predictions.len() != n || was_fitted.len() != n {
            return agrees;
        }

        let bins = (n / LEAST_BIN_ROWS).clamp(1, MOST_BINS);
        let order = ascending_order(predictions);
        for bin in (0..bins).map(|bin| &order[bin * n / bins..(bin + 1) * n / bins]) {
            let median = quantile(&sorted(gathered(&self.sizes, bin)), 0.5);
            let limit = OUTLIER_DEVIATIONS * self.noise.max(median / NORMAL_MEDIAN);
            for &row in bin {
                let inflation = if was_fitted[row] { 1.0 } else { (1.0 - leverage).recip() };
                agrees[row] = self.sizes[row] <= inflation * limit;
            }
        }
        agrees
    }
}
