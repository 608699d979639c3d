//! What must not change a fit, under every link, family and flag, for every kind of X, with noise and without.

use std::sync::LazyLock;

use rayon::prelude::*;
use sindex_model::Stream;
use sindex_phase::{Complex, ComplexFit, Family, Retrieval, Rows, Sensing, Verdict, relative_error};

use crate::cases::{Hidden, intensities, normals, phases, poisson};

const ENTRIES: usize = 8;
const ROWS: usize = 96;
const LINKS: [&str; 4] = ["quadratic", "abs", "hard", "hard:auto"];
/// Every link, family, flag and kind of X with every other, with noise and without.
const MODELS: usize = LINKS.len() * 3 * 32;
/// The quick tests take every so many of them, and the long one more. Primes meet every value of every choice.
const QUICK_STRIDE: usize = 23;
const LONG_STRIDE: usize = 7;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Matrix,
    Masks,
    Products,
}

#[derive(Debug, Clone, Copy)]
struct Model {
    link: &'static str,
    kind: Kind,
    family: Family,
    has_offset: bool,
    is_robust: bool,
    is_real: bool,
    is_noisy: bool,
}

impl Model {
    fn numbered(number: usize) -> Self {
        let flag = |bit: usize| (number / 12) >> bit & 1 == 1;
        Self {
            link: LINKS[number % 4],
            kind: [Kind::Matrix, Kind::Masks, Kind::Products][number / 4 % 3],
            family: if flag(0) { Family::Poisson } else { Family::Gaussian },
            has_offset: flag(1),
            is_robust: flag(2),
            is_real: flag(3),
            is_noisy: flag(4),
        }
    }
}

#[derive(Clone)]
struct Data {
    model: Model,
    /// The rows of the matrix, or the masks.
    entries: Vec<Complex>,
    labels: Vec<f64>,
    /// Where the detector saturates, if it does.
    level: f64,
}

impl Data {
    /// The intensities have a mean of 1.
    fn drawn(number: usize) -> Self {
        let (model, random) = (Model::numbered(number), &mut Stream::new("laws", &[number as u64]));
        let entries = match model.kind {
            Kind::Masks => phases(ROWS, random),
            _ => normals(ROWS * ENTRIES, random),
        };
        let mut theta = normals(ENTRIES, random);
        theta.iter_mut().for_each(|entry| entry.im *= f64::from(!model.is_real));
        let mut data = Self {
            model,
            entries,
            labels: Vec::new(),
            level: if model.has_offset { 2.3 } else { 2.0 },
        };

        let intensities = intensities(&data.x(), &theta);
        let mean = intensities.iter().sum::<f64>() / ROWS as f64;
        data.labels = intensities
            .iter()
            .map(|intensity| data.label(intensity / mean, random))
            .collect();
        if model.is_robust {
            data.labels[5] = if data.labels[5] > 1.2 {
                0.0
            } else {
                1.9 + data.labels[5] / 20.0
            };
        }
        data
    }

    fn label(&self, intensity: f64, random: &mut Stream) -> f64 {
        let offset = 0.3 * f64::from(self.model.has_offset);
        let signal = match self.model.link {
            "quadratic" => intensity,
            "abs" => intensity.sqrt(),
            _ => intensity.min(self.level - offset),
        };
        let mean = signal + offset;
        match (self.model.is_noisy, self.model.family) {
            (false, _) => mean,
            (true, Family::Poisson) => poisson(1000.0 * mean, random) / 1000.0,
            (true, _) => mean + 0.02 * random.normal(),
        }
    }

    fn x(&self) -> Sensing {
        let (entries, count) = (self.entries.clone(), self.entries.len() / ENTRIES);
        match self.model.kind {
            Kind::Matrix => Sensing::complex(count, ENTRIES, entries).unwrap(),
            Kind::Masks => Sensing::masks(count, 2, ENTRIES / 2, entries).unwrap(),
            Kind::Products => Hidden::sensing(ENTRIES, entries),
        }
    }

    fn fit(&self, rows: Rows) -> ComplexFit {
        let model = self.model;
        let link = match model.link {
            "hard" => format!("hard:{}", self.level),
            link => link.into(),
        };
        let retrieval = Retrieval::new()
            .with_family(model.family)
            .with_offset(model.has_offset)
            .with_robust(model.is_robust)
            .with_real(model.is_real);
        let fits = retrieval
            .with_link(&link)
            .unwrap()
            .fit_rows(&self.x(), &[&self.labels], rows);
        fits.unwrap().remove(0)
    }

    /// The labels of one row of the matrix, or of one mask.
    fn block(&self) -> usize {
        self.labels.len() * ENTRIES / self.entries.len()
    }

    /// With each row of the matrix or each mask as often as `count` says, and the count of each label.
    fn written_out(&self, count: impl Fn(usize) -> usize) -> (Self, Vec<f64>) {
        let blocks = || (0..self.entries.len() / ENTRIES).flat_map(|block| std::iter::repeat_n(block, count(block)));
        let written = Self {
            entries: blocks()
                .flat_map(|block| &self.entries[block * ENTRIES..][..ENTRIES])
                .copied()
                .collect(),
            labels: blocks()
                .flat_map(|block| &self.labels[block * self.block()..][..self.block()])
                .copied()
                .collect(),
            ..*self
        };
        (
            written,
            (0..self.labels.len())
                .map(|row| count(row / self.block()) as f64)
                .collect(),
        )
    }
}

/// What a law makes of a data set and its plain fit: two fits that must agree, in the same units.
type Law = fn(&Data, &ComplexFit) -> [ComplexFit; 2];

