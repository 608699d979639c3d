//! A sparse θ from fewer rows than a dense one needs, and a verdict that a search of all supports bears out.

use rayon::prelude::*;
use sindex_fit::{Estimator, Fit, Penalty, Verdict};
use sindex_model::vector::{axpy, dot};
use sindex_model::{Stream, error_sq};

use crate::common::{Case, link};

fn sparse(name: &str) -> Estimator<'static> {
    link(name).with_penalty(Penalty::Sparse)
}

/// With so many Gaussian entries, at random places.
fn thinned(mut case: Case, nonzeros: usize) -> Case {
    case.theta[nonzeros..].fill(0.0);
    case.stream.shuffle(&mut case.theta);
    sindex_model::vector::normalize(&mut case.theta);
    case
}

fn is_recovered(case: &Case, fit: &Fit) -> bool {
    fit.verdict == Verdict::Recovered && error_sq(&fit.theta, &case.theta, fit.sign_ambiguous) < 1e-12
}

fn recoveries(n: usize, d: usize, nonzeros: usize, trials: u64) -> usize {
    let recovers = |&seed: &u64| {
        let case = thinned(Case::gaussian(n, d, seed), nonzeros);
        is_recovered(&case, &case.fit(&sparse("quadratic"), |z, _| z * z))
    };
    (0..trials).filter(recovers).count()
}

#[test]
fn few_rows_recover_it_where_the_plain_fit_fails() {
    assert_eq!([recoveries(120, 300, 4, 4), recoveries(180, 200, 60, 3)], [4, 3]);
    let case = thinned(Case::gaussian(120, 300, 0), 4);
    assert_eq!(case.fit(&link("quadratic"), |z, _| z * z).verdict, Verdict::Failed);
}

#[test]
#[ignore = "takes a minute"]
fn a_thousand_columns_need_400_rows_for_8_entries_and_850_for_300() {
    let (few, many) = (recoveries(400, 1000, 8, 20), recoveries(850, 1000, 300, 10));
    println!("8 of 1000 from 400 rows: {few} of 20; 300 of 1000 from 850 rows: {many} of 10");
    assert!(few >= 19 && many >= 9);
}

#[test]
fn other_links_designs_and_units_are_recovered() {
    let drawn = || thinned(Case::gaussian(150, 200, 1), 6);
    for (name, case) in [
        ("±1", drawn().signs()),
        ("0/1", drawn().masks()),
        ("units", drawn().column_scales(1e6)),
    ] {
        let fit = case.fit(&sparse("quadratic"), |z, _| 1e4 * z * z);
        let scaled: Vec<f64> = case.theta.iter().map(|entry| 100.0 * entry).collect();
        let error = error_sq(&fit.theta, &scaled, true) / dot(&scaled, &scaled);
        assert!(fit.verdict == Verdict::Recovered && error < 1e-12, "{name}: {fit:?}");
    }
    let case = drawn();
    assert!(is_recovered(&case, &case.fit(&sparse("abs"), |z, _| z.abs())));
    assert!(is_recovered(
        &case,
        &case.fit(&sparse("hard:3"), |z, _| (z * z).min(3.0))
    ));
    assert!(is_recovered(&case, &case.fit(&sparse("linear"), |z, _| z + 5.0)));
    let open = Estimator::default().with_penalty(Penalty::Sparse);
    assert!(is_recovered(&case, &case.fit(&open, |z, _| z * z)));
}

#[test]
fn noise_gives_an_approximate_theta_and_unrelated_labels_fail() {
    let case = thinned(Case::gaussian(200, 250, 2), 5);
    let fit = case.fit(&sparse("quadratic"), |z, noise| z * z + 0.1 * noise);
    assert!(
        fit.verdict == Verdict::Approximate && error_sq(&fit.theta, &case.theta, true) < 0.01,
        "{fit:?}"
    );
    assert!(fit.effective_columns.unwrap() <= 8.0 && fit.p_values.is_none());

    for seed in 0..6 {
        let case = Case::gaussian(40, 60, seed);
        assert_eq!(
            case.fit(&sparse("quadratic"), |_, noise| noise * noise).verdict,
            Verdict::Failed
        );
        assert_eq!(case.fit(&sparse("linear"), |_, noise| noise).verdict, Verdict::Failed);
    }
}

