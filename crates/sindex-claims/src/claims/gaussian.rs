//! Facts about Gaussian measure and geometry, which need no sample.

use std::f64::consts::{FRAC_PI_2, PI, SQRT_2, TAU};

use libm::erfc;
use puruspe::betai;
use sindex_theory::{Quadrature, hard_closed_form};

use crate::evidence::finding::{Checked, Finding};
use crate::evidence::measured::Measured;
use crate::probe::search::maximise_in_box;
use crate::probe::setup::Setup;

/// The errors allowed to the fine quadrature, in one variable and in two.
const LINE_TOLERANCE: f64 = 1e-11;
const PLANE_TOLERANCE: f64 = 1e-9;

/// (B.2): c¹ = E[σ(z)·z²] and c² = E[σ(z)].
pub(crate) fn closed_form(setup: &Setup) -> Checked {
    let link = &setup.link;
    let rule = Quadrature::fine();
    let moment = |power: i32| rule.line(link.kinks(), |z| link.at(z)[0] * z.powi(power));

    let (c1, c2) = hard_closed_form(setup.level);
    let residual = Measured::largest([(moment(2) - c1).abs(), (moment(0) - c2).abs()]);
    Ok(Finding::identity("against quadrature", residual, LINE_TOLERANCE))
}

/// Lemma D.7, exactly: the squared overlap of a uniform direction is Beta(½, (d − 1)/2).
pub(crate) fn initial_overlap(setup: &Setup) -> Checked {
    let d = setup.d as f64;
    let least = FRAC_PI_2.sqrt() * d.powf(-2.6) / 8.0;
    let most = d.powf(-0.25);

    let shape = (d - 1.0) / 2.0;
    let chance_below = betai(0.5, shape, least * least);
    let chance_above = betai(shape, 0.5, 1.0 - most * most);

    let ratio = (chance_below + chance_above) * d.powf(2.1);
    Ok(Finding::at_most(
        "the exact probability of failure, times d^2.1,",
        ratio,
        1.0,
    ))
}

/// Lemma D.11 in the plane, where an ε-net of the sphere is a regular polygon.
pub(crate) fn annulus_net(setup: &Setup) -> Checked {
    // A small ε, on an annulus that spans three decades.
    const EPSILON: f64 = 0.09;
    const INNER_RADIUS: f64 = 0.01;
    const OUTER_RADIUS: f64 = 10.0;

    // Each ring is 1 + ε times the last, so they are evenly spaced in the logarithm of the norm.
    let log_span = (OUTER_RADIUS / INNER_RADIUS).ln();
    let log_spacing = EPSILON.ln_1p();
    let rings = (log_span / log_spacing).ceil() + 1.0;
    let corners = (FRAC_PI_2 / (EPSILON / 2.0).asin()).ceil();

    // From θ to the nearest corner of the next ring inwards, over ε‖θ‖. The angle is in turns.
    let distance = |[log_norm, angle]: [f64; 2]| {
        let ring_over_norm = (log_spacing * (log_norm / log_spacing).floor() - log_norm).exp();
        let tilt = TAU * (angle - (angle * corners).round() / corners);
        Ok((1.0 - ring_over_norm * tilt.cos()).hypot(ring_over_norm * tilt.sin()) / EPSILON)
    };
    let farthest = maximise_in_box(setup, [0.0..=log_span, 0.0..=1.0], distance)?;

    let covers = Finding::at_most("at d = 2 the distance to the net over ε‖θ‖", farthest, 2.0);
    let is_small = Finding::at_most("its size", rings * corners, rings * (3.0 / EPSILON).powi(2));
    Ok(covers.searched().and(is_small))
}

/// Lemma D.12: the chance that |z| is within τ of √M, for a Gaussian z of standard deviation s.
pub(crate) fn slab_mass(setup: &Setup) -> Checked {
    let edge = setup.level.sqrt();
    // From a slab far out in the tail to one near the centre, and from a thin one to the widest allowed.
    let deviations = edge / 20.0..=10.0 * edge;
    let half_widths = 1e-3 * edge..=edge / 2.0;

    let constant_needed = |[deviation, half_width]: [f64; 2]| {
        let mass_beyond = |z: f64| erfc(z / (deviation * SQRT_2));
        let mass = mass_beyond(edge - half_width) - mass_beyond(edge + half_width);
        Ok(mass * deviation / half_width * (setup.level / (8.0 * deviation * deviation)).exp())
    };
    let worst = maximise_in_box(setup, [deviations, half_widths], constant_needed)?;

    Ok(Finding::at_most("the constant needed", worst, 4.0 / TAU.sqrt()).searched())
}

/// Lemma D.22: for W = (Z² − τ)₊ and |λ| ≤ 1/8, ln E e^{λ(W − EW)} ≤ 64λ²e^{−τ/2}.
pub(crate) fn sub_exponential(setup: &Setup) -> Checked {
    // Beyond this τ, W is zero but for a chance below 10⁻⁷.
    const LARGEST_THRESHOLD: f64 = 30.0;
    const LARGEST_RATE: f64 = 0.125;
    // Both sides vanish with λ², and their ratio would be lost to rounding.
    const SMALLEST_RATE: f64 = 1e-3;

    let rule = Quadrature::fine();
    let ratio = |[threshold, rate]: [f64; 2]| {
        let rate = rate.abs().max(SMALLEST_RATE).copysign(rate);
        let kinks = [-threshold.sqrt(), threshold.sqrt()];
        let exponent = |z: f64| rate * (z * z - threshold).max(0.0);

        let log_mgf = rule.line(&kinks, |z| exponent(z).exp_m1()).ln_1p() - rule.line(&kinks, exponent);
        let bound = 64.0 * rate * rate * (-threshold / 2.0).exp();
        Ok(log_mgf / bound)
    };
    let worst = maximise_in_box(setup, [0.0..=LARGEST_THRESHOLD, -LARGEST_RATE..=LARGEST_RATE], ratio)?;

    Ok(Finding::at_most("the log moment generating function over its bound", worst, 1.0).searched())
}

/// Lemma D.27, at evenly spaced angles α between the two directions.
pub(crate) fn sign_disagreement(_: &Setup) -> Checked {
    const PARTS_OF_PI: u32 = 16;

    let rule = Quadrature::fine();
    let mut ratios = Vec::new();
    let mut residuals = Vec::new();
    for part in 1..PARTS_OF_PI {
        let angle = PI * f64::from(part) / f64::from(PARTS_OF_PI);
        let supremum = largest_moment_where_signs_differ(angle, &rule);

        ratios.push(supremum * PI / (2.0 * angle));
        residuals.push((supremum - (angle + angle.sin()) / PI).abs());
    }

    let bound = Finding::at_most("the supremum over its bound", Measured::largest(ratios), 1.0);
    let residual = Measured::largest(residuals);
    let exact = Finding::identity("the supremum against (α + sin α)/π", residual, PLANE_TOLERANCE);
    Ok(bound.and(exact))
}

/// The top eigenvalue of the 2 × 2 matrix of second moments on that event, in the plane of the two directions.
fn largest_moment_where_signs_differ(angle: f64, rule: &Quadrature) -> f64 {
    let [uu, uw, ww] = rule.plane(&[0.0], &[0.0], angle, |u| {
        move |v: f64, w: f64| {
            let signs_differ = f64::from(u * v < 0.0);
            [u * u, u * w, w * w].map(|moment| moment * signs_differ)
        }
    });

    (uu + ww) / 2.0 + uw.hypot((uu - ww) / 2.0)
}
