//! A `theta_star` of several directions.

use sindex_network::{Dense, Teacher};

/// What storing directions in single precision leaves of their orthogonality.
const TOLERANCE: f64 = 1e-5;

/// Whether `entries` are from two to eight orthonormal rows of length `d`.
pub(super) fn are_directions(entries: &[f64], d: usize) -> bool {
    let count = entries.len() / d;
    if entries.len() != count * d || !(2..=Teacher::MOST_INDICES).contains(&count) {
        return false;
    }
    let mut misses = Dense::from_slice(count, d, entries).gram();
    misses.add(-1.0, &Dense::identity(count));
    misses.entries().iter().all(|miss| miss.abs() < TOLERANCE)
}
