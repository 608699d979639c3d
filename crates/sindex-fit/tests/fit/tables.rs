//! Intercepts, weights, outliers, and verdicts on ordinary tables.

use crate::common::{Case, angle, bernoulli, link, logistic, poisson, square};
use rayon::prelude::*;
use sindex_fit::{Family, Fit, FitError, Penalty, Samples, Verdict};
use sindex_model::Matrix;
use sindex_model::vector::dot;

fn unknowns(fit: &Fit) -> Vec<f64> {
    fit.theta.iter().copied().chain(fit.intercept).collect()
}

#[test]
fn an_intercept_is_found_however_far_the_columns_are_from_zero() {
    for shift in [0.0, 3.0, 1e4] {
        let case = Case::gaussian(100, 4, 0).map(|_, _, value| value + shift);
        let intercept = 0.4 - shift * case.theta.iter().sum::<f64>();
        let fit = case.fit(&link("quadratic").with_intercept(true), |z, _| (z + intercept).powi(2));

        assert!(
            fit.verdict == Verdict::Recovered && case.error(&fit.theta) < 1e-9,
            "{shift}: {fit:?}"
        );
        let found = fit.intercept.unwrap() * dot(&fit.theta, &case.theta).signum();
        assert!((found - intercept).abs() < 1e-6 && fit.rank == 4);
    }
}

#[test]
fn good_fits_pass_whatever_the_link_and_the_columns() {
    for seed in 0..4 {
        let long = |case: Case| Case {
            theta: case.theta.iter().map(|entry| 2.0 * entry).collect(),
            ..case
        };
        let positive = Case::gaussian(30, 2, seed)
            .map(|_, _, value| 10.0 + value)
            .with_theta(&[1.0, 0.5]);
        for (spelling, case) in [
            ("sin(z)", long(Case::gaussian(150, 3, seed))),
            ("hermite:3", Case::gaussian(200, 4, seed)),
            ("quadratic", Case::gaussian(40, 1, seed)),
            ("exp", Case::gaussian(40, 1, seed)),
            ("z", positive.clone()),
            ("quadratic", positive),
        ] {
            let sigma = sindex_links::parse(spelling).unwrap();
            let fit = case.fit(&link(spelling).with_offset(spelling == "z"), |z, noise| {
                sigma.at(z)[0] + 0.1 * noise
            });
            assert!(
                fit.verdict == Verdict::Approximate && case.error(&fit.theta) < 0.1,
                "{spelling}: {fit:?}"
            );
        }
    }
}

#[test]
fn a_whole_weight_is_that_many_copies_of_a_row() {
    let case = Case::gaussian(120, 3, 0);
    let weights: Vec<f64> = (0..120).map(|row| f64::from(row % 4)).collect();
    let copies: Vec<usize> = (0..120).flat_map(|row| vec![row; row % 4]).collect();
    let rows: Vec<f64> = copies.iter().flat_map(|&row| case.rows[row].clone()).collect();
    let copied_x = Matrix::from_f64(copies.len(), 3, rows).unwrap();

    for (spelling, family, labels) in [
        ("tanh", Family::Gaussian, case.labels(|z, noise| z.tanh() + 0.2 * noise)),
        (
            "exp",
            Family::Poisson,
            case.drawn_labels(|z, _, stream| poisson(z.exp(), stream)),
        ),
        (
            "logistic",
            Family::Binomial,
            case.drawn_labels(|z, _, stream| bernoulli(logistic(z), stream)),
        ),
    ] {
        let estimator = link(spelling).with_family(family).with_intercept(true);
        let weighted = estimator
            .fit_samples(Samples::new(&case.x(), &labels).with_weights(&weights))
            .unwrap();
        let copied_labels: Vec<f64> = copies.iter().map(|&row| labels[row]).collect();
        let copied = estimator.fit(&copied_x, &copied_labels).unwrap();

        assert!(
            sindex_model::error_sq(&unknowns(&weighted), &unknowns(&copied), false) < 1e-10,
            "{spelling}"
        );
        assert!((weighted.r_squared.unwrap() - copied.r_squared.unwrap()).abs() < 1e-6);
    }
}

