//! Amplitudes, offsets, saturation, noise and outliers.

use sindex_model::Stream;
use sindex_phase::{Complex, ComplexFit, Family, Retrieval, Rows, Sensing, StopReason, Verdict};

use crate::cases::{error, gaussian, intensities, normals, phases, picture, poisson};

/// A matrix and masks, each with five rows for an entry, a θ, and intensities of mean 1.
fn problems(seed: u64) -> [(Sensing, Vec<Complex>, Vec<f64>); 2] {
    let random = &mut Stream::new("labels", &[seed]);
    let matrix = (gaussian(600, 120, random), normals(120, random));
    let masks = (Sensing::masks(5, 16, 16, phases(5 * 256, random)).unwrap(), picture(16));

    [matrix, masks].map(|(x, theta)| {
        let mean = intensities(&x, &theta).iter().sum::<f64>() / x.n() as f64;
        let theta: Vec<Complex> = theta.iter().map(|entry| entry / mean.sqrt()).collect();
        let y = intensities(&x, &theta);
        (x, theta, y)
    })
}

/// Fits the labels that `measure` makes of each row's intensity, and returns each fit with its error.
fn fits(retrieval: Retrieval, measure: impl Fn(usize, f64, &mut Stream) -> f64) -> Vec<(ComplexFit, f64)> {
    let random = &mut Stream::new("noise", &[]);
    let fit = |(x, theta, y): (Sensing, Vec<Complex>, Vec<f64>)| {
        let labels: Vec<f64> = y.iter().enumerate().map(|(row, &y)| measure(row, y, random)).collect();
        let fit = retrieval.fit(&x, &labels).unwrap();
        let error = error(&fit, &theta);
        (fit, error)
    };
    (0..2).flat_map(problems).map(fit).collect()
}

fn with_link(link: &str) -> Retrieval<'static> {
    Retrieval::new().with_link(link).unwrap()
}

fn is_near(value: Option<f64>, truth: f64, tolerance: f64) -> bool {
    value.is_some_and(|value| (value - truth).abs() < tolerance)
}

