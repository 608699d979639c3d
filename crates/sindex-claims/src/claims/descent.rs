//! Descent on the squared loss, along whole runs.

use std::f64::consts::PI;

use sindex_lab::LabError;
use sindex_model::error_sq;
use sindex_model::vector::{dot, norm, normalize, project_out};
use sindex_optim::{Point, Stop};
use sindex_theory::PhaseBounds;

use crate::evidence::finding::{Checked, Finding};
use crate::evidence::measured::Measured;
use crate::probe::algebra::{Annulus, difference, scaled, shifted};
use crate::probe::sample::Sample;
use crate::probe::scans::{over_d, over_delta, over_repeats};
use crate::probe::search::{OUT_OF_SCOPE, maximise_confined};
use crate::probe::setup::Setup;

/// Proposition D.14 keeps the norm here, once it has arrived.
const TRAPPED_NORMS: Annulus = Annulus {
    inner: 0.25,
    outer: 10.0,
};

/// The paper's r₀.
fn tiny_radius(d: f64) -> f64 {
    d.powi(-15)
}

/// The angle to ±θ*, or NaN if it is unknown.
fn angle_to_teacher(point: &Point) -> f64 {
    point.overlap_sq.map_or(f64::NAN, |overlap_sq| overlap_sq.sqrt().acos())
}

/// The constants of Theorem 4.1 in one run.
struct Convergence {
    /// C, where the decay sets in at step C·ln d/η.
    onset: f64,
    /// 1/α, where the squared error then decays as e^{−αηt}.
    decay_time: f64,
}

/// Theorem 4.1: neither constant grows with d.
pub(crate) fn geometric_convergence(setup: &Setup) -> Checked {
    // The theorem's η ≤ c/M² at c = 0.1, and no more than a small M can bear.
    const ETA_CONSTANT: f64 = 0.1;
    const LARGEST_ETA: f64 = 0.01;

    let eta = (ETA_CONSTANT / setup.level.powi(2)).min(LARGEST_ETA);
    // These runs are long, so the dimensions are halved.
    let runs = over_d(&setup.with_d(setup.d / 2), |sample| convergence(sample, eta))?;

    let failures = runs.values().filter(|run| run.is_none()).count();
    if failures > 0 {
        let count = runs.values().len();
        return Ok(Finding::violated(format!(
            "{failures} of {count} runs did not reach error² 1e-10 in (10·ln d + 40)/η steps"
        )));
    }

    let onsets = runs.map(|run| run.as_ref().map_or(f64::NAN, |run| run.onset));
    let decay_times = runs.map(|run| run.as_ref().map_or(f64::NAN, |run| run.decay_time));
    Ok(Finding::bounded("C in the onset C·ln d/η", &onsets).and(Finding::bounded("1/α", &decay_times)))
}

/// `None` if the run does not converge in time.
fn convergence(sample: &Sample, eta: f64) -> Result<Option<Convergence>, LabError> {
    // The decay is timed between these squared errors.
    const EARLY_ERROR_SQ: f64 = 1e-2;
    const LATE_ERROR_SQ: f64 = 1e-10;
    // A run has this long, in units of η·steps: several times what the escape from r₀ and the decay take.
    const TIME_PER_LOG_D: f64 = 10.0;
    const TIME_FOR_DECAY: f64 = 40.0;

    let d = sample.setup.d as f64;
    let steps = (TIME_PER_LOG_D * d.ln() + TIME_FOR_DECAY) / eta;
    let path = sample.descend(tiny_radius(d), eta, steps)?.path;

    let first_step_below = |level: f64| {
        let is_below = |point: &Point| point.error_sq.is_some_and(|error_sq| error_sq < level);
        path.iter().position(is_below).map(|step| step as f64)
    };
    let (Some(early), Some(late)) = (first_step_below(EARLY_ERROR_SQ), first_step_below(LATE_ERROR_SQ)) else {
        return Ok(None);
    };

    Ok(Some(Convergence {
        onset: early * eta / d.ln(),
        decay_time: (late - early) * eta / (EARLY_ERROR_SQ / LATE_ERROR_SQ).ln(),
    }))
}

/// Proposition D.1.
pub(crate) fn angle_after_search(setup: &Setup) -> Checked {
    // Large, so that t*∠ is soon reached.
    const ETA: f64 = 0.009;

    let d = setup.d as f64;
    let steps = PhaseBounds::new(d, ETA, setup.level, tiny_radius(d))?.t_angle;

    let constants = over_delta(setup, |sample| {
        let run = sample.descend(tiny_radius(d), ETA, steps)?;
        // Such a run never reached the step that the claim is about.
        if run.stop == Stop::Diverged {
            return Ok(f64::NAN);
        }

        let rate = (-setup.level / 2.0).exp() + setup.level / sample.setup.delta.sqrt();
        Ok(angle_to_teacher(&run.last) / rate)
    })?;
    Ok(Finding::bounded("C", &constants).with_floor())
}

/// Runs from radius 1/d² at the largest step that Appendix D allows.
struct AllowedRuns {
    bounds: PhaseBounds,
    paths: Vec<Vec<Point>>,
}

impl AllowedRuns {
    fn new(setup: &Setup) -> Result<Self, LabError> {
        // The largest step depends on M alone, so any valid step and radius will do to ask for it.
        const ANY_ETA: f64 = 1.0;
        const ANY_RADIUS: f64 = 0.1;
        // In units of η·steps, after the ln d that covers the growth from 1/d².
        const SETTLING_TIME: f64 = 6.0;

        let d = setup.d as f64;
        let eta = PhaseBounds::new(d, ANY_ETA, setup.level, ANY_RADIUS)?.eta_max;
        let radius = d.powi(-2);
        let steps = (d.ln() + SETTLING_TIME) / eta;

        Ok(Self {
            bounds: PhaseBounds::new(d, eta, setup.level, radius)?,
            paths: over_repeats(setup, |sample| Ok(sample.descend(radius, eta, steps)?.path))?,
        })
    }
}

