//! The covariance of a row of X.

/// A diagonal covariance. Teachers and starts are uniform, so only a rule such as Adam can tell it from a rotated one.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Covariance {
    /// Variances in proportion to i^(−α) for i = 1 … d, with a mean of 1.
    Power(f64),
    /// A variance of 1 + λ for the first entry, and of 1 for the others.
    Spike(f64),
}

impl Covariance {
    /// The diagonal, in dimension `d`.
    pub fn variances(self, d: usize) -> Vec<f64> {
        match self {
            Self::Power(exponent) => {
                let powers: Vec<f64> = (1..=d).map(|rank| (rank as f64).powf(-exponent)).collect();
                let mean = powers.iter().sum::<f64>() / d as f64;
                powers.into_iter().map(|power| power / mean).collect()
            }
            Self::Spike(strength) => (0..d)
                .map(|entry| if entry == 0 { 1.0 + strength } else { 1.0 })
                .collect(),
        }
    }
}

impl std::fmt::Display for Covariance {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Power(exponent) => write!(f, "power:{exponent}"),
            Self::Spike(strength) => write!(f, "spike:{strength}"),
        }
    }
}
