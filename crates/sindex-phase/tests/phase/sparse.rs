//! A θ whose entries are mostly 0.

use sindex_model::Stream;
use sindex_phase::{Complex, ComplexFit, Retrieval, Sensing, Verdict};

use crate::cases::{Hidden, error, gaussian, intensities, normal, normals, patterns, phases};

fn sparse_theta(nonzeros: usize, d: usize, random: &mut Stream) -> Vec<Complex> {
    let mut theta = normals(nonzeros, random);
    theta.resize(d, Complex::ZERO);
    random.shuffle(&mut theta);
    theta
}

fn fit(x: &Sensing, y: &[f64]) -> ComplexFit {
    Retrieval::new().with_sparse(true).fit(x, y).unwrap()
}

fn is_recovered(x: &Sensing, theta: &[Complex]) -> bool {
    let fit = fit(x, &intensities(x, theta));
    let is_recovered = fit.verdict == Verdict::Recovered;
    assert!(!is_recovered || error(&fit, theta) < 1e-6, "{fit:?}");
    assert!(fit.verdict == Verdict::Failed || error(&fit, theta) < 0.5, "{fit:?}");
    is_recovered
}

fn recoveries(trials: u64, [n, d, nonzeros]: [usize; 3]) -> usize {
    let is_found = |&trial: &u64| {
        let random = &mut Stream::new("sparse", &[trial]);
        is_recovered(&gaussian(n, d, random), &sparse_theta(nonzeros, d, random))
    };
    (0..trials).filter(is_found).count()
}

#[test]
fn few_entries_are_found_from_fewer_rows_than_columns() {
    assert_eq!(recoveries(3, [120, 200, 4]), 3);
}

#[test]
#[ignore = "long"]
fn eight_entries_of_a_thousand_are_found_from_400_rows() {
    let count = recoveries(20, [400, 1000, 8]);
    println!("sparse: {count} of 20 recovered");
    assert!(count >= 19);
}

/// With so few rows, the search on all of them often fails where that of a fold does not.
#[test]
#[ignore = "long"]
fn a_fold_does_not_vouch_for_a_wrong_support() {
    let count = recoveries(300, [60, 150, 4]);
    println!("sparse: {count} of 300 recovered from 60 rows, and no wrong θ passed");
    assert!((1..300).contains(&count));
}

#[test]
fn masks_operators_and_a_real_theta_serve() {
    let random = &mut Stream::new("sparse kinds", &[]);
    let masks = Sensing::masks(2, 16, 16, phases(2 * 256, random)).unwrap();
    let stars = sparse_theta(10, 256, random);
    assert!(is_recovered(&masks, &stars));
    let plain = Retrieval::new().fit(&masks, &intensities(&masks, &stars)).unwrap();
    assert_eq!(plain.verdict, Verdict::Failed);

    let operator = Hidden::sensing(100, normals(90 * 100, random));
    let theta = sparse_theta(3, 100, random);
    assert!(is_recovered(&operator, &theta));

    let real: Vec<Complex> = theta.iter().map(|entry| entry.re.into()).collect();
    let retrieval = Retrieval::new().with_sparse(true).with_real(true);
    let fit = retrieval.fit(&operator, &intensities(&operator, &real)).unwrap();
    assert!(
        fit.verdict == Verdict::Recovered && error(&fit, &real) < 1e-6,
        "{fit:?}"
    );
}

#[test]
fn noisy_labels_pass_in_any_unit_and_shuffled_ones_fail() {
    let random = &mut Stream::new("sparse noise", &[]);
    let (x, theta) = (gaussian(150, 100, random), sparse_theta(3, 100, random));
    let noisy = |label: &f64| label * (1.0 + 0.05 * random.normal());
    let mut y: Vec<f64> = intensities(&x, &theta).iter().map(noisy).collect();

    let found = fit(&x, &y);
    assert!(
        found.verdict == Verdict::Approximate && error(&found, &theta) < 0.05,
        "{found:?}"
    );
    let scaled = fit(&x, &Vec::from_iter(y.iter().map(|label| 1e6 * label)));
    let [one, other] = [found, scaled].map(|fit| fit.held_out_r_squared.unwrap());
    assert!(one > 0.95 && (one - other).abs() < 1e-3, "{one} and {other}");

    random.shuffle(&mut y);
    assert_eq!(fit(&x, &y).verdict, Verdict::Failed);
}

/// A column outside the support is a multiple of one in it, or a sum of two.
fn with_a_rival(trial: u64) -> (Sensing, Vec<Complex>) {
    let (n, d, random) = (40, 20, &mut Stream::new("sparse rival", &[trial]));
    let mut entries = normals(n * d, random);
    let [first, second] = [normal(random), normal(random) * (trial % 2) as f64];
    for row in entries.chunks_mut(d) {
        row[d - 1] = first * row[0] + second * row[1];
    }
    let mut theta = normals(2, random);
    theta.resize(d, Complex::ZERO);
    (Sensing::complex(n, d, entries).unwrap(), theta)
}

/// Counts the recoveries among few rows of patterns, few masks of two values, and Gaussian rows. None may be false.
fn hard_cases(trials: u64) -> usize {
    let is_found = |&trial: &u64| {
        let (x, theta) = with_a_rival(trial);
        assert!(!is_recovered(&x, &theta), "{trial}");

        let random = &mut Stream::new("sparse hard", &[trial]);
        let (n, count) = (6 + random.index(30), 1 + random.index(3));
        let x = match trial % 3 {
            0 => patterns(n, 16, random),
            1 => gaussian(n, 16, random),
            _ => {
                let signs = (0..count * 16).map(|_| [1.0, -1.0][random.index(2)].into());
                Sensing::masks(count, 4, 4, signs.collect()).unwrap()
            }
        };
        is_recovered(&x, &sparse_theta(1 + random.index(4), 16, random))
    };
    (0..trials).filter(is_found).count()
}

#[test]
fn a_support_with_a_rival_is_not_recovered() {
    assert!(hard_cases(18) > 0);
}

#[test]
#[ignore = "long"]
fn no_hard_sparse_case_is_falsely_recovered() {
    let count = hard_cases(1000);
    println!("sparse: {count} of 1000 hard cases recovered, and none falsely");
    assert!(count > 100);
}
