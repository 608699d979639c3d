//! The products of each row with each of several vectors.

use pulp::Simd;

use super::ahead::Ahead;
use super::lanes::{GROUP, has_many_registers, lanes, load};
use super::rows::Rows;
use crate::real::Real;

/// `out[c·stride + r]` = ⟨row r of `a`, row c of `b`⟩.
#[inline(always)]
pub(crate) fn dots<S: Simd, T: Real>(simd: S, a: Rows<T>, b: Rows<T>, out: &mut [T], stride: usize, ahead: Ahead) {
    assert_eq!(a.length(), b.length());
    let ahead = &mut ahead.beside(a, b.count().div_ceil(GROUP));

    for first in (0..b.count()).step_by(GROUP) {
        let (b, out) = (b.rows(first..b.count().min(first + GROUP)), &mut out[first * stride..]);
        match b.count() {
            1 => dots_of_group::<S, T, 6, 1>(simd, a, b, out, stride, ahead),
            2 => dots_of_group::<S, T, 6, 2>(simd, a, b, out, stride, ahead),
            3 if has_many_registers::<S>() => dots_of_group::<S, T, 6, 3>(simd, a, b, out, stride, ahead),
            3 => dots_of_group::<S, T, 3, 3>(simd, a, b, out, stride, ahead),
            _ if has_many_registers::<S>() => dots_of_group::<S, T, 6, GROUP>(simd, a, b, out, stride, ahead),
            _ => dots_of_group::<S, T, 3, GROUP>(simd, a, b, out, stride, ahead),
        }
    }
}

#[inline(always)]
fn dots_of_group<S: Simd, T: Real, const R: usize, const C: usize>(
    simd: S,
    a: Rows<T>,
    b: Rows<T>,
    out: &mut [T],
    stride: usize,
    ahead: &mut Ahead,
) {
    let mut first = 0;
    while first + R <= a.count() {
        dot_tile::<S, T, R, C>(simd, a.rows(first..first + R), b, &mut out[first..], stride, ahead);
        first += R;
    }
    while first + 2 <= a.count() {
        dot_tile::<S, T, 2, C>(simd, a.rows(first..first + 2), b, &mut out[first..], stride, ahead);
        first += 2;
    }
    if first < a.count() {
        dot_tile::<S, T, 1, C>(simd, a.rows(first..first + 1), b, &mut out[first..], stride, ahead);
    }
}

/// R rows with C vectors, each product in a register of its own.
#[inline(always)]
fn dot_tile<S: Simd, T: Real, const R: usize, const C: usize>(
    simd: S,
    a: Rows<T>,
    b: Rows<T>,
    out: &mut [T],
    stride: usize,
    ahead: &mut Ahead,
) {
    assert!(a.count() == R && b.count() == C && a.length() == b.length());
    let whole = a.length() - a.length() % lanes::<S, T>();
    let zero = T::splat(simd, T::default());
    let (mut sums, mut x) = ([[zero; R]; C], [zero; R]);

    let mut at = 0;
    while at < whole {
        if C <= 2 {
            ahead.follow(R * size_of::<T::Lanes<S>>());
        } else {
            ahead.follow_straight(R * size_of::<T::Lanes<S>>());
        }
        // SAFETY: `Rows` holds `count` rows of `length` entries, and a vector at `at` ends by `whole`.
        unsafe {
            for r in 0..R {
                x[r] = load::<S, T>(a.start().add(r * a.stride() + at));
            }
            for c in 0..C {
                let v = load::<S, T>(b.start().add(c * b.stride() + at));
                for r in 0..R {
                    sums[c][r] = T::fma(simd, x[r], v, sums[c][r]);
                }
            }
        }
        at += lanes::<S, T>();
    }

    if whole < a.length() {
        for r in 0..R {
            x[r] = T::load_tail(simd, &a.row(r)[whole..]);
        }
        for c in 0..C {
            let v = T::load_tail(simd, &b.row(c)[whole..]);
            for r in 0..R {
                sums[c][r] = T::fma(simd, x[r], v, sums[c][r]);
            }
        }
    }

    for c in 0..C {
        let out = &mut out[c * stride..][..R];
        for r in 0..R {
            out[r] = T::total(simd, sums[c][r]);
        }
    }
}
