//! Arithmetic on complex vectors, which the solvers treat as real vectors of twice the length.

use bytemuck::{cast_slice, cast_slice_mut};
use rayon::prelude::*;
use sindex_model::{Stream, vector};

/// A complex number in double precision.
pub type Complex = num_complex::Complex64;

/// The rows of one task. Sums are cut by this alone, so threads never change a bit.
pub(crate) const CHUNK: usize = 4096;

/// The entries of one task of plain arithmetic, which takes far less time for each.
const LONG_CHUNK: usize = 8 * CHUNK;

/// The most numbers that one sweep over the rows adds up.
pub(crate) type Sums = [f64; 4];

/// Runs `work` compiled for the processor's widest vectors.
#[inline(always)]
pub(crate) fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

pub(crate) fn zeros(length: usize) -> Vec<Complex> {
    vec![Complex::ZERO; length]
}

/// Entries with standard normal real and imaginary parts.
pub(crate) fn normals(length: usize, stream: &mut Stream) -> Vec<Complex> {
    let mut values = zeros(length);
    stream.fill_normal(cast_slice_mut(&mut values));
    values
}

/// Re ⟨a, b⟩.
pub(crate) fn dot(a: &[Complex], b: &[Complex]) -> f64 {
    let pairs = a.par_chunks(LONG_CHUNK).zip(b.par_chunks(LONG_CHUNK));
    let parts: Vec<f64> = pairs.map(|(a, b)| vector::dot(cast_slice(a), cast_slice(b))).collect();
    parts.iter().sum()
}

/// ⟨a, b⟩ = Σ āᵢbᵢ.
pub(crate) fn inner(a: &[Complex], b: &[Complex]) -> Complex {
    a.iter().zip(b).map(|(a, b)| a.conj() * b).sum()
}

pub(crate) fn norm(a: &[Complex]) -> f64 {
    vector::norm(cast_slice(a))
}

/// y += factor · x.
pub(crate) fn axpy(factor: f64, x: &[Complex], y: &mut [Complex]) {
    in_chunks(x, y, &|x, y| vector::axpy(factor, cast_slice(x), cast_slice_mut(y)));
}

/// y = x + factor · y.
pub(crate) fn xpay(x: &[Complex], factor: f64, y: &mut [Complex]) {
    in_chunks(x, y, &|x, y| {
        y.iter_mut().zip(x).for_each(|(y, x)| *y = x + *y * factor)
    });
}

fn in_chunks(x: &[Complex], y: &mut [Complex], work: &(dyn Fn(&[Complex], &mut [Complex]) + Sync)) {
    x.par_chunks(LONG_CHUNK)
        .zip(y.par_chunks_mut(LONG_CHUNK))
        .for_each(|(x, y)| work(x, y));
}

pub(crate) fn scale(factor: f64, a: &mut [Complex]) {
    vector::scale(factor, cast_slice_mut(a));
}

/// Multiplies entries by real factors.
pub(crate) fn weigh(values: &mut [Complex], factors: &[f64]) {
    vectorized(
        #[inline(always)]
        || {
            values
                .iter_mut()
                .zip(factors)
                .for_each(|(value, factor)| *value *= factor)
        },
    );
}

/// |z|, without the care for overflow that makes [`Complex::norm`] slow.
#[inline]
pub(crate) fn modulus(z: Complex) -> f64 {
    z.norm_sqr().sqrt()
}

/// z/|z|, and 1 at 0.
#[inline]
pub(crate) fn phase(z: Complex) -> Complex {
    let size = modulus(z);
    if size > 0.0 { z * size.recip() } else { Complex::ONE }
}

pub(crate) fn conjugate(a: &[Complex]) -> Vec<Complex> {
    a.iter().map(Complex::conj).collect()
}

/// Calls `work` with the first row and the entries of each chunk, in parallel, and adds up what it returns.
pub(crate) fn sweep(rows: &mut [Complex], work: &(dyn Fn(usize, &mut [Complex]) -> Sums + Sync)) -> Sums {
    let chunks = rows.par_chunks_mut(CHUNK).enumerate();
    let parts: Vec<Sums> = chunks.map(|(index, chunk)| work(index * CHUNK, chunk)).collect();
    std::array::from_fn(|which| parts.iter().map(|part| part[which]).sum())
}

/// Replaces each entry by a function of its row and itself.
pub(crate) fn update(rows: &mut [Complex], change: impl Fn(usize, Complex) -> Complex + Sync) {
    sweep(rows, &|first, chunk| {
        for (row, entry) in (first..).zip(chunk) {
            *entry = change(row, *entry);
        }
        Sums::default()
    });
}

/// The value that `share` of them lie below; 0 if there is none.
pub(crate) fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else {
        return 0.0;
    };
    let place = (share * last as f64).round() as usize;
    *values.select_nth_unstable_by(place, f64::total_cmp).1
}

/// The least ‖e^{iφ}·`theta` − `truth`‖/‖`truth`‖ over the global phase φ, which no intensity shows.
pub fn relative_error(theta: &[Complex], truth: &[Complex]) -> f64 {
    let size = norm(truth);
    let overlap: Complex = theta
        .iter()
        .zip(truth)
        .map(|(a, b)| (a / size).conj() * (b / size))
        .sum();
    let turn = phase(overlap);

    let gaps = theta.iter().zip(truth).map(|(a, b)| ((a * turn - b) / size).norm_sqr());
    gaps.sum::<f64>().sqrt()
}
