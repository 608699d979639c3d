//! The rows of a transmission matrix, solved together.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use sindex_model::Stream;
use sindex_phase::{Complex, ComplexFit, Convention, Dark, Family, Retrieval, Rows, Sensing, Verdict};

use crate::cases::{error, gaussian, intensities, normal, normals, patterns, poisson};

const LISTS: usize = 24;
const PHOTONS: f64 = 200.0;

/// Rows with so many photons on average.
fn matrix(x: &Sensing, lists: usize, photons: f64, random: &mut Stream) -> Vec<Vec<Complex>> {
    let row = |_| {
        let theta = normals(x.d(), random);
        let mean = intensities(x, &theta).iter().sum::<f64>() / x.n() as f64;
        theta.iter().map(|entry| entry * (photons / mean).sqrt()).collect()
    };
    (0..lists).map(row).collect()
}

fn measured(x: &Sensing, matrix: &[Vec<Complex>], mut label: impl FnMut(f64) -> f64) -> Vec<Vec<f64>> {
    matrix
        .iter()
        .map(|theta| intensities(x, theta).into_iter().map(&mut label).collect())
        .collect()
}

fn fit_all(retrieval: Retrieval, x: &Sensing, labels: &[Vec<f64>], rows: Rows) -> Vec<ComplexFit> {
    retrieval
        .fit_rows(x, &Vec::from_iter(labels.iter().map(Vec::as_slice)), rows)
        .unwrap()
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The true error over the stated one, of each fit that passes.
fn error_ratios(fits: &[ComplexFit], matrix: &[Vec<Complex>]) -> Vec<f64> {
    let ratio = |(fit, theta): (&ComplexFit, &Vec<Complex>)| Some(error(fit, theta) / fit.relative_standard_error?);
    fits.iter().zip(matrix).filter_map(ratio).collect()
}

#[test]
fn together_they_are_as_close_as_alone_and_know_their_error() {
    type Case = (Retrieval<'static>, fn(f64, &mut Stream) -> f64);
    let with_link = |link: &str| Retrieval::new().with_link(link).unwrap();
    let cases: [Case; 7] = [
        (Retrieval::new(), |y, random| y + 5.0 * random.normal()),
        (Retrieval::new(), |y, random| y + 0.02 * random.normal()),
        (Retrieval::new(), |y, random| y + 1e4 + 5.0 * random.normal()),
        (Retrieval::new().with_family(Family::Poisson), |y, random| {
            poisson(y, random) + 2.0 * random.normal()
        }),
        (with_link("abs"), |y, random| y.sqrt() + 0.3 * random.normal()),
        (with_link("hard:600"), |y, random| {
            (y + 100.0 + 5.0 * random.normal()).min(600.0)
        }),
        (with_link("hard:auto"), |y, random| y.min(500.0) + 5.0 * random.normal()),
    ];
    let random = &mut Stream::new("together", &[]);
    // No number of rows fills whole lanes.
    for x in [gaussian(170, 17, random), patterns(203, 17, random)] {
        let matrix = matrix(&x, LISTS, PHOTONS, random);
        for (case, (retrieval, measure)) in cases.into_iter().enumerate() {
            let labels = measured(&x, &matrix, |y| measure(y, random));
            let fits = fit_all(retrieval, &x, &labels, Rows::new());
            assert!(
                fits.iter().all(|fit| fit.verdict == Verdict::Approximate),
                "case {case}: {fits:?}"
            );

            let ratio = median(error_ratios(&fits, &matrix).into_iter());
            assert!((0.8..1.3).contains(&ratio), "case {case}: {ratio}");
            let alone = retrieval.fit(&x, &labels[0]).unwrap();
            let distance = error(&fits[0], &alone.theta) / error(&alone, &matrix[0]);
            assert!(distance < 0.4, "case {case}: {distance}");
        }
    }
}

#[test]
fn weights_groups_a_real_theta_and_exact_labels_reach_them() {
    let random = &mut Stream::new("annotated", &[]);
    let x = gaussian(120, 10, random);
    let mut matrix = matrix(&x, 10, PHOTONS, random);
    matrix.iter_mut().flatten().for_each(|entry| entry.im = 0.0);
    let mut labels = measured(&x, &matrix, |y| y + random.normal());
    labels[0] = intensities(&x, &matrix[0]);
    labels.iter_mut().for_each(|labels| labels[..9].fill(f64::NAN));

    let weights: Vec<f64> = (0..120).map(|row| f64::from(row >= 9)).collect();
    let groups: Vec<usize> = (0..120).map(|row| row / 2).collect();
    let rows = Rows::new().with_weights(&weights).with_groups(&groups);
    let fits = fit_all(Retrieval::new().with_real(true), &x, &labels, rows);
    assert!(fits[0].verdict == Verdict::Recovered && error(&fits[0], &matrix[0]) < 1e-9);
    for (fit, theta) in fits.iter().zip(&matrix).skip(1) {
        assert!(
            fit.verdict == Verdict::Approximate && error(fit, theta) < 0.01,
            "{fit:?}"
        );
        assert!(fit.theta.iter().all(|entry| entry.im == 0.0));
    }
}

#[test]
fn a_dark_pixel_fails_only_itself_and_a_bright_wrong_one_is_not_dark() {
    let random = &mut Stream::new("dark pixels", &[]);
    let x = gaussian(160, 16, random);
    let matrix = matrix(&x, LISTS, PHOTONS, random);
    let darks: Vec<f64> = (0..LISTS).map(|list| 100.0 * list as f64).collect();
    let mut labels = measured(&x, &matrix, |y| poisson(y, random));
    labels[1].fill(0.0);
    labels[2].fill(4095.0);
    labels[3].fill_with(|| 3.0 * random.normal());
    labels[4].reverse();
    for (labels, dark) in labels.iter_mut().zip(&darks) {
        labels.iter_mut().for_each(|label| *label += dark);
    }

    let fits = fit_all(
        Retrieval::new(),
        &x,
        &labels,
        Rows::new().with_dark(Dark::OfLists(&darks)),
    );
    for (list, fit) in fits.iter().enumerate() {
        assert_eq!(
            fit.verdict == Verdict::Failed,
            (1..=4).contains(&list),
            "{list}: {fit:?}"
        );
        assert_eq!(fit.dark_pixel, (1..=3).contains(&list), "{list}: {fit:?}");
        assert!(fit.verdict == Verdict::Failed || (fit.offset.is_none() && error(fit, &matrix[list]) < 0.08));
    }
}

#[test]
fn rows_that_do_not_determine_theta_fail_however_well_they_are_predicted() {
    let random = &mut Stream::new("halves", &[]);
    // No row relates the phases of the two halves of θ.
    let entries = (0..200 * 8).map(|index| normal(random) * f64::from(index / 8 % 2 == index % 2));
    let x = Sensing::complex(200, 8, entries.collect()).unwrap();
    let labels = measured(&x, &matrix(&x, 8, PHOTONS, random), |y| y + random.normal());

    for fit in fit_all(Retrieval::new(), &x, &labels, Rows::new()) {
        assert!(
            fit.verdict == Verdict::Failed && fit.held_out_r_squared > Some(0.9),
            "{fit:?}"
        );
        assert!(fit.reason.contains("may not be determined"), "{fit:?}");
    }
}

#[test]
fn amplitudes_are_named() {
    let random = &mut Stream::new("amplitudes", &[]);
    let x = gaussian(200, 16, random);
    let labels = measured(&x, &matrix(&x, 8, PHOTONS, random), |y| poisson(y, random).sqrt());
    let fits = fit_all(Retrieval::new(), &x, &labels, Rows::new());
    assert!(
        fits.iter().all(|fit| fit.convention == Some(Convention::Amplitudes)),
        "{fits:?}"
    );
}

#[test]
fn a_hundred_rows_take_fewer_products_than_two_alone_and_threads_change_nothing() {
    let random = &mut Stream::new("steps", &[]);
    let x = gaussian(256, 32, random);
    let labels = measured(&x, &matrix(&x, 4 * LISTS, PHOTONS, random), |y| poisson(y, random));
    let counted = |labels: &[Vec<f64>], threads: usize| {
        let steps = AtomicUsize::new(0);
        let count = |_: f64| {
            steps.fetch_add(1, Relaxed);
            ControlFlow::Continue(())
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let fits = pool.install(|| fit_all(Retrieval::new().with_observer(&count), &x, labels, Rows::new()));
        (
            steps.into_inner(),
            Vec::from_iter(fits.into_iter().map(|fit| fit.theta)),
        )
    };

    let (together, alone) = (counted(&labels, 1), counted(&labels[..1], 1));
    assert!(together.0 < 2 * alone.0, "{} and {}", together.0, alone.0);
    assert_eq!(together, counted(&labels, 3));
}

#[test]
#[ignore = "long"]
fn their_verdicts_hold_over_thousands_of_rows() {
    let random = &mut Stream::new("thousands", &[]);
    let (mut unrelated_passes, mut all_ratios) = (0, Vec::new());
    let sizes = [(100, 16), (256, 64), (512, 64)];
    for (n, d) in sizes {
        for (x, kind) in [(gaussian(n, d, random), "Gaussian"), (patterns(n, d, random), "0/1")] {
            for photons in [20.0, 200.0] {
                let matrix = matrix(&x, 400, photons, random);
                let mut labels = measured(&x, &matrix, |y| poisson(y, random) + random.normal());
                labels[300..].iter_mut().for_each(|labels| random.shuffle(labels));

                let fits = fit_all(Retrieval::new(), &x, &labels, Rows::new());
                unrelated_passes += fits[300..].iter().filter(|fit| fit.verdict != Verdict::Failed).count();
                let ratios = error_ratios(&fits[..300], &matrix);
                let middle = median(ratios.iter().copied());
                println!(
                    "{kind} {n} × {d}, {photons} photons: {} of 300 pass, at {middle:.2} of their error",
                    ratios.len()
                );
                all_ratios.extend(ratios);
            }
        }
    }
    let within = all_ratios.iter().filter(|&&ratio| ratio < 2.0).count();
    println!(
        "{within} of {} are within twice their error; {unrelated_passes} of 1200 shuffled rows pass",
        all_ratios.len()
    );
    assert!(unrelated_passes == 0 && within * 100 >= all_ratios.len() * 95);
}
