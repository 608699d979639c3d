//! The smooth truncation (3.6): σ(z) = ∫₀^{z²} φ, where the cutoff φ falls from 1 at M to 0 at 2M.
//!
//! With t = z²/M − 1, σ = M(1 + F(t)) and F(t) = ∫₀ᵗ φ. F has no closed form but does not depend on M, so one
//! table of quintics serves every link. Each matches F, F′ and F″ at both ends of its piece.

use std::sync::LazyLock;

use crate::quadratic::checked_level;
use crate::{Link, LinkError, Quadratic};

const PIECES: usize = 1024;

/// φ and φ′ in the variable t ∈ [0, 1].
fn cutoff(t: f64) -> [f64; 2] {
    if t <= 0.0 || t >= 1.0 {
        return [f64::from(t <= 0.0), 0.0];
    }
    let exponent = 1.0 / (1.0 - t) - 1.0 / t;
    let (falling, rising) = (1.0 / (1.0 + exponent.exp()), 1.0 / (1.0 + (-exponent).exp()));
    [falling, -falling * rising * (t.powi(-2) + (1.0 - t).powi(-2))]
}

/// Per piece: F at its start, then the coefficients of u … u⁵ of (F − start)/width, for u ∈ [0, 1].
static TABLE: LazyLock<Vec<[f64; 6]>> = LazyLock::new(|| {
    let width = 1.0 / PIECES as f64;
    let node = 0.15f64.sqrt();
    let mut start = 0.0;
    let piece = |index: usize| {
        let at = |u: f64| cutoff((index as f64 + u) * width);
        // Three Gauss points are exact to rounding on so short a piece.
        let mean = (8.0 * at(0.5)[0] + 5.0 * (at(0.5 - node)[0] + at(0.5 + node)[0])) / 18.0;
        let ([slope, bend], [end_slope, end_bend]) = (at(0.0), at(1.0));
        let a = mean - slope - bend * width / 2.0;
        let b = end_slope - slope - bend * width;
        let c = (end_bend - bend) * width;
        let (cubic, quartic, quintic) = (
            10.0 * a - 4.0 * b + c / 2.0,
            7.0 * b - 15.0 * a - c,
            6.0 * a - 3.0 * b + c / 2.0,
        );
        let coefficients = [start, slope, bend * width / 2.0, cubic, quartic, quintic];
        start += mean * width;
        coefficients
    };
    (0..PIECES).map(piece).collect()
});

/// The quadratic link, flattened smoothly between z² = M and 2M. Its largest value is 3M/2.
#[derive(Debug, Clone, Copy)]
pub struct Smooth {
    level: f64,
    joins: [f64; 4],
}

impl Smooth {
    /// The link that is quadratic up to z² = M = `level`.
    pub fn new(level: f64) -> Result<Self, LinkError> {
        let (inner, outer) = (checked_level(level)?.sqrt(), (2.0 * level).sqrt());
        Ok(Self {
            level,
            joins: [-outer, -inner, inner, outer],
        })
    }

    /// σ and φ at z² = `square` > M.
    fn shoulder(&self, square: f64) -> (f64, f64) {
        let position = (square / self.level - 1.0) * PIECES as f64;
        let Some(&[start, c1, c2, c3, c4, c5]) = TABLE.get(position as usize) else {
            return (1.5 * self.level, 0.0);
        };
        let u = position - (position as usize) as f64;
        let rise = u * (c1 + u * (c2 + u * (c3 + u * (c4 + u * c5)))) / PIECES as f64;
        let slope = c1 + u * (2.0 * c2 + u * (3.0 * c3 + u * (4.0 * c4 + u * 5.0 * c5)));
        (self.level * (1.0 + (start + rise).min(0.5)), slope.clamp(0.0, 1.0))
    }
}

impl Link for Smooth {
    fn at(&self, z: f64) -> [f64; 3] {
        let square = z * z;
        if square > self.level {
            let (value, phi) = self.shoulder(square);
            let [_, phi_slope] = cutoff(square / self.level - 1.0);
            [
                value,
                2.0 * z * phi,
                2.0 * phi + 4.0 * (square / self.level).min(2.0) * phi_slope,
            ]
        } else {
            Quadratic.at(z)
        }
    }

    fn name(&self) -> String {
        format!("smooth:{}", self.level)
    }

    fn kinks(&self) -> &[f64] {
        &self.joins
    }

    fn is_even(&self) -> bool {
        true
    }

    fn range(&self) -> (f64, f64) {
        (0.0, 1.5 * self.level)
    }

    fn truncation(&self) -> Option<f64> {
        Some(self.level)
    }

    fn block(&self, z: &[f64], values: &mut [f64], slopes: &mut [f64]) {
        Quadratic.block(z, values, slopes);
        // Few rows reach the shoulder, so they are mended after the vector loop.
        let length = z.len().min(values.len());
        for (values, slopes) in values[..length].chunks_mut(16).zip(slopes.chunks_mut(16)) {
            if values.iter().fold(false, |any, &square| any | (square > self.level)) {
                for (value, slope) in values
                    .iter_mut()
                    .zip(slopes)
                    .filter(|(square, _)| **square > self.level)
                {
                    let phi;
                    (*value, phi) = self.shoulder(*value);
                    *slope *= phi;
                }
            }
        }
    }
}
