//! Uniform statements about one sample.

use sindex_lab::LabError;
use sindex_links::Link;
use sindex_model::vector::{dot, norm, normalize, project_out};
use sindex_spectral::Symmetric;
use sindex_theory::{Landscape, Quadrature};

use crate::evidence::finding::{Checked, Finding};
use crate::evidence::measured::Measured;
use crate::evidence::wording::short;
use crate::probe::algebra::{Annulus, angle_between, operator_norm, scaled, shifted};
use crate::probe::sample::Sample;
use crate::probe::scans::over_delta;
use crate::probe::search::{maximise_in_annulus, maximise_on_sphere};
use crate::probe::setup::Setup;

/// The share of the rows whose ⟨xᵢ, θ⟩ counts.
fn share_of_rows(sample: &Sample, theta: &[f64], counts: impl Fn(f64) -> bool) -> Result<f64, LabError> {
    let projections = sample.projections(theta)?;
    let count = projections.iter().filter(|&&z| counts(z)).count();
    Ok(count as f64 / projections.len() as f64)
}

/// ln δ, kept from vanishing for a small δ.
fn log_factor(delta: f64) -> f64 {
    delta.ln().max(1.0)
}

/// M/√δ, with the logarithm that the lemmas allow.
fn uniform_rate(setup: &Setup) -> f64 {
    setup.level * (log_factor(setup.delta) / setup.delta).sqrt()
}

/// Lemma B.2.
pub(crate) fn truncated_fraction(setup: &Setup) -> Checked {
    // A count has no slope for the search to follow, so a row below the level counts as this power of z²/M.
    const SOFT_COUNT_POWER: i32 = 6;

    let level = setup.level;
    let soft_count = |z: &f64| (z * z / level).min(1.0).powi(SOFT_COUNT_POWER);

    let constants = over_delta(setup, |sample| {
        let worst = maximise_on_sphere(sample, |theta| {
            Ok(sample.projections(theta)?.iter().map(soft_count).sum())
        })?;
        let fraction = share_of_rows(sample, &worst.point, |z| z * z > level)?;

        let delta = sample.setup.delta;
        let rate = (-level / 2.0).exp() + log_factor(delta) / delta.sqrt();
        Ok(fraction / rate)
    })?;
    Ok(Finding::bounded("C", &constants).with_floor().searched())
}

/// Lemma D.8.
pub(crate) fn gradient(setup: &Setup) -> Checked {
    const NORMS: Annulus = Annulus {
        inner: 0.01,
        outer: 2.0,
    };

    // Each evaluation takes a quadrature.
    let budget = setup.budget() / 4;
    let rule = Quadrature::coarse();

    let constants = over_delta(setup, |sample| {
        let worst = maximise_in_annulus(sample, NORMS, budget, |theta| gradient_deviation(sample, theta, &rule))?;
        Ok(worst.value.or_nan() / uniform_rate(sample.setup))
    })?;
    Ok(Finding::bounded("the deviation over M·√(ln δ/δ), for ‖θ‖ ≤ 2,", &constants).searched())
}

/// ‖Ĝ − G‖/‖θ‖, where G = Aθ − Bθ*.
fn gradient_deviation(sample: &Sample, theta: &[f64], rule: &Quadrature) -> Result<f64, LabError> {
    let angle = angle_between(theta, &sample.teacher);
    let population = Landscape::new(sample.link()).at(norm(theta), angle, rule)?;

    let less_a_part = shifted(&sample.gradient(theta)?, -population.a, theta);
    let deviation = shifted(&less_a_part, population.b, &sample.teacher);
    Ok(norm(&deviation) / norm(theta))
}

/// Lemma D.20. The search moves both of Ĥ's points together, and then one alone.
pub(crate) fn gram(setup: &Setup) -> Checked {
    const NORMS: Annulus = Annulus {
        inner: 0.25,
        outer: 2.0,
    };

    // Each evaluation takes a quadrature and a dense eigenproblem.
    let budget = setup.budget() / 50;
    let rule = Quadrature::coarse();

    let constants = over_delta(setup, |sample| {
        let deviation = |theta: &[f64], other: &[f64]| gram_deviation(sample, theta, other, &rule);
        let together = maximise_in_annulus(sample, NORMS, budget, |theta| deviation(theta, theta))?;
        let apart = maximise_in_annulus(sample, NORMS, budget, |other| deviation(&together.point, other))?;

        let worst = Measured::largest([together.value.or_nan(), apart.value.or_nan()]);
        Ok(worst.or_nan() / uniform_rate(sample.setup))
    })?;
    Ok(Finding::bounded("the deviation over M·√(ln δ/δ), for norms in [¼, 2],", &constants).searched())
}

/// ‖Ĥ − H‖.
fn gram_deviation(sample: &Sample, theta: &[f64], other: &[f64], rule: &Quadrature) -> Result<f64, LabError> {
    let expected = PopulationGram::new(sample.link(), theta, other, rule);
    let found = sample.gram(theta, other)?;

    let d = theta.len();
    operator_norm(&Symmetric::from_fn(d, |i, j| {
        found.entries()[i * d + j] - expected.entry(i, j)
    }))
}