#[test]
fn a_robust_fit_lists_the_outliers_and_survives_them() {
    type Spoil = fn(f64) -> f64;
    let spoilers: [Spoil; 3] = [|_| 65535.0, |label| label + 8.0, |label| -label - 8.0];
    let check = |seed: u64| {
        let (spelling, truth, noise) = [
            ("quadratic", "quadratic", 0.0),
            ("quadratic", "quadratic", 0.1),
            ("linear", "linear", 0.3),
            ("tanh", "tanh", 0.1),
            ("auto", "cos(2*z)", 0.1),
        ][seed as usize % 5];
        let sigma = sindex_links::parse(truth).unwrap();
        let case = Case::gaussian(200, 6, seed);
        let mut labels = case.labels(|z, unit| sigma.at(z)[0] + noise * unit);
        let spoiled: Vec<usize> = (0..10).map(|index| 19 * index + 4).collect();
        spoiled
            .iter()
            .for_each(|&row| labels[row - 1] = spoilers[seed as usize % 3](labels[row - 1]));

        let fit = link(spelling)
            .with_robust(true)
            .with_restarts(5)
            .fit(&case.x(), &labels)
            .unwrap();
        let verdict = if noise == 0.0 {
            Verdict::Recovered
        } else {
            Verdict::Approximate
        };
        assert!(
            fit.verdict == verdict && angle(&fit.theta, &case.theta) < 6.0,
            "{seed}: {fit:?}"
        );
        let has_all = spoiled.iter().all(|row| fit.outliers.contains(row));
        assert!(has_all && fit.outliers.len() <= 11, "{seed}: {:?}", fit.outliers);
    };
    (0..30).into_par_iter().for_each(check);
}

#[test]
fn a_robust_fit_survives_wild_rows_of_x() {
    let case = Case::gaussian(200, 4, 0);
    let labels = case.labels(|z, noise| z + 0.1 * noise);
    let spoiled = case
        .clone()
        .map(|row, column, value| if row < 10 && column == 0 { 1e3 } else { value });

    let fit = link("linear").with_robust(true).fit(&spoiled.x(), &labels).unwrap();
    assert!(
        case.error(&fit.theta) < 0.05 && fit.outliers == Vec::from_iter(1..=10),
        "{:?}",
        fit.outliers
    );
}

#[test]
fn clean_data_has_no_outliers_even_where_its_noise_is_uneven() {
    let listed = |seed: u64| {
        let case = Case::gaussian(300, 4, seed);
        let labels = case.drawn_labels(|z, _, stream| poisson(30.0 * z * z, stream));
        let estimator = link("quadratic").with_restarts(3).with_robust(seed.is_multiple_of(2));
        let family = [Family::Gaussian, Family::Poisson][seed as usize / 2 % 2];
        estimator
            .with_family(family)
            .fit(&case.x(), &labels)
            .unwrap()
            .outliers
            .len()
    };
    assert!((0..20).into_par_iter().map(listed).sum::<usize>() <= 2);
}

#[test]
fn the_row_that_ruins_a_fit_is_named_by_its_own_number() {
    let case = Case::gaussian(100, 4, 0);
    let numbers: Vec<usize> = (0..100).map(|row| 2 * row + 1).collect();
    for spelling in ["quadratic", "auto"] {
        let mut labels = case.labels(|z, noise| z * z + 0.1 * noise);
        labels[20] = 999.0;
        let fit = link(spelling)
            .fit_samples(Samples::new(&case.x(), &labels).with_row_numbers(&numbers))
            .unwrap();
        assert!(fit.outliers == [41] && fit.reason.contains("row 41"), "{fit:?}");
    }
}

