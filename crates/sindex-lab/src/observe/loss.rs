//! `loss`: the training loss, where SGD does not compute it.

use super::observable::{Needs, Observable, View};
use crate::error::LabError;

#[derive(Clone)]
pub(crate) struct MeanLoss;

impl Observable for MeanLoss {
    fn measure(&mut self, view: &mut View) -> Result<Vec<Option<f64>>, LabError> {
        let (loss, labels, theta) = (view.loss, view.labels, view.parameters);
        Ok(vec![Some(loss.mean(view.design()?, labels, theta)?)])
    }

    fn needs(&self) -> Needs {
        Needs::Rows
    }
}
