//! The ceiling of `hard:auto`, where noise hides it.

use crate::observation::model::Saturation;
use crate::problem::{Candidate, Problem};
use crate::vector::{Complex, modulus, quantile};

/// A ceiling that moves by less than this share of its level has settled.
const SETTLED_CEILING: f64 = 1e-3;
/// A ceiling must lower the sum of squares by this many variances of a residual: five deviations.
const CEILING_GAIN: f64 = 25.0;

/// Without noise, the labels on a ceiling are equal, and it is known from the start.
fn is_sought(problem: &Problem) -> bool {
    problem.readings.model.saturation == Saturation::Somewhere && problem.readings.guess.ceiling.is_infinite()
}

/// A start knows of no ceiling, and takes the rows on it for outliers. They are bright, and darker than predicted.
pub(super) fn readmit_clipped_rows(problem: &Problem, start: &mut Candidate, z: &[Complex]) {
    if !is_sought(problem) {
        return;
    }

    let readings = problem.readings;
    let median = quantile(problem.used_rows().map(|row| readings.labels[row]).collect(), 0.5);
    let falls_short = |row: usize| readings.residual(row, modulus(z[row]), start.response) > 0.0;
    start
        .outliers
        .retain(|&row| !(readings.labels[row] > median && falls_short(row)));
}

/// What it takes to have a ceiling.
#[derive(Clone, Copy)]
pub(super) enum Standard {
    /// Any gain. A θ that was fitted without one has shrunk towards the clipped rows, which hides most of it.
    Trial,
    /// A gain far beyond chance.
    Proof,
}

/// Moves the ceiling to the height that suits this z best. True if it moved.
pub(super) fn adjust(
    kept: &Problem,
    candidate: &mut Candidate,
    precisions: &[f64],
    z: &[Complex],
    standard: Standard,
) -> bool {
    let readings = kept.readings;
    if !is_sought(kept) {
        return false;
    }

    let unclipped = |row: usize| readings.signal(row, modulus(z[row])) + candidate.response.offset + readings.dark(row);
    let recorded = |row: usize| readings.labels[row] + readings.dark(row);
    let mut rows: Vec<usize> = kept.used_rows().collect();
    rows.sort_by(|&a, &b| unclipped(b).total_cmp(&unclipped(a)));
    let square = |row: usize, label: f64| precisions[row] * (label - recorded(row)).powi(2);
    let residual_squares: f64 = rows.iter().map(|&row| square(row, unclipped(row))).sum();

    let least_gain = match standard {
        Standard::Trial => 0.0,
        Standard::Proof => CEILING_GAIN * residual_squares / rows.len() as f64,
    };

    // Clipping the brightest rows replaces their predictions by the weighted mean of their labels.
    let (mut best_gain, mut best) = (least_gain, f64::INFINITY);
    let [mut weight, mut first_moment, mut second_moment, mut replaced] = [0.0; 4];
    for pair in rows.windows(2) {
        let (row, label) = (pair[0], recorded(pair[0]));
        weight += precisions[row];
        first_moment += precisions[row] * label;
        second_moment += precisions[row] * label * label;
        replaced += square(row, unclipped(row));

        let ceiling = (first_moment / weight).max(unclipped(pair[1])).min(unclipped(row));
        let gain = replaced - (second_moment - 2.0 * ceiling * first_moment + weight * ceiling * ceiling);
        if gain > best_gain && row != rows[0] {
            (best_gain, best) = (gain, ceiling);
        }
    }

    let old = std::mem::replace(&mut candidate.response.ceiling, best);
    if old.is_infinite() || best.is_infinite() {
        return old != best;
    }
    (best - old).abs() > SETTLED_CEILING * readings.level(rows[0], candidate.response)
}
