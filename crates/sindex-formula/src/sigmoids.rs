//! tanh and erf without branches or calls, so that a loop over a block becomes vector instructions.
//!
//! They use no fused multiply-add, so every processor, and a single value as a block, gives the same bits.

use std::f64::consts::{FRAC_2_SQRT_PI, LN_2, LOG2_E};
use std::sync::LazyLock;

/// Adding this rounds a number to a whole one, and leaves that in the lowest bits.
const ROUNDER: f64 = (3u64 << 51) as f64;
/// The leading 32 bits of ln 2, whose whole multiples are exact, and the rest of it.
const LN_2_HEAD: f64 = f64::from_bits(LN_2.to_bits() & !0x1f_ffff);
const LN_2_TAIL: f64 = 1.908_214_929_270_587_7e-10;
/// e to a lower power is subnormal, and counts as 0.
const LEAST_EXPONENT: f64 = -708.0;

/// From here on each function rounds to 1.
const TANH_REACH: f64 = 20.0;
const ERF_REACH: usize = 6;
/// erf is expanded about the nearest of these points in each unit.
const ERF_KNOTS: usize = 64;

/// 1/k!, from k = 0.
const INVERSE_FACTORIALS: [f64; 14] = {
    let (mut terms, mut k) = ([1.0; 14], 1);
    while k < terms.len() {
        terms[k] = terms[k - 1] / k as f64;
        k += 1;
    }
    terms
};

/// The nearest whole number, and the same as bits.
#[inline(always)]
fn rounded(x: f64) -> (f64, u64) {
    let shifted = x + ROUNDER;
    (shifted - ROUNDER, shifted.to_bits().wrapping_sub(ROUNDER.to_bits()))
}

/// 2ᵏ and eʳ − 1, where x = k·ln 2 + r and |r| ≤ ½·ln 2.
#[inline(always)]
fn exponential_parts(x: f64) -> (f64, f64) {
    let (k, k_bits) = rounded(x * LOG2_E);
    let r = (x - k * LN_2_HEAD) - k * LN_2_TAIL;
    let power = f64::from_bits(1f64.to_bits().wrapping_add(k_bits << (f64::MANTISSA_DIGITS - 1)));

    // The even and the odd terms are two chains, which run side by side.
    let (square, mut even, mut odd) = (r * r, 0.0, 0.0);
    for pair in (1..INVERSE_FACTORIALS.len() / 2).rev() {
        even = even * square + INVERSE_FACTORIALS[2 * pair];
        odd = odd * square + INVERSE_FACTORIALS[2 * pair + 1];
    }
    (power, r + square * (even + r * odd))
}

/// t/(t + 2), with t = e²ˣ − 1.
#[inline(always)]
pub(crate) fn tanh(x: f64) -> f64 {
    let (power, rest) = exponential_parts(2.0 * x.abs().clamp(0.0, TANH_REACH));
    let t = power * rest + (power - 1.0);

    // Near 1 the small part is found first, so that rounding cannot make the curve fall.
    let is_small = t < 2.0;
    let share = if is_small { t } else { 2.0 } / (t + 2.0);
    if is_small { share } else { 1.0 - share }.copysign(x)
}

/// 2/√π·exp(−x²).
#[inline(always)]
pub(crate) fn erf_slope(x: f64) -> f64 {
    let (power, rest) = exponential_parts(-x * x);
    let slope = FRAC_2_SQRT_PI * power * (1.0 + rest);
    if -x * x < LEAST_EXPONENT { 0.0 } else { slope }
}

/// erf's value, what rounding took from it, and its slope, at each knot.
pub(crate) struct Erf([[f64; 3]; ERF_REACH * ERF_KNOTS + 1]);

pub(crate) static ERF: LazyLock<Erf> = LazyLock::new(|| {
    Erf(std::array::from_fn(|knot| {
        let x = knot as f64 / ERF_KNOTS as f64;
        let value = libm::erf(x);
        let lost = if x < 1.0 { 0.0 } else { (1.0 - value) - libm::erfc(x) };
        [value, lost, erf_slope(x)]
    }))
});

