//! Frames as a camera takes them: centred, oversampled, over a dark level, and saved under other conventions.

use std::f64::consts::TAU;

use sindex_model::Stream;
use sindex_phase::{Camera, Complex, ComplexFit, Convention, Dark, Family, Retrieval, Rows, Sensing, Verdict};

use crate::cases::{error, intensities, normals, phases, picture, poisson};

const SIDE: usize = 12;
const PHOTONS: f64 = 300.0;

fn sensing(masks: Vec<Complex>) -> Sensing {
    Sensing::masks(masks.len() / (SIDE * SIDE), SIDE, SIDE, masks).unwrap()
}

/// The picture with so many photons in a pixel on average, and the mean of each count.
fn exposed(x: &Sensing, photons: f64) -> (Vec<Complex>, Vec<f64>) {
    let mean = intensities(x, &picture(SIDE)).iter().sum::<f64>() / x.n() as f64;
    let theta: Vec<Complex> = picture(SIDE)
        .iter()
        .map(|pixel| pixel * (photons / mean).sqrt())
        .collect();
    let means = intensities(x, &theta);
    (theta, means)
}

fn is_as_close_as_it_says(fit: &ComplexFit, theta: &[Complex]) -> bool {
    let ratio = fit.relative_standard_error.map(|said| error(fit, theta) / said);
    fit.verdict == Verdict::Approximate && ratio.is_some_and(|ratio| (0.7..1.4).contains(&ratio))
}

#[test]
fn frames_are_the_sums_that_define_them() {
    let random = &mut Stream::new("sums", &[]);
    // The largest has several bands of lines along each axis.
    for ([height, width], frame) in [
        ([3, 4], [3, 4]),
        ([3, 5], [7, 8]),
        ([1, 6], [1, 13]),
        ([5, 35], [260, 37]),
    ] {
        let (masks, theta) = (phases(3 * height * width, random), normals(height * width, random));
        let camera = Camera {
            frame,
            is_centred: true,
        };
        let x = Sensing::masks_with_camera(3, height, width, masks.clone(), camera).unwrap();

        let pixels = frame[0] * frame[1];
        for (row, z) in x.apply(&theta).unwrap().iter().enumerate().step_by(7) {
            let frequency = |place: usize, size: usize| (place as f64 - (size / 2) as f64) / size as f64;
            let (down, across) = (
                frequency(row % pixels / frame[1], frame[0]),
                frequency(row % frame[1], frame[1]),
            );
            let term = |pixel: usize| {
                let turns = down * (pixel / width) as f64 + across * (pixel % width) as f64;
                masks[row / pixels * theta.len() + pixel] * theta[pixel] * Complex::cis(-TAU * turns)
            };
            let sum: Complex = (0..theta.len()).map(term).sum();
            assert!((z - sum / (pixels as f64).sqrt()).norm() < 1e-10, "{frame:?}");
        }

        let fit = Retrieval::new().fit(&x, &intensities(&x, &theta)).unwrap();
        assert!(
            fit.verdict == Verdict::Recovered && error(&fit, &theta) < 1e-8,
            "{frame:?}: {fit:?}"
        );
    }
}

#[test]
fn oversampling_neither_hides_wrong_masks_nor_replaces_a_second_one() {
    let random = &mut Stream::new("oversampled", &[]);
    let camera = Camera {
        frame: [30, 30],
        is_centred: false,
    };
    let [x, wrong, single] =
        [2, 2, 1].map(|count| Sensing::masks_with_camera(count, 6, 6, phases(count * 36, random), camera).unwrap());
    let theta = normals(36, random);
    let labels: Vec<f64> = intensities(&x, &theta)
        .iter()
        .map(|y| y + 0.002 * random.normal())
        .collect();

    assert!(is_as_close_as_it_says(
        &Retrieval::new().fit(&x, &labels).unwrap(),
        &theta
    ));
    assert_eq!(Retrieval::new().fit(&wrong, &labels).unwrap().verdict, Verdict::Failed);
    let fit = Retrieval::new().fit(&single, &intensities(&single, &theta)).unwrap();
    assert!(
        fit.verdict == Verdict::Failed && fit.reason.contains("a second mask"),
        "{fit:?}"
    );
}

#[test]
fn counts_over_a_dark_level_may_be_negative_and_saturate_at_the_detectors_level() {
    let random = &mut Stream::new("dark", &[]);
    let x = sensing(phases(6 * SIDE * SIDE, random));
    let (theta, means) = exposed(&x, PHOTONS);
    let darks: Vec<f64> = (0..x.n()).map(|_| 1000.0 + 200.0 * random.uniform()).collect();
    let record = |(mean, dark): (&f64, &f64)| (poisson(*mean, random) + dark + 8.0 * random.normal()).min(1800.0);
    let labels: Vec<f64> = means.iter().zip(&darks).map(record).collect();
    assert!(labels.iter().zip(&darks).any(|(label, dark)| label < dark));

    for link in ["hard:1800", "hard:auto"] {
        let retrieval = Retrieval::new().with_family(Family::Poisson).with_link(link).unwrap();
        let rows = Rows::new().with_dark(Dark::OfRows(&darks));
        let fit = retrieval.fit_rows(&x, &[&labels], rows).unwrap().remove(0);
        assert!(
            is_as_close_as_it_says(&fit, &theta) && error(&fit, &theta) < 0.04,
            "{fit:?}"
        );
        assert!((fit.ceiling.unwrap() - 1800.0).abs() < 1e-6 && fit.offset.is_none() && fit.saturated_rows > 50);
    }
}

