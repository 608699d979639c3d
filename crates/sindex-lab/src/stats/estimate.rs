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
    /// Known for the mean or median of a [`Sample`](super::Sample) of several values.
    #[serde(skip)]
    pub(super) spread: Option<Spread>,
}

/// What a sample says of an estimate, besides the interval that is sure to cover.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Spread {
    /// One standard error below the estimate, and above it.
    pub(super) error: [f64; 2],
    /// The degrees of freedom of that error. It has none if all values are of one block, since it then leaves out how
    /// blocks differ.
    pub(super) degrees: usize,
    /// Of the values.
    pub(super) quartiles: [f64; 2],
}

impl Estimate {
    /// `value` within `low` and `high`, widened if need be to hold it.
    pub fn new(value: f64, low: f64, high: f64) -> Self {
        Self {
            value,
            low: low.min(value),
            high: high.max(value),
            spread: None,
        }
    }

    /// `value` ± `half_width`.
    pub fn around(value: f64, half_width: f64) -> Self {
        Self {
            value,
            low: value - half_width,
            high: value + half_width,
            spread: None,
        }
    }

    /// One value from two samples, in which censored trials have the `least` and the `most` that they could.
    pub fn spanning(least: Self, most: Self) -> Self {
        let spread = least.spread.zip(most.spread).map(|(least, most)| Spread {
            error: [least.error[0], most.error[1]],
            quartiles: [least.quartiles[0], most.quartiles[1]],
            ..most
        });
        Self {
            spread,
            ..Self::new(most.value, least.low, most.high)
        }
    }

    /// The estimate of the value with the other sign.
    pub fn negated(self) -> Self {
        self.map_falling(|value| -value)
    }

    /// The estimate of an increasing function of the value.
    pub fn map(self, f: impl Fn(f64) -> f64) -> Self {
        self.with_ends(f(self.value), |ends| ends.map(&f))
    }

    /// The estimate of a decreasing one.
    pub fn map_falling(self, f: impl Fn(f64) -> f64) -> Self {
        self.with_ends(f(self.value), |[low, high]| [f(high), f(low)])
    }

    /// An end that has no image, as a negative number under a logarithm, is open.
    fn with_ends(self, value: f64, map: impl Fn([f64; 2]) -> [f64; 2]) -> Self {
        let mapped = |ends| {
            let [low, high] = map(ends);
            let or_open = |end: f64, open: f64| if end.is_nan() { open } else { end };
            [
                or_open(low, f64::NEG_INFINITY).min(value),
                or_open(high, f64::INFINITY).max(value),
            ]
        };
        let [low, high] = mapped([self.low, self.high]);
        let spread = self.spread.map(|spread| Spread {
            error: mapped(spread.error),
            quartiles: mapped(spread.quartiles),
            ..spread
        });
        Self {
            value,
            low,
            high,
            spread,
        }
    }

    /// Its standard error, if it is the mean or median of several trials. Where those all share one X, this is the error
    /// for that X.
    pub fn standard_error(self) -> Option<f64> {
        let [below, above] = self.spread?.error;
        Some((above - below) / 2.0).filter(|error| error.is_finite())
    }

    /// The same value, from one standard error below to one above.
    pub fn within_one_error(self) -> Option<Self> {
        let [below, above] = self.spread?.error;
        Some(Self::new(self.value, below, above))
    }

    /// The same value, between the quartiles of its trials.
    pub fn within_quartiles(self) -> Option<Self> {
        let [first, third] = self.spread?.quartiles;
        Some(Self::new(self.value, first, third))
    }

    /// The same value with an interval that covers about 95%, and no more: Student's, from the standard error. An
    /// estimate that has none, or none that allows for X, keeps its own.
    pub fn with_usual_interval(self) -> Self {
        let Some(Spread { error, degrees, .. }) = self.spread.filter(|spread| spread.degrees > 0) else {
            return Self { spread: None, ..self };
        };
        let [low, high] = error.map(|end| self.value + student_quantile(degrees) * (end - self.value));
        Self::new(self.value, low.max(self.low), high.min(self.high))
    }

    /// Its variance, for an estimate that is built from it. Without a standard error it follows from the interval, and
    /// one that is open on one side is taken as symmetric.
    pub(super) fn variance(self) -> Variance {
        let from_sample = self.spread.zip(self.standard_error());
        if let Some((spread, error)) = from_sample.filter(|(spread, error)| spread.degrees > 0 && *error > 0.0) {
            return Variance::new(error * error, spread.degrees as f64);
        }
        let width = self.high - self.low;
        let half_width = if width.is_finite() {
            width / 2.0
        } else {
            (self.high - self.value).min(self.value - self.low)
        };
        Variance::new((half_width / NORMAL_QUANTILE).powi(2), f64::INFINITY)
    }
}

/// An estimated variance. Those of independent estimates add, and their degrees of freedom follow Satterthwaite's rule.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Variance {
    pub(super) value: f64,
    /// Σ variance²/degrees over its terms.
    unsureness: f64,
}

impl Variance {
    pub(super) fn new(value: f64, degrees: f64) -> Self {
        let unsureness = if value.is_finite() {
            value * value / degrees
        } else {
            0.0
        };
        Self { value, unsureness }
    }

    /// That of the estimate times `weight`.
    pub(super) fn times(self, weight: f64) -> Self {
        if weight == 0.0 {
            return Self::default();
        }
        Self {
            value: weight.powi(2) * self.value,
            unsureness: weight.powi(4) * self.unsureness,
        }
    }

    /// Half the width of the 95% interval.
    pub(super) fn half_width(self) -> f64 {
        let degrees = (self.value.powi(2) / self.unsureness).min(f64::MAX).round();
        student_quantile((degrees as usize).max(1)) * self.value.sqrt()
    }
}

impl std::iter::Sum for Variance {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), |sum, term| Self {
            value: sum.value + term.value,
            unsureness: sum.unsureness + term.unsureness,
        })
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
