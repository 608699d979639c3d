//! Where a job's X comes from.

use std::sync::Arc;

use sindex_model::{Design, GaussianModel, Matrix, Precision};

use crate::error::LabError;
use crate::settings::{DesignKind, Plan};
use sindex_data::Dataset;

pub(crate) enum Source {
    File(Arc<Dataset>),
    Drawn(Matrix<'static>),
    /// Each design made from it is the same matrix only if it is asked the same products.
    Lazy {
        model: GaussianModel,
        trial: usize,
        precision: Precision,
        budget: u64,
    },
    Fast {
        model: GaussianModel,
        trial: usize,
        precision: Precision,
    },
}

impl Source {
    /// The X of the block that holds `trial`.
    pub(crate) fn new(plan: &Plan, trial: usize) -> Result<Self, LabError> {
        let precision = plan.settings.precision;
        Ok(match (&plan.data, plan.settings.design) {
            (Some(data), _) => Self::File(data.clone()),
            (None, DesignKind::Lazy) => Self::Lazy {
                model: plan.model()?,
                trial,
                precision,
                budget: plan.lazy_budget() as u64,
            },
            (None, DesignKind::Fast) => Self::Fast {
                model: plan.model()?,
                trial,
                precision,
            },
            (None, _) => Self::Drawn(plan.model()?.matrix(trial, precision)?),
        })
    }

    pub(crate) fn design(&self) -> Result<Box<dyn Design + '_>, LabError> {
        Ok(match *self {
            Self::Lazy {
                model,
                trial,
                precision,
                budget,
            } => Box::new(model.lazy(trial, precision, budget)?),
            Self::Fast {
                model,
                trial,
                precision,
            } => Box::new(model.fast(trial, precision)?),
            _ => self.matrix()?.design(),
        })
    }

    pub(crate) fn matrix(&self) -> Result<&Matrix<'static>, LabError> {
        match self {
            Self::File(data) => Ok(data.x()),
            Self::Drawn(x) => Ok(x),
            Self::Lazy { .. } | Self::Fast { .. } => {
                Err(LabError::setting("design", "this design has no rows; use stored"))
            }
        }
    }
}
