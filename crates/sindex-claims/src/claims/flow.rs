//! The spherical flow of the correlation loss.

use std::sync::Arc;

use sindex_lab::LabError;
use sindex_lab::stats::{self, Estimate, Line};
use sindex_links::Smooth;
use sindex_model::error_sq;
use sindex_model::vector::{dot, norm, project_out};
use sindex_spectral::{Lanczos, Symmetric, WeightedGram};

use crate::evidence::finding::{Checked, Finding};
use crate::evidence::measured::Measured;
use crate::evidence::series::Series;
use crate::evidence::wording::short;
use crate::probe::algebra::{Annulus, difference, scaled, shifted};
use crate::probe::runs::overlap_of_limit_on_fast_design;
use crate::probe::sample::Sample;
use crate::probe::scans::over_delta;
use crate::probe::setup::Setup;

/// The step of finite differences, in time or along the sphere.
const STEP: f64 = 1e-5;
/// How far from an exact fixed point a flow may be when it has converged.
const LIMIT_TOLERANCE: f64 = 1e-8;

/// The squared overlap that counts as weak recovery, and the δ between which it is sought.
const RECOVERY_OVERLAP_SQ: f64 = 0.3;
const RECOVERY_DELTAS: [f64; 6] = [0.5, 1.0, 2.0, 3.0, 4.5, 7.0];

fn no_limit() -> Finding {
    Finding::inconclusive("the flow did not converge; on a link with kinks it stalls, so use a smooth one")
}

/// Theorem 3.1. With a quadratic student the flow ends at v₁(A*), so that is measured, and one flow confirms it.
pub(crate) fn threshold_grows(setup: &Setup) -> Checked {
    // Multiples of a quarter of d. Each takes hundreds of samples, so d is capped.
    const QUARTER_D_FACTORS: [usize; 5] = [1, 2, 4, 8, 16];
    const LARGEST_BASE_D: usize = 128;

    let mut thresholds = Vec::new();
    for factor in QUARTER_D_FACTORS {
        let setup = setup.with_d(factor * setup.d.min(LARGEST_BASE_D) / 4);
        let threshold = recovery_threshold(&setup)?;
        if threshold.value.is_finite() {
            thresholds.push(((setup.d as f64).ln(), threshold));
        }
    }
    let Some(line) = Line::fit(&thresholds) else {
        let [first, .., last] = RECOVERY_DELTAS;
        let reason = format!("overlap² {RECOVERY_OVERLAP_SQ} was not crossed between δ = {first} and {last}");
        return Ok(Finding::inconclusive(reason));
    };

    let what = format!("the slope in ln d of the δ at which v₁(A*) has overlap² {RECOVERY_OVERLAP_SQ}");
    let grows = Finding::rising(&what, line.slope);
    Ok(match ends_at_top_eigenvector(setup)? {
        Some(confirmation) => grows.and(confirmation),
        None => grows.noting("the flow was not seen to end at v₁"),
    })
}

/// The δ at which the mean squared overlap of v₁(A*) reaches weak recovery.
fn recovery_threshold(setup: &Setup) -> Result<Estimate, LabError> {
    // Near the threshold the overlap varies widely between samples.
    const SAMPLES_PER_REPEAT: usize = 16;

    let mut overlaps_by_delta = Vec::new();
    for delta in RECOVERY_DELTAS {
        let setup = setup.with_delta(delta);
        let overlaps: Result<Vec<f64>, LabError> = (0..SAMPLES_PER_REPEAT * setup.repeats())
            .map(|index| top_overlap_sq(&Sample::draw(&setup, index)?))
            .collect();
        overlaps_by_delta.push(overlaps?);
    }
    Ok(stats::crossing(
        &RECOVERY_DELTAS,
        &overlaps_by_delta,
        RECOVERY_OVERLAP_SQ,
    ))
}

/// ⟨v₁(A*), θ*⟩².
fn top_overlap_sq(sample: &Sample) -> Result<f64, LabError> {
    // Far below the scatter between samples.
    const TOLERANCE: f64 = 1e-4;

    let mut design = sample.x.design();
    let mut a_star = WeightedGram::a_star(&mut *design, &sample.labels)?;
    let top = Lanczos::new(1).with_tolerance(TOLERANCE).solve(&mut a_star)?;
    Ok(dot(&top[0].vector, &sample.teacher).powi(2))
}

