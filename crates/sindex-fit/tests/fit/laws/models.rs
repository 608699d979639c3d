//! A model for each link, family and flag, with a table that suits it.

use rayon::prelude::*;
use sindex_fit::{Estimator, Family, Fit, Samples};
use sindex_model::{Matrix, Stream};

use crate::common::{Case, bernoulli, link, logistic, poisson};

/// What can be done to the labels without leaving the model.
#[derive(Clone, Copy, PartialEq)]
pub enum Freedom {
    None,
    Scale,
    Shift,
    Both,
}

type Label = fn(f64, &mut Stream) -> f64;

pub struct Model {
    pub name: String,
    pub estimator: Estimator<'static>,
    pub freedom: Freedom,
    /// Whether a column may be shifted.
    pub has_intercept: bool,
    label: Label,
}

pub fn models() -> Vec<Model> {
    use Family::{Binomial, Gaussian, Poisson};
    let line: Label = |z, s| z + 2.0 + 0.5 * s.normal();
    let growth: Label = |z, s| (0.6 * z).exp() + 0.1 * s.normal();
    let square: Label = |z, s| z * z + 0.1 * s.normal();
    let step: Label = |z, s| logistic(2.0 * z) + 0.05 * s.normal();
    let wave: Label = |z, s| (1.5 * z).sin() + 0.1 * s.normal();
    let events: Label = |z, s| poisson((z + 1.0).exp(), s);
    let photons: Label = |z, s| poisson(20.0 * z * z, s);
    let outcomes: Label = |z, s| bernoulli(logistic(2.0 * z), s);

    // The link, the family, the flags, the labels and their freedom. No link leaves the choice to the fit.
    let table: [(&str, Family, &str, Label, Freedom); 31] = [
        ("linear", Gaussian, "", line, Freedom::Both),
        ("linear", Gaussian, "", |z, _| z + 2.0, Freedom::Both),
        ("linear", Gaussian, "", |_, s| s.normal(), Freedom::Both),
        ("linear", Gaussian, "offset", line, Freedom::Both),
        (
            "linear",
            Gaussian,
            "robust",
            |z, s| z + 0.2 * s.normal() + 30.0 * bernoulli(0.05, s),
            Freedom::Both,
        ),
        (
            "linear",
            Gaussian,
            "origin",
            |z, s| z + 0.5 * s.normal(),
            Freedom::Scale,
        ),
        ("exp", Gaussian, "", growth, Freedom::Scale),
        ("exp", Gaussian, "", |z, _| z.exp(), Freedom::Scale),
        ("exp", Gaussian, "offset", growth, Freedom::Both),
        ("exp", Poisson, "", events, Freedom::None),
        ("softplus", Gaussian, "", growth, Freedom::None),
        ("logistic", Gaussian, "offset", step, Freedom::Shift),
        ("logistic", Binomial, "", outcomes, Freedom::None),
        ("tanh", Gaussian, "intercept", wave, Freedom::None),
        (
            "relu",
            Gaussian,
            "",
            |z, s| z.max(0.0) + 0.1 * s.normal(),
            Freedom::Scale,
        ),
        ("sin(z)", Gaussian, "", wave, Freedom::None),
        ("quadratic", Gaussian, "", square, Freedom::Scale),
        ("quadratic", Gaussian, "offset", square, Freedom::Both),
        ("quadratic", Gaussian, "offset", |z, _| z * z + 1.0, Freedom::Both),
        (
            "quadratic",
            Gaussian,
            "intercept robust",
            |z, s| (z + 0.5).powi(2) + 0.1 * s.normal(),
            Freedom::Scale,
        ),
        ("quadratic", Poisson, "", photons, Freedom::None),
        (
            "abs",
            Gaussian,
            "",
            |z, s| z.abs() * (1.0 + 0.2 * s.normal()),
            Freedom::Scale,
        ),
        (
            "hard:auto",
            Gaussian,
            "",
            |z, s| (z * z).min(2.0) + 0.02 * s.normal(),
            Freedom::Scale,
        ),
        ("auto", Gaussian, "", wave, Freedom::Both),
        ("auto", Gaussian, "robust", step, Freedom::Both),
        ("auto", Poisson, "", events, Freedom::None),
        ("auto", Binomial, "", outcomes, Freedom::None),
        ("", Gaussian, "", line, Freedom::Both),
        ("", Gaussian, "", square, Freedom::Scale),
        ("", Poisson, "", photons, Freedom::None),
        ("", Poisson, "", events, Freedom::None),
    ];

    let model = |(index, (spelling, family, flags, label, freedom)): (usize, (&str, Family, &str, Label, Freedom))| {
        let mut estimator = if spelling.is_empty() {
            Estimator::default()
        } else {
            link(spelling)
        };
        if flags.contains("intercept") || flags.contains("origin") {
            estimator = estimator.with_intercept(flags.contains("intercept"));
        }
        let is_regression = ["linear", "exp", "softplus", "logistic", "auto"].contains(&spelling);
        Model {
            name: format!("model {index}: {spelling} {family} {flags}"),
            estimator: (estimator.with_family(family).with_restarts(5))
                .with_offset(flags.contains("offset"))
                .with_robust(flags.contains("robust")),
            has_intercept: flags.contains("intercept") || is_regression && !flags.contains("origin"),
            freedom,
            label,
        }
    };
    table.into_iter().enumerate().map(model).collect()
}

