//! The log odds of a formula whose values are probabilities.

use sindex_formula::{Formula, Function};

use crate::Link;

/// A probability that is nearer than this to 0 or 1 may be all rounding.
const LEAST_PROBABILITY: f64 = f64::EPSILON;

/// The link ln(σ/(1 − σ)).
pub(crate) enum LogOdds {
    /// The a of σ = logistic(a).
    Exact(Function),
    /// From σ itself, and so held within ±36.
    OfProbability(Function),
}

impl LogOdds {
    /// For the `formula` of σ in `variable`, and that formula compiled.
    pub(crate) fn new(formula: &Formula, variable: &str, probability: &Function) -> Self {
        match formula.log_odds().map(|inner| inner.function_of(variable)) {
            Some(Ok(inner)) => Self::Exact(inner),
            _ => Self::OfProbability(probability.clone()),
        }
    }
}

impl Link for LogOdds {
    fn at(&self, z: f64) -> [f64; 3] {
        let [value, slope, second_derivative] = match self {
            Self::Exact(inner) => return inner.at(z),
            Self::OfProbability(probability) => probability.at(z),
        };

        let p = value.clamp(LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY);
        let variance = p * (1.0 - p);
        let first = slope / variance;
        let second = second_derivative / variance + first * first * (2.0 * p - 1.0);
        [(p / (1.0 - p)).ln(), first, second]
    }
}
