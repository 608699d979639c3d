//! Losses given by a formula.

use sindex_formula::{Formula, Multivariate};

use crate::{LossError, RowLoss};

const PREDICTION: &str = "s";
const LABEL: &str = "y";
/// Rows at a time, so that their derivatives stay on the stack.
const BLOCK: usize = 96;

/// A formula in the prediction s and the label y, such as `ln(1 + exp(-y*s))`, with exact derivatives.
#[derive(Debug, Clone)]
pub struct WrittenLoss {
    function: Multivariate,
    of_log_odds: Option<Box<Self>>,
}

impl WrittenLoss {
    /// Reads the formula, and arranges it so that it neither overflows nor takes 0·ln 0 for undefined.
    pub fn parse(text: &str) -> Result<Self, LossError> {
        let formula = formula_in_prediction(text)?;
        let stable = |formula: &Formula| Self::compile(&formula.stabilized().with_zero_weights(PREDICTION));
        Ok(Self {
            of_log_odds: Some(Box::new(stable(&formula.of_log_odds(PREDICTION))?)),
            ..stable(&formula)?
        })
    }

    /// Reads the formula, to be evaluated just as it is written.
    pub fn literal(text: &str) -> Result<Self, LossError> {
        Self::compile(&formula_in_prediction(text)?)
    }

    fn compile(formula: &Formula) -> Result<Self, LossError> {
        Ok(Self {
            function: formula.function_of_several(&[PREDICTION, LABEL])?,
            of_log_odds: None,
        })
    }
}

fn formula_in_prediction(text: &str) -> Result<Formula, LossError> {
    let formula = Formula::parse(text)?;
    // This names a variable that is neither s nor y.
    formula.function_of_several(&[PREDICTION, LABEL])?;
    if !formula.variables().contains(&PREDICTION) {
        return Err(LossError::IgnoresPrediction(text.into()));
    }
    Ok(formula)
}

impl RowLoss for WrittenLoss {
    fn at(&self, prediction: f64, label: f64) -> [f64; 3] {
        self.function.at(prediction, &[label])
    }

    fn of_log_odds(&self) -> Option<&dyn RowLoss> {
        self.of_log_odds.as_deref().map(|loss| loss as &dyn RowLoss)
    }

    fn block(&self, values: &mut [f64], slopes: &[f64], labels: &[f64], weights: &mut [f64]) {
        let rows = values.len().min(slopes.len()).min(labels.len()).min(weights.len());
        let mut losses = [0.0; BLOCK];

        for first in (0..rows).step_by(BLOCK) {
            let block = first..rows.min(first + BLOCK);
            let (values, weights) = (&mut values[block.clone()], &mut weights[block.clone()]);

            self.function
                .block(values, &[&labels[block.clone()]], &mut losses, weights);
            values.copy_from_slice(&losses[..block.len()]);
            weights
                .iter_mut()
                .zip(&slopes[block])
                .for_each(|(weight, slope)| *weight *= slope);
        }
    }
}