/// Proposition D.14.
pub(crate) fn norm_growth(setup: &Setup) -> Checked {
    let runs = AllowedRuns::new(setup)?;

    let mut arrivals = Vec::new();
    let mut growth_before = Vec::new();
    let mut norms_after = Vec::new();
    for path in runs.paths {
        let norms: Vec<f64> = path.iter().map(|point| point.norm).collect();
        let Some(arrival) = norms.iter().position(|&norm| norm >= TRAPPED_NORMS.inner) else {
            let reason = format!("a run was still below norm ¼ after {} steps", path.len());
            return Ok(Finding::inconclusive(reason));
        };

        arrivals.push(arrival as f64);
        growth_before.extend(norms[..=arrival].windows(2).map(|pair| pair[1] / pair[0] - 1.0));
        norms_after.extend_from_slice(&norms[arrival..]);
    }

    let least_growth = Measured::smallest(growth_before);
    let least_norm = Measured::smallest(norms_after.iter().copied());
    let largest_norm = Measured::largest(norms_after);

    let arrives = Finding::at_most("the step of norm ¼", Measured::largest(arrivals), runs.bounds.t_norm);
    let rises = Finding::at_least("the least growth in a step before it", least_growth, 0.0);
    let stays_above = Finding::at_least("the least norm after it", least_norm, TRAPPED_NORMS.inner);
    let stays_below = Finding::at_most("the largest", largest_norm, TRAPPED_NORMS.outer);
    Ok(arrives.and(rises).and(stays_above).and(stays_below))
}

/// Proposition D.15, for every multiple of π/100 below π/4.
pub(crate) fn cone(setup: &Setup) -> Checked {
    const PARTS_OF_PI: f64 = 100.0;
    const CONES: u32 = 24;

    let runs = AllowedRuns::new(setup)?;

    let mut excesses = Vec::new();
    let mut has_later_step = false;
    for part in 1..=CONES {
        let cone = f64::from(part) * PI / PARTS_OF_PI;
        for path in &runs.paths {
            let since_entry = path.iter().map(angle_to_teacher).skip_while(|&angle| angle > cone);
            let angles: Vec<f64> = since_entry.collect();
            // The step of entry is inside by definition, so it takes a later one to measure anything.
            has_later_step |= angles.len() > 1;
            excesses.extend(angles.iter().map(|angle| angle - cone));
        }
    }
    if !has_later_step {
        return Ok(Finding::inconclusive("no run entered a cone narrower than π/4"));
    }

    let what = format!("the largest later angle less φ, over {CONES} cones,");
    Ok(Finding::at_most(&what, Measured::largest(excesses), 0.0))
}

/// Proposition D.26, with φ ≤ c·r²/M and η ≤ c·r²/M², at r = ¼ and c = 1.
pub(crate) fn one_point_convexity(setup: &Setup) -> Checked {
    const NORMS: Annulus = Annulus {
        inner: 0.25,
        outer: 1.5,
    };
    // In radians. A small M would otherwise give a cone wider than π/4.
    const WIDEST_CONE: f64 = 0.5;

    let radius_sq = NORMS.inner * NORMS.inner;
    let cone = (radius_sq / setup.level).min(WIDEST_CONE);
    let eta = radius_sq / setup.level.powi(2).max(1.0);

    let rates = over_d(setup, |sample| {
        let confine = |theta: &[f64]| nearest_in_cone(theta, &sample.teacher, cone, NORMS);
        let negative_rate = |theta: &[f64]| Ok(convexity_at(sample, theta, eta)?.map_or(OUT_OF_SCOPE, |rate| -rate));
        let worst = maximise_confined(sample, confine, setup.budget(), negative_rate)?;
        Ok(-worst.value.or_nan())
    })?;

    let least = Measured::smallest(rates.values().copied());
    let is_positive = Finding::positive("the least α for norms in [¼, 1.5]", least);
    let is_uniform = Finding::bounded("1/α", &rates.map(|rate| rate.recip()));
    Ok(is_positive.and(is_uniform).searched())
}

/// The largest α that both inequalities allow at θ; `None` at θ* itself.
fn convexity_at(sample: &Sample, theta: &[f64], eta: f64) -> Result<Option<f64>, LabError> {
    // Nearer to θ*, the ratios are mostly rounding.
    const SMALLEST_ERROR_SQ: f64 = 1e-20;

    let error = error_sq(theta, &sample.teacher, false);
    if error < SMALLEST_ERROR_SQ {
        return Ok(None);
    }

    let gradient = sample.gradient(theta)?;
    let convexity = dot(&gradient, &difference(theta, &sample.teacher)) / error;
    let contraction = 2.0 * convexity - eta * dot(&gradient, &gradient) / error;
    Ok(Some(convexity.min(contraction)))
}

/// Turns ±θ to within the angle `cone` of the unit vector `axis`, and brings its norm into `norms`.
fn nearest_in_cone(theta: &[f64], axis: &[f64], cone: f64, norms: Annulus) -> Vec<f64> {
    let mut across = theta.to_vec();
    let along = project_out(axis, &mut across).abs();
    let angle = normalize(&mut across).atan2(along).min(cone);

    let direction = shifted(&scaled(angle.cos(), axis), angle.sin(), &across);
    scaled(norm(theta).clamp(norms.inner, norms.outer), &direction)
}
