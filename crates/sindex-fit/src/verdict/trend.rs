//! Whether the labels depend on X at all: the test of a regression against a constant. It finds an effect that is real
//! but too weak to order held-out rows.

use sindex_model::vector::sum;

use crate::common::chance::{KNOWN_VARIANCE, f_tail};
use crate::observation::family::{Family, Likelihood};
use crate::samples::pooled::Pooled;

/// The p-value below which a trend is believed. With the other ways to pass, unrelated labels then pass under 1%.
pub(crate) const BELIEVED_BELOW: f64 = 0.003;
/// The variance that a family states is trusted unless chance would give such residuals less often than this.
const DOUBTED_BELOW: f64 = 0.05;

/// What a model explains that cannot bend to follow noise.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Trend {
    pub(crate) r_squared: f64,
    /// Its degrees of freedom besides the constant.
    pub(crate) slopes: f64,
}

impl Trend {
    /// Fisher's F, or the score test where the family states the variance. It takes `design_effect` rows to tell as much
    /// as an independent one.
    pub(crate) fn p_value(self, samples: Pooled, family: Family, design_effect: f64) -> f64 {
        let rows = sum(&samples.repeats()) / design_effect;
        let spare = rows - self.slopes - 1.0;
        let (explained, unexplained) = (self.r_squared / self.slopes, (1.0 - self.r_squared) / spare);

        if family != Family::Gaussian {
            let mean = samples.mean_label();
            let variance = Likelihood::new(family, mean, Likelihood::FINEST).variance(mean);
            let chi_squared = samples.spread().powi(2) / variance / design_effect;

            let dispersion = unexplained * chi_squared;
            if spare > 0.0 && f_tail(dispersion, spare, KNOWN_VARIANCE) >= DOUBTED_BELOW {
                return f_tail(
                    explained * chi_squared / dispersion.max(1.0),
                    self.slopes,
                    KNOWN_VARIANCE,
                );
            }
        }
        f_tail(explained / unexplained, self.slopes, spare)
    }
}
