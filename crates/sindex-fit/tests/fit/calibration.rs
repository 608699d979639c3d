//! Intervals cover as often as they say, and unrelated labels pass as seldom. `cargo xtask calibration` runs the long
//! versions, which are ignored here.

use crate::common::{Case, bernoulli, link, logistic, poisson};
use rayon::prelude::*;
use sindex_fit::{Estimator, Family, Verdict};
use sindex_model::Stream;
use sindex_model::vector::dot;

type Label = fn(f64, &[f64], &mut Stream) -> f64;

/// Of length 1.
const THETA: [f64; 3] = [0.8, -0.48, 0.36];

fn coverage_settings() -> Vec<(&'static str, Estimator<'static>, Label)> {
    let of = |spelling: &str, family: Family| link(spelling).with_family(family).with_restarts(5);
    let measured = |spelling: &str| of(spelling, Family::Gaussian);
    let counted = |spelling: &str| of(spelling, Family::Poisson);
    vec![
        (
            "linear, noise uneven in x",
            measured("linear").with_intercept(true),
            |z, x, s| z + 2.0 + (x[0] / 2.0).exp() * s.normal(),
        ),
        ("quadratic, even noise", measured("quadratic"), |z, _, s| {
            z * z + 0.5 * s.normal()
        }),
        (
            "quadratic, least squares on counts",
            measured("quadratic"),
            |z, _, s| poisson(z * z, s),
        ),
        (
            "exp, least squares on counts",
            measured("exp").with_intercept(true),
            |z, _, s| poisson((z + 0.5).exp(), s),
        ),
        ("exp, poisson", counted("exp").with_intercept(true), |z, _, s| {
            poisson((z - 0.5).exp(), s)
        }),
        ("exp, overdispersed", counted("exp").with_intercept(true), |z, _, s| {
            poisson((z + 1.0).exp() * s.chi_squared(6.0) / 6.0, s)
        }),
        ("quadratic, poisson", counted("quadratic"), |z, _, s| poisson(z * z, s)),
        (
            "logistic, binomial",
            of("logistic", Family::Binomial).with_intercept(true),
            |z, _, s| bernoulli(logistic(z + 0.5), s),
        ),
        ("linear, robust", measured("linear").with_robust(true), |z, _, s| {
            z + s.normal() + 50.0 * bernoulli(0.05, s)
        }),
        ("auto, tanh", measured("auto"), |z, _, s| z.tanh() + 0.2 * s.normal()),
        ("auto, uneven noise", measured("auto"), |z, x, s| {
            z * z + 0.3 * (x[1] / 2.0).exp() * s.normal()
        }),
        ("auto, least squares on counts", measured("auto"), |z, _, s| {
            poisson((z + 0.5).exp(), s)
        }),
        ("auto, poisson", counted("auto"), |z, _, s| {
            poisson(1.0 + 2.0 * z * z, s)
        }),
        ("auto, binomial", of("auto", Family::Binomial), |z, _, s| {
            bernoulli(logistic(2.0 * z), s)
        }),
    ]
}

/// The share of the 95% intervals that hold the truth, for each setting.
fn coverages(data_sets: u64) -> Vec<f64> {
    let coverage = |(name, estimator, label): (&str, Estimator, Label)| {
        let hits = |seed: u64| {
            let case = Case::gaussian(300, 3, seed).with_theta(&THETA);
            let fit = estimator.fit(&case.x(), &case.drawn_labels(label)).unwrap();
            let (sign, errors) = (dot(&fit.theta, &THETA).signum(), fit.standard_errors.unwrap());
            let length = if fit.spline.is_some() {
                case.standard_length(&THETA)
            } else {
                1.0
            };
            (0..3)
                .filter(|&at| (sign * fit.theta[at] - THETA[at] / length).abs() <= 1.96 * errors[at])
                .count()
        };
        let share = (0..data_sets).into_par_iter().map(hits).sum::<usize>() as f64 / (3 * data_sets) as f64;
        println!("{name:40}{:.1}%", 100.0 * share);
        share
    };
    coverage_settings().into_iter().map(coverage).collect()
}

