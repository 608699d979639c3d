//! A generalised linear model is the one that Newton's method finds.

use rayon::prelude::*;
use sindex_fit::{Family, Penalty, StopReason, Verdict};
use sindex_model::Stream;
use sindex_model::vector::{axpy, dot, norm};

use super::models::Table;
use crate::common::{Case, bernoulli, link, logistic, poisson};

#[derive(Clone, Copy, Debug)]
enum Regression {
    Linear,
    Counts,
    Rates,
    Outcomes,
    Shares,
    Growth,
}

impl Regression {
    const ALL: [Self; 6] = [
        Self::Linear,
        Self::Counts,
        Self::Rates,
        Self::Outcomes,
        Self::Shares,
        Self::Growth,
    ];

    fn model(self) -> (&'static str, Family) {
        match self {
            Self::Linear => ("linear", Family::Gaussian),
            Self::Growth => ("exp", Family::Gaussian),
            Self::Counts | Self::Rates => ("exp", Family::Poisson),
            Self::Outcomes | Self::Shares => ("logistic", Family::Binomial),
        }
    }

    /// The mean, its slope and the variance.
    fn at(self, eta: f64) -> [f64; 3] {
        let slope = logistic(eta) * logistic(-eta);
        match self {
            Self::Linear => [eta, 1.0, 1.0],
            Self::Growth => [eta.exp(), eta.exp(), 1.0],
            Self::Counts | Self::Rates => [eta.exp(); 3],
            Self::Outcomes | Self::Shares => [logistic(eta), slope, slope],
        }
    }

    fn intercept(self, stream: &mut Stream) -> f64 {
        let (low, high) = match self {
            Self::Linear => (-1e6, 1e6),
            Self::Counts => (0.0, 14.0),
            Self::Rates => (-16.0, 0.0),
            Self::Outcomes => (-0.5, 0.5),
            Self::Shares => (-3.0, 3.0),
            Self::Growth => (-18.0, 18.0),
        };
        low + (high - low) * stream.uniform()
    }

    /// A label and its weight.
    fn draw(self, eta: f64, intercept: f64, stream: &mut Stream) -> (f64, f64) {
        let count = |mean: f64, stream: &mut Stream| {
            if mean < 100.0 {
                poisson(mean, stream)
            } else {
                (mean + mean.sqrt() * stream.normal()).round()
            }
        };
        let mean = self.at(eta)[0];
        match self {
            Self::Linear => (mean + stream.normal(), 1.0),
            Self::Growth => (mean + 0.1 * intercept.exp() * stream.normal(), 1.0),
            Self::Counts => (count(mean, stream), 1.0),
            Self::Rates => {
                let exposure = (2.0 + stream.normal() - intercept).exp();
                (count(mean * exposure, stream) / exposure, exposure)
            }
            Self::Outcomes => (bernoulli(mean, stream), 1.0),
            Self::Shares => ((0..40).map(|_| bernoulli(mean, stream)).sum::<f64>() / 40.0, 40.0),
        }
    }
}

/// By Gauss-Jordan elimination, for rows that end in the right side.
fn solve(mut rows: Vec<Vec<f64>>) -> Vec<f64> {
    for pivot in 0..rows.len() {
        let unit: Vec<f64> = rows[pivot].iter().map(|entry| entry / rows[pivot][pivot]).collect();
        rows.iter_mut().for_each(|row| axpy(-row[pivot], &unit, row));
        rows[pivot] = unit;
    }
    rows.iter().map(|row| row[row.len() - 1]).collect()
}

