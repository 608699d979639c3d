//! `correlation:T`: the cosine of θ with what it was at step T.

use sindex_model::vector::{dot, normalize};

use super::observable::{Needs, Observable, View};
use crate::error::LabError;

/// A network's neurons count as one vector.
#[derive(Clone)]
pub(crate) struct Correlation {
    step: u64,
    direction: Option<Vec<f64>>,
}

impl Correlation {
    pub(crate) fn with_step(step: u64) -> Self {
        Self { step, direction: None }
    }
}

impl Observable for Correlation {
    fn measure(&mut self, view: &mut View) -> Result<Vec<Option<f64>>, LabError> {
        let mut direction = view.iterate.theta.to_vec();
        normalize(&mut direction);
        if view.iterate.point.step == self.step {
            self.direction = Some(direction.clone());
        }
        let cosine = |earlier: &Vec<f64>| dot(earlier, &direction).clamp(-1.0, 1.0);
        Ok(vec![self.direction.as_ref().map(cosine)])
    }

    fn needs(&self) -> Needs {
        Needs::Angles
    }

    fn marked_step(&self) -> Option<u64> {
        Some(self.step)
    }
}
