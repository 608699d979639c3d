//! A straight line through estimates.

use super::estimate::{Estimate, student_quantile};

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
    /// and what the points' own intervals imply. Of three or more points, one without an interval adds to the scatter
    /// only.
    pub fn fit(points: &[(f64, Estimate)]) -> Option<Self> {
        let count = points.len() as f64;
        let centre = points.iter().map(|(x, _)| x).sum::<f64>() / count;
        let spread: f64 = points.iter().map(|(x, _)| (x - centre).powi(2)).sum();
        if points.len() < 2 || spread <= 0.0 {
            return None;
        }

        let slope = points.iter().map(|(x, y)| (x - centre) * y.value).sum::<f64>() / spread;
        let intercept = points.iter().map(|(_, y)| y.value).sum::<f64>() / count - slope * centre;

        let residuals = points.iter().map(|(x, y)| y.value - intercept - slope * x);
        let squares: f64 = residuals.map(|residual| residual.powi(2)).sum();
        let scatter = match points.len() - 2 {
            0 => 0.0,
            degrees => student_quantile(degrees) * (squares / degrees as f64).sqrt(),
        };

        Some(Self {
            intercept,
            slope: Estimate::around(slope, half_width_of_sum(points, scatter, |x| (x - centre) / spread)),
            centre,
            level_width: half_width_of_sum(points, scatter, |_| count.recip()),
        })
    }

    /// The line at `x`.
    pub fn at(&self, x: f64) -> Estimate {
        let tilt = (self.slope.high - self.slope.value) * (x - self.centre);
        Estimate::around(self.intercept + self.slope.value * x, self.level_width.hypot(tilt))
    }
}

/// The half width of Σ weight(x)·y: from the points' own intervals, or from `scatter` for each if that is more.
fn half_width_of_sum(points: &[(f64, Estimate)], scatter: f64, weight: impl Fn(f64) -> f64) -> f64 {
    let has_scatter = points.len() > 2;
    let counts = |(x, y): &&(f64, Estimate)| weight(*x) != 0.0 && (half_width(y).is_finite() || !has_scatter);
    let weighted = points.iter().filter(counts);
    let from_intervals: f64 = weighted.map(|(x, y)| (weight(*x) * half_width(y)).powi(2)).sum();
    let from_scatter: f64 = points.iter().map(|(x, _)| (weight(*x) * scatter).powi(2)).sum();
    from_intervals.max(from_scatter).sqrt()
}

/// An interval that is open on one side is taken as symmetric.
fn half_width(estimate: &Estimate) -> f64 {
    let width = estimate.high - estimate.low;
    if width.is_finite() {
        width / 2.0
    } else {
        (estimate.high - estimate.value).min(estimate.value - estimate.low)
    }
}