/// Fisher's scoring from the truth, on the standard columns and a last one of ones. None if it runs away.
fn newton(kind: Regression, table: &Table, mut unknowns: Vec<f64>) -> Option<Vec<f64>> {
    for _ in 0..200 {
        let mut system = vec![vec![0.0; unknowns.len() + 1]; unknowns.len()];
        for ((row, label), weight) in table.rows.iter().zip(&table.labels).zip(table.weights.as_ref()?) {
            let mut extended = [&row[..], &[1.0]].concat();
            let [mean, slope, variance] = kind.at(dot(&extended, &unknowns));
            extended.push((label - mean) / slope);
            for (equation, entry) in system.iter_mut().zip(&extended) {
                axpy(weight * slope * slope / variance * entry, &extended, equation);
            }
        }
        let step = solve(system);
        axpy(1.0, &step, &mut unknowns);
        if norm(&step) < 1e-9 {
            return Some(unknowns);
        }
    }
    None
}

/// The relative distance of the two solutions; none if the table has no estimate.
fn distance(seed: u64) -> Option<f64> {
    let kind = Regression::ALL[seed as usize % Regression::ALL.len()];
    let mut stream = Stream::new("regression", &[seed]);
    let d = 1 + stream.index(4);
    let case = Case::gaussian(8 * d + 4 + stream.index(60), d, seed);
    let (strength, intercept) = (0.1 + 2.0 * stream.uniform(), kind.intercept(&mut stream));

    let draw = |row: &Vec<f64>| kind.draw(strength * dot(row, &case.theta) + intercept, intercept, &mut stream);
    let (labels, weights) = case.rows.iter().map(draw).unzip();
    let mut table = Table::new(&case, labels);
    table.weights = Some(weights);
    let truth = case.theta.iter().map(|entry| strength * entry).chain([intercept]);
    let right = newton(kind, &table, truth.collect());

    let scales: Vec<f64> = (0..d).map(|_| 10f64.powf(16.0 * stream.uniform() - 8.0)).collect();
    let shifts: Vec<f64> = (0..d).map(|_| [0.0, 0.7, 3.0, 2000.0][stream.index(4)]).collect();
    for row in &mut table.rows {
        (0..d).for_each(|column| row[column] = scales[column] * (row[column] + shifts[column]));
    }
    let (spelling, family) = kind.model();
    let fit = table.fit(&link(spelling).with_family(family).with_penalty(Penalty::None));

    assert!(
        fit.stop_reason() != StopReason::Exact || right.is_none(),
        "{seed} {kind:?}: {fit:?}"
    );
    let Some(right) = right else {
        assert_eq!(fit.verdict, Verdict::Failed, "{seed} {kind:?}: {fit:?}");
        return None;
    };
    let mut found: Vec<f64> = fit
        .theta
        .iter()
        .zip(&scales)
        .map(|(entry, scale)| entry * scale)
        .collect();
    found.push(fit.intercept.unwrap() + dot(&found, &shifts));
    axpy(-1.0, &right, &mut found);
    Some(norm(&found) / norm(&right[..d]))
}

#[test]
fn a_thousand_regressions_of_all_scales_are_newtons() {
    let distances: Vec<(u64, f64)> = (0..1020)
        .into_par_iter()
        .filter_map(|seed| Some((seed, distance(seed)?)))
        .collect();
    let wrong: Vec<_> = distances
        .iter()
        .filter(|(_, distance)| distance.is_nan() || *distance > 1e-6)
        .collect();
    assert!(
        wrong.is_empty() && distances.len() >= 1000,
        "{wrong:?} of {}",
        distances.len()
    );
}

#[test]
fn columns_that_sum_to_a_constant_are_the_intercept() {
    let case = Case::gaussian(60, 3, 0).map(|row, column, value| {
        if column == 0 {
            value
        } else {
            f64::from(row % 2 + 1 == column)
        }
    });
    let fit = case.fit(&link("exp"), |z, _| 1e-5 * z.exp());

    assert_eq!((fit.verdict, fit.intercept), (Verdict::Recovered, None), "{fit:?}");
    assert!((fit.theta[0] - case.theta[0]).abs() < 1e-9 && (fit.theta[1] - case.theta[1] - 1e-5f64.ln()).abs() < 1e-9);
}
