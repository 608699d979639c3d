//! The population gradient of the squared loss.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use sindex_lab::LabError;
use sindex_theory::{Landscape, Population, Quadrature};

use crate::finding::Finding;
use crate::setup::{Checked, Setup, largest};

pub(crate) fn decomposition(setup: &Setup) -> Checked {
    let (rule, h, mut residuals) = (Quadrature::fine(), 1e-5, Vec::new());
    let at = |norm: f64, angle: f64| Landscape::new(&*setup.link).at(norm, angle, &rule);
    for (norm, angle) in [(0.3, 1.2), (1.0, 0.5), (2.0, 2.2)] {
        let Population { a, b, .. } = at(norm, angle)?;
        let radial = (at(norm + h, angle)?.loss - at(norm - h, angle)?.loss) / (2.0 * h);
        let angular = (at(norm, angle + h)?.loss - at(norm, angle - h)?.loss) / (2.0 * h);
        residuals.extend(
            [radial - (a * norm - b * angle.cos()), angular - b * norm * angle.sin()]
                .map(|gap| gap.abs() / a.abs().max(b.abs()).max(1.0)),
        );
    }
    Ok(Finding::identity(
        "G against differences of the loss",
        largest(residuals),
        1e-7,
    ))
}

/// The bracket of (D.50): B is at least this times 4‖θ‖.
fn b_bracket(level: f64, norm: f64, angle: f64) -> f64 {
    angle.cos() - (6.0 * (norm / level.sqrt() * (-level / (2.0 * norm * norm)).exp() + (-level / 2.0).exp())).sqrt()
}

pub(crate) fn coefficient_bounds(setup: &Setup) -> Checked {
    let (rule, sides) = (Quadrature::coarse(), [[0.01, 10.0], [0.0, PI]]);
    let at = |[norm, angle]: [f64; 2]| Landscape::new(&*setup.link).at(norm, angle, &rule);
    let largest_a = setup.attack_box(sides, |point| Ok(at(point)?.a.abs()))?;
    let shortfall = setup.attack_box(sides, |point| {
        Ok(b_bracket(setup.level, point[0], point[1]) - at(point)?.b / (4.0 * point[0]))
    })?;
    // For a large M the bound on B is tight, so the quadrature's error must be allowed.
    let finding = Finding::at_most("|A|", largest_a, 4.0 * setup.level + 4.0).and(Finding::at_least(
        "B less its bound, over 4‖θ‖,",
        -shortfall,
        -1e-4,
    ));
    Ok(finding.searched().assuming(setup.level >= 1.0))
}

/// How far outside the cone one step can land. `limits` gives the largest η and gradient error at a state, and a cone.
pub(super) fn cone_escape(
    setup: &Setup,
    largest_norm: f64,
    limits: impl Fn(&Population, f64) -> (f64, f64),
) -> Checked {
    let rule = Quadrature::coarse();
    let excess = |[norm, cone, depth, pace]: [f64; 4]| -> Result<f64, LabError> {
        let state = Landscape::new(&*setup.link).at(norm, cone * depth, &rule)?;
        let (eta, error) = limits(&state, cone);
        let (eta, kept) = (pace * eta, norm * (1.0 - pace * eta * state.a));
        let (along, across) = (kept * state.angle.cos() + eta * state.b, kept * state.angle.sin());
        // The worst error is tangent to the ball of errors.
        let reach = eta * error / along.hypot(across);
        Ok(if error < 0.0 {
            f64::NEG_INFINITY
        } else if reach > 1.0 {
            PI
        } else {
            across.abs().atan2(along) + reach.asin() - cone
        })
    };
    let worst = setup.attack_box(
        [[0.01, largest_norm], [0.02, FRAC_PI_2 - 0.02], [0.0, 1.0], [0.05, 1.0]],
        excess,
    )?;
    if worst == f64::NEG_INFINITY {
        return Ok(Finding::inconclusive(
            "the allowed error is negative everywhere, so the statement is empty",
        ));
    }
    Ok(Finding::at_most("the next angle less φ", worst, 0.0).searched())
}

pub(crate) fn cone_under_error(setup: &Setup) -> Checked {
    cone_escape(setup, 3.0, |state, cone| {
        (state.a.max(1.0).recip(), state.b * cone.tan() / (1.0 + cone.tan()))
    })
}

pub(crate) fn cone_under_explicit_error(setup: &Setup) -> Checked {
    let error = |norm: f64, cone: f64| 4.0 * b_bracket(setup.level, 1.0, cone) * norm * cone.tan() / (1.0 + cone.tan());
    Ok(cone_escape(setup, 1.0, |state, cone| {
        ((4.0 * setup.level + 4.0).recip(), error(state.norm, cone))
    })?
    .assuming(setup.level >= 1.0))
}

pub(crate) fn same_sign_part(setup: &Setup) -> Checked {
    let (rule, link, inner_radius) = (Quadrature::coarse(), &*setup.link, 0.25f64);
    let density = |z: f64| (-z * z / 2.0).exp() / TAU.sqrt();
    let kinks = |norm: f64| {
        link.kinks()
            .iter()
            .map(|kink| kink / norm)
            .chain([0.0])
            .collect::<Vec<_>>()
    };
    let negative_ratio = |[norm, angle]: [f64; 2]| {
        let [part] = rule.plane(&kinks(norm), &kinks(1.0), angle, |u| {
            let [value, slope, _] = link.at(norm * u);
            move |v: f64, _: f64| [f64::from(u * v > 0.0) * (value - link.at(v)[0]) * slope * (norm * u - v)]
        });
        let distance_sq = (norm - angle.cos()).powi(2) + angle.sin().powi(2);
        Ok(-part
            / (density(0.25) * density(0.125) / 2f64.powi(19)
                * (inner_radius * (angle.cos() - angle.sin())).powi(2)
                * distance_sq))
    };
    let worst = setup.attack_box([[inner_radius, 2.0], [1e-3, FRAC_PI_4 - 1e-3]], negative_ratio)?;
    let finding = Finding::at_least("that part over its bound, for norms in [¼, 2],", -worst, 1.0).searched();
    Ok(finding
        .noting("printed with the event 𝒮, which is defined as the signs differing; its proof uses the signs agreeing")
        .assuming(setup.level >= 1.0))
}
