//! Gaussian moments of a link.

use std::f64::consts::PI;

use crate::LabelLaw;

/// The highest Hermite coefficient searched for the information exponent.
const HIGHEST_DEGREE: usize = 16;
/// The powers of the label that are tried for the generative exponent, and then those of a bounded function of it.
const HIGHEST_POWER: i32 = 3;
const HIGHEST_BOUNDED_POWER: i32 = 8;
/// The error of a normalised coefficient: a share of the labels' standard deviation, and one of their mean.
const QUADRATURE: f64 = 1e-10;
const ROUNDING: f64 = 1e-15;

/// Moments of y = σ(z).
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Constants {
    /// c¹σ = E[y·z²].
    pub c1: f64,
    /// c²σ = E\[y\].
    pub c2: f64,
    /// E\[y²\].
    pub sigma_sq: f64,
    /// The least k ≥ 1 with E[y·Heₖ(z)] ≠ 0, if there is one up to 16.
    pub information_exponent: Option<usize>,
}

/// A power of the label, or of tanh((y − centre)/spread), which is bounded.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Transformation {
    power: i32,
    /// The centre and the spread.
    squashing: Option<(f64, f64)>,
}

impl Transformation {
    /// Its value at the label `y`.
    pub fn at(self, y: f64) -> f64 {
        let squashed = self
            .squashing
            .map_or(y, |(centre, spread)| ((y - centre) / spread).tanh());
        squashed.powi(self.power)
    }
}

/// As a formula in y.
impl std::fmt::Display for Transformation {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.squashing {
            Some((centre, spread)) => write!(f, "tanh((y {:+})/{spread})", -centre)?,
            None => f.write_str("y")?,
        }
        if self.power > 1 {
            write!(f, "^{}", self.power)
        } else {
            Ok(())
        }
    }
}

/// c¹σ and c²σ of min(z², M); the first is the paper's (B.2).
pub fn hard_closed_form(level: f64) -> (f64, f64) {
    if level == f64::INFINITY {
        return (3.0, 1.0);
    }
    let root = (level / 2.0).sqrt();
    let (inside, outside, edge) = (
        libm::erf(root),
        libm::erfc(root),
        2.0 * root * (-level / 2.0).exp() / PI.sqrt(),
    );
    (
        3.0 * inside + level * outside - 3.0 * edge,
        inside + level * outside - edge,
    )
}

impl LabelLaw {
    /// E[y·Heₖ(z)], with the probabilists' polynomials He₂ = z² − 1, He₃ = z³ − 3z, … One that is within the error of
    /// its integral is 0.
    pub fn hermite(&self, degree: usize) -> f64 {
        self.hermite_of(|y| y, degree)
    }

    /// The same for a `function` of the label.
    fn hermite_of(&self, function: impl Fn(f64) -> f64, degree: usize) -> f64 {
        let polynomial = |z: f64| {
            (0..degree)
                .fold((0.0, 1.0), |(before, now), k| (now, z * now - k as f64 * before))
                .1
        };
        let level = self.mean(|_, y| function(y));
        if degree == 0 {
            return level;
        } else if self.is_even && degree % 2 == 1 {
            return 0.0;
        }

        let coefficient = self.mean(|z, y| (function(y) - level) * polynomial(z));
        let spread = self.mean(|_, y| (function(y) - level).powi(2)).sqrt();
        let error = (QUADRATURE * spread + ROUNDING * level.abs()) * libm::tgamma(degree as f64 + 1.0).sqrt();
        if coefficient.abs() > error { coefficient } else { 0.0 }
    }

    /// The least information exponent of any function of the label (Damian et al. 2024), with the simplest function
    /// that was found to have it. `None` if none has one up to 16.
    pub fn generative_exponent(&self) -> Option<(usize, Transformation)> {
        let centre = self.mean(|_, y| y);
        let spread = self.mean(|_, y| (y - centre).abs());
        let [centre, spread] = [centre, spread].map(|value| format!("{value:.2e}").parse().unwrap_or(value));

        let powers = (1..=HIGHEST_POWER).map(|power| Transformation { power, squashing: None });
        let squashing = Some((centre, spread));
        let bounded = (1..=HIGHEST_BOUNDED_POWER).map(|power| Transformation { power, squashing });
        let candidates: Vec<Transformation> = powers.chain(bounded).collect();

        (1..=HIGHEST_DEGREE).find_map(|degree| {
            let has_it = |function: &&Transformation| self.hermite_of(|y| function.at(y), degree) != 0.0;
            Some((degree, *candidates.iter().find(has_it)?))
        })
    }

    /// The moments, in closed form where there is one.
    pub fn constants(&self) -> Constants {
        let (c1, c2) = self
            .hard_level
            .map_or_else(|| (self.mean(|z, y| y * z * z), self.mean(|_, y| y)), hard_closed_form);
        let sigma_sq = self.mean(|_, y| y * y);
        Constants {
            c1,
            c2,
            sigma_sq,
            information_exponent: (1..=HIGHEST_DEGREE).find(|&degree| self.hermite(degree) != 0.0),
        }
    }
}
