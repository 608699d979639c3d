//! `recovered` is said only of a θ that is unique, on the designs that tables really have.

use crate::common::{Case, link, square};
use rayon::prelude::*;
use sindex_fit::{Fit, StopReason, Verdict};
use sindex_model::error_sq;
use sindex_model::vector::dot;

/// A constant, dummies for all of `groups` but the first, and `dense` more columns.
fn grouped(groups: usize, dense: usize, rows_in_each: usize, seed: u64) -> Case {
    Case::gaussian(groups * rows_in_each, groups + dense, seed).map(|row, column, value| match column {
        0 => 1.0,
        _ if column < groups => f64::from(row % groups == column),
        _ => value,
    })
}

fn zero_from(mut case: Case, column: usize) -> Case {
    case.theta[column..].fill(0.0);
    case
}

/// Each column less the next, with the same z.
fn differenced(mut case: Case) -> Case {
    for row in &mut case.rows {
        (1..row.len()).for_each(|column| row[column - 1] -= row[column]);
    }
    (1..case.theta.len()).for_each(|column| case.theta[column] += case.theta[column - 1]);
    case
}

fn whole_theta(mut case: Case, largest: usize) -> Case {
    let stream = &mut case.stream;
    case.theta
        .iter_mut()
        .for_each(|entry| *entry = stream.index(2 * largest + 1) as f64 - largest as f64);
    case
}

/// Rows that each take the difference of two entries: a ring through all and the origin, and `chords` more.
fn graph(d: usize, chords: usize, seed: u64) -> Case {
    let mut case = Case::gaussian(d + 1 + chords, d, seed);
    for (index, row) in case.rows.iter_mut().enumerate() {
        let from = if index <= d { index } else { case.stream.index(d + 1) };
        let to = (from + 1 + if index <= d { 0 } else { case.stream.index(d) }) % (d + 1);
        for (column, entry) in row.iter_mut().enumerate() {
            *entry = f64::from(column == from) - f64::from(column == to);
        }
    }
    case
}

fn assert_second_solution(case: &Case, fit: &Fit) {
    assert!(
        fit.verdict == Verdict::Failed && fit.reason.contains("may not be unique"),
        "{fit:?}"
    );
    let second = &fit.second_solution.as_ref().unwrap_or_else(|| panic!("{fit:?}")).theta;

    assert!(error_sq(second, &fit.theta, true) > 1e-8);
    for (row, label) in case.rows.iter().zip(case.labels(square)) {
        assert!((dot(row, second).powi(2) - label).abs() < 1e-8);
    }
}

#[test]
fn a_second_solution_is_shown_in_any_basis() {
    // Two sets of 30 dense columns, and 10 that all rows share.
    let joined = |seed| {
        let is_seen = |row: usize, column: usize| column >= 60 || row % 2 == column % 2;
        zero_from(Case::gaussian(600, 70, seed), 60)
            .map(|row, column, value| if is_seen(row, column) { value } else { 0.0 })
    };
    for seed in 0..3 {
        let many_groups = zero_from(grouped(30, 2, 10, seed), 30);
        let many_dense = zero_from(grouped(2, 40, 100, seed), 2);
        for case in [
            many_groups.clone(),
            differenced(many_groups.clone()),
            many_groups.rotated(),
            many_dense.clone(),
            differenced(many_dense.clone()),
            many_dense.rotated(),
            zero_from(grouped(3, 1, 1000, seed), 3),
            joined(seed),
            differenced(joined(seed)),
        ] {
            assert_second_solution(&case, &case.fit(&link("quadratic"), square));
        }
    }
}

