//! A start that a program registers.

use sindex_model::{Design, Stream};

use crate::error::LabError;

/// A way to choose θ₀. The setting `init_radius`, 1 by default, is a factor on what it gives.
pub trait OwnStart: Send + Sync {
    /// θ₀, or the rows of a network's W₀, one after another.
    fn start(&self, view: StartView) -> Result<Vec<f64>, LabError>;

    /// Text that changes with its definition, so that a sweep's folder does not mix the trials of two.
    fn fingerprint(&self) -> String {
        String::new()
    }
}

/// A trial before its first step.
#[non_exhaustive]
pub struct StartView<'a> {
    /// X.
    pub design: &'a mut dyn Design,
    /// The labels y.
    pub labels: &'a [f64],
    /// θ*, or the teacher's directions one after another, if known.
    pub teacher: Option<&'a [f64]>,
    /// The neurons of a network; `None` for the single-index model.
    pub width: Option<usize>,
    /// Random numbers of the trial's own.
    pub stream: Stream,
}
