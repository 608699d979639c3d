//! The limits of predictions hold 95% of new labels, and of their means.

use rayon::prelude::*;
use sindex_fit::{Estimator, Family, Penalty, Samples};
use sindex_model::vector::dot;
use sindex_model::{Matrix, Stream};

use crate::common::{Case, bernoulli, link, logistic, poisson};

const NEW_ROWS: usize = 200;

struct Setting {
    name: &'static str,
    estimator: Estimator<'static>,
    shape: (usize, usize),
    mean: fn(f64) -> f64,
    /// A label, from its mean.
    draw: fn(f64, &mut Stream) -> f64,
}

fn settings() -> Vec<Setting> {
    let even: fn(f64, &mut Stream) -> f64 = |mean, stream| mean + 0.3 * stream.normal();
    let skewed: fn(f64, &mut Stream) -> f64 = |mean, stream| mean * (0.4 * stream.normal() - 0.08).exp();
    let clumped: fn(f64, &mut Stream) -> f64 = |mean, stream| poisson(mean * stream.chi_squared(6.0) / 6.0, stream);
    let counts = |name: &str| link(name).with_family(Family::Poisson);
    let outcomes = |name: &str| link(name).with_family(Family::Binomial);
    let setting = |name, estimator, shape, mean, draw| Setting {
        name,
        estimator,
        shape,
        mean,
        draw,
    };
    vec![
        setting("a line, on few rows", link("linear"), (20, 4), |z| z, even),
        setting("a line, on many columns", link("linear"), (300, 110), |z| z, even),
        setting("intensities", link("quadratic"), (200, 10), |z| z * z, even),
        setting("a learned link", link("auto"), (200, 3), |z| (1.5 * z).tanh(), even),
        setting(
            "skewed noise that grows",
            link("auto"),
            (400, 3),
            |z| (0.6 * z).exp(),
            skewed,
        ),
        setting("a ridge", link("auto"), (60, 80), |z| z, even),
        setting("counts", counts("exp"), (200, 3), |z| (1.5 + 0.6 * z).exp(), poisson),
        setting(
            "counts, learned",
            counts("auto"),
            (200, 3),
            |z| 12.0 * logistic(z),
            poisson,
        ),
        setting(
            "overdispersed counts",
            counts("exp"),
            (300, 3),
            |z| (2.0 + 0.6 * z).exp(),
            clumped,
        ),
        setting(
            "outcomes",
            outcomes("logistic"),
            (300, 3),
            |z| logistic(1.5 * z),
            bernoulli,
        ),
        setting(
            "outcomes, learned",
            outcomes("auto"),
            (400, 3),
            |z| logistic(1.5 * z),
            bernoulli,
        ),
        setting(
            "outcomes, ridge",
            outcomes("logistic").with_penalty(Penalty::Ridge),
            (150, 30),
            |z| logistic(2.5 * z),
            bernoulli,
        ),
    ]
}

/// The shares of new labels and of their means that lie within their limits. An outcome's label is its chance.
fn coverage(setting: &Setting, data_sets: u64) -> [f64; 2] {
    let of_seed = |seed: u64| {
        let (n, d) = setting.shape;
        let case = Case::gaussian(n + NEW_ROWS, d, seed);
        let labels = case.drawn_labels(|z, _, stream| (setting.draw)((setting.mean)(z), stream));
        let [x, new] =
            [&case.rows[..n], &case.rows[n..]].map(|rows| Matrix::from_f64(rows.len(), d, rows.concat()).unwrap());

        let fit = setting.estimator.fit(&x, &labels[..n]).unwrap();
        let mut held = [0.0; 2];
        for (row, band) in (n..).zip(fit.limits.at(&fit.predictor(), &new, None).unwrap()) {
            let mean = (setting.mean)(dot(&case.rows[row], &case.theta));
            let label = if fit.family == Family::Binomial {
                mean
            } else {
                labels[row]
            };
            held[0] += f64::from((band.label.0..=band.label.1).contains(&label));
            held[1] += f64::from((band.mean.0..=band.mean.1).contains(&mean));
        }
        held
    };
    let all: Vec<[f64; 2]> = (0..data_sets).into_par_iter().map(of_seed).collect();
    [0, 1].map(|kind| all.iter().map(|held| held[kind]).sum::<f64>() / (data_sets as usize * NEW_ROWS) as f64)
}

fn check(data_sets: u64, of_labels: [f64; 2], of_means: [f64; 2]) {
    let holds = |setting: &Setting| {
        let [labels, means] = coverage(setting, data_sets);
        println!("{:26}labels {labels:.3}, means {means:.3}", setting.name);
        (of_labels[0]..=of_labels[1]).contains(&labels) && (of_means[0]..=of_means[1]).contains(&means)
    };
    let missed: Vec<_> = settings()
        .iter()
        .filter(|setting| !holds(setting))
        .map(|setting| setting.name)
        .collect();
    assert!(missed.is_empty(), "{missed:?}");
}

#[test]
fn they_cover_on_a_few_data_sets() {
    check(20, [0.88, 0.995], [0.85, 0.999]);
}

#[test]
#[ignore = "takes a minute"]
fn they_cover_in_every_setting() {
    check(400, [0.92, 0.98], [0.92, 0.98]);
}

#[test]
fn groups_that_share_their_noise_widen_the_limits_of_the_mean() {
    let covered = |seed: u64, is_told: bool| {
        let (shared, own) = (Case::gaussian(25, 2, seed).rows, Case::gaussian(200, 2, seed).rows);
        let x = Matrix::from_f64(
            200,
            1,
            Vec::from_iter((0..200).map(|row| shared[row / 8][0] + 0.1 * own[row][0])),
        )
        .unwrap();
        let labels: Vec<f64> = (0..200)
            .map(|row| shared[row / 8][0] + 0.1 * own[row][0] + 0.5 * shared[row / 8][1] + 0.1 * own[row][1])
            .collect();
        let (samples, groups) = (Samples::new(&x, &labels), Vec::from_iter((0..200).map(|row| row / 8)));

        let fit = link("linear")
            .fit_samples(if is_told { samples.with_groups(&groups) } else { samples })
            .unwrap();
        let band = fit
            .limits
            .at(&fit.predictor(), &Matrix::from_f64(1, 1, vec![1.0]).unwrap(), None)
            .unwrap()[0];
        (band.mean.0..=band.mean.1).contains(&1.0)
    };
    let [told, untold] = [true, false].map(|is_told| (0..200).filter(|&seed| covered(seed, is_told)).count());
    assert!((182..=198).contains(&told) && untold < 140, "{told} {untold}");
}
