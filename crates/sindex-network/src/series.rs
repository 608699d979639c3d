//! The risk under a wide teacher, as a series.
//!
//! Teacher and student are both sums of units σ(u) of Gaussian fields. If σ(s·z) = Σ cₙ·hₙ(z) in the normalised Hermite
//! polynomials, two units whose fields have the correlation ρ give E[σ(u)·σ′(u′)] = Σ cₙ·c′ₙ·ρⁿ (Mehler).

use std::sync::LazyLock;

use sindex_links::{Link, normal_density};

use crate::dense::{Dense, vectorized};

/// The degrees that are summed one by one. It is even.
const DEGREES: usize = 64;
/// What is left of the even and of the odd part counts as one term each, at about its typical degree: twice `DEGREES`,
/// and one more. So a neuron that has found its direction cancels it exactly, however slowly the series of a kink
/// converges. These are their places among the coefficients.
const TAILS: [usize; 2] = [DEGREES, DEGREES + 1];
/// The trapezoid rule in z has so many nodes on either side of 0.
const NODES: usize = 1200;
const REACH: f64 = 12.0;
/// A smaller share of a unit's mean square is rounding.
const ROUNDING: f64 = 1e-14;
/// A smaller power of a correlation adds nothing, and would soon be a slow subnormal number.
const NEGLIGIBLE: f64 = 1e-30;

struct Rule {
    nodes: Vec<f64>,
    weights: Vec<f64>,
    /// A row for each degree: hₙ at each node, times its weight.
    projections: Dense,
}

static RULE: LazyLock<Rule> = LazyLock::new(|| {
    let spacing = REACH / NODES as f64;
    let nodes: Vec<f64> = (0..=2 * NODES)
        .map(|node| (node as f64 - NODES as f64) * spacing)
        .collect();
    let weights: Vec<f64> = nodes.iter().map(|&z| spacing * normal_density(z)).collect();

    let mut projections = Dense::zeros(DEGREES, nodes.len());
    for (place, &z) in nodes.iter().enumerate() {
        let (mut before, mut now) = (0.0, weights[place]);
        for degree in 0..DEGREES {
            projections[(degree, place)] = now;
            (before, now) = (
                now,
                (z * now - (degree as f64).sqrt() * before) / (degree as f64 + 1.0).sqrt(),
            );
        }
    }
    Rule {
        nodes,
        weights,
        projections,
    }
});

/// The cₙ of σ(`deviation`·z), and then the sizes of its two tails.
fn coefficients(link: &dyn Link, deviation: f64) -> Vec<f64> {
    let fields: Vec<f64> = RULE.nodes.iter().map(|z| deviation * z).collect();
    let (mut values, mut slopes) = (fields.clone(), fields.clone());
    link.block(&fields, &mut values, &mut slopes);
    let mut coefficients = RULE.projections.times_vector(&values);

    let [of_even, of_odd] = [1.0, -1.0].map(|sign| {
        let parts = values
            .iter()
            .zip(values.iter().rev())
            .map(|(at_z, opposite)| (at_z + sign * opposite) / 2.0);
        parts
            .zip(&RULE.weights)
            .map(|(part, weight)| weight * part * part)
            .sum::<f64>()
    });
    let tails = [(0, of_even), (1, of_odd)].map(|(first, mean_square)| {
        let summed: f64 = coefficients[first..].iter().step_by(2).map(|term| term * term).sum();
        let left = mean_square - summed;
        if left > ROUNDING * (of_even + of_odd) {
            left.sqrt()
        } else {
            0.0
        }
    });
    coefficients.extend(tails);
    coefficients
}

/// One term a·σ(u) of a sum.
pub(crate) struct Unit<'a> {
    pub(crate) link: &'a dyn Link,
    pub(crate) weight: f64,
}

/// E(Σ `units`)², where their fields have this `covariance`.
pub(crate) fn mean_square(units: &[Unit], covariance: &Dense) -> f64 {
    let count = units.len();
    let deviations: Vec<f64> = (0..count)
        .map(|unit| covariance[(unit, unit)].max(0.0).sqrt())
        .collect();
    let (mut terms, mut of_link) = (Dense::zeros(DEGREES + 2, count), Vec::new());
    for (place, unit) in units.iter().enumerate() {
        // A teacher's units all have one link and one length.
        let is_like =
            |other: usize| std::ptr::eq(units[other].link, unit.link) && deviations[other] == deviations[place];
        if !place.checked_sub(1).is_some_and(is_like) {
            of_link = coefficients(unit.link, deviations[place]);
        }
        for (degree, term) in of_link.iter().enumerate() {
            terms[(degree, place)] = unit.weight * term;
        }
    }

    let correlations = Dense::from_fn(count, count, |row, column| {
        let correlation = covariance[(row, column)] / (deviations[row] * deviations[column]);
        if correlation.is_finite() {
            correlation.clamp(-1.0, 1.0)
        } else {
            0.0
        }
    });
    let square = |degree: usize, powers: &Dense| -> f64 {
        let row = terms.row(degree);
        powers.times_vector(row).iter().zip(row).map(|(a, b)| a * b).sum()
    };

    // A polynomial's series ends early.
    let size = |degree: usize| terms.row(degree).iter().map(|term| term * term).sum::<f64>();
    let least = ROUNDING.powi(2) * (0..DEGREES).map(size).sum::<f64>();
    let summed = (0..DEGREES)
        .rfind(|&degree| size(degree) > least)
        .map_or(1, |last| last + 1);

    let (mut powers, mut total) = (Dense::from_fn(count, count, |_, _| 1.0), 0.0);
    for degree in 0..summed {
        total += square(degree, &powers);
        multiply(&mut powers, &correlations);
    }
    if TAILS.into_iter().any(|row| size(row) > 0.0) {
        (summed..DEGREES).for_each(|_| multiply(&mut powers, &correlations));
        let halfway = powers.clone();
        for (row, factors) in TAILS.into_iter().zip([&halfway, &correlations]) {
            multiply(&mut powers, factors);
            total += square(row, &powers);
        }
    }
    // Not `max`, which would hide an overflow.
    if total < 0.0 { 0.0 } else { total }
}

/// Entry by entry.
fn multiply(powers: &mut Dense, factors: &Dense) {
    vectorized(
        #[inline(always)]
        || {
            for (power, factor) in powers.entries_mut().iter_mut().zip(factors.entries()) {
                *power = if power.abs() > NEGLIGIBLE { *power * factor } else { 0.0 };
            }
        },
    );
}
