//! A held-out row is really unseen, and errors allow for rows that share their noise.

use rayon::prelude::*;
use sindex_fit::{Estimator, Family, Verdict};

use super::models::{Table, check_every_model};
use crate::common::{Case, bernoulli, link, logistic, poisson};

const VISITS: usize = 5;

/// Subjects whose x varies by `wobble` between their visits.
fn visits(subjects: usize, d: usize, wobble: f64, seed: u64) -> Case {
    let own = Case::gaussian(subjects, d, seed);
    Case::gaussian(subjects * VISITS, d, seed).map(|row, column, value| own.rows[row / VISITS][column] + wobble * value)
}

fn with_subjects(table: Table) -> Table {
    let groups = Some((0..table.labels.len()).map(|row| row / VISITS).collect());
    Table { groups, ..table }
}

#[test]
fn labels_that_follow_the_subject_and_not_x_fail() {
    check_every_model(2, |model, seed| {
        // The labels are those of other subjects.
        let labels = model.table_on(&visits(16, 4, 0.05, 100 + seed)).labels;
        let table = match seed {
            0 => Table::new(&visits(16, 4, 0.0, seed), labels),
            _ => with_subjects(Table::new(&visits(16, 4, 0.05, seed), labels)),
        };
        let fit = table.fit(&model.estimator);
        if fit.verdict == Verdict::Failed {
            Ok(())
        } else {
            Err(fit.reason)
        }
    });
}

#[test]
fn intervals_cover_where_subjects_share_their_noise() {
    for (spelling, is_told) in [("linear", true), ("linear", false), ("auto", true)] {
        let hits = |seed: u64| {
            let case = visits(40, 2, if is_told { 0.3 } else { 0.0 }, seed).with_theta(&[2.0, 0.0]);
            let of_subjects = visits(40, 1, 0.3, 1000 + seed).rows;
            let labels = case
                .labels(|z, _| z)
                .into_iter()
                .zip(of_subjects)
                .map(|(z, noise)| z + noise[0]);
            let table = Table::new(&case, labels.collect());

            let fit = if is_told { with_subjects(table) } else { table }.fit(&link(spelling));
            assert_eq!(fit.verdict, Verdict::Approximate);
            usize::from(fit.p_values.unwrap()[1] > 0.05)
        };
        // Rows that were taken as independent would give about 65.
        let covered: usize = (0..100).into_par_iter().map(hits).sum();
        assert!((89..=99).contains(&covered), "{spelling} {is_told}: {covered}");
    }
}

#[test]
fn a_designed_experiment_passes_only_if_it_has_an_effect() {
    let doses = |levels: usize| {
        Case::gaussian(120, 1, levels as u64).map(move |row, _, _| (row % levels) as f64 / (levels - 1) as f64)
    };
    let factorial = |d: usize| Case::gaussian(160, d, 0).map(|row, column, _| f64::from(row >> column & 1 == 1));
    let one_way = Case::gaussian(240, 11, 0).map(|row, column, _| f64::from(row % 12 == column));

    for case in [
        doses(2),
        doses(3),
        doses(5),
        doses(12),
        factorial(2),
        factorial(4),
        one_way,
    ] {
        for (effect, verdict) in [(3.0, Verdict::Approximate), (0.0, Verdict::Failed)] {
            let of = |estimator: Estimator, family: Family| {
                let labels = case.drawn_labels(|z, _, stream| match family {
                    Family::Poisson => poisson((1.0 + effect * z / 3.0).exp(), stream),
                    Family::Binomial => bernoulli(logistic(effect * z), stream),
                    _ => 5.0 + effect * z + stream.normal(),
                });
                Table::new(&case, labels).fit(&estimator.with_family(family))
            };
            for fit in [
                of(link("linear"), Family::Gaussian),
                of(link("auto"), Family::Gaussian),
                of(Estimator::default(), Family::Gaussian),
                of(link("exp"), Family::Poisson),
                of(link("logistic"), Family::Binomial),
            ] {
                assert_eq!(
                    fit.verdict, verdict,
                    "{} columns, {} {}: {fit:?}",
                    fit.d, fit.link, fit.family
                );
            }
        }
    }
}

#[test]
fn subjects_who_all_get_the_same_doses_can_be_held_out() {
    let case = Case::gaussian(100, 1, 0).map(|row, _, _| (row % VISITS) as f64);
    let table = with_subjects(Table::new(&case, case.labels(|z, noise| z + noise)));
    assert_eq!(table.fit(&link("linear")).verdict, Verdict::Approximate);

    let one_group = Table {
        groups: Some(vec![7; 100]),
        ..table
    }
    .fit(&link("linear"));
    assert!(one_group.verdict == Verdict::Failed && one_group.reason.contains("one group"));
}

#[test]
fn a_few_rows_pass_if_they_are_predicted_closely() {
    let factorial = Case::gaussian(20, 2, 0).map(|row, column, _| f64::from(row >> column & 1 == 1));
    let five = Case::gaussian(5, 1, 0).map(|row, _, _| row as f64);
    for (case, noise) in [(factorial, 0.0), (five, 0.05)] {
        for estimator in [link("linear"), Estimator::default()] {
            let fit = case.fit(&estimator, |z, unit| 7.0 + z + noise * unit);
            assert_eq!(fit.verdict, Verdict::Approximate, "{fit:?}");
        }
    }
}
