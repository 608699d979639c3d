//! Facts about Gaussian measure and geometry, which need no sample.

use std::f64::consts::{FRAC_PI_2, PI, SQRT_2, TAU};

use sindex_theory::{Quadrature, hard_closed_form};

use crate::finding::Finding;
use crate::setup::{Checked, Setup, largest};

pub(crate) fn closed_form(setup: &Setup) -> Checked {
    let moment = |power: i32| Quadrature::fine().line(setup.link.kinks(), |z| setup.link.at(z)[0] * z.powi(power));
    let (c1, c2) = hard_closed_form(setup.level);
    Ok(Finding::identity(
        "against quadrature",
        largest([(moment(2) - c1).abs(), (moment(0) - c2).abs()]),
        1e-11,
    ))
}

pub(crate) fn initial_overlap(setup: &Setup) -> Checked {
    // The squared overlap of a uniform direction is Beta(½, (d − 1)/2).
    let d = setup.d as f64;
    let (least, most) = (FRAC_PI_2.sqrt() * d.powf(-2.6) / 8.0, d.powf(-0.25));
    let failure =
        puruspe::betai(0.5, (d - 1.0) / 2.0, least * least) + puruspe::betai((d - 1.0) / 2.0, 0.5, 1.0 - most * most);
    Ok(Finding::at_most(
        "the exact probability of failure, times d^2.1,",
        failure * d.powf(2.1),
        1.0,
    ))
}

pub(crate) fn annulus_net(setup: &Setup) -> Checked {
    // In the plane, where an ε-net of the sphere is a regular polygon.
    let (epsilon, inner, outer) = (0.09f64, 0.01f64, 10.0f64);
    let (corners, rings) = (
        (FRAC_PI_2 / (epsilon / 2.0).asin()).ceil(),
        ((outer / inner).ln() / epsilon.ln_1p()).ceil(),
    );
    let distance = |[log_norm, turn]: [f64; 2]| {
        let shrink = (epsilon.ln_1p() * (log_norm / epsilon.ln_1p()).floor() - log_norm).exp();
        let tilt = TAU * (turn - (turn * corners).round() / corners);
        Ok((1.0 - shrink * tilt.cos()).hypot(shrink * tilt.sin()) / epsilon)
    };
    let farthest = setup.attack_box([[0.0, (outer / inner).ln()], [0.0, 1.0]], distance)?;
    let size = Finding::at_most(
        "its size",
        (rings + 1.0) * corners,
        (rings + 1.0) * (3.0 / epsilon).powi(2),
    );
    Ok(
        Finding::at_most("at d = 2 the distance to the net over ε‖θ‖", farthest, 2.0)
            .searched()
            .and(size),
    )
}

pub(crate) fn slab_mass(setup: &Setup) -> Checked {
    let edge = setup.level.sqrt();
    let ratio = |[spread, width]: [f64; 2]| {
        let mass = libm::erfc((edge - width) / (spread * SQRT_2)) - libm::erfc((edge + width) / (spread * SQRT_2));
        Ok(mass * spread / width * (setup.level / (8.0 * spread * spread)).exp())
    };
    let worst = setup.attack_box([[edge / 20.0, 10.0 * edge], [1e-3 * edge, edge / 2.0]], ratio)?;
    Ok(Finding::at_most("the constant needed", worst, 4.0 / TAU.sqrt()).searched())
}

pub(crate) fn sub_exponential(setup: &Setup) -> Checked {
    let rule = Quadrature::fine();
    let ratio = |[level, rate]: [f64; 2]| {
        let (kinks, rate) = ([-level.sqrt(), level.sqrt()], rate.abs().max(1e-3).copysign(rate));
        let excess = |z: f64| rate * (z * z - level).max(0.0);
        let log_mgf = rule.line(&kinks, |z| excess(z).exp_m1()).ln_1p() - rule.line(&kinks, excess);
        Ok(log_mgf / (64.0 * rate * rate * (-level / 2.0).exp()))
    };
    Ok(Finding::at_most(
        "the log moment generating function over its bound",
        setup.attack_box([[0.0, 30.0], [-0.125, 0.125]], ratio)?,
        1.0,
    )
    .searched())
}

pub(crate) fn sign_disagreement(_: &Setup) -> Checked {
    let (rule, mut ratios, mut gaps) = (Quadrature::fine(), Vec::new(), Vec::new());
    for angle in (1..16).map(|index| PI * f64::from(index) / 16.0) {
        let [uu, uw, ww] = rule.plane(&[0.0], &[0.0], angle, |u| {
            move |v: f64, w: f64| [u * u, u * w, w * w].map(|moment| moment * f64::from(u * v < 0.0))
        });
        // The worst u is the top eigenvector of this 2 × 2 matrix.
        let supremum = (uu + ww) / 2.0 + uw.hypot((uu - ww) / 2.0);
        ratios.push(supremum * PI / (2.0 * angle));
        gaps.push((supremum - (angle + angle.sin()) / PI).abs());
    }
    Ok(
        Finding::at_most("the supremum over its bound", largest(ratios), 1.0).and(Finding::identity(
            "the supremum against (α + sin α)/π",
            largest(gaps),
            1e-9,
        )),
    )
}