/// Runs `law` on each model with each of so many seeds, and fails with all that it objects to.
pub fn check_every_model(seeds: u64, law: impl Fn(&Model, u64) -> Result<(), String> + Sync) {
    let of_model = |model: &Model| -> Vec<String> {
        let objection = |seed| {
            law(model, seed)
                .err()
                .map(|text| format!("{}, seed {seed}: {text}", model.name))
        };
        (0..seeds).filter_map(objection).collect()
    };
    let objections: Vec<String> = models().par_iter().flat_map(of_model).collect();
    assert!(objections.is_empty(), "{}", objections.join("\n"));
}

#[derive(Clone, Default)]
pub struct Table {
    pub rows: Vec<Vec<f64>>,
    pub labels: Vec<f64>,
    pub weights: Option<Vec<f64>>,
    pub counts: Option<Vec<f64>>,
    pub groups: Option<Vec<usize>>,
}

impl Model {
    pub fn table_on(&self, case: &Case) -> Table {
        Table::new(case, case.drawn_labels(|z, _, stream| (self.label)(z, stream)))
    }
}

impl Table {
    pub fn new(case: &Case, labels: Vec<f64>) -> Self {
        Self {
            rows: case.rows.clone(),
            labels,
            ..Self::default()
        }
    }

    pub fn x(&self) -> Matrix<'static> {
        Matrix::from_f64(self.rows.len(), self.rows[0].len(), self.rows.concat()).unwrap()
    }

    /// These rows, in this order.
    pub fn picked(&self, rows: &[usize]) -> Self {
        fn pick<T: Clone>(values: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| values[row].clone()).collect()
        }
        Self {
            rows: pick(&self.rows, rows),
            labels: pick(&self.labels, rows),
            weights: self.weights.as_ref().map(|weights| pick(weights, rows)),
            counts: self.counts.as_ref().map(|counts| pick(counts, rows)),
            groups: self.groups.as_ref().map(|groups| pick(groups, rows)),
        }
    }

    pub fn fit(&self, estimator: &Estimator) -> Fit {
        let x = self.x();
        let samples = Samples::new(&x, &self.labels);
        let samples = self
            .weights
            .iter()
            .fold(samples, |samples, weights| samples.with_weights(weights));
        let samples = self
            .counts
            .iter()
            .fold(samples, |samples, counts| samples.with_counts(counts));
        let samples = self
            .groups
            .iter()
            .fold(samples, |samples, groups| samples.with_groups(groups));
        estimator.fit_samples(samples).unwrap()
    }
}
