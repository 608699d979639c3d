//! A verdict never claims more than the data supports.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::common::{Case, link, square};
use rayon::prelude::*;
use sindex_fit::{Estimator, FitError, Penalty, Samples, Solver, StopReason, Verdict};
use sindex_links::{Link, Quadratic};
use sindex_model::Matrix;

fn lone_row(case: Case) -> Case {
    case.map(|row, column, value| if column == 0 && row != 2 { 0.0 } else { value })
}

fn two_groups(case: Case) -> Case {
    case.map(|row, column, value| if row % 2 == column % 2 { value } else { 0.0 })
}

fn each_row_thrice(mut case: Case) -> Case {
    let multiples = |row: &Vec<f64>| [1.0, -1.0, 2.5].map(|factor| row.iter().map(|value| factor * value).collect());
    case.rows = case.rows.iter().flat_map(multiples).collect();
    case
}

/// Two groups of columns that share only column 0, where θ is zero.
fn joined_by_a_zero(mut case: Case) -> Case {
    case.theta[0] = 0.0;
    case.map(|row, column, value| {
        if column == 0 || row % 2 == column % 2 {
            value
        } else {
            0.0
        }
    })
}

fn repeated_column(mut case: Case) -> Case {
    case.rows.iter_mut().for_each(|row| row[1] = 3.0 * row[0]);
    case
}

fn sparse_theta(mut case: Case, entries: usize) -> Case {
    case.theta[entries..].fill(0.0);
    case
}

fn one_or_two_first(row: usize, column: usize, value: f64) -> f64 {
    if column == 0 {
        (1 + row % 2) as f64 * value.signum()
    } else {
        value
    }
}

fn whole_theta(mut case: Case) -> Case {
    case.theta = case.theta.iter().map(|entry| entry.signum()).collect();
    case
}

#[test]
fn each_obstacle_is_named() {
    let ample = |d| Case::gaussian(12 * d, d, 0);
    let cases = [
        (Case::gaussian(5, 8, 0), "too few"),
        (Case::gaussian(5, 4, 0), "accident"),
        (each_row_thrice(Case::gaussian(5, 4, 0)), "5 distinct"),
        (repeated_column(ample(8)), "rank 7"),
        (repeated_column(Case::gaussian(1200, 300, 0)).rotated(), "rank 299"),
        (two_groups(Case::gaussian(2400, 300, 0)).rotated(), "not connected"),
        (
            ample(8).map(|_, column, value| if column == 3 { 0.0 } else { value }),
            "column 4 is zero",
        ),
        (lone_row(ample(30)), "row 3 has leverage 1"),
        (lone_row(ample(30)).rotated(), "row 3 has leverage 1"),
        (each_row_thrice(lone_row(ample(30))), "not connected"),
        (two_groups(ample(30)), "not connected"),
        (two_groups(ample(30)).rotated(), "not connected"),
        (joined_by_a_zero(ample(30)), "where θ is zero"),
        (joined_by_a_zero(ample(12)).rotated(), "another θ"),
        (sparse_theta(ample(30).signs(), 1), "all equal"),
        (sparse_theta(ample(30).signs(), 2), "where θ is zero"),
        (sparse_theta(ample(30).map(one_or_two_first), 1), "two values"),
    ];
    for (case, cause) in cases {
        let fit = case.fit(&link("quadratic"), square);
        assert!(
            fit.verdict == Verdict::Failed && fit.reason.contains(cause),
            "{cause}: {fit:?}"
        );
    }
}

#[test]
fn sparse_rows_that_do_determine_theta_are_accepted() {
    let banded = Case::gaussian(360, 12, 0).map(|row, column, value| if (row + column) % 12 < 4 { value } else { 0.0 });
    let mut with_zero_rows = Case::gaussian(100, 10, 0);
    with_zero_rows.rows[..5].iter_mut().for_each(|row| row.fill(0.0));
    for case in [
        banded,
        with_zero_rows,
        sparse_theta(Case::gaussian(100, 30, 0), 1),
        Case::gaussian(6, 1, 0),
    ] {
        assert_eq!(case.fit(&link("quadratic"), square).verdict, Verdict::Recovered);
    }
}