#[test]
fn the_same_designs_are_recovered_where_theta_is_unique() {
    for seed in 0..3 {
        for case in [
            grouped(30, 2, 10, seed),
            grouped(3, 1, 1000, seed),
            differenced(grouped(30, 2, 10, seed)),
            zero_from(grouped(30, 5, 10, seed), 32),
            zero_from(grouped(2, 40, 100, seed), 3),
            whole_theta(Case::gaussian(90, 40, seed).signs(), 5),
            zero_from(Case::gaussian(100, 40, seed), 5).rotated(),
        ] {
            let fit = case.fit(&link("quadratic"), square);
            assert!(
                fit.verdict == Verdict::Recovered && case.error(&fit.theta) < 1e-9,
                "{fit:?}"
            );
        }
    }
}

/// The number of ways to sign the edges of a [`graph`]'s ring that give all its labels, up to −θ.
fn solutions_of_graph(case: &Case) -> usize {
    fn count(case: &Case, sizes: &[f64], theta: &mut Vec<f64>) -> usize {
        let known = theta.len();
        let is_known = |row: &&Vec<f64>| row[known..].iter().all(|&entry| entry == 0.0);
        let mut checks = case.rows.iter().zip(sizes).filter(|(row, _)| is_known(row));
        if checks.any(|(row, size)| dot(&row[..known], theta).abs() != *size) {
            return 0;
        }
        if known == case.theta.len() {
            return 1;
        }

        let (last, size) = theta
            .last()
            .map_or((0.0, sizes[case.theta.len()]), |&last| (last, sizes[known - 1]));
        let steps = if size == 0.0 { vec![0.0] } else { vec![size, -size] };
        let extend = |step: f64| {
            theta.push(last + step);
            let found = count(case, sizes, theta);
            theta.pop();
            found
        };
        steps.into_iter().map(extend).sum()
    }
    count(case, &case.labels(|z, _| z.abs()), &mut Vec::new()) / 2
}

#[test]
fn whole_numbers_on_sparse_differences_agree_with_a_count_of_all_solutions() {
    let outcome = |seed: u64| {
        let case = whole_theta(graph(22, 30 + (seed % 40) as usize, seed), 3);
        let fit = case.fit(&link("quadratic").with_restarts(12), square);
        (fit.stop_reason() == StopReason::Exact)
            .then(|| (fit.verdict == Verdict::Recovered, solutions_of_graph(&case) == 1))
    };
    let outcomes: Vec<(bool, bool)> = (0..150).into_par_iter().filter_map(outcome).collect();

    let unique = outcomes.iter().filter(|(_, is_unique)| *is_unique).count();
    println!("{unique} of {} exact fits are unique", outcomes.len());
    assert!(
        outcomes
            .iter()
            .all(|(is_recovered, is_unique)| is_recovered == is_unique),
        "{outcomes:?}"
    );
    assert!(unique >= 10 && outcomes.len() - unique >= 10);
}

#[test]
fn an_offset_can_hide_a_second_solution() {
    // (a·x + b/x)² is (a·x − b/x)² + 4ab.
    let mut case = Case::gaussian(60, 2, 0);
    case.rows
        .iter_mut()
        .for_each(|row| *row = vec![(row[0] / 2.0).exp(), (-row[0] / 2.0).exp()]);

    assert_eq!(case.fit(&link("quadratic"), square).verdict, Verdict::Recovered);
    let fit = case.fit(&link("quadratic").with_offset(true), square);
    assert!(
        fit.verdict == Verdict::Failed && fit.reason.contains("another offset"),
        "{fit:?}"
    );
}

#[test]
fn one_clipped_row_shows_no_level_and_two_do() {
    let case = Case::gaussian(200, 5, 0);
    let mut squares = case.labels(square);
    squares.sort_by(|a, b| b.total_cmp(a));

    let clipping = |rows: usize| {
        let level = 0.9 * squares[rows] + 0.1 * squares[rows - 1];
        case.fit(&link("hard:auto"), |z, _| (z * z).min(level))
    };
    let (one, two) = (clipping(1), clipping(2));
    assert_eq!(
        (one.verdict, one.level, one.outliers.len()),
        (Verdict::Approximate, None, 1),
        "{one:?}"
    );
    assert!(two.verdict == Verdict::Recovered && two.level.is_some(), "{two:?}");
}
