//! Arithmetic on vectors. Where two differ in length, the longer is cut.

#[inline(always)]
fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// Σ term(aᵢ, bᵢ), in 16 running sums so that it vectorises alike on every processor.
#[inline(always)]
pub(crate) fn sum_of(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let length = a.len().min(b.len());
    let ((a, a_tail), (b, b_tail)) = (a[..length].as_chunks::<16>(), b[..length].as_chunks::<16>());
    vectorized(
        #[inline(always)]
        || {
            let mut sums = [0.0; 16];
            for (a, b) in a.iter().zip(b) {
                for lane in 0..16 {
                    sums[lane] += term(a[lane], b[lane]);
                }
            }
            let quarters: [f64; 4] = std::array::from_fn(|i| (sums[i] + sums[i + 4]) + (sums[i + 8] + sums[i + 12]));
            let whole = (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
            a_tail.iter().zip(b_tail).fold(whole, |sum, (&a, &b)| sum + term(a, b))
        },
    )
}

/// Σ aᵢ.
pub fn sum(a: &[f64]) -> f64 {
    sum_of(a, a, |a, _| a)
}

/// ⟨a, b⟩.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_of(a, b, |a, b| a * b)
}

/// ‖a‖, also where its square would underflow or overflow.
pub fn norm(a: &[f64]) -> f64 {
    let square = dot(a, a);
    if square.is_nan() || (1e-280..1e280).contains(&square) {
        return square.sqrt();
    }
    let largest = a
        .iter()
        .fold(f64::MIN_POSITIVE, |largest, value| value.abs().max(largest));
    largest * sum_of(a, a, |a, _| (a / largest).powi(2)).sqrt()
}

/// y += factor · x.
pub fn axpy(factor: f64, x: &[f64], y: &mut [f64]) {
    vectorized(
        #[inline(always)]
        || y.iter_mut().zip(x).for_each(|(y, x)| *y += factor * x),
    );
}

/// a *= factor.
pub fn scale(factor: f64, a: &mut [f64]) {
    vectorized(
        #[inline(always)]
        || a.iter_mut().for_each(|a| *a *= factor),
    );
}

/// Scales `a` to unit length, unless it is zero, and returns the length it had.
pub fn normalize(a: &mut [f64]) -> f64 {
    let length = norm(a);
    if length >= f64::MIN_POSITIVE {
        scale(length.recip(), a);
    }
    length
}

/// Removes from `a` its component along the unit vector `direction`, and returns that component.
pub fn project_out(direction: &[f64], a: &mut [f64]) -> f64 {
    let along = dot(direction, a);
    axpy(-along, direction, a);
    along
}