/// The fit of counts on top of a `background`, of which it is not told.
fn over_background(
    masks: usize,
    photons: f64,
    background: f64,
    family: Family,
    seed: u64,
) -> (ComplexFit, Vec<Complex>) {
    let random = &mut Stream::new("background", &[seed]);
    let x = sensing(phases(masks * SIDE * SIDE, random));
    let (theta, means) = exposed(&x, photons);
    let labels: Vec<f64> = means
        .iter()
        .map(|&mean| poisson(mean, random) + random.normal() + background)
        .collect();
    (Retrieval::new().with_family(family).fit(&x, &labels).unwrap(), theta)
}

#[test]
fn a_background_is_fitted_if_there_is_one() {
    for family in [Family::Gaussian, Family::Poisson] {
        for background in [0.0, 15.0, 5000.0, -100.0] {
            let (fit, theta) = over_background(6, PHOTONS, background, family, 0);
            assert!(
                is_as_close_as_it_says(&fit, &theta),
                "{family} over {background}: {fit:?}"
            );
            assert_eq!(fit.offset.is_some(), background != 0.0, "{family} over {background}");
            assert!((fit.offset.unwrap_or(0.0) - background).abs() < 3.0);
        }
    }
}

#[test]
#[ignore = "long"]
fn neither_a_background_nor_another_convention_is_found_by_chance() {
    let mut fits = Vec::new();
    for (masks, photons) in [(3, 100.0), (4, 10.0), (4, 1000.0), (8, 3.0), (8, 100.0)] {
        for family in [Family::Gaussian, Family::Poisson] {
            fits.extend((0..30).map(|seed| over_background(masks, photons, 0.0, family, seed).0));
        }
    }
    let with_offset = fits.iter().filter(|fit| fit.offset.is_some()).count();
    let with_convention = fits.iter().filter(|fit| fit.convention.is_some()).count();
    println!(
        "of {} fits, {with_offset} find a background and {with_convention} another convention",
        fits.len()
    );
    assert!(with_offset + with_convention <= fits.len() / 100);
}

#[test]
fn a_failure_names_the_convention_that_fits() {
    let random = &mut Stream::new("conventions", &[]);
    let masks = phases(5 * SIDE * SIDE, random);
    let (_, means) = exposed(&sensing(masks.clone()), PHOTONS);
    let counts: Vec<f64> = means.iter().map(|&mean| poisson(mean, random)).collect();
    let moved = |from: fn(usize, usize) -> usize| {
        let entry = |index: usize| masks[index - index % (SIDE * SIDE) + from(index / SIDE % SIDE, index % SIDE)];
        (0..masks.len()).map(entry).collect::<Vec<Complex>>()
    };
    let named = |masks: Vec<Complex>, label: fn(f64) -> f64, link: &str| {
        let labels: Vec<f64> = counts.iter().copied().map(label).collect();
        let retrieval = Retrieval::new().with_restarts(2).with_link(link).unwrap();
        let fit = retrieval.fit(&sensing(masks), &labels).unwrap();
        assert_eq!(fit.verdict, Verdict::Failed, "{fit:?}");
        fit.convention
    };

    for (masks, convention) in [
        (
            masks.iter().map(Complex::conj).collect(),
            Some(Convention::ConjugateMasks),
        ),
        (
            moved(|row, column| column * SIDE + row),
            Some(Convention::TransposedMasks),
        ),
        (
            moved(|row, column| row * SIDE + SIDE - 1 - column),
            Some(Convention::MirroredMasks),
        ),
        (
            moved(|row, column| (SIDE - 1 - row) * SIDE + column),
            Some(Convention::FlippedMasks),
        ),
        (phases(masks.len(), random), None),
    ] {
        assert_eq!(named(masks, |count| count, "quadratic"), convention);
    }
    assert_eq!(
        named(masks.clone(), f64::sqrt, "quadratic"),
        Some(Convention::Amplitudes)
    );
    assert_eq!(
        named(masks.clone(), |count| count, "abs"),
        Some(Convention::Intensities)
    );
    assert_eq!(
        named(masks.clone(), |count| count.min(PHOTONS), "quadratic"),
        Some(Convention::Saturated)
    );
}

#[test]
fn inverted_stencils_do_not_pass_by_babinets_principle() {
    let random = &mut Stream::new("Babinet", &[]);
    let masks: Vec<Complex> = (0..10 * SIDE * SIDE).map(|_| (random.index(2) as f64).into()).collect();
    let [x, inverted] = [masks.clone(), masks.iter().map(|open| 1.0 - open).collect()].map(sensing);
    let counts: Vec<f64> = exposed(&x, PHOTONS)
        .1
        .iter()
        .map(|&mean| poisson(mean, random))
        .collect();

    assert_eq!(Retrieval::new().fit(&x, &counts).unwrap().verdict, Verdict::Approximate);
    let fit = Retrieval::new().fit(&inverted, &counts).unwrap();
    assert_eq!(
        (fit.verdict, fit.convention),
        (Verdict::Failed, Some(Convention::InvertedMasks))
    );
}
