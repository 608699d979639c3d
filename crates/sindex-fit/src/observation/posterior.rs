//! The law of one row's z, given its amplitude and a normal belief ∝ exp(field·z − precision·z²/2).

use sindex_links::normal_density;

use crate::observation::amplitudes::Amplitude;
use crate::observation::normal::{self, NEGLIGIBLE_MASS};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Posterior {
    pub(crate) mean: f64,
    pub(crate) variance: f64,
}

impl Posterior {
    #[inline]
    pub(crate) fn new(amplitude: Amplitude, field: f64, precision: f64) -> Self {
        match amplitude {
            Amplitude::Near { value, variance } => Self::near(value, variance, field, precision),
            Amplitude::AtLeast(bound) => Self::beyond(bound, field, precision),
        }
    }

    /// A mixture of two normal laws, one for each sign of z.
    #[inline]
    fn near(value: f64, variance: f64, field: f64, precision: f64) -> Self {
        let label_share = 1.0 / (1.0 + precision * variance);
        let mean_sign = (label_share * value * field).tanh();

        let within_signs = label_share * variance;
        let between_signs = (label_share * value).powi(2) * (1.0 - mean_sign * mean_sign);
        Self {
            mean: label_share * (field * variance + mean_sign * value),
            variance: within_signs + between_signs,
        }
    }

    /// The belief, with the interval from −`bound` to `bound` cut out.
    #[inline]
    fn beyond(bound: f64, field: f64, precision: f64) -> Self {
        let mean = field / precision;
        let deviation = precision.sqrt().recip();

        // How many deviations the two tails are from the mean.
        let to_upper = (bound - mean) / deviation;
        let to_lower = (bound + mean) / deviation;
        let mass = normal::upper_tail(to_upper) + normal::upper_tail(to_lower);
        if mass < NEGLIGIBLE_MASS {
            // So far out, all the mass sits on the two edges.
            return Self::near(bound, 0.0, field, precision);
        }

        let upper_density = normal_density(to_upper);
        let lower_density = normal_density(to_lower);
        let shift = (upper_density - lower_density) / mass;
        let mean_square = 1.0 + (to_upper * upper_density + to_lower * lower_density) / mass;
        Self {
            mean: mean + deviation * shift,
            variance: (mean_square - shift * shift) / precision,
        }
    }
}