impl Erf {
    #[inline(always)]
    pub(crate) fn at(&self, x: f64) -> f64 {
        from_knot(x, self.knot_of(x))
    }

    /// Replaces each value. The knots are looked up in a loop of their own, which cannot be vectorised.
    #[inline(always)]
    pub(crate) fn apply(&self, values: &mut [f64]) {
        const TOGETHER: usize = 64;

        let mut knots = [[0.0; TOGETHER]; 3];
        for values in values.chunks_mut(TOGETHER) {
            for (place, &x) in values.iter().enumerate() {
                [knots[0][place], knots[1][place], knots[2][place]] = self.knot_of(x);
            }
            for (place, x) in (0..TOGETHER).zip(values) {
                *x = from_knot(*x, [knots[0][place], knots[1][place], knots[2][place]]);
            }
        }
    }

    #[inline(always)]
    fn knot_of(&self, x: f64) -> [f64; 3] {
        let (_, place) = rounded(x.abs().min(ERF_REACH as f64) * ERF_KNOTS as f64);
        self.0[place as usize]
    }
}

/// By Taylor's series in the distance h from the knot x₀. The k-th derivative there is the slope times Hₖ₋₁(−x₀), a
/// Hermite polynomial.
#[inline(always)]
fn from_knot(x: f64, [value, lost, slope]: [f64; 3]) -> f64 {
    const TERMS: usize = 7;

    let size = x.abs().clamp(0.0, ERF_REACH as f64);
    let knot = rounded(size * ERF_KNOTS as f64).0 / ERF_KNOTS as f64;
    let h = size - knot;

    // Each term is a polynomial times its power of h.
    let (mut before, mut term, mut series) = (0.0, h, 0.0);
    for (degree, factor) in INVERSE_FACTORIALS[1..=TERMS].iter().enumerate() {
        series += factor * term;
        (before, term) = (term, -2.0 * h * (knot * term + degree as f64 * h * before));
    }
    (value + (lost + slope * series)).copysign(x)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Rising, from far below the smallest knot to beyond each reach.
    fn arguments() -> impl Iterator<Item = f64> {
        let tiny = (-300..-3).map(|power| 10f64.powi(power));
        tiny.chain((10..300_000).map(|step| f64::from(step) * 1.003e-4))
    }

    fn assert_follows(own: impl Fn(f64) -> f64, reference: fn(f64) -> f64) {
        let mut last = 0.0;
        for x in arguments() {
            let (value, expected) = (own(x), reference(x));
            assert!((value - expected).abs() <= 3.0 * f64::EPSILON * expected, "{x}");
            assert!(value >= last && own(-x) == -value, "{x}");
            last = value;
        }
        assert_eq!([0.0, 1e300, f64::NEG_INFINITY].map(&own), [0.0, 1.0, -1.0]);
        assert!(own(f64::NAN).is_nan());
    }

    #[test]
    fn both_rise_and_agree_with_libm_to_rounding() {
        assert_follows(tanh, libm::tanh);
        assert_follows(|x| ERF.at(x), libm::erf);
    }

    #[test]
    fn a_block_of_erf_has_the_bits_of_its_single_values() {
        // The arguments are made once, since `powi` may round otherwise where the compiler evaluates it.
        let mut block = Vec::from_iter(arguments().step_by(1009));
        let singles = Vec::from_iter(block.iter().map(|&x| ERF.at(x)));
        ERF.apply(&mut block);
        assert_eq!(block, singles);
    }

    #[test]
    fn the_slope_of_erf_keeps_its_digits_in_the_tail() {
        for x in arguments().chain([1e200, f64::INFINITY]) {
            let expected = FRAC_2_SQRT_PI * libm::exp(-x * x);
            assert!(
                (erf_slope(x) - expected).abs() <= 3.0 * f64::EPSILON * expected + 1e-307,
                "{x}"
            );
        }
        assert!(erf_slope(f64::NAN).is_nan());
    }
}