fn drawn(stride: usize) -> Vec<(Data, ComplexFit)> {
    let with_fit = |data: Data| (data.clone(), data.fit(Rows::new()));
    (0..MODELS).step_by(stride).map(Data::drawn).map(with_fit).collect()
}

static QUICK: LazyLock<Vec<(Data, ComplexFit)>> = LazyLock::new(|| drawn(QUICK_STRIDE));

fn disagreement([one, other]: &[ComplexFit; 2]) -> Option<String> {
    let decisions = |fit: &ComplexFit| {
        (
            fit.verdict,
            fit.noise_power,
            fit.outliers.is_empty(),
            fit.level.is_some(),
        )
    };
    let is_near = |one: Option<f64>, other: Option<f64>, tolerance: f64| match (one, other) {
        (Some(one), Some(other)) => (one - other).abs() <= tolerance,
        _ => one == other,
    };

    // Two solves end within a small part of the error of each other. It is largest where a ceiling puts kinks in the loss.
    let error = one.relative_standard_error.unwrap_or(0.0);
    let share = if one.ceiling.is_some() { 0.15 } else { 0.1 };
    let (tolerance, distance) = (share * error + 1e-8, relative_error(&one.theta, &other.theta));
    let do_agree = one.verdict != Verdict::Failed
        && decisions(one) == decisions(other)
        && distance <= tolerance
        && is_near(one.offset, other.offset, 2.0 * tolerance)
        && is_near(one.relative_standard_error, other.relative_standard_error, tolerance)
        && is_near(one.held_out_r_squared, other.held_out_r_squared, 1e-3);

    let numbers = |fit: &ComplexFit| {
        (
            decisions(fit),
            fit.offset,
            fit.relative_standard_error,
            fit.held_out_r_squared,
        )
    };
    (!do_agree).then(|| {
        format!(
            "θ moves by {distance:e}, from {:?} to {:?}",
            numbers(one),
            numbers(other)
        )
    })
}

fn check(law: Law, cases: &[(Data, ComplexFit)]) {
    let breach =
        |(data, fit): &(Data, ComplexFit)| Some(format!("{:?}: {}", data.model, disagreement(&law(data, fit))?));
    let breaches: Vec<String> = cases.par_iter().filter_map(breach).collect();
    assert!(breaches.is_empty(), "{}", breaches.join("\n"));
}

const COLUMNS_SCALED: Law = |data, plain| {
    let factor = |index: usize| [1e8, 1.0, 1e-8, 1.0][index % 4];
    let mut scaled = data.clone();
    (0..)
        .zip(&mut scaled.entries)
        .for_each(|(index, entry)| *entry *= factor(index));

    let mut fit = scaled.fit(Rows::new());
    (0..)
        .zip(&mut fit.theta)
        .for_each(|(index, entry)| *entry *= factor(index));
    // The error is a share of ‖θ‖, which has its columns' units.
    fit.relative_standard_error = fit.relative_standard_error.and(plain.relative_standard_error);
    [plain.clone(), fit]
};

/// Counts have no level to shift.
const LABELS_SCALED_AND_SHIFTED: Law = |data, plain| {
    let model = data.model;
    let factor = if model.is_real { 1e8 } else { 1e-8 };
    let shift = 1e6 * f64::from(model.has_offset && model.family == Family::Gaussian);
    let mut moved = data.clone();
    moved
        .labels
        .iter_mut()
        .for_each(|label| *label = factor * (*label + shift));
    moved.level = factor * (moved.level + shift);

    let mut fit = moved.fit(Rows::new());
    let of_theta = if model.link == "abs" { factor } else { factor.sqrt() };
    fit.theta.iter_mut().for_each(|entry| *entry /= of_theta);
    fit.offset = fit.offset.map(|offset| offset / factor - shift);
    [plain.clone(), fit]
};

const EQUAL_WEIGHTS: Law = |data, plain| {
    let weights = [if data.model.is_real { 1.0 } else { 2.5 }; ROWS];
    let fit = data.fit(Rows::new().with_weights(&weights).with_counts(&[1.0; ROWS]));
    assert_eq!(fit.theta, plain.theta);
    [plain.clone(), fit]
};

const COUNTS_WRITTEN_OUT: Law = |data, _| {
    let (written, counts) = data.written_out(|block| [2, 1, 0, 3, 1, 1][block % 6]);
    [data.fit(Rows::new().with_counts(&counts)), written.fit(Rows::new())]
};

/// They tell nothing new, and are held out with their originals.
const COPIES: Law = |data, plain| [plain.clone(), data.written_out(|_| 3).0.fit(Rows::new())];

#[test]
fn the_units_of_the_columns_do_not_matter() {
    check(COLUMNS_SCALED, &QUICK);
}

#[test]
fn nor_do_the_unit_and_the_level_of_the_labels() {
    check(LABELS_SCALED_AND_SHIFTED, &QUICK);
}

#[test]
fn equal_weights_are_none() {
    check(EQUAL_WEIGHTS, &QUICK);
}

#[test]
fn counts_are_the_rows_written_out() {
    check(COUNTS_WRITTEN_OUT, &QUICK);
}

#[test]
fn copies_of_every_row_change_nothing() {
    check(COPIES, &QUICK);
}

#[test]
#[ignore = "long"]
fn every_law_holds_for_more_models() {
    let cases = drawn(LONG_STRIDE);
    for law in [
        COLUMNS_SCALED,
        LABELS_SCALED_AND_SHIFTED,
        EQUAL_WEIGHTS,
        COUNTS_WRITTEN_OUT,
        COPIES,
    ] {
        check(law, &cases);
    }
}
