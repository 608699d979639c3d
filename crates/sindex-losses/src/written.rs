//! Losses given by a formula.

use sindex_formula::{Formula, FormulaError, Multivariate};

use crate::RowLoss;

const PREDICTION: &str = "s";
const LABEL: &str = "y";
/// Rows at a time, so that their derivatives stay on the stack.
const BLOCK: usize = 96;

/// Why a formula is no loss.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum LossError {
    #[error(transparent)]
    Formula(#[from] FormulaError),
    #[error("the loss `{0}` does not depend on the prediction s; write it in s and the label y, as in abs(s - y)")]
    IgnoresPrediction(String),
}

/// A formula in the prediction s and the label y, such as `ln(1 + exp(-y*s))`, with exact derivatives.
#[derive(Debug, Clone)]
pub struct WrittenLoss(Multivariate);

impl WrittenLoss {
    /// Reads the formula.
    pub fn parse(text: &str) -> Result<Self, LossError> {
        let formula = Formula::parse(text)?;
        let function = formula.function_of_several(&[PREDICTION, LABEL])?;
        if !formula.variables().contains(&PREDICTION) {
            return Err(LossError::IgnoresPrediction(text.into()));
        }
        Ok(Self(function))
    }
}

impl RowLoss for WrittenLoss {
    fn at(&self, prediction: f64, label: f64) -> [f64; 3] {
        self.0.at(prediction, &[label])
    }

    fn block(&self, values: &mut [f64], slopes: &[f64], labels: &[f64], weights: &mut [f64]) {
        let rows = values.len().min(slopes.len()).min(labels.len()).min(weights.len());
        let mut losses = [0.0; BLOCK];

        for first in (0..rows).step_by(BLOCK) {
            let block = first..rows.min(first + BLOCK);
            let (values, weights) = (&mut values[block.clone()], &mut weights[block.clone()]);

            self.0.block(values, &[&labels[block.clone()]], &mut losses, weights);
            values.copy_from_slice(&losses[..block.len()]);
            weights
                .iter_mut()
                .zip(&slopes[block])
                .for_each(|(weight, slope)| *weight *= slope);
        }
    }
}