/// `None` unless the link is quadratic and its flow converges.
fn ends_at_top_eigenvector(setup: &Setup) -> Result<Option<Finding>, LabError> {
    // The limit's own error, magnified by a small spectral gap.
    const TOLERANCE: f64 = 1e-6;

    let sample = Sample::draw(setup, 0)?;
    let is_quadratic = setup.level == f64::INFINITY;
    let Some(limit) = sample.flow_limit()?.filter(|_| is_quadratic) else {
        return Ok(None);
    };

    let top = sample.a_star()?.eigenpairs()?.swap_remove(0);
    let distance = error_sq(&limit, &top.vector, true).sqrt();
    Ok(Some(Finding::identity("the flow ends at v₁", distance, TOLERANCE)))
}

/// Theorem 3.2: its constant grows with neither δ nor d. Two other M are shown beside it.
pub(crate) fn final_overlap(setup: &Setup) -> Checked {
    const OTHER_LEVEL_FACTORS: [f64; 2] = [0.5, 2.0];

    if overlap_constant(&Sample::draw(setup, 0)?)?.is_nan() {
        return Ok(no_limit());
    }

    let in_delta = Finding::bounded("C", &over_delta(setup, overlap_constant)?).with_floor();
    let in_d = Finding::bounded("C", &constants_in_large_d(setup)?).noting("those d are on the fast design");
    let mut finding = in_delta.and(in_d);

    for factor in OTHER_LEVEL_FACTORS {
        let level = factor * setup.level;
        let Ok(link) = Smooth::new(level) else { continue };
        let other = Setup {
            link: Arc::new(link),
            level,
            ..setup.clone()
        };

        let constant = overlap_constant(&Sample::draw(&other, 0)?)?;
        finding = finding.noting(format!("one sample of smooth:{level} has C = {}", short(constant)));
    }
    Ok(finding)
}

/// (1 − overlap)/(e^{−M/4} + δ^{−1/5}) at the flow's limit, or NaN if it has none.
fn overlap_constant(sample: &Sample) -> Result<f64, LabError> {
    let Some(limit) = sample.flow_limit()? else {
        return Ok(f64::NAN);
    };

    Ok(constant_of(sample.setup, dot(&limit, &sample.teacher)))
}

fn constant_of(setup: &Setup, overlap: f64) -> f64 {
    (1.0 - overlap.abs()) / ((-setup.level / 4.0).exp() + setup.delta.powf(-0.2))
}

/// The theorem is for large d, and in the few dimensions that a stored X allows the constant is still settling.
fn constants_in_large_d(setup: &Setup) -> Result<Series<f64>, LabError> {
    const D_FACTORS: [usize; 3] = [2, 8, 32];
    // With three, the exponent's interval is as wide as what it is allowed.
    const TRIALS: usize = 10;

    let mut series = Series::against("d");
    for factor in D_FACTORS {
        let setup = setup.with_d(factor * setup.d);
        for index in 0..TRIALS {
            let overlap = overlap_of_limit_on_fast_design(&setup, index)?;
            series.push(
                setup.d as f64,
                overlap.map_or(f64::NAN, |overlap| constant_of(&setup, overlap)),
            );
        }
    }
    Ok(series)
}

/// Proposition B.4.
pub(crate) fn lyapunov(setup: &Setup) -> Checked {
    // The integrator's error, divided by the step.
    const RATE_TOLERANCE: f64 = 1e-5;

    let sample = Sample::draw(setup, 0)?;
    let start = sample.correlation(&sample.start)?;
    let loss_after = |time: f64| -> Result<f64, LabError> {
        let theta = sample.flow_for(time, &sample.start)?;
        Ok(sample.correlation(&theta)?.loss)
    };

    // A flow runs only forwards, so this is the one-sided difference of second order.
    let rate = (4.0 * loss_after(STEP)? - loss_after(2.0 * STEP)? - 3.0 * start.loss) / (2.0 * STEP);
    let residual = rate / dot(&start.gradient, &start.gradient) + 1.0;
    let descends = Finding::identity("dL/dt by differences along the flow", residual, RATE_TOLERANCE);

    let Some(limit) = sample.flow_limit()? else {
        return Ok(descends.and(no_limit()));
    };
    let mut across = sample.a_theta(&limit)?.times(&limit);
    project_out(&limit, &mut across);
    let is_eigenvector = Finding::identity("the limit as an eigenvector", norm(&across), LIMIT_TOLERANCE);

    Ok(descends.and(is_eigenvector))
}

