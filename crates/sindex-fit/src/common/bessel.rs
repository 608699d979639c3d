//! The Bessel functions of a von Mises phase.

use std::f64::consts::TAU;

/// These leave I₁/I₀, and 1 less it, within a thousandth of themselves.
const TERMS: u32 = 8;
/// Beyond this I₁/I₀ is 1, and the fraction's parts would overflow.
const LARGEST_ARGUMENT: f64 = 1e15;

/// I₁(x)/(x·I₀(x)), from Perron's continued fraction I₁/I₀ = x/(2 + x − 3x/(3 + 2x − 5x/(4 + 2x − …))).
///
/// Its tail is kept as a numerator and a denominator, so there is one division, and a loop over many x vectorises.
#[inline(always)]
pub fn ratio_over_argument(x: f64) -> f64 {
    let bounded = if x < LARGEST_ARGUMENT { x } else { LARGEST_ARGUMENT };

    let (mut numerator, mut denominator) = (0.0, 1.0);
    for step in 0..TERMS {
        let term = f64::from(TERMS - step);
        let next_denominator = (term + 2.0 + 2.0 * bounded) * denominator - numerator;
        numerator = (2.0 * term + 1.0) * bounded * denominator;
        denominator = next_denominator;
    }
    denominator / ((2.0 + x) * denominator - numerator)
}

/// I₁(x)/I₀(x): the mean cosine of a von Mises phase of the concentration x.
pub(crate) fn mean_cosine_of_phase(x: f64) -> f64 {
    x * ratio_over_argument(x)
}

/// e⁻ˣI₀(x) to within a fifth, from its limits 1 at 0 and 1/√(2πx) far out. It only weighs one law against another.
pub fn rough_scaled_i0(x: f64) -> f64 {
    (1.0 + (TAU * x).powi(2)).sqrt().sqrt().recip()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ratio_is_the_mean_cosine_of_a_von_mises_phase() {
        for x in [0.01, 0.5, 2.0, 5.0, 12.0, 100.0, 3000.0] {
            let angles = (0..2000).map(|step| TAU * f64::from(step) / 2000.0);
            let weighted: Vec<(f64, f64)> = angles
                .map(|angle| (angle.cos(), (x * (angle.cos() - 1.0)).exp()))
                .collect();
            let mass: f64 = weighted.iter().map(|(_, weight)| weight).sum();
            let mean = weighted.iter().map(|(cosine, weight)| cosine * weight).sum::<f64>() / mass;

            let ratio = x * ratio_over_argument(x);
            assert!(
                (ratio / mean - 1.0).abs() < 1e-3 && ((1.0 - ratio) / (1.0 - mean) - 1.0).abs() < 1e-3,
                "{x}"
            );
            assert!((rough_scaled_i0(x) / (mass / 2000.0) - 1.0).abs() < 0.2, "{x}");
        }
    }
}
