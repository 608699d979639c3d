//! The two register-tiled kernels behind every product.
//!
//! Each output is one chain of fused multiply-adds in index order, whatever tile it falls in. That is why a trial's
//! bytes do not depend on how many others share its product.
//!
//! The inner loops use raw pointers: they fill every vector register and load slot, leaving none for bounds checks.
#![allow(unsafe_code, clippy::needless_range_loop)]

use std::ops::Range;

use pulp::Simd;

use crate::real::Real;

/// Rows of equal length at equal distances. The constructor checks that all lie inside the slice.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a, T> {
    entries: &'a [T],
    count: usize,
    length: usize,
    stride: usize,
}

impl<'a, T: Real> Rows<'a, T> {
    #[inline(always)]
    pub(crate) fn new(entries: &'a [T], count: usize, length: usize, stride: usize) -> Self {
        assert!(count == 0 || (count - 1) * stride + length <= entries.len());
        Self {
            entries,
            count,
            length,
            stride,
        }
    }

    #[inline(always)]
    pub(crate) fn single(entries: &'a [T]) -> Self {
        Self::new(entries, 1, entries.len(), entries.len())
    }

    pub(crate) fn count(self) -> usize {
        self.count
    }

    pub(crate) fn stride(self) -> usize {
        self.stride
    }

    pub(crate) fn length(self) -> usize {
        self.length
    }

    #[inline(always)]
    pub(crate) fn row(self, index: usize) -> &'a [T] {
        &self.entries[index * self.stride..][..self.length]
    }

    #[inline(always)]
    pub(crate) fn rows(self, range: Range<usize>) -> Self {
        Self::new(
            &self.entries[range.start * self.stride..],
            range.len(),
            self.length,
            self.stride,
        )
    }

    #[inline(always)]
    pub(crate) fn columns(self, range: Range<usize>) -> Self {
        Self::new(&self.entries[range.start..], self.count, range.len(), self.stride)
    }
}

#[inline(always)]
const fn lanes<S: Simd, T: Real>() -> usize {
    size_of::<T::Lanes<S>>() / size_of::<T>()
}

/// # Safety
/// A whole vector must be readable at `at`.
#[inline(always)]
unsafe fn load<S: Simd, T: Real>(at: *const T) -> T::Lanes<S> {
    unsafe { at.cast::<T::Lanes<S>>().read_unaligned() }
}

/// Asks for the line at `at`, which need not be valid, to be brought to the second cache level.
#[inline(always)]
fn prefetch<T>(at: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and SSE is part of x86-64.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(at.cast());
    }
    let _ = at;
}

