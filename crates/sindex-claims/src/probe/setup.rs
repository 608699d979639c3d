//! The link and the sizes at which a claim is checked.

use std::sync::Arc;

use sindex_lab::{Control, LabError};
use sindex_links::Link;
use sindex_model::{GaussianModel, Stream};

/// Angles and second eigenvalues need two dimensions.
const LEAST_DIMENSION: usize = 2;

/// How much work a check does.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Effort {
    Quick,
    #[default]
    Full,
}

#[derive(Clone)]
pub(crate) struct Setup<'a> {
    pub(crate) link: Arc<dyn Link>,
    /// The link's M: infinite for the quadratic link, and NaN for a link of another family.
    pub(crate) level: f64,
    pub(crate) d: usize,
    pub(crate) delta: f64,
    pub(crate) seed: u64,
    pub(crate) effort: Effort,
    pub(crate) control: &'a Control,
}

impl Setup<'_> {
    pub(crate) fn with_d(&self, d: usize) -> Self {
        Self {
            d: d.max(LEAST_DIMENSION),
            ..self.clone()
        }
    }

    pub(crate) fn with_delta(&self, delta: f64) -> Self {
        Self { delta, ..self.clone() }
    }

    /// Independent samples at each size.
    pub(crate) fn repeats(&self) -> usize {
        match self.effort {
            Effort::Quick => 3,
            Effort::Full => 10,
        }
    }

    /// Evaluations in one search, if each costs about a product with X.
    pub(crate) fn budget(&self) -> usize {
        match self.effort {
            Effort::Quick => 500,
            Effort::Full => 1500,
        }
    }

    /// The source of its samples, each of which has its own X.
    pub(crate) fn model(&self) -> Result<GaussianModel, LabError> {
        let n = (self.delta * self.d as f64).round() as usize;
        Ok(GaussianModel::new(n.max(1), self.d, self.seed)?.with_block(1)?)
    }

    /// Random numbers that belong to no sample.
    pub(crate) fn stream(&self) -> Stream {
        Stream::new("claims", &[self.seed])
    }
}