#[test]
fn intervals_cover() {
    let shares = coverages(30);
    let mean = shares.iter().sum::<f64>() / shares.len() as f64;
    assert!(
        shares.iter().all(|&share| share > 0.85) && (0.925..0.975).contains(&mean),
        "{shares:?}"
    );
}

#[test]
#[ignore = "takes minutes"]
fn intervals_cover_in_every_setting() {
    let shares = coverages(400);
    assert!(shares.iter().all(|share| (0.92..=0.98).contains(share)), "{shares:?}");
}

#[test]
fn the_band_of_a_learned_link_covers_it() {
    let hits = |seed: u64| {
        let case = Case::gaussian(400, 3, seed).with_theta(&THETA);
        let fit = case.fit(&link("auto"), |z, noise| {
            (2.0 * z).sin() + 0.3 * (z / 3.0).exp() * noise
        });
        let curve = fit.link_curve.unwrap();
        let truth = |z: f64| (2.0 * z * case.standard_length(&THETA)).sin();
        let covers = |&at: &usize| (curve.low[at]..curve.high[at]).contains(&truth(curve.z[at]));
        (0..101).filter(covers).count()
    };
    let share = (0..40).into_par_iter().map(hits).sum::<usize>() as f64 / (40.0 * 101.0);
    println!("the band covers {share}");
    assert!((0.92..0.99).contains(&share));
}

/// For a last column without effect, in small units: the share of its p-values below 0.05 in each setting.
fn false_effects(data_sets: u64) -> Vec<f64> {
    let share = |(name, estimator, label): (&str, Estimator, Label)| {
        let is_found = |&seed: &u64| {
            let case = Case::gaussian(150, 3, seed).with_theta(&[0.8, -0.6, 0.0]);
            let labels = case.drawn_labels(label);
            let rescaled = case.map(|_, column, value| if column == 2 { 1e-5 * value } else { value });
            estimator
                .fit(&rescaled.x(), &labels)
                .unwrap()
                .p_values
                .is_some_and(|p_values| p_values[2] < 0.05)
        };
        let share = (0..data_sets).into_par_iter().filter(is_found).count() as f64 / data_sets as f64;
        println!("{name:40}{:.1}%", 100.0 * share);
        share
    };
    coverage_settings().into_iter().map(share).collect()
}

#[test]
fn a_column_without_effect_seldom_seems_to_have_one() {
    let shares = false_effects(25);
    let mean = shares.iter().sum::<f64>() / shares.len() as f64;
    assert!((0.02..0.09).contains(&mean), "{shares:?}");
}

#[test]
#[ignore = "takes minutes"]
fn p_values_are_uniform_in_every_setting() {
    for ((name, ..), share) in coverage_settings().into_iter().zip(false_effects(1000)) {
        // Among low counts of a square, the rows near z = 0 may take either sign, which no local error sees.
        let most = if name.starts_with("quadratic") && !name.contains("noise") {
            0.09
        } else {
            0.07
        };
        assert!((0.03..=most).contains(&share), "{name}: {share}");
    }
}

const DESIGNS: [&str; 13] = [
    "six rows",
    "replicates",
    "four points",
    "gaussian",
    "few rows",
    "one column",
    "positive",
    "correlated",
    "polynomial",
    "bumps",
    "one-hot",
    "row gains",
    "heavy tails",
];

fn design(kind: &str, seed: u64) -> Case {
    let gaussian = |n: usize, d: usize| Case::gaussian(n, d, seed);
    match kind {
        "gaussian" => gaussian(80, 4),
        "six rows" => gaussian(6, 1),
        "replicates" => gaussian(90, 3).map(|_, _, value| value.round()),
        "four points" => gaussian(40, 2).map(|row, column, _| (1 + (row >> column & 1)) as f64),
        "few rows" => gaussian(24, 8),
        "one column" => gaussian(40, 1),
        "positive" => gaussian(40, 3).map(|_, _, value| 10.0 + value),
        "correlated" => gaussian(60, 5).column_scales(1e3).rotated(),
        "polynomial" => gaussian(60, 5).map(|row, column, _| (row as f64 / 30.0 - 1.0).powi(column as i32 + 1)),
        "bumps" => gaussian(60, 6).map(|row, column, _| (-(row as f64 / 12.0 - column as f64).powi(2)).exp()),
        "one-hot" => gaussian(72, 6).map(|row, column, value| {
            if column == 0 {
                value
            } else {
                f64::from(row % 6 == column)
            }
        }),
        "row gains" => gaussian(80, 4).log_normal_gains(),
        _ => gaussian(60, 4).map(|_, _, value| value.powi(3)),
    }
}