#[test]
fn separation_is_named_where_it_is_and_only_there() {
    let case =
        Case::gaussian(120, 3, 0).map(|row, column, value| if column == 2 { f64::from(row < 12) } else { value });
    let outcomes = case.drawn_labels(|z, _, stream| bernoulli(logistic(8.0 * z), stream));
    let counts = case.drawn_labels(|z, _, stream| poisson(z.exp(), stream));
    let with_zeros = |labels: &[f64]| [&[0.0; 12], &labels[12..]].concat();
    let mixed = [&[0.0, 1.0].repeat(6), &outcomes[12..]].concat();

    for (spelling, family, labels, is_separated) in [
        (
            "logistic",
            Family::Binomial,
            case.labels(|z, _| f64::from(z > 0.2)),
            true,
        ),
        (
            "logistic",
            Family::Gaussian,
            case.labels(|z, _| f64::from(z > 0.2)),
            true,
        ),
        ("auto", Family::Binomial, case.labels(|z, _| f64::from(z > 0.2)), true),
        ("logistic", Family::Binomial, with_zeros(&outcomes), true),
        ("exp", Family::Poisson, with_zeros(&counts), true),
        ("logistic", Family::Binomial, mixed, false),
        ("exp", Family::Poisson, counts, false),
    ] {
        let fit = link(spelling)
            .with_family(family)
            .with_intercept(true)
            .with_penalty(Penalty::None)
            .fit(&case.x(), &labels)
            .unwrap();
        let found = [
            fit.reason.contains("separated"),
            fit.verdict == Verdict::Failed,
            fit.standard_errors.is_none(),
        ];
        assert_eq!(found, [is_separated; 3], "{spelling} {family}: {fit:?}");
    }
}

#[test]
fn labels_and_weights_outside_their_range_are_refused_by_row() {
    let case = Case::gaussian(20, 2, 0);
    let (x, mut values) = (case.x(), case.labels(|z, _| logistic(z)));
    let ones = [1.0; 20];
    values[6] = -0.5;

    for refused in [
        link("exp").with_family(Family::Poisson).fit(&x, &values),
        link("auto").with_family(Family::Binomial).fit(&x, &values),
        link("exp").fit_samples(Samples::new(&x, &ones).with_weights(&values)),
    ] {
        assert!(
            matches!(refused, Err(FitError::OutOfRange { row: 7, .. })),
            "{refused:?}"
        );
    }
    let weightless = link("exp").fit_samples(Samples::new(&x, &ones).with_weights(&[0.0; 20]));
    assert_eq!(weightless.unwrap_err(), FitError::ZeroWeights);
    let unbounded = link("exp").with_family(Family::Binomial).fit(&x, &ones);
    assert!(matches!(unbounded, Err(FitError::NotProbabilities(_))));
}

#[test]
fn degenerate_tables_get_a_verdict_under_every_model() {
    let sizes = [0.0, 1.0, 1e-200, 1e99];
    let check = |(spelling, family): (&str, Family)| {
        for (n, d) in [(1, 1), (2, 1), (1, 3), (3, 2), (9, 2)] {
            for (index, (x, y)) in sizes.iter().flat_map(|&x| sizes.map(|y| (x, y))).enumerate() {
                let case = Case::gaussian(n, d, 0).map(|_, _, value| value * x);
                let labels = case.labels(|_, noise| match family {
                    Family::Binomial => f64::from(noise * y > 0.0),
                    _ => noise.abs() * y,
                });
                let estimator = link(spelling).with_family(family).with_restarts(2);
                let estimator = estimator.with_intercept(index % 3 == 0).with_robust(index % 5 == 0);

                let context = format!("{spelling}, {family}, {n} × {d}, X of size {x:e}, y of size {y:e}");
                let fit = estimator
                    .fit(&case.x(), &labels)
                    .unwrap_or_else(|error| panic!("{context}: {error}"));
                assert!(
                    fit.verdict != Verdict::Recovered && fit.theta.iter().all(|entry| !entry.is_nan()),
                    "{context}"
                );
            }
        }
    };
    let models = [
        ("auto", Family::Gaussian),
        ("auto", Family::Poisson),
        ("auto", Family::Binomial),
        ("exp", Family::Gaussian),
        ("exp", Family::Poisson),
        ("quadratic", Family::Poisson),
        ("logistic", Family::Binomial),
    ];
    models.into_par_iter().for_each(check);
}

#[test]
fn threads_change_no_bit_of_a_learned_or_robust_fit() {
    let case = Case::gaussian(1200, 8, 0);
    for estimator in [link("auto"), link("quadratic").with_robust(true).with_restarts(2)] {
        let fit = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let fit = pool.install(|| case.fit(&estimator, |z, noise| square(z, noise) + 0.1 * noise));
            (fit.theta, fit.standard_errors, fit.held_out_r_squared, fit.link_curve)
        };
        assert_eq!(fit(1), fit(3));
    }
}
