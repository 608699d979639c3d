//! How a label scatters around its mean μ.

use serde::Serialize;
use strum::{Display, IntoStaticStr, VariantArray};

use crate::common::noise::NoiseGrowth;
use crate::error::FitError;

/// The law of a label, given its mean. A fit maximises its likelihood.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Family {
    /// Measurements, fitted by least squares.
    #[default]
    Gaussian,
    /// Counts, whose variance is their mean.
    Poisson,
    /// Outcomes of 0 or 1, or shares of successes with the numbers of trials as weights.
    Binomial,
}

impl Family {
    /// Every family.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The word used on the command line.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// How its variance grows with the mean.
    pub(crate) fn noise_growth(self) -> NoiseGrowth {
        match self {
            Self::Poisson => NoiseGrowth::Linear,
            Self::Gaussian | Self::Binomial => NoiseGrowth::Constant,
        }
    }

    /// What a label must be, if this one is not.
    pub(crate) fn objection_to(self, label: f64) -> Option<&'static str> {
        match self {
            Self::Poisson if label < 0.0 => Some("counts cannot be negative, so use the family gaussian"),
            Self::Binomial if !(0.0..=1.0).contains(&label) => {
                Some("the family binomial takes 0 and 1, or shares of successes with the trials as weights")
            }
            _ => None,
        }
    }
}

impl std::str::FromStr for Family {
    type Err = FitError;

    fn from_str(text: &str) -> Result<Self, FitError> {
        let is_named = |family: &Self| family.name().eq_ignore_ascii_case(text.trim());
        let named = Self::ALL.iter().copied().find(is_named);
        named.ok_or_else(|| FitError::UnknownFamily(text.into()))
    }
}

/// A family's likelihood, with the variance held constant within a margin of where it vanishes. Beyond the margin the
/// deviance goes on as a parabola, so it is finite for any mean.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Likelihood {
    family: Family,
    margin: f64,
}

impl Likelihood {
    /// A margin of this share of the mean label changes no digit that a fit reports.
    pub(crate) const FINEST: f64 = 1e-12;

    /// With a margin that is this share of the mean label, or of its complement if a binomial's is smaller.
    pub(crate) fn new(family: Family, mean_label: f64, share: f64) -> Self {
        let room = match family {
            Family::Binomial => mean_label.min(1.0 - mean_label),
            _ => mean_label,
        };
        let margin = match family {
            // A narrower one would be lost in 1 − margin.
            Family::Binomial => (share * room).max(f64::EPSILON),
            _ if room > 0.0 => share * room,
            _ => share,
        };
        Self { family, margin }
    }

    /// V(μ).
    pub(crate) fn variance(self, mean: f64) -> f64 {
        let inside = self.inside(mean);
        match self.family {
            Family::Gaussian => 1.0,
            Family::Poisson => inside,
            Family::Binomial => inside * (1.0 - inside),
        }
    }

    /// The variance of (y − μ)²/Var(y), for a label of this `precision`: its exposure, or its trials.
    pub(crate) fn variance_of_square(self, mean: f64, precision: f64) -> f64 {
        let variance = self.variance(mean);
        let excess_kurtosis = match self.family {
            Family::Gaussian => 0.0,
            Family::Poisson => variance.recip(),
            Family::Binomial => variance.recip() - 6.0,
        };
        (2.0 + excess_kurtosis / precision).max(0.0)
    }

    /// 2∫(t − y)/V(t) dt from y to μ: twice the log-likelihood that μ loses against μ = y.
    pub(crate) fn deviance(self, label: f64, mean: f64) -> f64 {
        let inside = self.inside(mean);
        let up_to_margin = match self.family {
            Family::Gaussian => return (mean - label).powi(2),
            Family::Poisson => count_deviance(label, inside),
            Family::Binomial => count_deviance(label, inside) + count_deviance(1.0 - label, 1.0 - inside),
        };
        up_to_margin + (mean - inside) * (mean + inside - 2.0 * label) / self.variance(inside)
    }

    fn inside(self, mean: f64) -> f64 {
        match self.family {
            Family::Gaussian => mean,
            Family::Poisson => mean.max(self.margin),
            Family::Binomial => mean.max(self.margin).min(1.0 - self.margin),
        }
    }
}

/// 2(y·ln(y/μ) − y + μ).
fn count_deviance(count: f64, mean: f64) -> f64 {
    if count == 0.0 {
        return 2.0 * mean;
    }
    // Near μ = y the terms cancel, and ln(1 + excess) keeps what is left.
    let excess = (mean - count) / count;
    let log_ratio = if excess > -0.5 {
        excess.ln_1p()
    } else {
        (mean / count).ln()
    };
    2.0 * count * (excess - log_ratio)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_deviance_has_the_slope_of_its_definition_on_both_sides_of_the_margin() {
        for &family in Family::ALL {
            let likelihood = Likelihood::new(family, 0.5, 0.2);
            for label in [0.0, 0.3, 1.0] {
                for mean in [-2.0, 0.05, 0.1, 0.12, 0.6, 0.95, 3.0] {
                    let rise = likelihood.deviance(label, mean + 1e-7) - likelihood.deviance(label, mean - 1e-7);
                    let slope = 2.0 * (mean - label) / likelihood.variance(mean);
                    assert!((rise / 2e-7 - slope).abs() < 1e-4, "{family} {label} {mean}");
                }
            }
            assert!(likelihood.deviance(0.3, 0.3).abs() < 1e-15);
        }
    }
}
