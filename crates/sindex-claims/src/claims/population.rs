//! The population gradient of the squared loss, G = Aθ − Bθ*. A and B depend on ‖θ‖ and its angle to θ* alone.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use sindex_links::{Link, normal_density};
use sindex_theory::{Landscape, Population, Quadrature};

use crate::evidence::finding::{Checked, Finding};
use crate::evidence::measured::Measured;
use crate::probe::search::{OUT_OF_SCOPE, maximise_in_box};
use crate::probe::setup::Setup;

/// The lemmas about the hard link assume that M is at least this.
const LEAST_LEVEL: f64 = 1.0;
/// Searches stop short of the origin, where the angle is undefined.
const SMALLEST_NORM: f64 = 0.01;

/// Lemma D.16, against central differences of the loss in the norm and in the angle.
pub(crate) fn decomposition(setup: &Setup) -> Checked {
    // A norm and an angle: early in a run, late in one, and beyond both the sphere and the equator.
    const STATES: [(f64, f64); 3] = [(0.3, 1.2), (1.0, 0.5), (2.0, 2.2)];
    // The step of the differences, and their error.
    const STEP: f64 = 1e-5;
    const TOLERANCE: f64 = 1e-7;

    let rule = Quadrature::fine();
    let at = |norm: f64, angle: f64| Landscape::new(&*setup.link).at(norm, angle, &rule);

    let mut residuals = Vec::new();
    for (norm, angle) in STATES {
        let Population { a, b, .. } = at(norm, angle)?;
        let radial = (at(norm + STEP, angle)?.loss - at(norm - STEP, angle)?.loss) / (2.0 * STEP);
        let angular = (at(norm, angle + STEP)?.loss - at(norm, angle - STEP)?.loss) / (2.0 * STEP);

        let size = a.abs().max(b.abs()).max(1.0);
        residuals.push((radial - (a * norm - b * angle.cos())).abs() / size);
        residuals.push((angular - b * norm * angle.sin()).abs() / size);
    }

    let residual = Measured::largest(residuals);
    // The lemma rests on Stein's formula, which needs a continuous link.
    let is_continuous = !Landscape::new(&*setup.link).student_jumps();
    Ok(Finding::identity("G against differences of the loss", residual, TOLERANCE).assuming(is_continuous))
}

/// The bracket of (D.50): B is at least this times 4‖θ‖.
fn b_bracket(level: f64, norm: f64, angle: f64) -> f64 {
    let student_tail = norm / level.sqrt() * (-level / (2.0 * norm * norm)).exp();
    let teacher_tail = (-level / 2.0).exp();
    angle.cos() - (6.0 * (student_tail + teacher_tail)).sqrt()
}

/// The bound on |A| in Lemma D.17.
fn a_bound(level: f64) -> f64 {
    4.0 * level + 4.0
}

/// Lemma D.17, up to the largest norm that Proposition D.14 allows.
pub(crate) fn coefficient_bounds(setup: &Setup) -> Checked {
    const LARGEST_NORM: f64 = 10.0;
    // For a large M the bound on B is tight, so the coarse quadrature's error must be allowed.
    const QUADRATURE_ERROR: f64 = 1e-4;

    let rule = Quadrature::coarse();
    let at = |norm: f64, angle: f64| Landscape::new(&*setup.link).at(norm, angle, &rule);
    let states = || [SMALLEST_NORM..=LARGEST_NORM, 0.0..=PI];

    let largest_a = maximise_in_box(setup, states(), |[norm, angle]| Ok(at(norm, angle)?.a.abs()))?;
    let b_shortfall = maximise_in_box(setup, states(), |[norm, angle]| {
        Ok(b_bracket(setup.level, norm, angle) - at(norm, angle)?.b / (4.0 * norm))
    })?;

    let a = Finding::at_most("|A|", largest_a, a_bound(setup.level));
    let b = Finding::at_least("B less its bound, over 4‖θ‖,", -b_shortfall, -QUADRATURE_ERROR);
    Ok(a.and(b).searched().assuming(setup.level >= LEAST_LEVEL))
}

/// What a lemma about the cone allows at one state.
pub(super) struct Allowance {
    /// The largest step.
    pub(super) eta: f64,
    /// The largest norm of the gradient's error. Where it is negative the lemma says nothing.
    pub(super) error: f64,
}

/// Lemma D.18.
pub(crate) fn cone_under_error(setup: &Setup) -> Checked {
    // Well beyond ‖θ*‖ = 1.
    const LARGEST_NORM: f64 = 3.0;

    stays_in_cone(setup, LARGEST_NORM, |state, cone| Allowance {
        eta: state.a.max(1.0).recip(),
        error: state.b * cone.tan() / (1.0 + cone.tan()),
    })
}