fn null_settings() -> Vec<(String, Estimator<'static>, Label)> {
    let normal: Label = |_, _, s| s.normal();
    let skewed: Label = |_, _, s| s.normal().powi(2);
    let counts: Label = |_, _, s| poisson(2.0, s);
    let outcomes: Label = |_, _, s| bernoulli(0.4, s);

    let setting = |(spelling, extra, family, label): (&str, &str, Family, Label)| {
        let mut estimator = if spelling.is_empty() {
            Estimator::default()
        } else {
            link(spelling)
        };
        if !spelling.is_empty() {
            estimator = estimator.with_intercept(extra == "intercept");
        }
        let estimator = estimator
            .with_family(family)
            .with_restarts(5)
            .with_offset(extra == "offset");
        (
            format!("{spelling} {extra} {family}"),
            estimator.with_robust(extra == "robust"),
            label,
        )
    };
    let all = [
        ("quadratic", "", Family::Gaussian, skewed),
        ("quadratic", "offset", Family::Gaussian, normal),
        ("quadratic", "intercept", Family::Gaussian, skewed),
        ("quadratic", "robust", Family::Gaussian, skewed),
        ("hard:auto", "", Family::Gaussian, skewed),
        ("abs", "", Family::Gaussian, skewed),
        ("linear", "intercept", Family::Gaussian, normal),
        ("exp", "intercept", Family::Gaussian, skewed),
        ("softplus", "", Family::Gaussian, skewed),
        ("tanh", "", Family::Gaussian, normal),
        ("sin(z)", "", Family::Gaussian, normal),
        ("hermite:3", "", Family::Gaussian, normal),
        ("auto", "", Family::Gaussian, normal),
        ("exp", "intercept", Family::Poisson, counts),
        ("quadratic", "", Family::Poisson, counts),
        ("auto", "", Family::Poisson, counts),
        ("logistic", "intercept", Family::Binomial, outcomes),
        ("auto", "", Family::Binomial, outcomes),
        ("", "", Family::Gaussian, skewed),
        ("", "", Family::Poisson, counts),
    ];
    all.into_iter().map(setting).collect()
}

/// For each setting and each design, how many of the data sets pass.
fn false_passes(data_sets: u64) -> Vec<Vec<usize>> {
    println!("{DESIGNS:?}");
    let of_setting = |(index, (name, estimator, label)): (usize, (String, Estimator, Label))| {
        let on_design = |kind: &str| {
            let passes = |&seed: &u64| {
                let case = design(kind, 1000 * index as u64 + seed);
                let fit = estimator.fit(&case.x(), &case.drawn_labels(label)).unwrap();
                fit.verdict != Verdict::Failed
            };
            (0..data_sets).into_par_iter().filter(passes).count()
        };
        let counts = DESIGNS.map(on_design).to_vec();
        println!("{name:32}{counts:?} of {data_sets}");
        counts
    };
    null_settings().into_iter().enumerate().map(of_setting).collect()
}

#[test]
fn unrelated_labels_seldom_pass() {
    // 520 fits.
    assert!(false_passes(2).concat().iter().sum::<usize>() <= 5);
}

#[test]
#[ignore = "takes minutes"]
fn unrelated_labels_pass_less_than_once_in_a_hundred() {
    const DATA_SETS: usize = 100;
    let counts = false_passes(DATA_SETS as u64);

    let of_designs = (0..DESIGNS.len()).map(|kind| counts.iter().map(|row| row[kind]).collect());
    for line in counts.iter().cloned().chain(of_designs) {
        assert!(100 * line.iter().sum::<usize>() < line.len() * DATA_SETS, "{line:?}");
    }
    // A rate of 1% gives more than 5 of 100 once in 2000 times.
    assert!(counts.concat().iter().all(|&count| count <= 5));
}