/// Proposition B.5.
pub(crate) fn principal_limit(setup: &Setup) -> Checked {
    let mut shortfalls = Vec::new();
    for index in 0..setup.repeats() {
        let sample = Sample::draw(setup, index)?;
        let Some(limit) = sample.flow_limit()? else {
            return Ok(no_limit());
        };

        let matrix = sample.a_theta(&limit)?;
        let rayleigh_quotient = dot(&limit, &matrix.times(&limit));
        shortfalls.push(matrix.eigenvalues()?[0] - rayleigh_quotient);
    }

    let worst = Measured::largest(shortfalls);
    Ok(Finding::identity(
        "λ₁(A(θ)) − θᵀA(θ)θ at the limit",
        worst,
        LIMIT_TOLERANCE,
    ))
}

/// (B.23) to (B.26), along one tangent at the flow's limit.
pub(crate) fn hessian_and_jacobian(setup: &Setup) -> Checked {
    // Long enough for the flow to contract, and short enough to leave something to measure.
    const TIME: f64 = 0.2;
    // The error of the differences. For the Jacobian they also magnify the integrator's.
    const HESSIAN_TOLERANCE: f64 = 1e-6;
    const JACOBIAN_TOLERANCE: f64 = 1e-4;
    const LONG_STEP: f64 = 1e-3;

    let sample = Sample::draw(setup, 0)?;
    let Some(limit) = sample.flow_limit()? else {
        return Ok(no_limit());
    };
    let mut tangent = sample.start.clone();
    project_out(&limit, &mut tangent);

    let hessian = sample.correlation_hessian(&limit)?;
    let gradient_change =
        derivative_on_sphere(&limit, &tangent, STEP, |theta| Ok(sample.correlation(theta)?.gradient))?;
    let hessian_error = relative_error(&gradient_change, &hessian.times(&tangent));

    let expected_change = decayed(&hessian, TIME, &tangent)?;
    let jacobian_error_at = |step: f64| {
        let flow_change = derivative_on_sphere(&limit, &tangent, step, |theta| sample.flow_for(TIME, theta))?;
        Ok::<_, LabError>(relative_error(&flow_change, &expected_change))
    };
    let mut jacobian_error = jacobian_error_at(STEP)?;
    if jacobian_error > JACOBIAN_TOLERANCE {
        // Where the flow contracts strongly, a short step leaves little but the integrator's error.
        jacobian_error = jacobian_error.min(jacobian_error_at(LONG_STEP)?);
    }

    let hessian = Finding::identity("the Hessian against differences", hessian_error, HESSIAN_TOLERANCE);
    let jacobian = Finding::identity("the Jacobian against differences", jacobian_error, JACOBIAN_TOLERANCE);
    Ok(hessian.and(jacobian))
}

/// The central difference of `map` at `point`, along `tangent`.
fn derivative_on_sphere(
    point: &[f64],
    tangent: &[f64],
    step: f64,
    map: impl Fn(&[f64]) -> Result<Vec<f64>, LabError>,
) -> Result<Vec<f64>, LabError> {
    let image_at = |step: f64| map(&Annulus::UNIT_SPHERE.nearest(&shifted(point, step, tangent)));
    Ok(scaled(0.5 / step, &difference(&image_at(step)?, &image_at(-step)?)))
}

/// exp(−tH)·v.
fn decayed(hessian: &Symmetric, time: f64, v: &[f64]) -> Result<Vec<f64>, LabError> {
    let mut sum = vec![0.0; v.len()];
    for pair in hessian.eigenpairs()? {
        let coefficient = (-time * pair.value).exp() * dot(&pair.vector, v);
        sum = shifted(&sum, coefficient, &pair.vector);
    }
    Ok(sum)
}

fn relative_error(found: &[f64], expected: &[f64]) -> f64 {
    error_sq(found, expected, false).sqrt() / norm(expected)
}