/// Lemma D.19: the same with the bounds of Lemma D.17 in place of A and B, in the unit ball.
pub(crate) fn cone_under_explicit_error(setup: &Setup) -> Checked {
    const LARGEST_NORM: f64 = 1.0;

    let finding = stays_in_cone(setup, LARGEST_NORM, |state, cone| {
        let least_b = 4.0 * b_bracket(setup.level, LARGEST_NORM, cone) * state.norm;
        Allowance {
            eta: a_bound(setup.level).recip(),
            error: least_b * cone.tan() / (1.0 + cone.tan()),
        }
    })?;
    Ok(finding.assuming(setup.level >= LEAST_LEVEL))
}

/// Searches for a step that leaves a cone about θ*. `allowance` is given a state and the cone's angle φ.
pub(super) fn stays_in_cone(
    setup: &Setup,
    largest_norm: f64,
    allowance: impl Fn(&Population, f64) -> Allowance,
) -> Checked {
    // In radians, from a cone that is a ray or a half-space.
    const CONE_MARGIN: f64 = 0.02;
    // A step of nothing stays in the cone trivially.
    const SMALLEST_ETA_SHARE: f64 = 0.05;

    let rule = Quadrature::coarse();
    let excess = |[norm, cone, angle_share, eta_share]: [f64; 4]| {
        let state = Landscape::new(&*setup.link).at(norm, cone * angle_share, &rule)?;
        let Allowance { eta, error } = allowance(&state, cone);
        if error < 0.0 {
            return Ok(OUT_OF_SCOPE);
        }

        let next_angle = widest_next_angle(&state, eta_share * eta, error);
        Ok(next_angle.map_or(PI, |angle| angle - cone))
    };

    let norms = SMALLEST_NORM..=largest_norm;
    let cones = CONE_MARGIN..=FRAC_PI_2 - CONE_MARGIN;
    let worst = maximise_in_box(setup, [norms, cones, 0.0..=1.0, SMALLEST_ETA_SHARE..=1.0], excess)?;
    if worst == Measured::NOTHING {
        let reason = "the allowed error is negative everywhere, so the statement is empty";
        return Ok(Finding::inconclusive(reason));
    }
    Ok(Finding::at_most("the next angle less φ", worst, 0.0).searched())
}

/// The largest angle to θ* after a step whose gradient is off by `error`; `None` if θ could land in any direction.
fn widest_next_angle(state: &Population, eta: f64, error: f64) -> Option<f64> {
    // The exact step gives (1 − ηA)·θ + ηB·θ*.
    let shrunk_norm = state.norm * (1.0 - eta * state.a);
    let along = shrunk_norm * state.angle.cos() + eta * state.b;
    let across = shrunk_norm * state.angle.sin();

    // The errors fill a ball about that point, and the worst direction is tangent to it.
    let sine_of_turn = eta * error / along.hypot(across);
    if sine_of_turn > 1.0 {
        return None;
    }
    Some(across.abs().atan2(along) + sine_of_turn.asin())
}

/// (D.96), for norms from r = ¼ to 2 and angles below π/4.
pub(crate) fn same_sign_part(setup: &Setup) -> Checked {
    const INNER_RADIUS: f64 = 0.25;
    const OUTER_RADIUS: f64 = 2.0;
    // In radians. The bound vanishes at π/4, and at θ*.
    const ANGLE_MARGIN: f64 = 1e-3;

    let rule = Quadrature::coarse();
    let constant = normal_density(0.25) * normal_density(0.125) / 2f64.powi(19);

    let negative_ratio = |[norm, angle]: [f64; 2]| {
        let distance_sq = (norm - angle.cos()).powi(2) + angle.sin().powi(2);
        let bound = constant * (INNER_RADIUS * (angle.cos() - angle.sin())).powi(2) * distance_sq;
        Ok(-convexity_where_signs_agree(&*setup.link, norm, angle, &rule) / bound)
    };
    let states = [INNER_RADIUS..=OUTER_RADIUS, ANGLE_MARGIN..=FRAC_PI_4 - ANGLE_MARGIN];
    let least = -maximise_in_box(setup, states, negative_ratio)?;

    Ok(
        Finding::at_least("that part over its bound, for norms in [¼, 2],", least, 1.0)
            .searched()
            .noting(
                "printed with the event 𝒮, which is defined as the signs differing; its proof uses the signs agreeing",
            )
            .assuming(setup.level >= LEAST_LEVEL),
    )
}

/// E[(σ(s) − σ(v))·σ′(s)·(s − v); sv > 0], where s = ⟨x, θ⟩ = ‖θ‖·u and v = ⟨x, θ*⟩.
fn convexity_where_signs_agree(link: &dyn Link, norm: f64, angle: f64, rule: &Quadrature) -> f64 {
    // The event's edge at zero is a kink too.
    let kinks_at = |norm: f64| -> Vec<f64> { link.kinks().iter().map(|kink| kink / norm).chain([0.0]).collect() };

    let [part] = rule.plane(&kinks_at(norm), &kinks_at(1.0), angle, |u| {
        let s = norm * u;
        let [value, slope, _] = link.at(s);
        move |v: f64, _: f64| {
            let signs_agree = f64::from(u * v > 0.0);
            let [label, ..] = link.at(v);
            [signs_agree * (value - label) * slope * (s - v)]
        }
    });
    part
}
