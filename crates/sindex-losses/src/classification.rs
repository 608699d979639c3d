//! The negative log likelihood of two classes, for a prediction that is a score or a probability.

use sindex_links::{Link, Softplus};

use crate::RowLoss;

/// A probability that is nearer than this to 0 or 1, on either side, may be all rounding.
const ROUNDING: f64 = f64::EPSILON;
/// What rounding may add to an average of probabilities.
const OVERSHOOT: f64 = 1e-12;

/// ℓ = ln(1 + e^(−y·s)), for labels of ±1.
#[derive(Debug, Clone, Copy, Default)]
pub struct LogisticLoss;

impl RowLoss for LogisticLoss {
    fn at(&self, prediction: f64, label: f64) -> [f64; 3] {
        let [loss, slope, second_derivative] = Softplus.at(-label * prediction);
        [loss, -label * slope, label * label * second_derivative]
    }
}

/// ℓ = −y·ln s − (1 − y)·ln(1 − s), for labels from 0 to 1. It is NaN unless s is a probability.
#[derive(Debug, Clone, Copy, Default)]
pub struct CrossEntropy;

impl RowLoss for CrossEntropy {
    fn at(&self, prediction: f64, label: f64) -> [f64; 3] {
        if !(-OVERSHOOT..=1.0 + OVERSHOOT).contains(&prediction) {
            return [f64::NAN; 3];
        }
        let s = prediction.clamp(ROUNDING, 1.0 - ROUNDING);
        let (of_ones, of_zeros) = (label / s, (1.0 - label) / (1.0 - s));
        [
            -label * s.ln() - (1.0 - label) * (-s).ln_1p(),
            of_zeros - of_ones,
            of_ones / s + of_zeros / (1.0 - s),
        ]
    }

    fn of_log_odds(&self) -> Option<&dyn RowLoss> {
        Some(&CrossEntropyOfLogOdds)
    }
}

/// ℓ = y·softplus(−u) + (1 − y)·softplus(u), for u = ln(s/(1 − s)).
struct CrossEntropyOfLogOdds;

impl RowLoss for CrossEntropyOfLogOdds {
    fn at(&self, log_odds: f64, label: f64) -> [f64; 3] {
        // The loss of the likelier class is small, and that of the other is larger by |u|.
        let [least, doubt, second_derivative] = Softplus.at(-log_odds.abs());
        let (side, other_class) = if log_odds >= 0.0 {
            (1.0, 1.0 - label)
        } else {
            (-1.0, label)
        };
        [
            least + other_class * log_odds.abs(),
            side * (other_class - doubt),
            second_derivative,
        ]
    }
}
