//! Estimates with 95% intervals.

use sindex_model::Stream;

const NORMAL_QUANTILE: f64 = 1.959_963_984_540_054;
const RESAMPLES: usize = 400;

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
fn student(degrees: usize) -> f64 {
    match degrees as f64 {
        0.0 => f64::INFINITY,
        many if many > 1e4 => NORMAL_QUANTILE,
        degrees => (degrees * (puruspe::invbetai(0.05, degrees / 2.0, 0.5).recip() - 1.0)).sqrt(),
    }
}

/// The mean, with Student's interval.
pub fn mean(values: &[f64]) -> Option<Estimate> {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    match values.len() {
        0 => None,
        1 => Some(Estimate::around(mean, f64::INFINITY)),
        length => Some(Estimate::around(
            mean,
            student(length - 1) * (squares / (count - 1.0) / count).sqrt(),
        )),
    }
}

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
}

/// The median, between the order statistics that cover it whatever the law. Censored values may be infinite.
pub fn median(values: &[f64]) -> Option<Estimate> {
    let (sorted, count) = (sorted(values), values.len());
    let value = (sorted.get(count / 2)? + sorted[(count - 1) / 2]) / 2.0;
    let (mut outside, mut log_term, mut tail) = (0, -(count as f64) * 2f64.ln(), 0.0);
    while tail + log_term.exp() <= 0.025 {
        tail += log_term.exp();
        log_term += ((count - outside) as f64 / (outside + 1) as f64).ln();
        outside += 1;
    }
    Some(if outside == 0 {
        Estimate::new(value, f64::NEG_INFINITY, f64::INFINITY)
    } else {
        Estimate::new(value, sorted[outside - 1], sorted[count - outside])
    })
}

/// A proportion, with Wilson's interval.
pub fn fraction(successes: usize, trials: usize) -> Option<Estimate> {
    let (count, share, z) = (trials as f64, successes as f64 / trials as f64, NORMAL_QUANTILE);
    let centre = (count * share + z * z / 2.0) / (count + z * z);
    let half_width = z * (count * share * (1.0 - share) + z * z / 4.0).sqrt() / (count + z * z);
    (trials > 0).then(|| Estimate::new(share, (centre - half_width).max(0.0), (centre + half_width).min(1.0)))
}

/// `statistic` of some groups, with the interval from resampling within each. It may be ±∞ where it is censored.
pub fn bootstrap<T: Clone>(groups: &[Vec<T>], statistic: impl Fn(&[Vec<T>]) -> f64) -> Estimate {
    let mut stream = Stream::new("bootstrap", &[]);
    let mut resample = |group: &Vec<T>| group.iter().map(|_| group[stream.index(group.len())].clone()).collect();
    let draws: Vec<f64> = (0..RESAMPLES)
        .map(|_| statistic(&groups.iter().map(&mut resample).collect::<Vec<_>>()))
        .collect();
    let draws = sorted(&draws);
    Estimate::new(
        statistic(groups),
        draws[RESAMPLES / 40 - 1],
        draws[RESAMPLES - RESAMPLES / 40],
    )
}

/// A fitted y = intercept + slope·x.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// The value at 0.
    pub intercept: f64,
    /// The slope.
    pub slope: Estimate,
    centre: f64,
    /// The half width of the line's interval at `centre`.
    level_width: f64,
}

impl Line {
    /// Least squares through at least two distinct x. Intervals are the wider of what the scatter about the line
    /// and what the points' own intervals imply.
    pub fn fit(points: &[(f64, Estimate)]) -> Option<Self> {
        let count = points.len() as f64;
        let centre = points.iter().map(|(x, _)| x).sum::<f64>() / count;
        let spread: f64 = points.iter().map(|(x, _)| (x - centre).powi(2)).sum();
        if points.len() < 2 || spread <= 0.0 {
            return None;
        }
        let slope = points.iter().map(|(x, y)| (x - centre) * y.value).sum::<f64>() / spread;
        let intercept = points.iter().map(|(_, y)| y.value).sum::<f64>() / count - slope * centre;
        let squares: f64 = points
            .iter()
            .map(|(x, y)| (y.value - intercept - slope * x).powi(2))
            .sum();
        let scatter = if points.len() > 2 {
            student(points.len() - 2) * (squares / (count - 2.0)).sqrt()
        } else {
            0.0
        };
        let width = |weight: &dyn Fn(f64) -> f64| {
            // An interval that is open on one side is taken as symmetric.
            let own = |y: &Estimate| {
                if (y.high - y.low).is_finite() {
                    (y.high - y.low) / 2.0
                } else {
                    (y.high - y.value).min(y.value - y.low)
                }
            };
            let propagated: f64 = points
                .iter()
                .filter(|(x, _)| weight(*x) != 0.0)
                .map(|(x, y)| (weight(*x) * own(y)).powi(2))
                .sum();
            propagated
                .max(points.iter().map(|(x, _)| (weight(*x) * scatter).powi(2)).sum())
                .sqrt()
        };
        let slope = Estimate::around(slope, width(&|x| (x - centre) / spread));
        Some(Self {
            intercept,
            slope,
            centre,
            level_width: width(&|_| count.recip()),
        })
    }

