//! A link that is learned with θ.

use std::f64::consts::PI;

use crate::common::{Case, angle, link, logistic, median, poisson};
use rayon::prelude::*;
use sindex_fit::{Family, Verdict};

const SIZES: [(usize, usize); 3] = [(200, 3), (400, 10), (1000, 30)];
/// The median angles, in degrees, of the same method in NumPy at those sizes.
const PEER: [(&str, [f64; 3]); 4] = [
    ("sine bump", [0.96, 1.53, 1.58]),
    ("z^2", [0.27, 0.44, 0.56]),
    ("cos 2z", [0.35, 0.64, 0.74]),
    // The first is from 300 data sets, on which the two medians agree to five digits.
    ("tanh z", [0.74, 1.25, 1.48]),
];

fn angle_of(name: &str, n: usize, d: usize, seed: u64) -> f64 {
    let root = (d as f64).sqrt();
    let mut case = Case::gaussian(n, d, seed).with_theta(&vec![root.recip(); d]);
    if name == "sine bump" {
        case = case.map(|_, _, value| libm::erfc(value / 2f64.sqrt()) / 2.0);
    }

    let half_width = 1.645 / 12f64.sqrt();
    let signal = |z: f64| match name {
        "sine bump" => (PI * (z - root / 2.0 + half_width) / (2.0 * half_width)).sin(),
        "z^2" => z * z,
        "cos 2z" => (2.0 * z).cos(),
        _ => z.tanh(),
    };
    let labels = case.labels(|z, noise| signal(z) + 0.1 * noise);
    angle(&link("auto").estimate(&case.x(), &labels).unwrap(), &case.theta)
}

fn assert_angles(data_sets: u64, allowance: f64) {
    let mut is_met = true;
    for (name, medians) in PEER {
        for ((n, d), peer) in SIZES.into_iter().zip(medians) {
            let angles: Vec<f64> = (0..data_sets)
                .into_par_iter()
                .map(|seed| angle_of(name, n, d, seed))
                .collect();
            let (worst, median) = (angles.iter().copied().fold(0.0, f64::max), median(angles));
            println!("{name:10} d = {d:2}: median {median:.2}° (peer {peer}°), worst {worst:.2}°");
            is_met &= median <= allowance * peer && worst < 15.0;
        }
    }
    assert!(is_met);
}

#[test]
fn theta_is_found_under_four_links() {
    assert_angles(15, 1.6);
}

#[test]
#[ignore = "takes a minute"]
fn the_median_angles_are_those_of_the_peer() {
    assert_angles(400, 1.1);
}

#[test]
fn units_and_origins_change_no_prediction() {
    let case = Case::gaussian(200, 4, 0);
    let labels = case.labels(|z, noise| (2.0 * z).sin() + 0.1 * noise);
    let moved = case
        .clone()
        .map(|_, column, value| 100f64.powi(column as i32) * (value + 1000.0));
    let moved_labels: Vec<f64> = labels.iter().map(|label| 1e-9 * (label + 500.0)).collect();

    let fit = link("auto").fit(&case.x(), &labels).unwrap();
    let other = link("auto").fit(&moved.x(), &moved_labels).unwrap();
    // One row lies 4.2 deviations out, where the sine has turned unseen. θ is scaled by the other rows.
    assert_eq!((&fit.outliers[..], &other.outliers[..]), (&[106][..], &[106][..]));
    let mut kept = moved.clone();
    kept.rows.remove(105);
    assert!(
        fit.verdict == Verdict::Approximate && (kept.standard_length(&other.theta) - 1.0).abs() < 1e-12,
        "{other:?}"
    );
    for (one, other) in fit
        .predict(&case.x())
        .unwrap()
        .y
        .iter()
        .zip(other.predict(&moved.x()).unwrap().y)
    {
        assert!((1e9 * other - 500.0 - one).abs() < 1e-3);
    }
}

#[test]
fn constant_and_dependent_columns_are_no_obstacle() {
    let case = Case::gaussian(300, 7, 0).map(|row, column, value| match column {
        0 => 0.1,
        1..=5 => f64::from(row % 5 + 1 == column),
        _ => value,
    });
    let fit = case.fit(&link("auto"), |z, noise| z.exp() + 0.02 * noise);
    assert_eq!(
        (fit.verdict, fit.rank, fit.theta[0]),
        (Verdict::Approximate, 5, 0.0),
        "{fit:?}"
    );
    // The groups follow each other as the folds do.
    assert!(fit.held_out_r_squared.unwrap() > 0.98, "{fit:?}");
}

#[test]
fn a_named_link_is_offered_only_where_it_fits() {
    let case = Case::gaussian(600, 4, 0);
    let named = |signal: fn(f64) -> f64| {
        let named = case.fit(&link("auto"), |z, noise| signal(z) + 0.05 * noise).named_link;
        named.map(|named| (named.link, named.offset))
    };
    assert_eq!(named(|z| 3.0 - z), Some(("linear", false)));
    assert_eq!(named(|z| (z + 1.0).powi(2)), Some(("quadratic", false)));
    assert_eq!(named(|z| z * z - 4.0), Some(("quadratic", true)));
    assert_eq!(named(|z| 2.0 * (z / 2.0).exp()), Some(("exp", false)));
    assert_eq!(named(|z| logistic(3.0 * z)), Some(("logistic", false)));
    assert_eq!(named(|z| (2.0 * z).cos()), None);
    assert_eq!(named(|z| z + 0.2 * (3.0 * z).sin()), None);

    let counts = case.drawn_labels(|z, _, stream| poisson((1.0 + z).exp(), stream));
    let fit = link("auto")
        .with_family(Family::Poisson)
        .fit(&case.x(), &counts)
        .unwrap();
    assert_eq!(fit.named_link.unwrap().link, "exp");
}
