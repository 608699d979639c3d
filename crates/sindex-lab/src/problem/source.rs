//! Where a job's X comes from.

use std::sync::Arc;

use sindex_mean_field::in_coordinates;
use sindex_model::{Design, GaussianModel, Matrix, Precision, Stream};

use super::planted::rows_from;
use crate::error::LabError;
use crate::settings::{DesignKind, Plan, Resolved};
use sindex_data::Dataset;

/// The new directions that a run in coordinates may take. Each costs more than the last, and all about a second.
const MOST_GRADIENTS: usize = 400;

/// Those of these settings, which leave at least half of the dimensions free.
pub(crate) fn most_gradients(settings: &Resolved) -> usize {
    MOST_GRADIENTS.min(settings.d / 2)
}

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
    /// So is each of these.
    Coordinates {
        rows: usize,
        delta: f64,
        gradients: usize,
        precision: Precision,
        stream: Stream,
    },
}

impl Source {
    /// The X of the block that holds `trial`.
    pub(crate) fn new(plan: &Plan, trial: usize) -> Result<Self, LabError> {
        let precision = plan.settings.precision;
        if let Some(file) = &plan.inputs_file {
            return rows_from(file, plan, trial).map(Self::Drawn);
        }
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
            (None, DesignKind::Coordinates) => Self::Coordinates {
                rows: plan.settings.n,
                delta: plan.settings.delta,
                gradients: most_gradients(&plan.settings),
                precision,
                stream: plan.model()?.stream("coordinates", trial),
            },
            (None, DesignKind::Streamed) => Self::Drawn(plan.model()?.streamed(trial, precision)?),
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
            Self::Coordinates {
                rows,
                delta,
                gradients,
                precision,
                ref stream,
            } => Box::new(in_coordinates(rows, delta, gradients, precision, stream)?),
            _ => self.matrix()?.design(),
        })
    }

    pub(crate) fn matrix(&self) -> Result<&Matrix<'static>, LabError> {
        match self {
            Self::File(data) => Ok(data.x()),
            Self::Drawn(x) => Ok(x),
            Self::Lazy { .. } | Self::Fast { .. } | Self::Coordinates { .. } => {
                Err(LabError::setting("design", "this design has no rows; use stored"))
            }
        }
    }
}
