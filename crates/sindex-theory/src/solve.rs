//! One-dimensional searches.

/// The point of [low, high] where `is_below` turns from true to false; an end, if it never does.
pub(crate) fn bisect(mut low: f64, mut high: f64, steps: usize, is_below: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..steps {
        let middle = (low + high) / 2.0;
        *(if is_below(middle) { &mut low } else { &mut high }) = middle;
    }
    (low + high) / 2.0
}

/// The same over the positive numbers from e⁻³⁰⁰·scale to e⁶⁰·scale, to full relative precision.
pub(crate) fn bisect_positive(scale: f64, is_below: impl Fn(f64) -> bool) -> f64 {
    scale * bisect(-300.0, 60.0, 60, |log| is_below(scale * log.exp())).exp()
}