#[test]
fn amplitudes_offsets_and_saturation_are_fitted_exactly() {
    type Case = (&'static str, f64, fn(f64) -> f64);
    let cases: [Case; 8] = [
        ("abs", 0.0, f64::sqrt),
        ("abs", 0.7, f64::sqrt),
        ("quadratic", 5.0, |y| y),
        ("quadratic", -0.3, |y| y),
        ("hard:1.5", 0.0, |y| y.min(1.5)),
        ("hard:1.9", 0.4, |y| y.min(1.5)),
        ("hard:auto", 0.0, |y| y.min(1.5)),
        ("hard:auto", 0.4, |y| y.min(1.5)),
    ];
    for (link, offset, signal) in cases {
        for (fit, error) in fits(with_link(link).with_offset(offset != 0.0), |_, y, _| signal(y) + offset) {
            assert!(
                fit.verdict == Verdict::Recovered && error < 1e-8,
                "{link} + {offset}: {fit:?}"
            );
            assert!(offset == 0.0 || is_near(fit.offset, offset, 1e-8));
            assert_eq!(is_near(fit.level, 1.5 + offset, 1e-8), link == "hard:auto");
            assert_eq!(fit.saturated_rows > 0, link.starts_with("hard"));
        }
    }
}

#[test]
fn single_precision_is_exact_and_a_wrong_model_is_not() {
    assert!(
        fits(Retrieval::new(), |_, y, _| f64::from(y as f32))
            .iter()
            .all(|(fit, _)| fit.verdict == Verdict::Recovered)
    );
    for wrong in [|y: f64| y.powf(1.01), |y: f64| y.min(3.0), f64::sqrt] {
        assert!(
            fits(Retrieval::new(), |_, y, _| wrong(y))
                .iter()
                .all(|(fit, _)| fit.verdict != Verdict::Recovered)
        );
    }
}

#[test]
fn noise_under_a_strong_reference_beam_is_not_rounding() {
    let random = &mut Stream::new("beam", &[]);
    let row = |_| [vec![Complex::ONE], normals(3, random)].concat();
    let x = Sensing::complex(80, 4, (0..80).flat_map(row).collect()).unwrap();
    let theta = [vec![Complex::from(1e4)], normals(3, random)].concat();

    let labels: Vec<f64> = intensities(&x, &theta)
        .iter()
        .map(|y| y + 30.0 * random.normal())
        .collect();
    let fit = Retrieval::new().fit(&x, &labels).unwrap();
    assert!(
        fit.stop != StopReason::Exact && fit.verdict != Verdict::Recovered,
        "{fit:?}"
    );
}

#[test]
fn the_standard_error_is_the_size_of_the_error() {
    type Case = (Retrieval<'static>, u32, fn(f64, &mut Stream) -> f64);
    let poisson_family = Retrieval::new().with_family(Family::Poisson);
    let cases: [Case; 9] = [
        (Retrieval::new(), 0, |y, random| y + 0.05 * random.normal()),
        (Retrieval::new(), 1, |y, random| poisson(200.0 * y, random) / 200.0),
        (poisson_family, 1, |y, random| poisson(20.0 * y, random) / 20.0),
        (poisson_family.with_offset(true), 1, |y, random| {
            poisson(100.0 * y + 30.0, random) / 100.0
        }),
        (Retrieval::new().with_offset(true), 0, |y, random| {
            y + 1e7 + 0.03 * random.normal()
        }),
        // The counts of so large a background are as good as normal.
        (poisson_family.with_offset(true), 1, |y, random| {
            y + 3e3 + 0.03 * random.normal()
        }),
        (with_link("abs"), 0, |y, random| y.sqrt() + 0.03 * random.normal()),
        (with_link("hard:auto"), 0, |y, random| {
            y.min(2.0) + 0.03 * random.normal()
        }),
        (with_link("hard:auto").with_offset(true), 0, |y, random| {
            (y + 0.5 + 0.03 * random.normal()).min(2.5)
        }),
    ];
    for (index, (retrieval, power, measure)) in cases.into_iter().enumerate() {
        for (fit, error) in fits(retrieval, |_, y, random| measure(y, random)) {
            assert_eq!(
                (fit.verdict, fit.noise_power),
                (Verdict::Approximate, power),
                "case {index}"
            );
            assert!(
                is_near(fit.relative_standard_error, error, 0.35 * error),
                "case {index}: {error}"
            );
            let level = if index == 8 { 2.5 } else { 2.0 };
            assert_eq!(is_near(fit.level, level, 0.05), index >= 7, "case {index}");
        }
    }
}

#[test]
fn outliers_are_listed_and_clean_rows_are_not() {
    let spoilt = |row: usize, y: f64| if row % 25 == 3 { y + 20.0 } else { y };
    let robust = Retrieval::new().with_robust(true);
    let listed = |fit: &ComplexFit| fit.outliers.iter().copied().eq((4..=fit.n).step_by(25));

    for (fit, error) in fits(robust.with_offset(true), |row, y, _| spoilt(row, y) + 0.2) {
        assert!(
            fit.verdict == Verdict::Recovered && error < 1e-8 && listed(&fit),
            "{fit:?}"
        );
    }
    for (fit, error) in fits(robust, |row, y, random| spoilt(row, y) + 0.02 * random.normal()) {
        assert!(
            fit.verdict == Verdict::Approximate && error < 0.02 && listed(&fit),
            "{fit:?}"
        );
    }
    let counts = fits(robust.with_family(Family::Poisson), |_, y, random| {
        poisson(30.0 * y, random) / 30.0
    });
    for (fit, _) in fits(robust, |_, y, _| y).into_iter().chain(counts) {
        assert!(
            fit.verdict != Verdict::Failed && fit.outliers.is_empty(),
            "{:?}",
            fit.outliers
        );
    }
}

#[test]
fn rows_of_weight_zero_are_left_out() {
    for (x, theta, mut y) in problems(0) {
        let weights: Vec<f64> = (0..x.n()).map(|row| f64::from(row % 6 != 0)).collect();
        y.iter_mut().step_by(6).for_each(|label| *label = f64::NAN);

        let fit = Retrieval::new()
            .fit_rows(&x, &[&y], Rows::new().with_weights(&weights))
            .unwrap()
            .remove(0);
        assert!(
            fit.verdict == Verdict::Recovered && error(&fit, &theta) < 1e-8,
            "{fit:?}"
        );
    }
}
