//! Without a link, the fit takes intensities as intensities and learns the link of anything else.

use rayon::prelude::*;
use sindex_fit::{Estimator, Family, Verdict};

use crate::common::{Case, angle, link, poisson, square};

#[test]
fn intensities_get_the_fit_that_naming_their_link_gives() {
    let check = |seed: u64| {
        let (n, d) = [(60, 2), (200, 8), (240, 60)][seed as usize % 3];
        let case = Case::gaussian(n, d, seed);
        let counts = case.drawn_labels(|z, _, stream| poisson(10.0 * z * z, stream));
        for (family, labels) in [
            (Family::Gaussian, case.labels(square)),
            (Family::Gaussian, case.labels(|z, noise| z * z + 0.1 * noise)),
            (Family::Gaussian, case.labels(|z, noise| z * z * (1.0 + 0.2 * noise))),
            (Family::Poisson, counts),
        ] {
            let fit = |estimator: Estimator| {
                estimator
                    .with_family(family)
                    .with_restarts(4)
                    .fit(&case.x(), &labels)
                    .unwrap()
            };
            let (chosen, named) = (fit(Estimator::default()), fit(link("quadratic")));
            assert!(chosen.link_choice.is_some() && named.link_choice.is_none());
            assert_eq!(
                (chosen.link, chosen.theta, chosen.verdict),
                (named.link, named.theta, named.verdict),
                "{seed}"
            );
        }
    };
    (0..6).into_par_iter().for_each(check);
}

#[test]
fn an_ordinary_table_gets_a_learned_link_and_the_right_signs() {
    let check = |seed: u64| {
        let shift = [0.0, 1.0, 10.0][seed as usize % 3];
        let case = Case::gaussian([25, 200][seed as usize % 2], 3, seed).with_theta(&[0.8, -0.48, 0.36]);
        let moved = case.clone().map(|_, _, value| value + shift);
        let shapes: [fn(f64) -> f64; 4] = [|z| z, |z| 50.0 + z, |z| (z / 2.0).exp(), |z| (z + 1.0).powi(2) + 3.0];
        for shape in shapes {
            let fit = Estimator::default()
                .fit(&moved.x(), &case.labels(|z, noise| shape(z) + 0.1 * noise))
                .unwrap();
            let is_right =
                fit.link == "auto" && fit.verdict == Verdict::Approximate && angle(&fit.theta, &case.theta) < 8.0;
            assert!(is_right, "{seed}: {} {:?} {fit:?}", fit.link, fit.theta);
        }
    };
    (0..12).into_par_iter().for_each(check);
}

#[test]
fn a_far_row_bends_no_link_and_is_named_unless_it_is_true() {
    let shapes: [fn(f64) -> f64; 3] = [|z| z, f64::tanh, |z| z * z];
    for (index, shape) in shapes.into_iter().enumerate() {
        let case = Case::gaussian(200, 2, index as u64).with_theta(&[0.8, 0.6]);
        let far = case
            .clone()
            .map(|row, column, value| if (row, column) == (7, 0) { 60.0 } else { value });
        let label = |z: f64, noise: f64| shape(z) + 0.1 * noise;

        let mistyped = link("auto").fit(&far.x(), &case.labels(label)).unwrap();
        assert!(
            mistyped.outliers == [8] && mistyped.reason.contains("row 8"),
            "{index}: {mistyped:?}"
        );
        let true_row = far.fit(&link("auto"), label);
        for fit in [mistyped, true_row] {
            let predictions = fit
                .predict(&case.x())
                .unwrap()
                .y
                .into_iter()
                .zip(case.labels(|z, _| shape(z)));
            let mean_error = predictions.map(|(found, right)| (found - right).abs()).sum::<f64>() / 200.0;
            assert!(
                mean_error < 0.04 && angle(&fit.theta, &case.theta) < 3.0,
                "{index}: {mean_error} {fit:?}"
            );
        }
    }
    let line = Case::gaussian(200, 2, 0).map(|row, _, value| if row == 7 { 60.0 } else { value });
    assert!(line.fit(&link("auto"), |z, noise| z + 0.1 * noise).outliers.is_empty());
}