    /// The line at `x`.
    pub fn at(&self, x: f64) -> Estimate {
        let tilt = (self.slope.high - self.slope.value) * (x - self.centre);
        Estimate::around(self.intercept + self.slope.value * x, self.level_width.hypot(tilt))
    }
}

/// An increasing cubic spline: neighbours that are out of order are pooled, then joined without overshoot.
#[derive(Debug, Clone, PartialEq)]
#[doc(hidden)]
pub struct MonotoneSpline {
    /// x, y and slope.
    knots: Vec<[f64; 3]>,
}

impl MonotoneSpline {
    /// The spline through points in increasing order of x.
    pub fn fit(points: &[(f64, f64)]) -> Self {
        let mut pools: Vec<(f64, usize)> = Vec::new();
        for &(_, y) in points {
            let mut pool = (y, 1);
            while let Some((level, size)) = pools.pop_if(|last| last.0 > pool.0) {
                pool = (
                    (level * size as f64 + pool.0 * pool.1 as f64) / (size + pool.1) as f64,
                    size + pool.1,
                );
            }
            pools.push(pool);
        }
        let levels = pools
            .into_iter()
            .flat_map(|(level, size)| std::iter::repeat_n(level, size));
        let mut knots: Vec<[f64; 3]> = points.iter().zip(levels).map(|(&(x, _), y)| [x, y, 0.0]).collect();
        let chords: Vec<f64> = knots
            .windows(2)
            .map(|pair| (pair[1][1] - pair[0][1]) / (pair[1][0] - pair[0][0]))
            .collect();
        for (index, knot) in knots.iter_mut().enumerate().filter(|_| !chords.is_empty()) {
            let (before, after) = (chords[index.saturating_sub(1)], chords[index.min(chords.len() - 1)]);
            knot[2] = if before * after > 0.0 {
                2.0 * before * after / (before + after)
            } else {
                0.0
            };
        }
        Self { knots }
    }

    /// The value at `x`; constant beyond the ends.
    pub fn at(&self, x: f64) -> f64 {
        let next = self.knots.partition_point(|knot| knot[0] <= x);
        match (self.knots.get(next.wrapping_sub(1)), self.knots.get(next)) {
            (Some(&[x0, y0, m0]), Some(&[x1, y1, m1])) => {
                let t = (x - x0) / (x1 - x0);
                y0 + (y1 - y0) * t * t * (3.0 - 2.0 * t) + (x1 - x0) * t * (1.0 - t) * (m0 * (1.0 - t) - m1 * t)
            }
            (before, after) => before.or(after).map_or(f64::NAN, |knot| knot[1]),
        }
    }

    /// Where the spline reaches `level`: −∞ if it starts there or above, +∞ if it never does.
    pub fn crossing(&self, level: f64) -> f64 {
        let (mut low, mut high) = match self.knots.iter().position(|knot| knot[1] >= level) {
            None => return f64::INFINITY,
            Some(0) => return f64::NEG_INFINITY,
            Some(index) => (self.knots[index - 1][0], self.knots[index][0]),
        };
        for _ in 0..40 {
            let middle = (low + high) / 2.0;
            *(if self.at(middle) < level { &mut low } else { &mut high }) = middle;
        }
        high
    }
}

/// Where the groups' means, as a [`MonotoneSpline`] in `xs`, reach `level`; ±∞ if they do not bracket it.
pub fn crossing(xs: &[f64], groups: &[Vec<f64>], level: f64) -> Estimate {
    bootstrap(groups, |groups| {
        let filled = xs.iter().zip(groups).filter(|(_, group)| !group.is_empty());
        let means: Vec<_> = filled
            .map(|(&x, group)| (x, group.iter().sum::<f64>() / group.len() as f64))
            .collect();
        MonotoneSpline::fit(&means).crossing(level)
    })
}
