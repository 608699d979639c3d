//! Checking a loss's derivatives against finite differences.

use sindex_links::{Link, check_derivatives_at};

use crate::RowLoss;

/// Labels of each sign, with the two that binary labels take.
const LABELS: [f64; 6] = [-1.0, 0.0, 0.4, 1.0, 2.3, 7.0];

/// Why a loss failed its check.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum DerivativeError {
    #[error(
        "the loss's {} derivative at s = {prediction}, y = {label} is given as {given}, and differences give \
         {by_differences}; correct its formula",
        if *order == 1 { "first" } else { "second" }
    )]
    #[non_exhaustive]
    Wrong {
        order: usize,
        prediction: f64,
        label: f64,
        given: f64,
        by_differences: f64,
    },
    #[error("the loss is not finite at any prediction from −4 to 8, so nothing was checked; correct its formula")]
    NowhereFinite,
}

/// Compares ℓ′ and ℓ″ with finite differences, to a relative 1e-4, at predictions from −4 to 8 and six labels. Points
/// where ℓ is not finite count as outside its domain.
pub fn check_derivatives(loss: &dyn RowLoss) -> Result<(), DerivativeError> {
    // In thousandths, and off the round numbers where kinks lie.
    let thousandths = (-3963..8000).step_by(100);
    let predictions: Vec<f64> = thousandths.map(|s| f64::from(s) / 1000.0).collect();

    let mut checked = 0;
    for label in LABELS {
        let section = AtLabel { loss, label };
        let values = predictions.iter().zip(section.at_each(&predictions));
        let domain: Vec<f64> = values
            .filter(|(_, [loss, ..])| loss.is_finite())
            .map(|(&s, _)| s)
            .collect();

        check_derivatives_at(&section, &domain).map_err(|error| DerivativeError::Wrong {
            order: error.order,
            prediction: error.z,
            label,
            given: error.given,
            by_differences: error.by_differences,
        })?;
        checked += domain.len();
    }

    if checked == 0 {
        return Err(DerivativeError::NowhereFinite);
    }
    Ok(())
}

/// s ↦ ℓ(s, y) for one y.
struct AtLabel<'a> {
    loss: &'a dyn RowLoss,
    label: f64,
}

impl Link for AtLabel<'_> {
    fn at(&self, prediction: f64) -> [f64; 3] {
        self.loss.at(prediction, self.label)
    }

    fn at_each(&self, predictions: &[f64]) -> Vec<[f64; 3]> {
        self.loss.at_each(predictions, &vec![self.label; predictions.len()])
    }
}
