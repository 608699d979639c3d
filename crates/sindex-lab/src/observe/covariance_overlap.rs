//! `overlap_cov`: the correlation of ⟨x, θ⟩ with ⟨x, θ*⟩, which is the cosine under the rows' covariance.

use sindex_model::vector::{dot, normalize};

use super::observable::{Needs, Observable, View};
use super::risk::whitened;
use crate::error::LabError;

#[derive(Clone)]
pub(crate) enum CovarianceOverlap {
    /// Under the variances of a drawn row, which are empty if all are 1.
    Drawn(Vec<f64>),
    /// Over a user's own rows.
    OfRows,
}

impl Observable for CovarianceOverlap {
    fn measure(&mut self, view: &mut View) -> Result<Vec<Option<f64>>, LabError> {
        let (theta, Some(teacher)) = (view.iterate.theta, view.teacher) else {
            return Ok(vec![None]);
        };
        let [mut ours, mut theirs] = match self {
            Self::Drawn(variances) => [theta, teacher].map(|vector| whitened(vector, variances)),
            Self::OfRows => [view.fields_of(theta)?, view.fields_of(teacher)?],
        };
        normalize(&mut ours);
        normalize(&mut theirs);
        Ok(vec![Some(dot(&ours, &theirs).clamp(-1.0, 1.0))])
    }

    fn needs(&self) -> Needs {
        match self {
            Self::Drawn(_) => Needs::Entries,
            Self::OfRows => Needs::Rows,
        }
    }
}