/// `out[c·stride + r]` = ⟨row r of `a`, row c of `b`⟩. The entries `ahead` of `a`'s are prefetched meanwhile.
#[inline(always)]
pub(crate) fn dots<S: Simd, T: Real>(simd: S, a: Rows<T>, b: Rows<T>, out: &mut [T], stride: usize, ahead: usize) {
    assert_eq!(a.length, b.length);
    for first in (0..b.count).step_by(4) {
        let (b, out) = (b.rows(first..b.count.min(first + 4)), &mut out[first * stride..]);
        match b.count {
            1 => dots_of_group::<S, T, 6, 1>(simd, a, b, out, stride, ahead),
            2 => dots_of_group::<S, T, 6, 2>(simd, a, b, out, stride, ahead),
            3 => dots_of_group::<S, T, 3, 3>(simd, a, b, out, stride, ahead),
            _ => dots_of_group::<S, T, 3, 4>(simd, a, b, out, stride, ahead),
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
    ahead: usize,
) {
    let mut first = 0;
    while first + R <= a.count {
        dot_tile::<S, T, R, C>(simd, a.rows(first..first + R), b, &mut out[first..], stride, ahead);
        first += R;
    }
    while first + 2 <= a.count {
        dot_tile::<S, T, 2, C>(simd, a.rows(first..first + 2), b, &mut out[first..], stride, ahead);
        first += 2;
    }
    if first < a.count {
        dot_tile::<S, T, 1, C>(simd, a.rows(first..first + 1), b, &mut out[first..], stride, ahead);
    }
}

#[inline(always)]
fn dot_tile<S: Simd, T: Real, const R: usize, const C: usize>(
    simd: S,
    a: Rows<T>,
    b: Rows<T>,
    out: &mut [T],
    stride: usize,
    ahead: usize,
) {
    assert!(a.count == R && b.count == C && a.length == b.length);
    let whole = a.length - a.length % lanes::<S, T>();
    let zero = T::splat(simd, T::default());
    let mut sums = [[zero; R]; C];
    let mut x = [zero; R];
    let mut at = 0;
    while at < whole {
        // SAFETY: `Rows` holds `count` rows of `length` entries, and a vector at `at` ends by `whole`.
        unsafe {
            for r in 0..R {
                x[r] = load::<S, T>(a.entries.as_ptr().add(r * a.stride + at));
            }
            if C == 1 && ahead > 0 && at % (4 * lanes::<S, T>()) == 0 {
                // Half of each later row here and half in `add_rows`, so that memory never rests.
                for r in 0..R {
                    prefetch(a.entries.as_ptr().wrapping_add(ahead + r * a.stride + at / 2));
                }
            }
            for c in 0..C {
                let v = load::<S, T>(b.entries.as_ptr().add(c * b.stride + at));
                for r in 0..R {
                    sums[c][r] = T::fma(simd, x[r], v, sums[c][r]);
                }
            }
        }
        at += lanes::<S, T>();
    }
    if whole < a.length {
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

/// Adds Σᵣ `weights[c][r]` · (row r of `a`) to row c of `out`. The entries `ahead` of `a`'s are prefetched meanwhile.
#[inline(always)]
pub(crate) fn combine<S: Simd, T: Real>(
    simd: S,
    a: Rows<T>,
    weights: Rows<T>,
    out: &mut [T],
    stride: usize,
    ahead: usize,
) {
    assert_eq!(weights.length, a.count);
    let strip = 3 * lanes::<S, T>();
    let tiled = if weights.count == 1 {
        0
    } else {
        a.length - a.length % strip
    };
    for at in (0..tiled).step_by(strip) {
        combine_strip::<S, T, 3>(simd, a.columns(at..at + strip), weights, &mut out[at..], stride, ahead);
    }
    let mut at = tiled;
    if weights.count > 1 && a.length - at >= 2 * lanes::<S, T>() {
        let end = at + 2 * lanes::<S, T>();
        combine_strip::<S, T, 2>(simd, a.columns(at..end), weights, &mut out[at..], stride, ahead);
        at = end;
    } else if weights.count > 1 && a.length - at >= lanes::<S, T>() {
        let end = at + lanes::<S, T>();
        combine_strip::<S, T, 1>(simd, a.columns(at..end), weights, &mut out[at..], stride, ahead);
        at = end;
    }
    if at < a.length && a.count > 0 {
        let rest = a.columns(at..a.length);
        for c in 0..weights.count {
            combine_one(
                simd,
                rest,
                weights.row(c),
                &mut out[c * stride + at..][..rest.length],
                ahead,
            );
        }
    }
}

#[inline(always)]
fn combine_strip<S: Simd, T: Real, const V: usize>(
    simd: S,
    a: Rows<T>,
    weights: Rows<T>,
    out: &mut [T],
    stride: usize,
    ahead: usize,
) {
    for first in (0..weights.count).step_by(4) {
        let (weights, out) = (
            weights.rows(first..weights.count.min(first + 4)),
            &mut out[first * stride..],
        );
        // Groups take turns over the strip's cache lines.
        let ahead = ahead + (first / 4 % V) * lanes::<S, T>();
        match weights.count {
            1 => combine_tile::<S, T, V, 1>(simd, a, weights, out, stride, ahead),
            2 => combine_tile::<S, T, V, 2>(simd, a, weights, out, stride, ahead),
            3 => combine_tile::<S, T, V, 3>(simd, a, weights, out, stride, ahead),
            _ => combine_tile::<S, T, V, 4>(simd, a, weights, out, stride, ahead),
        }
    }
}

#[inline(always)]
fn combine_tile<S: Simd, T: Real, const V: usize, const C: usize>(
    simd: S,
    a: Rows<T>,
    weights: Rows<T>,
    out: &mut [T],
    stride: usize,
    ahead: usize,
) {
    let lanes = lanes::<S, T>();
    assert!(a.length == V * lanes && weights.count == C && weights.length == a.count);
    assert!((C - 1) * stride + a.length <= out.len());
    let zero = T::splat(simd, T::default());
    let (mut sums, mut x) = ([[zero; V]; C], [zero; V]);
    // SAFETY: the assertions above and those of `Rows::new` cover every offset.
    unsafe {
        for c in 0..C {
            for v in 0..V {
                sums[c][v] = load::<S, T>(out.as_ptr().add(c * stride + v * lanes));
            }
        }
        for r in 0..a.count {
            let row = a.entries.as_ptr().add(r * a.stride);
            prefetch(row.wrapping_add(ahead));
            for v in 0..V {
                x[v] = load::<S, T>(row.add(v * lanes));
            }
            for c in 0..C {
                let weight = T::splat(simd, *weights.entries.as_ptr().add(c * weights.stride + r));
                for v in 0..V {
                    sums[c][v] = T::fma(simd, weight, x[v], sums[c][v]);
                }
            }
        }
        for c in 0..C {
            for v in 0..V {
                out.as_mut_ptr()
                    .add(c * stride + v * lanes)
                    .cast::<T::Lanes<S>>()
                    .write_unaligned(sums[c][v]);
            }
        }
    }
}

/// One output is bound by memory, so it runs along a few rows at a time, as the hardware prefetches.
#[inline(always)]
fn combine_one<S: Simd, T: Real>(simd: S, a: Rows<T>, weights: &[T], out: &mut [T], ahead: usize) {
    let mut first = 0;
    while first + 6 <= a.count {
        add_rows::<S, T, 6>(simd, a.rows(first..first + 6), &weights[first..], out, ahead);
        first += 6;
    }
    while first + 2 <= a.count {
        add_rows::<S, T, 2>(simd, a.rows(first..first + 2), &weights[first..], out, ahead);
        first += 2;
    }
    if first < a.count {
        add_rows::<S, T, 1>(simd, a.rows(first..first + 1), &weights[first..], out, ahead);
    }
}

#[inline(always)]
fn add_rows<S: Simd, T: Real, const R: usize>(simd: S, a: Rows<T>, weights: &[T], out: &mut [T], ahead: usize) {
    assert!(a.count == R && out.len() == a.length);
    let whole = a.length - a.length % lanes::<S, T>();
    let mut factors = [T::splat(simd, T::default()); R];
    for r in 0..R {
        factors[r] = T::splat(simd, weights[r]);
    }
    let mut at = 0;
    while at < whole {
        // SAFETY: `out` and each of the R rows hold `length` entries, and a vector at `at` ends by `whole`.
        unsafe {
            let mut sum = load::<S, T>(out.as_ptr().add(at));
            for r in 0..R {
                sum = T::fma(
                    simd,
                    factors[r],
                    load::<S, T>(a.entries.as_ptr().add(r * a.stride + at)),
                    sum,
                );
            }
            if ahead > 0 && at % (4 * lanes::<S, T>()) == 0 {
                for r in 0..R {
                    prefetch(
                        a.entries
                            .as_ptr()
                            .wrapping_add(ahead + r * a.stride + (a.length + at) / 2),
                    );
                }
            }
            out.as_mut_ptr().add(at).cast::<T::Lanes<S>>().write_unaligned(sum);
        }
        at += lanes::<S, T>();
    }
    if whole < a.length {
        let mut sum = T::load_tail(simd, &out[whole..]);
        for r in 0..R {
            sum = T::fma(simd, factors[r], T::load_tail(simd, &a.row(r)[whole..]), sum);
        }
        T::store_tail(simd, &mut out[whole..], sum);
    }
}

/// Makes a closure `FnOnce` alone. Any other kind is called through a shim that loses the vector instructions.
#[inline(always)]
pub(crate) fn once<R, F: FnOnce() -> R>(closure: F) -> F {
    closure
}

/// Evaluates `$body`, with `$simd` bound, under the best vector instructions of this processor.
macro_rules! with_simd {
    (|$simd:ident| $body:expr) => {
        match pulp::Arch::new() {
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V4($simd) => $simd.vectorize($crate::kernels::once(
                #[inline(always)]
                || $body,
            )),
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V3($simd) => $simd.vectorize($crate::kernels::once(
                #[inline(always)]
                || $body,
            )),
            #[cfg(target_arch = "aarch64")]
            pulp::Arch::Neon($simd) => $simd.vectorize($crate::kernels::once(
                #[inline(always)]
                || $body,
            )),
            _ => {
                let $simd = pulp::Scalar::new();
                $body
            }
        }
    };
}
pub(crate) use with_simd;

#[cfg(test)]
mod tests {
    use super::*;

    /// Small whole numbers make every sum exact, in any order.
    fn kernels_are_exact<S: Simd>(simd: S) {
        for (count, length, vectors) in [(1, 1, 1), (13, 61, 1), (7, 100, 2), (12, 37, 7), (5, 131, 9)] {
            let numbers =
                |size: usize, salt: usize| (0..size).map(|i| ((i * i + salt) % 7) as f32 - 3.0).collect::<Vec<_>>();
            let (a, b, w) = (
                numbers(count * length, 1),
                numbers(vectors * length, 2),
                numbers(vectors * count, 3),
            );
            let rows = Rows::new(&a, count, length, length);
            let (mut z, mut g) = (vec![0.0; w.len()], b.clone());
            dots(simd, rows, Rows::new(&b, vectors, length, length), &mut z, count, 64);
            combine(simd, rows, Rows::new(&w, vectors, count, count), &mut g, length, 64);
            for c in 0..vectors {
                for r in 0..count {
                    assert_eq!(
                        z[c * count + r],
                        (0..length).map(|j| a[r * length + j] * b[c * length + j]).sum()
                    );
                }
                for j in 0..length {
                    let added: f32 = (0..count).map(|r| w[c * count + r] * a[r * length + j]).sum();
                    assert_eq!(g[c * length + j], b[c * length + j] + added);
                }
            }
        }
    }

    #[test]
    fn every_vector_width_is_exact() {
        kernels_are_exact(pulp::Scalar::new());
        kernels_are_exact(pulp::Scalar128b);
        kernels_are_exact(pulp::Scalar512b);
        with_simd!(|simd| kernels_are_exact(simd));
    }
}
