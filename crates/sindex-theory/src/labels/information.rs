//! What the labels say about z², told apart from the errors of its integral.

/// The largest δ at which a threshold is found. Less information than its inverse may be the rounding of the
/// labels, which has been seen to reach 2e-8.
pub const LARGEST_THRESHOLD: f64 = 1e7;

/// A label that puts z² beyond this lies where the integrals are cut off, and may have lost a preimage there.
const RIM: f64 = 50.0;

/// E[(μ − 1)²], from each label's probability and μ = E[z² | y]; exactly 0 if it is too small to be resolved.
pub(crate) fn about_square(labels: impl Iterator<Item = (f64, f64)>) -> f64 {
    let inside = labels.filter(|&(_, second_moment)| second_moment < RIM);
    let information: f64 = inside.map(|(mass, mu)| mass * (mu - 1.0).powi(2)).sum();
    if information * LARGEST_THRESHOLD < 1.0 {
        0.0
    } else {
        information
    }
}
