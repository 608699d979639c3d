//! Uniform statements about one sample.

use sindex_model::vector::{dot, norm, normalize, project_out};
use sindex_spectral::{Symmetric, WeightedGram};
use sindex_theory::{Landscape, Quadrature};

use super::spectrum::operator_norm;
use crate::attack::in_annulus;
use crate::finding::{Finding, short};
use crate::setup::{Checked, Setup, largest, scaled, shifted};

fn share(values: &[f64], counts: impl Fn(f64) -> bool) -> f64 {
    values.iter().filter(|&&value| counts(value)).count() as f64 / values.len() as f64
}

/// The angle between two vectors.
fn angle_between(a: &[f64], b: &[f64]) -> f64 {
    (dot(a, b) / (norm(a) * norm(b))).clamp(-1.0, 1.0).acos()
}

/// M/√δ, with the logarithm that the lemmas allow.
fn uniform_rate(setup: &Setup) -> f64 {
    setup.level * (setup.delta.ln().max(1.0) / setup.delta).sqrt()
}

pub(crate) fn truncated_fraction(setup: &Setup) -> Checked {
    let ratios = setup.over_delta(|sample| {
        // A soft count gives the search a slope to follow.
        let soft_count = |theta: &[f64]| {
            Ok(sample
                .projections(theta)?
                .iter()
                .map(|z| (z * z / setup.level).min(1.0).powi(6))
                .sum())
        };
        let fraction = share(&sample.projections(&sample.attack_sphere(soft_count)?.1)?, |z| {
            z * z > setup.level
        });
        let delta = sample.setup.delta;
        Ok(fraction / ((-setup.level / 2.0).exp() + delta.ln().max(1.0) / delta.sqrt()))
    })?;
    Ok(Finding::bounded("C", "δ", &ratios).with_floor().searched())
}

pub(crate) fn gradient(setup: &Setup) -> Checked {
    let rule = Quadrature::coarse();
    let ratios = setup.over_delta(|sample| {
        let deviation = |theta: &[f64]| {
            let expected =
                Landscape::new(sample.link()).at(norm(theta), angle_between(theta, &sample.teacher), &rule)?;
            Ok(norm(&shifted(
                &shifted(&sample.gradient(theta)?, -expected.a, theta),
                expected.b,
                &sample.teacher,
            )) / norm(theta))
        };
        Ok(sample
            .attack(setup.budget() / 4, |theta| in_annulus(theta, [0.01, 2.0]), deviation)?
            .0
            / uniform_rate(sample.setup))
    })?;
    Ok(Finding::bounded("the deviation over M·√(ln δ/δ), for ‖θ‖ ≤ 2,", "δ", &ratios).searched())
}

pub(crate) fn gram(setup: &Setup) -> Checked {
    let (rule, link) = (Quadrature::coarse(), &*setup.link);
    let ratios = setup.over_delta(|sample| {
        let deviation = |theta: &[f64], other: &[f64]| {
            let (lengths, mut first, mut second) = ([norm(theta), norm(other)], theta.to_vec(), other.to_vec());
            normalize(&mut first);
            project_out(&first, &mut second);
            let across = normalize(&mut second);
            let second = scaled(f64::from(across > 1e-9), &second);
            let [first_kinks, second_kinks] =
                lengths.map(|length| link.kinks().iter().map(|kink| kink / length).collect::<Vec<_>>());
            let [outside, uu, uw, ww] = rule.plane(&first_kinks, &second_kinks, angle_between(theta, other), |u| {
                let slope = link.at(lengths[0] * u)[1];
                move |v: f64, w: f64| {
                    let weight = slope * link.at(lengths[1] * v)[1];
                    [1.0, u * u - 1.0, u * w, w * w - 1.0].map(|moment| weight * moment)
                }
            });
            let expected = |i: usize, j: usize| {
                outside * f64::from(i == j)
                    + uu * first[i] * first[j]
                    + uw * (first[i] * second[j] + second[i] * first[j])
                    + ww * second[i] * second[j]
            };
            let found = Symmetric::of(&mut WeightedGram::gram(&mut *sample.x.design(), link, theta, other)?)?;
            operator_norm(&Symmetric::from_fn(setup.d, |i, j| {
                found.entries()[i * setup.d + j] - expected(i, j)
            }))
        };
        let (budget, confine) = (setup.budget() / 50, |theta: &[f64]| in_annulus(theta, [0.25, 2.0]));
        let (_, theta) = sample.attack(budget, confine, |theta| deviation(theta, theta))?;
        let (worst, _) = sample.attack(budget, confine, |other| deviation(&theta, other))?;
        Ok(worst.max(deviation(&theta, &theta)?) / uniform_rate(sample.setup))
    })?;
    Ok(Finding::bounded("the deviation over M·√(ln δ/δ), for norms in [¼, 2],", "δ", &ratios).searched())
}

pub(crate) fn slab_fraction(setup: &Setup) -> Checked {
    let (sample, edge, mut stream) = (setup.sample(0)?, setup.level.sqrt(), setup.stream());
    let ratio = |direction: &[f64], radius: f64, width: f64| {
        let fraction = share(&sample.projections(&scaled(radius, direction))?, |z| {
            (z.abs() - edge).abs() <= width
        });
        Ok::<f64, sindex_lab::LabError>(fraction * edge.powi(3) / (width * radius * radius))
    };
    // The lemma is about a finite set fixed before the sample, so no search.
    let ratios = (0..16)
        .map(|_| ratio(&stream.direction(setup.d), 0.3 * edge, 0.1 * edge))
        .collect::<Result<Vec<_>, _>>()?;
    let printed = ratio(&sample.start, edge / 2f64.sqrt(), 0.1 * edge)?;
    Ok(
        Finding::at_most("the fraction over its bound, at ‖t‖ = 0.3√M,", largest(ratios), 1.0).noting(format!(
            "at ‖t‖ = √(M/2), which the printed form allows, it is {}",
            short(printed)
        )),
    )
}

pub(crate) fn outward_gradient(setup: &Setup) -> Checked {
    let sample = setup.sample(0)?;
    let inward = |theta: &[f64]| Ok(dot(&sample.gradient(theta)?, theta) / dot(theta, theta));
    let (least, _) = sample.attack(2 * setup.budget(), |theta| in_annulus(theta, [1e-3, 0.5]), inward)?;
    let (steepest, _) = sample.attack(
        setup.budget(),
        |theta| in_annulus(theta, [1e-3, 10.0]),
        |theta| Ok(norm(&sample.gradient(theta)?)),
    )?;
    Ok(Finding::at_least("−⟨Ĝ, θ⟩/‖θ‖²", -least, 0.38)
        .and(Finding::at_most("‖Ĝ‖", steepest, (2.0 * setup.level).powf(1.5)))
        .searched())
}
