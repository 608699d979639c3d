//! The setting `readout`.

use serde::{Deserialize, Serialize};

use super::formula::{Variables, evaluate};
use crate::error::LabError;

const ALTERNATING: &str = "alternating";

/// The output weights a that a student starts with.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Readout {
    /// 1, −1, 1, and so on.
    Alternating,
    /// The same for every neuron.
    #[serde(untagged)]
    Constant(f64),
}

impl Default for Readout {
    fn default() -> Self {
        Self::Constant(1.0)
    }
}

impl Readout {
    /// `alternating`, or a formula in `variables`.
    pub(crate) fn parse(text: &str, variables: Variables) -> Result<Self, LabError> {
        if text.trim().eq_ignore_ascii_case(ALTERNATING) {
            return Ok(Self::Alternating);
        }
        let value = evaluate("readout", text, variables).map_err(|error| match error {
            LabError::Setting { key, problem } => {
                LabError::setting(key, format!("must be a number or {ALTERNATING}, and {problem}"))
            }
            error => error,
        });
        value.map(Self::Constant)
    }

    /// a, for this many neurons.
    pub fn weights(self, width: usize) -> Vec<f64> {
        match self {
            Self::Alternating => [1.0, -1.0].into_iter().cycle().take(width).collect(),
            Self::Constant(weight) => vec![weight; width],
        }
    }
}
