//! The built-in losses, by name or formula, and what each asks of the student and the labels.

use std::sync::Arc;

use sindex_links::Link;
use sindex_losses::{Amplitude, Correlation, CrossEntropy, Huber, LogisticLoss, RowLoss, Squared, WrittenLoss};

use super::choices::{Choice, Loss, not_one_of};
use super::formula::evaluate;
use crate::error::LabError;

const KEY: &str = "loss";
const LOGISTIC: &str = "logistic";
const CROSS_ENTROPY: &str = "cross-entropy";
const SPELLINGS: [&str; 6] = [
    "squared",
    "correlation",
    "amplitude",
    "huber:c",
    LOGISTIC,
    CROSS_ENTROPY,
];
/// What rounding may add to a sum of output weights that should be 1.
const ROUNDING: f64 = 1e-12;

/// A loss that settings named.
pub(crate) struct FoundLoss {
    pub(super) kind: Loss,
    pub(super) own_name: Option<String>,
    pub(crate) rows: Arc<dyn RowLoss>,
    /// The loss just as it is defined. Its values name a sweep's cell, so they do not follow how it is best evaluated.
    pub(super) definition: Arc<dyn RowLoss>,
    pub(super) domain: Domain,
}

/// The predictions and labels that a loss is made for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Domain {
    Any,
    /// Predictions that are never negative.
    Intensities,
    /// Predictions and labels from 0 to 1.
    Probabilities,
    /// Labels of both signs.
    Signs,
}

impl FoundLoss {
    pub(super) fn named(name: String, rows: Arc<dyn RowLoss>) -> Self {
        Self {
            own_name: Some(name),
            ..Self::of_kind(Loss::Own, rows)
        }
    }

    fn of_kind(kind: Loss, rows: Arc<dyn RowLoss>) -> Self {
        Self {
            kind,
            own_name: None,
            definition: rows.clone(),
            rows,
            domain: Domain::Any,
        }
    }

    fn on(self, domain: Domain) -> Self {
        Self { domain, ..self }
    }

    /// The message about an unknown name also lists those that are `registered`.
    pub(super) fn built_in(spelling: &str, registered: &[&str]) -> Result<Self, LabError> {
        match Loss::from_word(spelling) {
            Some(kind @ Loss::Squared) => return Ok(Self::of_kind(kind, Arc::new(Squared))),
            Some(kind @ Loss::Correlation) => return Ok(Self::of_kind(kind, Arc::new(Correlation))),
            Some(kind @ Loss::Amplitude) => return Ok(Self::of_kind(kind, Arc::new(Amplitude)).on(Domain::Intensities)),
            Some(Loss::Own) | None => {}
        }

        let text = spelling.trim().to_lowercase();
        let is_name = |word: &str| word.len() > 1 && word.chars().all(|c| c.is_alphabetic() || c == '_');
        match text.split_once(':').unwrap_or((&text, "")) {
            (LOGISTIC, "") => Ok(Self::named(LOGISTIC.into(), Arc::new(LogisticLoss)).on(Domain::Signs)),
            (CROSS_ENTROPY | "cross_entropy", "") => {
                Ok(Self::named(CROSS_ENTROPY.into(), Arc::new(CrossEntropy)).on(Domain::Probabilities))
            }
            ("huber", "") => Self::huber(1.0),
            ("huber", threshold) => Self::huber(evaluate(KEY, threshold, &[])?),
            _ if text.is_empty() || text.split([':', '-']).next().is_some_and(is_name) => {
                let known = SPELLINGS.iter().chain(registered).chain(&["or a formula in s and y"]);
                Err(not_one_of(KEY, spelling, known.map(|&name| name.into())))
            }
            _ => Self::written(&text),
        }
    }

    fn huber(threshold: f64) -> Result<Self, LabError> {
        let loss = Huber::new(threshold).map_err(|error| LabError::setting(KEY, error))?;
        Ok(Self::named(format!("huber:{threshold}"), Arc::new(loss)))
    }

    fn written(formula: &str) -> Result<Self, LabError> {
        let refusal = |error| LabError::setting(KEY, error);
        Ok(Self {
            definition: Arc::new(WrittenLoss::literal(formula).map_err(refusal)?),
            ..Self::named(formula.into(), Arc::new(WrittenLoss::parse(formula).map_err(refusal)?))
        })
    }
}

impl Domain {
    /// Refuses a student, or a range of labels before any noise, that lies outside.
    pub(super) fn check(self, student: &dyn Link, (least_label, most_label): (f64, f64)) -> Result<(), LabError> {
        let (name, (least, most)) = (student.name(), student.range());
        let problem = match self {
            Self::Intensities if least < 0.0 => {
                format!("amplitude takes roots, and the link {name} can be negative; use squared")
            }
            Self::Probabilities if least_label < 0.0 || most_label > 1.0 => {
                format!("{CROSS_ENTROPY} needs labels from 0 to 1; for labels of ±1 use the loss {LOGISTIC}")
            }
            Self::Probabilities if least < 0.0 || most > 1.0 => {
                format!("{CROSS_ENTROPY} needs a probability, and the link {name} is none; set `student` to logistic")
            }
            Self::Signs if least_label >= 0.0 => {
                format!("{LOGISTIC} needs labels of ±1, and none is negative; for 0 and 1 use the loss {CROSS_ENTROPY}")
            }
            _ => return Ok(()),
        };
        Err(LabError::setting(KEY, problem))
    }

    /// Refuses output weights that can take a network's prediction outside.
    pub(super) fn check_readout(self, weights: &[f64], is_trained: bool) -> Result<(), LabError> {
        let may_turn_negative = is_trained || weights.iter().any(|&weight| weight < 0.0);
        let may_pass_one = weights.iter().sum::<f64>() > 1.0 + ROUNDING;
        let problem = match self {
            Self::Intensities if may_turn_negative => {
                "amplitude takes roots, and this readout can make f negative; use squared"
            }
            Self::Probabilities if may_turn_negative || may_pass_one => {
                "cross-entropy needs a probability, and this readout can take f outside 0 to 1; fix it at 1/width, or \
                 use the loss logistic on labels of ±1"
            }
            _ => return Ok(()),
        };
        Err(LabError::setting(KEY, problem))
    }
}
