//! What can be wrong with a loss's spelling.

use sindex_formula::FormulaError;

/// Why a loss could not be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum LossError {
    #[error(transparent)]
    Formula(#[from] FormulaError),
    #[error("the loss `{0}` does not depend on the prediction s; write it in s and the label y, as in abs(s - y)")]
    IgnoresPrediction(String),
    #[error("Huber's threshold must be a positive number, not {0}; write it as in huber:1")]
    Threshold(f64),
}