#[test]
fn no_hard_case_is_falsely_recovered() {
    struct Outcome {
        seed: u64,
        is_exact: bool,
        is_recovered: bool,
        is_wrong: bool,
    }

    let outcome = |seed: u64| {
        let kind = seed % 15;
        let d = 3 + (seed / 15 % 24) as usize;
        let rows = |n: usize| Case::gaussian(n, d, seed);
        let case = match kind {
            0 => rows(d + 1),
            1 => rows(d + 2 + d / 6),
            2 => lone_row(rows(4 * d)),
            3 => each_row_thrice(lone_row(rows(3 * d))).rotated(),
            4 => two_groups(rows(6 * d)),
            5 => two_groups(rows(6 * d)).column_scales(1e3).rotated(),
            6 => repeated_column(rows(4 * d)),
            7 => each_row_thrice(rows(d + 1)),
            8 => joined_by_a_zero(rows(6 * d)),
            9 => sparse_theta(rows(4 * d).signs(), 1 + (seed % 2) as usize),
            10 => whole_theta(rows(d + 4).signs()),
            11 => whole_theta(rows(2 * d).map(|_, _, value| f64::from(value > 1.0))),
            12 => rows(3 * d).map(|_, _, value| if value.abs() > 1.6 { value } else { 0.0 }),
            _ => rows(3 * d),
        };
        let fit = match kind {
            13 => case.fit(&link("hard:0.25").with_restarts(8), |z, _| (z * z).min(0.25)),
            14 => case.fit(&link("quadratic").with_restarts(4), |z, noise| z * z + 3e-7 * noise),
            _ => case.fit(&link("quadratic").with_restarts(8), square),
        };
        Outcome {
            seed,
            is_exact: fit.stop_reason() == StopReason::Exact,
            is_recovered: fit.verdict == Verdict::Recovered,
            is_wrong: case.error(&fit.theta) >= 1e-6,
        }
    };
    let outcomes: Vec<Outcome> = (0..1500).into_par_iter().map(outcome).collect();

    let wrong = || outcomes.iter().filter(|fit| fit.is_wrong);
    let false_seeds: Vec<u64> = wrong().filter(|fit| fit.is_recovered).map(|fit| fit.seed).collect();
    let traps = wrong().filter(|fit| fit.is_exact).count();
    let recovered = outcomes.iter().filter(|fit| fit.is_recovered).count();
    println!("{traps} exact fits were wrong; {recovered} were called recovered");
    assert!(false_seeds.is_empty(), "falsely recovered: {false_seeds:?}");
    assert!(traps > 300 && recovered > 100);
}

#[test]
fn labels_that_ignore_x_fail() {
    let passes = |&seed: &u64| {
        let (n, d) = [(200, 3), (40, 5), (32, 20), (120, 20)][seed as usize % 4];
        let has_gains = seed % 8 >= 4;
        let mut case = Case::gaussian(n, d, seed);
        if has_gains {
            case = case.log_normal_gains();
        }

        let mut labels = case.labels(|_, noise| noise * noise);
        if has_gains {
            // A strong row has a large label here too, as it would under any θ.
            for (label, row) in labels.iter_mut().zip(&case.rows) {
                *label *= row.iter().map(|x| x * x).sum::<f64>();
            }
        }

        let fit = link("quadratic").with_restarts(6).fit(&case.x(), &labels).unwrap();
        fit.verdict != Verdict::Failed
    };
    let passed = (0..200).into_par_iter().filter(passes).count();
    println!("{passed} of 200 passed");
    assert!(passed <= 2);
}

#[test]
fn the_condition_number_is_that_of_the_design() {
    // A Gaussian design's singular values span (1 ± 1/√δ).
    let gaussian = Case::gaussian(1200, 300, 0)
        .column_scales(1e6)
        .fit(&link("quadratic"), square);
    assert!((gaussian.condition.unwrap() - 3.0).abs() < 0.15);
    let correlated = Case::gaussian(2000, 40, 0)
        .column_scales(1e4)
        .rotated()
        .fit(&link("quadratic"), square);
    assert!((5e3..2e4).contains(&correlated.condition.unwrap()));
}

#[test]
fn degenerate_input_gets_a_verdict_or_an_error() {
    let values = [0.0, 1.0, -1.0, 1e-200, 1e99];
    let check = |spelling: &str| {
        let parsed = link(spelling);
        for (n, d) in [(1, 1), (2, 1), (1, 3), (7, 2)] {
            for (x, y) in values.iter().flat_map(|&x| values.map(|y| (x, y))) {
                let case = Case::gaussian(n, d, 0).map(|_, _, value| value * x);
                let labels = case.labels(|_, noise| noise * y);
                for &solver in Solver::ALL {
                    let estimator = parsed
                        .clone()
                        .with_solver(solver)
                        .with_offset(solver == Solver::Auto && n > 2);
                    let fit = estimator.with_restarts(3).fit(&case.x(), &labels);
                    let context = format!("{spelling}, {solver}, {n} × {d}, X of size {x:e}, y of size {y:e}: {fit:?}");
                    match fit {
                        Ok(fit) => {
                            assert_ne!(fit.verdict, Verdict::Recovered, "{context}");
                            assert!(!fit.theta.iter().any(|entry| entry.is_nan()), "{context}");
                        }
                        Err(error) => assert!(matches!(error, FitError::Unsuited { .. }), "{context}"),
                    }
                }
            }
        }
    };
    ["quadratic", "abs", "hard:auto", "smooth:1", "relu", "hermite:3"]
        .into_par_iter()
        .for_each(check);
}