/// A small X of a kind under which sparse θ often share their labels.
fn hard_case(seed: u64) -> Case {
    let mut stream = Stream::new("hard sparse case", &[seed]);
    let (n, d, nonzeros) = (6 + stream.index(30), 8 + 2 * stream.index(3), 1 + stream.index(4));
    let mut case = Case::gaussian(n, d, seed);
    let (plain, flips) = (
        case.rows.clone(),
        Vec::from_iter((0..n).map(|_| stream.normal().signum())),
    );

    case = match seed % 10 {
        0 => case,
        1 => case.signs(),
        2 => case.masks(),
        3 => case.map(|row, column, _| f64::from(1 - 2 * ((row & column).count_ones() % 2) as i32)),
        4 => case.map(|row, column, _| plain[row][column % (d - 3)]),
        5 => case.map(|row, column, _| plain[row][column / 2] * if column % 2 == 0 { 1.0 } else { flips[row] }),
        6 => case.map(|row, column, _| f64::from((plain[row][column / 2] > 0.0) == (column % 2 == 0))),
        7 => case.map(|row, column, own| {
            if column % 3 == 2 {
                plain[row][column - 1] + plain[row][column - 2]
            } else {
                own
            }
        }),
        8 => case.map(|_, _, own| if own.abs() > 1.1 { own.signum() } else { 0.0 }),
        _ => case.map(|_, _, own| own.round()),
    };
    case = thinned(case, nonzeros);
    let whole = |entry: &f64| match seed / 10 % 3 {
        _ if *entry == 0.0 => 0.0,
        0 => *entry,
        1 => 1.0,
        _ => (3.0 * entry.abs()).ceil().copysign(*entry),
    };
    case.theta = case.theta.iter().map(whole).collect();
    case
}

/// Every θ on the columns of `support` whose |z| are the `sizes`, up to sign; none if those columns are dependent.
fn solutions_on(support: &[usize], rows: &[Vec<f64>], sizes: &[f64]) -> Vec<Vec<f64>> {
    // Each pivot row is kept with the combination of the first rows that it is, and is 1 in its own column alone.
    let k = support.len();
    let (mut pivots, mut firsts): (Vec<(usize, Vec<f64>)>, Vec<f64>) = (Vec::new(), Vec::new());
    for (row, &size) in rows.iter().zip(sizes) {
        if pivots.len() == k {
            break;
        }
        let mut entries: Vec<f64> = support.iter().map(|&column| row[column]).collect();
        entries.extend((0..k).map(|place| f64::from(place == pivots.len())));
        pivots
            .iter()
            .for_each(|(at, pivot)| axpy(-entries[*at], pivot, &mut entries));
        let Some(at) = (0..k).find(|&at| entries[at].abs() > 1e-9) else {
            continue;
        };
        let pivot: Vec<f64> = entries.iter().map(|entry| entry / entries[at]).collect();
        pivots.iter_mut().for_each(|(_, other)| axpy(-other[at], &pivot, other));
        pivots.push((at, pivot));
        firsts.push(size);
    }

    let solution = |signs: usize| {
        let z: Vec<f64> = (0..k)
            .map(|place| firsts[place] * if signs >> place & 1 == 1 { -1.0 } else { 1.0 })
            .collect();
        let mut theta = vec![0.0; rows[0].len()];
        pivots
            .iter()
            .for_each(|(at, pivot)| theta[support[*at]] = dot(&pivot[k..], &z));
        theta
    };
    let fits = |theta: &Vec<f64>| {
        rows.iter()
            .zip(sizes)
            .all(|(row, size)| (dot(row, theta).abs() - size).abs() < 1e-8)
    };
    let patterns = if pivots.len() == k { 1 << k } else { 0 };
    (0..patterns).map(solution).filter(fits).collect()
}

/// Of these many cases: those with a rival to the exact θ that was found, those `recovered`, and the seeds of any that are both.
fn judged(cases: u64) -> (usize, usize, Vec<u64>) {
    let judge = |seed: u64| {
        let case = hard_case(seed);
        let (fit, sizes) = (
            case.fit(&sparse("quadratic"), |z, _| z * z),
            case.labels(|z, _| z.abs()),
        );
        let (d, nonzeros) = (case.theta.len(), fit.effective_columns.unwrap() as u32);

        let subsets = (1..1_usize << d).filter(|subset| fit.stop == "exact" && subset.count_ones() <= nonzeros);
        let supports = subsets.map(|subset| Vec::from_iter((0..d).filter(|column| subset >> column & 1 == 1)));
        let mut solutions = supports.flat_map(|support| solutions_on(&support, &case.rows, &sizes));
        let has_rival = solutions.any(|other| error_sq(&other, &fit.theta, true) > 1e-10);
        (seed, has_rival, fit.verdict == Verdict::Recovered)
    };
    let all: Vec<_> = (0..cases).into_par_iter().map(judge).collect();
    let false_ones = all
        .iter()
        .filter(|(_, has_rival, is_recovered)| *has_rival && *is_recovered);
    (
        all.iter().filter(|case| case.1).count(),
        all.iter().filter(|case| case.2).count(),
        false_ones.map(|case| case.0).collect(),
    )
}

#[test]
fn no_theta_with_a_rival_is_recovered() {
    let (rivalled, recovered, false_ones) = judged(150);
    assert!(
        rivalled > 30 && recovered > 15 && false_ones.is_empty(),
        "{rivalled} {recovered} {false_ones:?}"
    );
}

#[test]
#[ignore = "takes a minute"]
fn none_is_in_3000_hard_cases() {
    let (rivalled, recovered, false_ones) = judged(3000);
    println!("3000 hard sparse cases: an exact fit has a rival in {rivalled}, and {recovered} are recovered");
    assert!(false_ones.is_empty(), "{false_ones:?}");
}
