//! A verdict with the measurement behind it.
//!
//! Only this file can make a finding that holds, and each way to one passes through a [`Measured`] value or a fitted
//! slope. So a check that measured nothing is inconclusive, whatever its author overlooked.

use sindex_lab::LabError;
use sindex_lab::stats::{self, Estimate, Line};

use super::measured::Measured;
use super::series::Series;
use super::verdict::{Hypotheses, Verdict};
use super::wording::{bracketed, short};

/// How far an explicit inequality may be missed, for rounding.
const ROUNDING_SLACK: f64 = 1e-10;
/// Growth, as an exponent, that a fitted ratio is allowed: the claims hide logarithms.
const EXPONENT_SLACK: f64 = 0.1;
/// A line through fewer points has no scatter to give it an interval.
const FEWEST_FITTED_POINTS: usize = 3;

/// What the check of a claim returns.
pub(crate) type Checked = Result<Finding, LabError>;

#[derive(Debug, Clone)]
pub(crate) struct Finding {
    verdict: Verdict,
    pub(crate) summary: String,
    pub(crate) residual: Option<f64>,
    pub(crate) margin: Option<f64>,
    pub(crate) fit: Option<Estimate>,
    /// Unmet when the measurement itself shows that a hypothesis fails.
    pub(crate) hypotheses: Hypotheses,
}

/// The ways to make a finding. In each, `what` names the quantity for the summary.
impl Finding {
    fn new(verdict: Verdict, summary: String) -> Self {
        Self {
            verdict,
            summary,
            residual: None,
            margin: None,
            fit: None,
            hypotheses: Hypotheses::Met,
        }
    }

    fn holds_if(condition: bool, summary: String) -> Self {
        let verdict = if condition { Verdict::Holds } else { Verdict::Violated };
        Self::new(verdict, summary)
    }

    fn unmeasured(what: &str) -> Self {
        Self::inconclusive(format!("{what} could not be measured"))
    }

    pub(crate) fn inconclusive(reason: impl Into<String>) -> Self {
        Self::new(Verdict::Inconclusive, reason.into())
    }

    pub(crate) fn violated(reason: impl Into<String>) -> Self {
        Self::new(Verdict::Violated, reason.into())
    }

    /// An identity, whose two sides differ by `residual`. `tolerance` is the error of the method that evaluates them.
    pub(crate) fn identity(what: &str, residual: impl Into<Measured>, tolerance: f64) -> Self {
        let Some(residual) = residual.into().map(f64::abs).value() else {
            return Self::inconclusive(format!("{what}: no residual could be measured"));
        };

        let summary = format!("{what}: residual {} (tolerance {})", short(residual), short(tolerance));
        Self {
            residual: Some(residual),
            ..Self::holds_if(residual <= tolerance, summary)
        }
    }

    /// An explicit upper bound, up to rounding.
    pub(crate) fn at_most(what: &str, measured: impl Into<Measured>, bound: f64) -> Self {
        let Some(value) = measured.into().value() else {
            return Self::unmeasured(what);
        };

        let summary = format!("{what} is {}, and must be at most {}", short(value), short(bound));
        Self::with_margin(summary, bound - value)
    }

    /// An explicit lower bound, up to rounding.
    pub(crate) fn at_least(what: &str, measured: impl Into<Measured>, bound: f64) -> Self {
        let Some(value) = measured.into().value() else {
            return Self::unmeasured(what);
        };

        let summary = format!("{what} is {}, and must be at least {}", short(value), short(bound));
        Self::with_margin(summary, value - bound)
    }

    fn with_margin(summary: String, margin: f64) -> Self {
        if margin.is_nan() || margin == f64::INFINITY {
            return Self::inconclusive(summary).noting("that compares nothing");
        }

        Self {
            margin: Some(margin),
            ..Self::holds_if(margin >= -ROUNDING_SLACK, summary)
        }
    }

    /// A claim that a constant is strictly positive.
    pub(crate) fn positive(what: &str, measured: impl Into<Measured>) -> Self {
        match measured.into().value() {
            None | Some(f64::INFINITY) => Self::unmeasured(what),
            Some(value) => Self::holds_if(value > 0.0, format!("{what} is {}", short(value))),
        }
    }

    /// A claim that a ratio stays below a constant as the series' variable grows.
    pub(crate) fn bounded(what: &str, ratios: &Series<f64>) -> Self {
        let Some(PowerLaw { level, exponent }) = PowerLaw::fit(ratios) else {
            return Self::inconclusive(format!("{what} was not positive and finite often enough to fit"));
        };

        let verdict = match exponent {
            Estimate { high, .. } if high <= EXPONENT_SLACK => Verdict::Holds,
            Estimate { low, .. } if low > EXPONENT_SLACK => Verdict::Violated,
            _ => Verdict::Inconclusive,
        };
        let summary = format!(
            "{what} is {}, with exponent {} in {}",
            bracketed(level),
            bracketed(exponent),
            ratios.variable
        );
        Self {
            fit: Some(exponent),
            ..Self::new(verdict, summary)
        }
    }

    /// A claim that a fitted slope is positive.
    pub(crate) fn rising(what: &str, slope: Estimate) -> Self {
        if !slope.value.is_finite() {
            return Self::unmeasured(what);
        }

        let verdict = match slope {
            Estimate { low, .. } if low > 0.0 => Verdict::Holds,
            Estimate { high, .. } if high <= 0.0 => Verdict::Violated,
            _ => Verdict::Inconclusive,
        };
        Self {
            fit: Some(slope),
            ..Self::new(verdict, format!("{what} is {}", bracketed(slope)))
        }
    }
}

