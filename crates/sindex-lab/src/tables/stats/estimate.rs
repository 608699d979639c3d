//! The mean, median, proportion or any statistic of a sample, with its interval.

use sindex_model::Stream;

/// The probability that an interval leaves out on each side.
pub(super) const TAIL: f64 = 0.025;
/// The normal quantile of 1 − `TAIL`.
pub(crate) const NORMAL_QUANTILE: f64 = 1.959_963_984_540_054;
/// Degrees of freedom above which Student's t is taken as normal.
const NORMAL_DEGREES: usize = 10_000;
const RESAMPLES: usize = 400;
const RESAMPLES_IN_TAIL: usize = (TAIL * RESAMPLES as f64) as usize;

/// A value and its 95% interval. An end that the data cannot bound is infinite.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The estimate.
    pub value: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Estimate {
    /// `value` within `low` and `high`, widened if need be to hold it.
    pub fn new(value: f64, low: f64, high: f64) -> Self {
        Self {
            value,
            low: low.min(value),
            high: high.max(value),
        }
    }

    /// `value` ± `half_width`.
    pub fn around(value: f64, half_width: f64) -> Self {
        Self {
            value,
            low: value - half_width,
            high: value + half_width,
        }
    }

    /// The estimate of the value with the other sign.
    pub fn negated(self) -> Self {
        Self {
            value: -self.value,
            low: -self.high,
            high: -self.low,
        }
    }

    /// The estimate of an increasing function of the value.
    pub fn map(self, f: impl Fn(f64) -> f64) -> Self {
        Self {
            value: f(self.value),
            low: f(self.low),
            high: f(self.high),
        }
    }
}

/// The 97.5% quantile of Student's t.
pub(super) fn student_quantile(degrees: usize) -> f64 {
    match degrees {
        0 => f64::INFINITY,
        1..=NORMAL_DEGREES => {
            // ν/(ν + t²) has a beta law.
            let degrees = degrees as f64;
            let beta = puruspe::invbetai(2.0 * TAIL, degrees / 2.0, 0.5);
            (degrees * (beta.recip() - 1.0)).sqrt()
        }
        _ => NORMAL_QUANTILE,
    }
}

/// The mean of independent values, with Student's interval.
pub fn mean(values: &[f64]) -> Option<Estimate> {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let half_width = match values.len() {
        0 => return None,
        1 => f64::INFINITY,
        length => {
            let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
            student_quantile(length - 1) * (variance / count).sqrt()
        }
    };
    Some(Estimate::around(mean, half_width))
}

fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    values
}

/// The median, between the order statistics that cover it whatever the law. Censored values may be infinite.
pub fn median(values: &[f64]) -> Option<Estimate> {
    let sorted = sorted(values.to_vec());
    let count = sorted.len();
    let value = (sorted.get(count / 2)? + sorted[(count - 1) / 2]) / 2.0;

    Some(match rank_of_median_bound(count) {
        0 => Estimate::new(value, f64::NEG_INFINITY, f64::INFINITY),
        rank => Estimate::new(value, sorted[rank - 1], sorted[count - rank]),
    })
}

/// The largest k for which fewer than k of `count` fair coins show heads with probability at most `TAIL`.
fn rank_of_median_bound(count: usize) -> usize {
    let mut rank = 0;
    let mut tail = 0.0;
    let mut log_probability = -(count as f64) * 2f64.ln();
    while tail + log_probability.exp() <= TAIL {
        tail += log_probability.exp();
        log_probability += ((count - rank) as f64 / (rank + 1) as f64).ln();
        rank += 1;
    }
    rank
}

/// A proportion of independent trials, with Wilson's interval.
pub fn fraction(successes: usize, trials: usize) -> Option<Estimate> {
    if trials == 0 {
        return None;
    }
    let count = trials as f64;
    let share = successes as f64 / count;

    let z = NORMAL_QUANTILE;
    let centre = (count * share + z * z / 2.0) / (count + z * z);
    let half_width = z * (count * share * (1.0 - share) + z * z / 4.0).sqrt() / (count + z * z);
    Some(Estimate::new(
        share,
        (centre - half_width).max(0.0),
        (centre + half_width).min(1.0),
    ))
}

/// `statistic` of some groups, with the interval from resampling within each. It may be ±∞ where it is censored.
pub fn bootstrap<T: Clone>(groups: &[Vec<T>], statistic: impl Fn(&[Vec<T>]) -> f64) -> Estimate {
    let mut stream = Stream::new("bootstrap", &[]);
    let mut resample = |group: &Vec<T>| group.iter().map(|_| group[stream.index(group.len())].clone()).collect();
    let draw = |_| {
        let resampled: Vec<Vec<T>> = groups.iter().map(&mut resample).collect();
        statistic(&resampled)
    };

    let draws = sorted((0..RESAMPLES).map(draw).collect());
    Estimate::new(
        statistic(groups),
        draws[RESAMPLES_IN_TAIL - 1],
        draws[RESAMPLES - RESAMPLES_IN_TAIL],
    )
}
