//! Descent on the squared loss, along whole runs.

use std::f64::consts::PI;

use sindex_lab::LabError;
use sindex_model::error_sq;
use sindex_model::vector::{dot, norm, normalize, project_out};
use sindex_optim::Point;
use sindex_theory::PhaseBounds;

use crate::finding::{Finding, short};
use crate::setup::{Checked, Setup, angle, largest, part, scaled, shifted, smallest};

pub(crate) fn geometric_convergence(setup: &Setup) -> Checked {
    let eta = (0.1 / setup.level.powi(2)).min(0.01);
    let measured = setup.at(setup.d / 2, setup.delta).over_d(|sample| {
        let d = sample.setup.d as f64;
        let path = sample.descend(d.powi(-15), eta, (10.0 * d.ln() + 40.0) / eta)?.path;
        let [onset, late] = [1e-2, 1e-10].map(|level| {
            path.iter()
                .position(|point| point.error_sq < Some(level))
                .map_or(f64::NAN, |step| step as f64)
        });
        Ok([onset * eta / d.ln(), (late - onset) * eta / 1e8f64.ln()])
    })?;
    let failures = measured.iter().filter(|(_, parts)| parts[1].is_nan()).count();
    if failures > 0 {
        return Ok(Finding::decided(
            false,
            format!(
                "{failures} of {} runs did not reach error² 1e-10 in (10·ln d + 40)/η steps",
                measured.len()
            ),
        ));
    }
    Ok(
        Finding::bounded("C in the onset C·ln d/η", "d", &part(&measured, 0)).and(Finding::bounded(
            "1/α",
            "d",
            &part(&measured, 1),
        )),
    )
}

pub(crate) fn angle_after_search(setup: &Setup) -> Checked {
    let (eta, d) = (0.009, setup.d as f64);
    let steps = PhaseBounds::new(d, eta, setup.level, d.powi(-15))?.t_angle;
    let ratios = setup.over_delta(|sample| {
        let shape = (-setup.level / 2.0).exp() + setup.level / sample.setup.delta.sqrt();
        Ok(angle(sample.descend(d.powi(-15), eta, steps)?.last.overlap_sq) / shape)
    })?;
    Ok(Finding::bounded("C", "δ", &ratios).with_floor())
}

/// Paths from radius 1/d² at the largest step allowed, with the bounds for them.
fn allowed_paths(setup: &Setup) -> Result<(PhaseBounds, Vec<Vec<Point>>), LabError> {
    let (eta, d) = (setup.eta_max()?, setup.d as f64);
    let path = |index: usize| {
        Ok(setup
            .sample(index)?
            .descend(d.powi(-2), eta, (d.ln() + 6.0) / eta)?
            .path)
    };
    Ok((
        PhaseBounds::new(d, eta, setup.level, d.powi(-2))?,
        (0..setup.repeats()).map(path).collect::<Result<_, LabError>>()?,
    ))
}

pub(crate) fn norm_growth(setup: &Setup) -> Checked {
    let (bounds, paths) = allowed_paths(setup)?;
    let (mut arrivals, mut growth, mut later) = (Vec::new(), Vec::new(), Vec::new());
    for path in paths {
        let Some(arrival) = path.iter().position(|point| point.norm >= 0.25) else {
            return Ok(Finding::inconclusive(format!(
                "a run was still below norm ¼ after {} steps",
                path.len()
            )));
        };
        arrivals.push(arrival as f64);
        growth.extend(
            path[..=arrival]
                .windows(2)
                .map(|pair| pair[1].norm / pair[0].norm - 1.0),
        );
        later.extend(path[arrival..].iter().map(|point| point.norm));
    }
    Ok(Finding::at_most("the step of norm ¼", largest(arrivals), bounds.t_norm)
        .and(Finding::at_least(
            "the least growth in a step before it",
            smallest(growth),
            0.0,
        ))
        .and(Finding::at_least(
            "the least norm after it",
            smallest(later.iter().copied()),
            0.25,
        ))
        .and(Finding::at_most("the largest", largest(later), 10.0)))
}

pub(crate) fn cone(setup: &Setup) -> Checked {
    let (_, paths) = allowed_paths(setup)?;
    let excess = |cone: f64| {
        let inside = paths.iter().flat_map(move |path| {
            path.iter()
                .map(|point| angle(point.overlap_sq))
                .skip_while(move |&angle| angle > cone)
        });
        inside.map(move |angle| angle - cone)
    };
    let worst = largest((1..=24).flat_map(|index| excess(f64::from(index) * PI / 100.0)));
    if worst == f64::NEG_INFINITY {
        return Ok(Finding::inconclusive("no run entered a cone narrower than π/4"));
    }
    Ok(Finding::at_most(
        "the largest later angle less φ, over 24 cones,",
        worst,
        0.0,
    ))
}

pub(crate) fn one_point_convexity(setup: &Setup) -> Checked {
    // The proposition's φ ≤ c·r²/M and η ≤ c·r²/M², at r = ¼ and c = 1.
    let (cone, eta) = ((0.0625 / setup.level).min(0.5), 0.0625 / setup.level.powi(2).max(1.0));
    let rates = setup.over_d(|sample| {
        let teacher = &sample.teacher;
        let confine = |theta: &[f64]| {
            let mut across = theta.to_vec();
            let along = project_out(teacher, &mut across).abs();
            let tilt = normalize(&mut across).atan2(along).min(cone);
            scaled(
                norm(theta).clamp(0.25, 1.5),
                &shifted(&scaled(tilt.cos(), teacher), tilt.sin(), &across),
            )
        };
        let negative_rate = |theta: &[f64]| {
            let (gradient, error) = (sample.gradient(theta)?, error_sq(theta, teacher, false));
            let convexity = dot(&gradient, &shifted(theta, -1.0, teacher)) / error;
            let contraction = 2.0 * convexity - eta * dot(&gradient, &gradient) / error;
            Ok(if error < 1e-20 {
                f64::NEG_INFINITY
            } else {
                -convexity.min(contraction)
            })
        };
        Ok(-sample.attack(setup.budget(), confine, negative_rate)?.0)
    })?;
    let least = smallest(rates.iter().map(|&(_, rate)| rate));
    let inverses: Vec<(f64, f64)> = rates.iter().map(|&(d, rate)| (d, rate.recip())).collect();
    Ok(Finding::decided(
        least > 0.0,
        format!("the least α for norms in [¼, 1.5] is {}", short(least)),
    )
    .and(Finding::bounded("1/α", "d", &inverses))
    .searched())
}
