//! Counts are the rows written out, copies tell nothing new, and weights of 1 are none.

use sindex_fit::{Family, Fit};
use sindex_model::Stream;

use super::models::{Table, check_every_model};
use crate::common::{Case, bernoulli, link, logistic};

fn are_same(one: &Fit, other: &Fit) -> Result<(), String> {
    let summary = |fit: &Fit| {
        (
            fit.theta.clone(),
            fit.standard_errors.clone(),
            fit.verdict,
            fit.held_out_r_squared,
        )
    };
    if summary(one) == summary(other) {
        Ok(())
    } else {
        Err(format!("{:?} is not {:?}", summary(one), summary(other)))
    }
}

fn written_out(table: &Table, counts: &[f64]) -> Table {
    let rows: Vec<usize> = (0..counts.len())
        .flat_map(|row| vec![row; counts[row] as usize])
        .collect();
    table.picked(&rows)
}

/// Each x comes three times.
fn replicated(n: usize, d: usize, seed: u64) -> Case {
    let case = Case::gaussian(n, d, seed);
    case.clone().map(|row, column, _| case.rows[row / 3][column])
}

#[test]
fn counts_are_the_rows_written_out() {
    check_every_model(2, |model, seed| {
        let case = if seed == 0 {
            Case::gaussian(60, 3, 0)
        } else {
            replicated(60, 3, 0)
        };
        let table = model.table_on(&case);
        let mut stream = Stream::new("counts", &[seed]);
        let counts: Vec<f64> = (0..60).map(|_| stream.index(4) as f64).collect();

        let long = written_out(&table, &counts).fit(&model.estimator);
        are_same(
            &Table {
                counts: Some(counts),
                ..table
            }
            .fit(&model.estimator),
            &long,
        )
    });
}

#[test]
fn weights_of_one_are_none_and_so_are_copies_of_every_row() {
    check_every_model(1, |model, seed| {
        let table = model.table_on(&Case::gaussian(60, 3, seed));
        let plain = table.fit(&model.estimator);
        are_same(&written_out(&table, &[3.0; 60]).fit(&model.estimator), &plain)?;
        are_same(
            &Table {
                weights: Some(vec![1.0; 60]),
                ..table
            }
            .fit(&model.estimator),
            &plain,
        )
    });
}

/// Both outcomes at each of the doses, with their counts.
fn frequencies(doses: &[f64], trials: usize) -> (Table, Vec<f64>) {
    let mut stream = Stream::new("frequencies", &[]);
    let (mut table, mut counts) = (Table::default(), Vec::new());
    for &dose in doses {
        let successes: f64 = (0..trials).map(|_| bernoulli(logistic(dose), &mut stream)).sum();
        table.rows.extend([vec![dose], vec![dose]]);
        table.labels.extend([0.0, 1.0]);
        counts.extend([trials as f64 - successes, successes]);
    }
    (table, counts)
}

#[test]
fn weights_of_outcomes_are_counts() {
    let (table, counts) = frequencies(&[-2.0, -1.0, 0.0, 0.5, 1.0], 50);
    for spelling in ["logistic", "auto"] {
        let estimator = link(spelling).with_family(Family::Binomial);
        let weighted = Table {
            weights: Some(counts.clone()),
            ..table.clone()
        };
        are_same(&weighted.fit(&estimator), &written_out(&table, &counts).fit(&estimator)).unwrap();
    }
}

#[test]
fn a_two_by_two_table_has_woolfs_error() {
    let (table, counts) = frequencies(&[0.0, 1.0], 1000);
    let error = counts.iter().map(|count| count.recip()).sum::<f64>().sqrt();
    let log_odds_ratio = (counts[3] * counts[0] / counts[2] / counts[1]).ln();

    let fit = Table {
        counts: Some(counts),
        ..table
    }
    .fit(&link("logistic").with_family(Family::Binomial));
    assert!((fit.theta[0] - log_odds_ratio).abs() < 1e-9 && (fit.standard_errors.unwrap()[0] - error).abs() < 1e-9);
}

#[test]
fn replicates_have_the_sandwich_of_rows_that_barely_differ() {
    // Rounded labels repeat, so rows are pooled. A jitter that changes no digit keeps them apart.
    let case = Case::gaussian(400, 2, 0).map(|_, _, value| value.round().clamp(-1.0, 1.0));
    let table = Table::new(&case, case.labels(|z, noise| (z + noise * (1.0 + 0.4 * z)).round()));
    let mut apart = table.clone();
    apart
        .rows
        .iter_mut()
        .enumerate()
        .for_each(|(row, x)| x[0] += 1e-13 * row as f64);

    let (pooled, apart) = (table.fit(&link("linear")), apart.fit(&link("linear")));
    let numbers = |fit: Fit| [fit.theta, fit.standard_errors.unwrap(), vec![fit.noise.unwrap()]].concat();
    assert!(
        numbers(pooled)
            .iter()
            .zip(numbers(apart))
            .all(|(one, other)| (one / other - 1.0).abs() < 1e-7)
    );
}

#[test]
fn every_copy_of_an_outlier_is_listed() {
    let case = Case::gaussian(50, 2, 0);
    let mut table = Table::new(&case, case.labels(|z, noise| z + 0.1 * noise));
    table.labels[4] = 99.0;
    let fit = written_out(&table, &[2.0; 50]).fit(&link("linear").with_robust(true));
    assert_eq!(fit.outliers, [9, 10]);
}