/// H = E[σ′(⟨x, θ⟩)·σ′(⟨x, θ′⟩)·xxᵀ]: a multiple of the identity, plus a part in the plane of θ and θ′.
struct PopulationGram {
    /// The unit vector along θ.
    u: Vec<f64>,
    /// The unit vector across it in the plane, or zero if the two points are parallel.
    w: Vec<f64>,
    /// The multiple of the identity, and then the plane's entries uu, uw and ww.
    coefficients: [f64; 4],
}

impl PopulationGram {
    fn new(link: &dyn Link, theta: &[f64], other: &[f64], rule: &Quadrature) -> Self {
        // A shorter part across θ is rounding, and has no direction.
        const SHORTEST_ACROSS: f64 = 1e-9;

        let mut u = theta.to_vec();
        normalize(&mut u);
        let mut w = other.to_vec();
        project_out(&u, &mut w);
        if normalize(&mut w) <= SHORTEST_ACROSS {
            w.fill(0.0);
        }

        let coefficients = Self::coefficients(link, theta, other, rule);
        Self { u, w, coefficients }
    }

    fn coefficients(link: &dyn Link, theta: &[f64], other: &[f64], rule: &Quadrature) -> [f64; 4] {
        let (theta_norm, other_norm) = (norm(theta), norm(other));
        let kinks_at = |norm: f64| -> Vec<f64> { link.kinks().iter().map(|kink| kink / norm).collect() };
        let angle = angle_between(theta, other);

        rule.plane(&kinks_at(theta_norm), &kinks_at(other_norm), angle, |u| {
            let [_, slope, _] = link.at(theta_norm * u);
            move |v: f64, w: f64| {
                let [_, other_slope, _] = link.at(other_norm * v);
                let weight = slope * other_slope;
                [1.0, u * u - 1.0, u * w, w * w - 1.0].map(|moment| weight * moment)
            }
        })
    }

    fn entry(&self, i: usize, j: usize) -> f64 {
        let Self { u, w, coefficients } = self;
        let [identity, uu, uw, ww] = coefficients;

        identity * f64::from(i == j) + uu * u[i] * u[j] + uw * (u[i] * w[j] + w[i] * u[j]) + ww * w[i] * w[j]
    }
}

/// Lemma D.13. It is about a finite set fixed before the sample, so random directions take the place of a search.
pub(crate) fn slab_fraction(setup: &Setup) -> Checked {
    const DIRECTIONS: usize = 16;
    // ‖t‖ and τ, as shares of √M, both within the corrected hypotheses.
    const RADIUS_SHARE: f64 = 0.3;
    const HALF_WIDTH_SHARE: f64 = 0.1;

    let sample = Sample::draw(setup, 0)?;
    let edge = setup.level.sqrt();
    let half_width = HALF_WIDTH_SHARE * edge;
    let ratio = |direction: &[f64], radius: f64| -> Result<f64, LabError> {
        let is_in_slab = |z: f64| (z.abs() - edge).abs() <= half_width;
        let fraction = share_of_rows(&sample, &scaled(radius, direction), is_in_slab)?;
        Ok(fraction * edge.powi(3) / (half_width * radius * radius))
    };

    let mut stream = setup.stream();
    let mut ratios = Vec::new();
    for _ in 0..DIRECTIONS {
        ratios.push(ratio(&stream.direction(setup.d), RADIUS_SHARE * edge)?);
    }
    let as_printed = short(ratio(&sample.start, edge / 2f64.sqrt())?);

    let what = format!("the fraction over its bound, at ‖t‖ = {RADIUS_SHARE}√M,");
    let note = format!("at ‖t‖ = √(M/2), which the printed form allows, it is {as_printed}");
    Ok(Finding::at_most(&what, Measured::largest(ratios), 1.0).noting(note))
}

/// (D.28) near the origin, and (D.39) up to the largest norm that Proposition D.14 allows.
pub(crate) fn outward_gradient(setup: &Setup) -> Checked {
    const SMALL_NORMS: Annulus = Annulus {
        inner: 1e-3,
        outer: 0.5,
    };
    const ALL_NORMS: Annulus = Annulus {
        inner: 1e-3,
        outer: 10.0,
    };

    let sample = Sample::draw(setup, 0)?;
    let inward_pull = |theta: &[f64]| Ok(dot(&sample.gradient(theta)?, theta) / dot(theta, theta));
    let gradient_norm = |theta: &[f64]| Ok(norm(&sample.gradient(theta)?));

    // The first bound is the tight one, so it gets the longer search.
    let most_inward = maximise_in_annulus(&sample, SMALL_NORMS, 2 * setup.budget(), inward_pull)?;
    let steepest = maximise_in_annulus(&sample, ALL_NORMS, setup.budget(), gradient_norm)?;

    let pushes_outward = Finding::at_least("−⟨Ĝ, θ⟩/‖θ‖²", -most_inward.value, 0.38);
    let is_bounded = Finding::at_most("‖Ĝ‖", steepest.value, (2.0 * setup.level).powf(1.5));
    Ok(pushes_outward.and(is_bounded).searched())
}
