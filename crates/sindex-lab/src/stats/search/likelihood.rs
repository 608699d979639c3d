//! The likelihood of each threshold t and width w, for trials that succeed at x with the probability
//! ½ ± (½ − ε)·z/√(1 + z²), z = (x − t)/w.
//!
//! That curve has heavy tails and stays ε away from 0 and 1. So trials far from the threshold weigh little, and the true
//! curve need resemble it only near there. Places are shares of the range, and t may lie outside it.

use super::shape::{Count, Trend};

/// ε.
const LAPSE: f64 = 0.1;
/// The advantage in log likelihood that shows one trend against the other.
const TREND_SHOWN: f64 = 5.0;
/// The thresholds within the range: so many for each value, and no fewer than so many in all.
const THRESHOLDS_PER_VALUE: usize = 2;
const LEAST_THRESHOLDS: usize = 256;
/// The distances of those outside the range, and the widths, each grow by these factors up to this many ranges.
const OUTSIDE_FACTOR: f64 = 1.6;
const WIDTH_FACTOR: f64 = 1.25;
const FARTHEST: f64 = 16.0;
/// The narrowest curve, in steps between thresholds. It stands for a jump.
const NARROWEST: f64 = 0.125;

#[derive(Debug, Clone)]
pub(super) struct Likelihood {
    thresholds: Vec<f64>,
    widths: Vec<f64>,
    /// The step between the thresholds within the range.
    resolution: f64,
    /// The log likelihood of a rising and of a falling curve, with a row of widths for each threshold.
    rising: Vec<f64>,
    falling: Vec<f64>,
}

/// The likeliest curve, and the thresholds that the trials allow.
#[derive(Debug, Clone, Copy)]
pub(super) struct Fit {
    pub(super) trend: Trend,
    pub(super) is_trend_known: bool,
    pub(super) threshold: f64,
    pub(super) width: f64,
    pub(super) low: f64,
    pub(super) high: f64,
}

impl Likelihood {
    /// For a search among this many `values`.
    pub(super) fn new(values: usize) -> Self {
        let steps = LEAST_THRESHOLDS.max(THRESHOLDS_PER_VALUE * (values - 1));
        let resolution = (steps as f64).recip();

        let outside = geometric(resolution, OUTSIDE_FACTOR);
        let mut thresholds: Vec<f64> = outside.iter().rev().map(|distance| -distance).collect();
        thresholds.extend((0..=steps).map(|step| step as f64 / steps as f64));
        thresholds.extend(outside.iter().map(|distance| 1.0 + distance));

        let widths = geometric(NARROWEST * resolution, WIDTH_FACTOR);
        let no_trials = vec![0.0; thresholds.len() * widths.len()];
        Self {
            thresholds,
            widths,
            resolution,
            rising: no_trials.clone(),
            falling: no_trials,
        }
    }

    pub(super) fn resolution(&self) -> f64 {
        self.resolution
    }

    pub(super) fn add(&mut self, place: f64, count: Count) {
        let (successes, failures) = (count.successes as f64, count.failures() as f64);
        let curves = self.thresholds.iter().flat_map(|threshold| {
            let distance = place - threshold;
            self.widths.iter().map(move |width| distance / width)
        });
        for (z, (rising, falling)) in curves.zip(self.rising.iter_mut().zip(&mut self.falling)) {
            let [above, below] = log_shares(z);
            *rising += successes * above + failures * below;
            *falling += successes * below + failures * above;
        }
    }

    /// The interval ends where the log likelihood has fallen by `most_fall`.
    pub(super) fn fit(&self, expected: Option<Trend>, most_fall: f64) -> Fit {
        let advantage_of_rising = largest(&self.rising) - largest(&self.falling);
        let likelier = if advantage_of_rising >= 0.0 {
            Trend::Rising
        } else {
            Trend::Falling
        };
        let is_shown = advantage_of_rising.abs() > TREND_SHOWN;
        let trend = expected.filter(|_| !is_shown).unwrap_or(likelier);

        let table = if trend == Trend::Rising {
            &self.rising
        } else {
            &self.falling
        };
        let best = largest(table);
        let best_entry = table.iter().position(|&entry| entry == best).unwrap_or(0);
        let falls: Vec<f64> = table.chunks(self.widths.len()).map(|row| best - largest(row)).collect();

        let is_allowed = |fall: &f64| *fall <= most_fall;
        let first = falls.iter().position(is_allowed).unwrap_or(0);
        let last = falls.iter().rposition(is_allowed).unwrap_or(first);
        let mut low = self.end(&falls, most_fall, first, first.saturating_sub(1));
        let mut high = self.end(&falls, most_fall, last, (last + 1).min(falls.len() - 1));
        if low >= 0.0 && high <= 1.0 && !is_shown {
            // The curve may yet be flat.
            (low, high) = (-FARTHEST, FARTHEST);
        }

        Fit {
            trend,
            is_trend_known: is_shown || expected.is_some(),
            threshold: weighted_mean(&self.thresholds[first..=last], &falls[first..=last]),
            width: self.widths[best_entry % self.widths.len()],
            low,
            high,
        }
    }

    /// The end of the interval between the threshold `inside` it and its neighbour. The root of the fall is nearly
    /// straight there.
    fn end(&self, falls: &[f64], most_fall: f64, inside: usize, outside: usize) -> f64 {
        let [near, far, wanted] = [falls[inside], falls[outside], most_fall].map(f64::sqrt);
        let share = if far > near {
            (wanted - near) / (far - near)
        } else {
            0.0
        };
        self.thresholds[inside] + share * (self.thresholds[outside] - self.thresholds[inside])
    }
}

/// ln p and ln(1 − p) on the rising curve.
fn log_shares(z: f64) -> [f64; 2] {
    let excess = (0.5 - LAPSE) * z / (1.0 + z * z).sqrt();
    [(0.5 + excess).ln(), (0.5 - excess).ln()]
}

fn geometric(first: f64, factor: f64) -> Vec<f64> {
    let all = std::iter::successors(Some(first), |last| Some(last * factor));
    all.take_while(|&value| value <= FARTHEST).collect()
}

fn largest(values: &[f64]) -> f64 {
    let larger = |best: f64, &value: &f64| if value > best { value } else { best };
    values.iter().fold(f64::NEG_INFINITY, larger)
}

/// The mean of thresholds by their likelihoods. Unlike the likeliest, it is the middle of a gap.
fn weighted_mean(thresholds: &[f64], falls: &[f64]) -> f64 {
    let weights = || falls.iter().map(|fall| (-fall).exp());
    let weighted = thresholds
        .iter()
        .zip(weights())
        .map(|(threshold, weight)| threshold * weight);
    weighted.sum::<f64>() / weights().sum::<f64>()
}
