//! Arithmetic that returns a new vector or a summary, beside the in-place kernels of `sindex_model::vector`.

use sindex_model::vector::{dot, norm, sum};

/// A floor for scales that are divided by. Its square and the inverse of that are still normal numbers.
pub(crate) const LEAST_SCALE: f64 = 1e-150;

/// A sum of squares below this has lost digits to underflow, and counts as zero.
pub(crate) const LEAST_SUM_OF_SQUARES: f64 = 1e-280;

/// aᵢ·bᵢ for each i.
pub(crate) fn entrywise(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a * b).collect()
}

/// Each value times `factor`.
pub(crate) fn times(values: &[f64], factor: f64) -> Vec<f64> {
    values.iter().map(|value| value * factor).collect()
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    sum(values) / values.len() as f64
}

/// Each value less `shift`.
pub(crate) fn minus(values: &[f64], shift: f64) -> Vec<f64> {
    values.iter().map(|value| value - shift).collect()
}

/// Each value less the mean.
pub(crate) fn centred(values: &[f64]) -> Vec<f64> {
    minus(values, mean(values))
}

/// The root mean square; 0 for no values.
pub(crate) fn rms(values: &[f64]) -> f64 {
    norm(values) / (values.len().max(1) as f64).sqrt()
}

/// The root mean square, kept large enough to divide by.
pub(crate) fn positive_rms(values: &[f64]) -> f64 {
    rms(values).max(LEAST_SCALE)
}

/// The values in increasing order.
pub(crate) fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The value, unless it is infinite or NaN.
pub(crate) fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

/// Σ wᵢvᵢ / Σ wᵢ.
pub(crate) fn weighted_mean(values: &[f64], weights: &[f64]) -> f64 {
    dot(values, weights) / sum(weights)
}

/// aᵢ − bᵢ for each i.
pub(crate) fn differences(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// The entries at these places.
pub(crate) fn gathered<T: Copy>(values: &[T], places: &[usize]) -> Vec<T> {
    places.iter().map(|&place| values[place]).collect()
}

/// The places of the values, from that of the least.
pub(crate) fn ascending_order(values: &[f64]) -> Vec<usize> {
    let mut placed: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
    placed.sort_by(|a, b| a.0.total_cmp(&b.0));
    placed.into_iter().map(|(_, place)| place).collect()
}

/// The rank of each value, less the mean rank. Equal values share theirs.
pub(crate) fn centred_ranks(values: &[f64]) -> Vec<f64> {
    counted_ranks(values, &vec![1.0; values.len()])
}

/// The same for values that occur `counts` times.
pub(crate) fn counted_ranks(values: &[f64], counts: &[f64]) -> Vec<f64> {
    let mut ranks = vec![0.0; values.len()];
    let (mut below, total) = (0.0, sum(counts));
    for ties in ascending_order(values).chunk_by(|&a, &b| values[a] == values[b]) {
        let tied: f64 = ties.iter().map(|&place| counts[place]).sum();
        let above = total - below - tied;
        ties.iter().for_each(|&place| ranks[place] = (below - above) / 2.0);
        below += tied;
    }
    ranks
}

/// The least value and the greatest.
pub(crate) fn extremes(values: &[f64]) -> (f64, f64) {
    let widen = |(low, high): (f64, f64), &value: &f64| (low.min(value), high.max(value));
    values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

/// The value with this share of the others below it, in an `ordered` list that is not empty.
pub(crate) fn quantile(ordered: &[f64], share: f64) -> f64 {
    ordered[(share * (ordered.len() - 1) as f64) as usize]
}

/// The first entry of the greatest size, with its sign.
pub(crate) fn largest_in_size(entries: &[f64]) -> f64 {
    let larger = |largest: f64, &entry: &f64| if entry.abs() > largest.abs() { entry } else { largest };
    entries.iter().fold(0.0, larger)
}
