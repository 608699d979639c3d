//! The ridge against its own equations, and the choice to take one.

use sindex_fit::{Estimator, Family, Fit, Penalty, Samples, Verdict};
use sindex_model::vector::{dot, sum};
use sindex_model::{Matrix, error_sq};

use crate::common::{Case, bernoulli, link, logistic};

/// Its columns share a few factors, as those of a spectrum do.
fn collinear(n: usize, d: usize, seed: u64) -> Case {
    let factors = Case::gaussian(n, 3, seed).rows;
    Case::gaussian(n, d, seed).map(|row, column, own| factors[row][column % 3] + 0.3 * own)
}

/// The largest entry of the gradient of the deviance plus λ‖θ‖² in standard units, under the family's own link.
fn steepest_slope(case: &Case, labels: &[f64], fit: &Fit) -> f64 {
    let means = fit.predict(&case.x()).unwrap().y;
    let residuals: Vec<f64> = means.iter().zip(labels).map(|(mean, label)| mean - label).collect();
    let slope = |column: usize| {
        let values: Vec<f64> = case.rows.iter().map(|row| row[column]).collect();
        let n = values.len() as f64;
        let deviation = (dot(&values, &values) / n - (sum(&values) / n).powi(2)).sqrt();
        dot(&values, &residuals) / deviation + fit.penalty_strength.unwrap() * fit.theta[column] * deviation
    };
    (0..fit.d)
        .map(slope)
        .chain([sum(&residuals)])
        .fold(0.0, |largest, slope| slope.abs().max(largest))
}

#[test]
fn theta_solves_the_penalised_equations() {
    for (n, d) in [(40, 100), (60, 12)] {
        let case = collinear(n, d, 0).column_scales(1e4);
        let labels = case.labels(|z, noise| 3.0 * z + 7.0 + noise);
        let fit = link("linear")
            .with_penalty(Penalty::Ridge)
            .fit(&case.x(), &labels)
            .unwrap();
        assert!(steepest_slope(&case, &labels, &fit) < 1e-7, "{n} × {d}");

        let outcomes = case.drawn_labels(|z, _, stream| bernoulli(logistic(4.0 * z), stream));
        let estimator = Estimator::default()
            .with_family(Family::Binomial)
            .with_penalty(Penalty::Ridge);
        let fit = estimator.fit(&case.x(), &outcomes).unwrap();
        assert!(steepest_slope(&case, &outcomes, &fit) < 0.02, "{n} × {d}");
    }
}

#[test]
fn the_strength_follows_the_noise() {
    // For independent entries of θ of variance 1/d, the best λ is d times the variance of the noise.
    let strength = |noise: f64| {
        let of_seed = |seed| {
            Case::gaussian(150, 100, seed).fit(&link("linear").with_penalty(Penalty::Ridge), |z, e| z + noise * e)
        };
        (0..4)
            .map(|seed| of_seed(seed).penalty_strength.unwrap().ln() / 4.0)
            .sum::<f64>()
            .exp()
    };
    for noise in [0.2, 1.0] {
        assert!(
            (0.5..2.0).contains(&(strength(noise) / (100.0 * noise * noise))),
            "{noise}"
        );
    }
}

#[test]
fn groups_are_left_out_whole_when_it_is_chosen() {
    // Each group has a level of its own, which near copies of its x let a weak penalty learn.
    let centres = Case::gaussian(30, 41, 0).rows;
    let case = Case::gaussian(150, 40, 0).map(|row, column, own| centres[row / 5][column] + 0.01 * own);
    let (x, labels) = (case.x(), Vec::from_iter((0..150).map(|row| centres[row / 5][40])));
    let groups = Vec::from_iter((0..150).map(|row| row / 5));

    let estimator = link("linear").with_penalty(Penalty::Ridge);
    let grouped = estimator
        .fit_samples(Samples::new(&x, &labels).with_groups(&groups))
        .unwrap();
    assert!(estimator.fit(&x, &labels).unwrap().effective_columns.unwrap() > 25.0);
    assert!(grouped.effective_columns.unwrap() < 15.0 && grouped.verdict == Verdict::Failed);
}

#[test]
fn wide_dependent_and_separated_data_get_one_unasked() {
    let wide = collinear(50, 600, 1);
    let labels = wide.drawn_labels(|_, row, stream| 50.0 + sum(row) / 200.0 + 0.2 * stream.normal());
    let doubled = Case::gaussian(80, 4, 1);
    let doubled = doubled.clone().map(|row, column, _| doubled.rows[row][column % 3]);
    let separated = Case::gaussian(80, 4, 2);
    let outcomes = Estimator::default().with_family(Family::Binomial);

    for (cause, estimator, x, labels) in [
        ("too few", Estimator::default(), wide.x(), labels.clone()),
        ("too few", link("linear"), wide.x(), labels),
        (
            "combinations",
            link("linear"),
            doubled.x(),
            doubled.labels(|z, noise| z + 0.1 * noise),
        ),
        (
            "separates",
            outcomes,
            separated.x(),
            separated.labels(|z, _| f64::from(z > 0.0)),
        ),
    ] {
        let fit = estimator.fit(&x, &labels).unwrap();
        assert!(
            fit.verdict == Verdict::Approximate && fit.held_out_r_squared.unwrap() > 0.8,
            "{fit:?}"
        );
        assert!(fit.reason.contains(cause) && fit.reason.contains("not its single entries") && fit.p_values.is_none());
        assert_eq!(
            estimator.with_penalty(Penalty::None).fit(&x, &labels).unwrap().verdict,
            Verdict::Failed
        );
    }
}

#[test]
fn ample_rows_get_none_and_unrelated_labels_still_fail() {
    let fit = Case::gaussian(200, 5, 3).fit(&Estimator::default(), |z, noise| z + noise);
    assert!(fit.penalty == Penalty::None && fit.p_values.is_some());

    let passes = |&seed: &u64| {
        Case::gaussian(30, 60, seed)
            .fit(&link("auto"), |_, noise| noise)
            .verdict
            != Verdict::Failed
    };
    assert!((0..100).filter(passes).count() <= 1);
}

#[test]
fn a_wide_fit_bends_where_the_link_does_and_ignores_units() {
    let case = collinear(120, 150, 4);
    let labels = case.drawn_labels(|_, row, stream| (sum(row) / 100.0).exp() + 0.1 * stream.normal());
    let [curved, straight] = ["auto", "linear"].map(|name| link(name).fit(&case.x(), &labels).unwrap());
    assert!(curved.held_out_r_squared.unwrap() > straight.held_out_r_squared.unwrap() + 0.1);

    let moved: Vec<f64> = case
        .rows
        .iter()
        .flat_map(|row| row.iter().zip(1..).map(|(entry, unit)| f64::from(unit) * entry + 9.0))
        .collect();
    let x = Matrix::from_f64(120, 150, moved).unwrap();
    let again = link("auto").fit(&x, &labels).unwrap().predict(&x).unwrap().y;
    assert!(error_sq(&again, &curved.predict(&case.x()).unwrap().y, false) < 1e-10);
}
