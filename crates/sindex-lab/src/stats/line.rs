//! A straight line through estimates.

use super::estimate::{Estimate, Variance, student_quantile};

/// The chance with which points that do follow a line are taken to scatter too much.
const MISFIT_LEVEL: f64 = 0.01;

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
    /// Least squares through at least two distinct x. Its intervals follow from the points' own errors. Where some point
    /// has none, or the points scatter about the line clearly more than their errors allow, they are no narrower than
    /// that scatter implies.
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
            degrees if errors_explain(points, squares, degrees) => 0.0,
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

/// Whether every point has an error, and together they account for these `squares` of the residuals.
fn errors_explain(points: &[(f64, Estimate)], squares: f64, degrees: usize) -> bool {
    let variances = || points.iter().map(|(_, y)| y.variance().value);
    if !variances().all(f64::is_normal) || !squares.is_finite() {
        return false;
    }
    let mean_variance = variances().sum::<f64>() / points.len() as f64;
    puruspe::gammq(degrees as f64 / 2.0, squares / mean_variance / 2.0) > MISFIT_LEVEL
}

/// The half width of Σ weight(x)·y: from the points' own errors, or from `scatter` for each if that is more.
fn half_width_of_sum(points: &[(f64, Estimate)], scatter: f64, weight: impl Fn(f64) -> f64) -> f64 {
    let has_scatter = points.len() > 2;
    let terms = points.iter().map(|(x, y)| y.variance().times(weight(*x)));
    let from_errors: Variance = terms.filter(|term| term.value.is_finite() || !has_scatter).sum();
    let from_scatter: f64 = points.iter().map(|(x, _)| (weight(*x) * scatter).powi(2)).sum();
    from_errors.half_width().max(from_scatter.sqrt())
}
