//! How a measurement becomes a verdict.

use serde::Serialize;
use sindex_lab::stats::{self, Estimate, Line};

/// Growth, as an exponent, that a fitted ratio is allowed: the claims hide logarithms.
const EXPONENT_SLACK: f64 = 0.1;

/// Whether a conclusion held. The order is from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// It held wherever it was tried.
    Holds,
    /// The measurement cannot tell.
    Inconclusive,
    /// It failed.
    Violated,
}

/// Whether the settings meet a statement's hypotheses. The order is from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Hypotheses {
    /// All hold.
    Met,
    /// They hide a constant.
    Unknown,
    /// One fails.
    Unmet,
}

macro_rules! display_in_lowercase {
    ($($type:ty),+) => {$(
        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(&format!("{self:?}").to_lowercase())
            }
        }
    )+};
}
display_in_lowercase!(Verdict, Hypotheses, crate::Kind);

pub(crate) fn short(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size if (0.01..1e6).contains(&size) => format!("{value:.*}", (2.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.1e}"),
    }
}

pub(crate) fn bracketed(estimate: Estimate) -> String {
    format!(
        "{} [{}, {}]",
        short(estimate.value),
        short(estimate.low),
        short(estimate.high)
    )
}

#[derive(Debug, Clone)]
pub(crate) struct Finding {
    pub(crate) verdict: Verdict,
    pub(crate) summary: String,
    pub(crate) residual: Option<f64>,
    pub(crate) margin: Option<f64>,
    pub(crate) fit: Option<Estimate>,
    /// Set when the measurement itself shows that a hypothesis fails.
    pub(crate) hypotheses: Hypotheses,
}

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

    pub(crate) fn decided(holds: bool, summary: impl Into<String>) -> Self {
        Self::new(if holds { Verdict::Holds } else { Verdict::Violated }, summary.into())
    }

    pub(crate) fn inconclusive(reason: impl Into<String>) -> Self {
        Self::new(Verdict::Inconclusive, reason.into())
    }

    /// An identity, whose two sides differ by `residual`. `tolerance` is the error of the method that evaluates them.
    pub(crate) fn identity(what: &str, residual: f64, tolerance: f64) -> Self {
        let summary = format!(
            "{what}: residual {} (tolerance {})",
            short(residual.abs()),
            short(tolerance)
        );
        Self {
            residual: Some(residual.abs()),
            ..Self::decided(residual.abs() <= tolerance, summary)
        }
    }

    /// An explicit inequality, up to rounding.
    pub(crate) fn at_most(what: &str, measured: f64, bound: f64) -> Self {
        Self::with_margin(
            format!("{what} is {}, and must be at most {}", short(measured), short(bound)),
            bound - measured,
        )
    }

    pub(crate) fn at_least(what: &str, measured: f64, bound: f64) -> Self {
        Self::with_margin(
            format!("{what} is {}, and must be at least {}", short(measured), short(bound)),
            measured - bound,
        )
    }

    fn with_margin(summary: String, margin: f64) -> Self {
        Self {
            margin: Some(margin),
            ..Self::decided(margin >= -1e-10, summary)
        }
    }

    /// A claim that `what` stays below a constant as `variable` grows, from samples of both.
    pub(crate) fn bounded(what: &str, variable: &str, samples: &[(f64, f64)]) -> Self {
        let logs: Vec<_> = samples
            .iter()
            .map(|&(x, ratio)| (x.ln(), Estimate::around(ratio.ln(), 0.0)))
            .collect();
        let level = stats::mean(&logs.iter().map(|(_, log)| log.value).collect::<Vec<_>>());
        let (Some(line), Some(level)) = (
            Line::fit(&logs).filter(|line| logs.len() > 2 && line.slope.value.is_finite()),
            level,
        ) else {
            return Self::inconclusive(format!("{what} was not positive and finite often enough to fit"));
        };
        let verdict = match line.slope {
            slope if slope.high <= EXPONENT_SLACK => Verdict::Holds,
            slope if slope.low > EXPONENT_SLACK => Verdict::Violated,
            _ => Verdict::Inconclusive,
        };
        let summary = format!(
            "{what} is {}, with exponent {} in {variable}",
            bracketed(level.map(f64::exp)),
            bracketed(line.slope)
        );
        Self {
            fit: Some(line.slope),
            ..Self::new(verdict, summary)
        }
    }

    /// A claim that a fitted slope is positive.
    pub(crate) fn rising(what: &str, slope: Estimate) -> Self {
        let verdict = if slope.low > 0.0 {
            Verdict::Holds
        } else if slope.high <= 0.0 {
            Verdict::Violated
        } else {
            Verdict::Inconclusive
        };
        Self {
            fit: Some(slope),
            ..Self::new(verdict, format!("{what} is {}", bracketed(slope)))
        }
    }

    /// For a bound that has a floor of e^{−M/2}: a ratio that grows over a finite range cannot refute it.
    pub(crate) fn with_floor(self) -> Self {
        if self.verdict < Verdict::Violated {
            return self;
        }
        Self {
            verdict: Verdict::Inconclusive,
            ..self
        }
        .noting("it may yet level off at the bound's term in M")
    }

    /// Marks a worst case as found by search.
    pub(crate) fn searched(self) -> Self {
        self.noting("found by search, so a lower bound on the worst case")
    }

    pub(crate) fn noting(self, note: impl AsRef<str>) -> Self {
        Self {
            summary: format!("{}; {}", self.summary, note.as_ref()),
            ..self
        }
    }

    pub(crate) fn assuming(self, holds: bool) -> Self {
        if holds {
            self
        } else {
            Self {
                hypotheses: Hypotheses::Unmet,
                ..self
            }
        }
    }

    /// Both parts of a statement. The worse decides.
    pub(crate) fn and(self, other: Self) -> Self {
        let pick = |a: Option<f64>, b: Option<f64>, worse: fn(f64, f64) -> f64| a.into_iter().chain(b).reduce(worse);
        Self {
            verdict: self.verdict.max(other.verdict),
            summary: format!("{}; {}", self.summary, other.summary),
            residual: pick(self.residual, other.residual, f64::max),
            margin: pick(self.margin, other.margin, f64::min),
            fit: if other.verdict > self.verdict {
                other.fit.or(self.fit)
            } else {
                self.fit.or(other.fit)
            },
            hypotheses: self.hypotheses.max(other.hypotheses),
        }
    }
}
