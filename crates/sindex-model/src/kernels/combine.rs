//! Weighted sums of rows.

use pulp::Simd;

use super::ahead::Ahead;
use super::lanes::{GROUP, has_many_registers, lanes, load, store};
use super::rows::Rows;
use crate::real::Real;

/// Adds Σᵣ `weights[c][r]` · (row r of `a`) to row c of `out`.
#[inline(always)]
pub(crate) fn combine<S: Simd, T: Real>(
    simd: S,
    a: Rows<T>,
    weights: Rows<T>,
    out: &mut [T],
    stride: usize,
    ahead: Ahead,
) {
    assert_eq!(weights.length(), a.count());
    let ahead = &mut ahead.beside(a, weights.count().div_ceil(GROUP));

    let mut done = 0;
    if weights.count() > 1 {
        done = if has_many_registers::<S>() {
            combine_strips::<S, T, 4>(simd, a, done, weights, out, stride, ahead)
        } else {
            combine_strips::<S, T, 3>(simd, a, done, weights, out, stride, ahead)
        };
        done = combine_strips::<S, T, 2>(simd, a, done, weights, out, stride, ahead);
        done = combine_strips::<S, T, 1>(simd, a, done, weights, out, stride, ahead);
    }

    if done < a.length() && a.count() > 0 {
        let rest = a.columns(done..a.length());
        for c in 0..weights.count() {
            let out = &mut out[c * stride + done..][..rest.length()];
            combine_one(simd, rest, weights.row(c), out, ahead);
        }
    }
}

/// As many strips of V registers as fit from the column `at` on. Returns the column where they end.
#[inline(always)]
fn combine_strips<S: Simd, T: Real, const V: usize>(
    simd: S,
    a: Rows<T>,
    mut at: usize,
    weights: Rows<T>,
    out: &mut [T],
    stride: usize,
    ahead: &mut Ahead,
) -> usize {
    let width = V * lanes::<S, T>();
    while at + width <= a.length() {
        let strip = a.columns(at..at + width);
        for first in (0..weights.count()).step_by(GROUP) {
            let weights = weights.rows(first..weights.count().min(first + GROUP));
            let out = &mut out[first * stride + at..];
            match weights.count() {
                1 => combine_tile::<S, T, V, 1>(simd, strip, weights, out, stride, ahead),
                2 => combine_tile::<S, T, V, 2>(simd, strip, weights, out, stride, ahead),
                3 => combine_tile::<S, T, V, 3>(simd, strip, weights, out, stride, ahead),
                _ => combine_tile::<S, T, V, GROUP>(simd, strip, weights, out, stride, ahead),
            }
        }
        at += width;
    }
    at
}

/// C sums of V registers each, held while all rows go by.
#[inline(always)]
fn combine_tile<S: Simd, T: Real, const V: usize, const C: usize>(
    simd: S,
    a: Rows<T>,
    weights: Rows<T>,
    out: &mut [T],
    stride: usize,
    ahead: &mut Ahead,
) {
    let lanes = lanes::<S, T>();
    assert!(a.length() == V * lanes && weights.count() == C && weights.length() == a.count());
    assert!((C - 1) * stride + a.length() <= out.len());
    let zero = T::splat(simd, T::default());
    let (mut sums, mut x) = ([[zero; V]; C], [zero; V]);

    // SAFETY: the assertions above and those of `Rows::new` cover every offset.
    unsafe {
        for c in 0..C {
            for v in 0..V {
                sums[c][v] = load::<S, T>(out.as_ptr().add(c * stride + v * lanes));
            }
        }

        for r in 0..a.count() {
            ahead.follow_straight(V * size_of::<T::Lanes<S>>());
            for v in 0..V {
                x[v] = load::<S, T>(a.start().add(r * a.stride() + v * lanes));
            }
            for c in 0..C {
                let weight = T::splat(simd, *weights.start().add(c * weights.stride() + r));
                for v in 0..V {
                    sums[c][v] = T::fma(simd, weight, x[v], sums[c][v]);
                }
            }
        }

        for c in 0..C {
            for v in 0..V {
                store::<S, T>(out.as_mut_ptr().add(c * stride + v * lanes), sums[c][v]);
            }
        }
    }
}

/// One output is bound by memory, so it runs along a few rows at a time, as the hardware prefetches.
#[inline(always)]
fn combine_one<S: Simd, T: Real>(simd: S, a: Rows<T>, weights: &[T], out: &mut [T], ahead: &mut Ahead) {
    let mut first = 0;
    while first + 6 <= a.count() {
        add_rows::<S, T, 6>(simd, a.rows(first..first + 6), &weights[first..], out, ahead);
        first += 6;
    }
    while first + 2 <= a.count() {
        add_rows::<S, T, 2>(simd, a.rows(first..first + 2), &weights[first..], out, ahead);
        first += 2;
    }
    if first < a.count() {
        add_rows::<S, T, 1>(simd, a.rows(first..first + 1), &weights[first..], out, ahead);
    }
}

#[inline(always)]
fn add_rows<S: Simd, T: Real, const R: usize>(simd: S, a: Rows<T>, weights: &[T], out: &mut [T], ahead: &mut Ahead) {
    assert!(a.count() == R && out.len() == a.length());
    let whole = a.length() - a.length() % lanes::<S, T>();
    let mut factors = [T::splat(simd, T::default()); R];
    for r in 0..R {
        factors[r] = T::splat(simd, weights[r]);
    }

    let mut at = 0;
    while at < whole {
        ahead.follow(R * size_of::<T::Lanes<S>>());
        // SAFETY: `out` and each of the R rows hold `length` entries, and a vector at `at` ends by `whole`.
        unsafe {
            let mut sum = load::<S, T>(out.as_ptr().add(at));
            for r in 0..R {
                sum = T::fma(simd, factors[r], load::<S, T>(a.start().add(r * a.stride() + at)), sum);
            }
            store::<S, T>(out.as_mut_ptr().add(at), sum);
        }
        at += lanes::<S, T>();
    }

    if whole < a.length() {
        let mut sum = T::load_tail(simd, &out[whole..]);
        for r in 0..R {
            sum = T::fma(simd, factors[r], T::load_tail(simd, &a.row(r)[whole..]), sum);
        }
        T::store_tail(simd, &mut out[whole..], sum);
    }
}