/// Qualifying and joining findings. None of these turns one that does not hold into one that does.
impl Finding {
    pub(crate) fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// For a bound that has a floor of e^{−M/2}: a ratio that grows over a finite range cannot refute it.
    pub(crate) fn with_floor(mut self) -> Self {
        if self.verdict != Verdict::Violated {
            return self;
        }

        self.verdict = Verdict::Inconclusive;
        self.noting("it may yet level off at the bound's term in M")
    }

    /// Marks a worst case as found by search.
    pub(crate) fn searched(self) -> Self {
        self.noting("found by search, so a lower bound on the worst case")
    }

    pub(crate) fn noting(mut self, note: impl AsRef<str>) -> Self {
        self.summary = format!("{}; {}", self.summary, note.as_ref());
        self
    }

    /// Records whether one of the statement's hypotheses is true here.
    pub(crate) fn assuming(mut self, hypothesis: bool) -> Self {
        if !hypothesis {
            self.hypotheses = Hypotheses::Unmet;
        }
        self
    }

    /// Both parts of a statement. The worse decides.
    pub(crate) fn and(self, other: Self) -> Self {
        let fit = if other.verdict > self.verdict {
            other.fit.or(self.fit)
        } else {
            self.fit.or(other.fit)
        };

        Self {
            verdict: self.verdict.max(other.verdict),
            summary: format!("{}; {}", self.summary, other.summary),
            residual: self.residual.into_iter().chain(other.residual).reduce(f64::max),
            margin: self.margin.into_iter().chain(other.margin).reduce(f64::min),
            fit,
            hypotheses: self.hypotheses.max(other.hypotheses),
        }
    }
}

/// A line through a series on logarithmic axes.
struct PowerLaw {
    /// The geometric mean of the values.
    level: Estimate,
    exponent: Estimate,
}

impl PowerLaw {
    /// `None` for too few points, or if any value is not positive and finite.
    fn fit(series: &Series<f64>) -> Option<Self> {
        if series.points.len() < FEWEST_FITTED_POINTS {
            return None;
        }

        let logs: Vec<f64> = series.values().map(|value| value.ln()).collect();
        let pairs = series.points.iter().zip(&logs);
        let points: Vec<_> = pairs
            .map(|(point, &log)| (point.at.ln(), Estimate::around(log, 0.0)))
            .collect();

        let exponent = Line::fit(&points)?.slope;
        let level = stats::mean(&logs)?.map(f64::exp);
        exponent.value.is_finite().then_some(Self { level, exponent })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn series(values: &[f64]) -> Series<f64> {
        let mut series = Series::against("d");
        for (index, &value) in values.iter().enumerate() {
            series.push((index + 1) as f64, value);
        }
        series
    }

    /// A finding of every kind, each of which holds if all the values are 1.
    fn every_kind(values: &[f64]) -> Vec<Finding> {
        let largest = Measured::largest(values.iter().copied());
        let smallest = Measured::smallest(values.iter().copied());

        vec![
            Finding::identity("x", largest.map(|value| value - 1.0), 1e-9),
            Finding::at_most("x", largest, 2.0),
            Finding::at_least("x", smallest, 0.5),
            Finding::at_least("x", -largest, -2.0),
            Finding::positive("x", smallest),
            Finding::bounded("x", &series(values)),
            Finding::rising("x", Estimate::around(smallest.or_nan(), 0.1)),
        ]
    }

    #[test]
    fn every_kind_of_finding_can_hold() {
        for finding in every_kind(&[1.0; 3]) {
            assert_eq!(finding.verdict(), Verdict::Holds, "{finding:?}");
        }
    }

    #[test]
    fn no_kind_of_finding_holds_on_nothing_or_on_nan() {
        let nan = f64::NAN;

        for values in [&[][..], &[nan], &[nan, 1.0, 1.0, 1.0], &[1.0, 1.0, 1.0, nan]] {
            for finding in every_kind(values) {
                assert_eq!(finding.verdict(), Verdict::Inconclusive, "{values:?}: {finding:?}");
                assert_eq!((finding.residual, finding.margin, finding.fit), (None, None, None));
            }
        }
    }

    #[test]
    fn a_comparison_that_could_not_fail_does_not_hold() {
        for finding in [
            Finding::at_most("x", f64::NEG_INFINITY, 1.0),
            Finding::at_most("x", 1.0, f64::INFINITY),
            Finding::at_most("x", 1.0, f64::NAN),
            Finding::at_least("x", f64::INFINITY, 1.0),
            Finding::at_least("x", 1.0, f64::NAN),
            Finding::positive("x", f64::INFINITY),
            Finding::bounded("x", &series(&[1.0, 1.0])),
            Finding::bounded("x", &series(&[0.0; 3])),
        ] {
            assert_eq!(finding.verdict(), Verdict::Inconclusive, "{finding:?}");
        }
    }

    #[test]
    fn an_overflow_on_the_wrong_side_is_a_violation() {
        assert_eq!(Finding::at_most("x", f64::INFINITY, 1.0).verdict(), Verdict::Violated);
        assert_eq!(Finding::identity("x", f64::INFINITY, 1.0).verdict(), Verdict::Violated);
    }

    #[test]
    fn a_statement_with_an_unmeasured_part_does_not_hold() {
        let held = || Finding::at_most("x", 1.0, 2.0);
        let unmeasured = || Finding::at_most("y", Measured::NOTHING, 2.0);

        assert_eq!(held().and(unmeasured()).verdict(), Verdict::Inconclusive);
        assert_eq!(unmeasured().and(held()).with_floor().verdict(), Verdict::Inconclusive);
    }
}