#[test]
fn a_bad_value_is_refused_with_its_row() {
    let x = Matrix::from_f64(3, 1, vec![1.0, f64::NAN, 2.0]).unwrap();
    let refusal = |labels: &[f64]| link("abs").fit(&x, labels).unwrap_err();
    assert!(refusal(&[1.0; 3]).to_string().contains("X holds NaN in row 2"));
    assert!(
        refusal(&[1.0, 1.0, f64::INFINITY])
            .to_string()
            .contains("y holds inf in row 3")
    );
    assert!(matches!(refusal(&[1.0; 2]), FitError::Model(_)));
}

#[test]
fn a_link_that_answers_too_few_rows_gives_an_error() {
    struct Forgetful;

    impl Link for Forgetful {
        fn at(&self, z: f64) -> [f64; 3] {
            Quadratic.at(z)
        }

        fn at_each(&self, z: &[f64]) -> Vec<[f64; 3]> {
            Quadratic.at_each(&z[1..])
        }

        fn is_costly_to_call(&self) -> bool {
            true
        }
    }

    let case = Case::gaussian(50, 3, 0);
    let fit = Estimator::new(Arc::new(Forgetful)).fit(&case.x(), &case.labels(square));
    assert!(matches!(fit, Err(FitError::Spectral(_))), "{fit:?}");
}

#[test]
fn an_observer_cancels_every_solver_by_asking_once() {
    let case = Case::gaussian(50, 10, 0);
    for &solver in Solver::ALL {
        // The first call comes while X is factored, and the second from the solver.
        for last_call in [0, 1] {
            let calls = AtomicUsize::new(0);
            let observer = |_: f64| {
                if calls.fetch_add(1, Ordering::Relaxed) == last_call {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            };
            let estimator = link("quadratic").with_solver(solver).with_observer(&observer);
            let cancelled = estimator.fit(&case.x(), &case.labels(square));
            assert_eq!(cancelled.unwrap_err(), FitError::Cancelled, "{solver}");
        }
    }
}

#[test]
fn a_large_x_with_too_few_rows_fails_with_its_rank() {
    for spelling in ["quadratic", "hard:auto", "z"] {
        let label = |z: f64, _| if spelling == "z" { z } else { z * z };
        let fit = Case::gaussian(200, 600, 0).fit(&link(spelling).with_penalty(Penalty::None), label);
        assert!(
            fit.verdict == Verdict::Failed && fit.reason.contains("too few"),
            "{}",
            fit.reason
        );
        assert!(fit.rank == 200 && fit.theta.len() == 600 && fit.r_squared > Some(-1.0));
    }
    assert_eq!(
        each_row_thrice(Case::gaussian(50, 600, 0))
            .fit(&link("quadratic"), square)
            .rank,
        50
    );
}

#[test]
fn rough_fits_of_shuffled_labels_are_as_good_as_full_ones() {
    // X is large enough for single precision. Labels that ignore it are fitted in full, and stand for a shuffle.
    let (case, estimator) = (Case::gaussian(1200, 300, 0), link("quadratic").with_restarts(3));
    let noisy = case.fit(&estimator, |z, noise| z * z + 0.3 * noise);
    assert_eq!(noisy.verdict, Verdict::Approximate);

    let mut labels = case.labels(|z, noise| z * z + 0.3 * noise);
    let full = [1, 2, 3].map(|_| {
        labels.rotate_left(1);
        // Unequal weights keep the rows from being reweighted, which a shuffle's are not.
        let weights = [1.0, 1.000_001].repeat(600);
        let fit = estimator
            .fit_samples(Samples::new(&case.x(), &labels).with_weights(&weights))
            .unwrap();
        assert_eq!(fit.verdict, Verdict::Failed);
        fit.r_squared.unwrap()
    });
    let (rough, best) = (noisy.shuffled_r_squared.unwrap(), full.into_iter().fold(0.0, f64::max));
    assert!((rough - best).abs() < 0.04, "{rough} against {full:?}");
}

#[test]
fn labels_that_follow_only_the_lengths_of_two_columns_fail_unless_they_are_predicted_closely() {
    let passes = |&seed: &u64| {
        let case = Case::gaussian(30, 2, seed).log_normal_gains().log_normal_gains();
        let labels = case.drawn_labels(|_, x, stream| (x[0].hypot(x[1]) * stream.normal()).powi(2));
        let fit = link("quadratic").with_restarts(4).fit(&case.x(), &labels).unwrap();
        fit.verdict != Verdict::Failed && fit.held_out_r_squared < Some(0.9)
    };
    assert!((0..100).into_par_iter().filter(passes).count() <= 2);
}
