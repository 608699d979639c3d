//! What can keep a figure from being made.

use sindex_lab::LabError;

/// Why a figure was not made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FigureError {
    /// No figure or group of figures has this name.
    #[error("there is no figure `{name}`; choose from {known}")]
    Unknown {
        /// The name that was given.
        name: String,
        /// The names that there are.
        known: String,
    },
    /// A figure needs a sweep file that the reproduction was not given.
    #[error("the experiment `{0}` was not supplied")]
    MissingExperiment(String),
    /// The request was refused, or the work behind the figure failed.
    #[error(transparent)]
    Lab(#[from] LabError),
    /// A real fit of a figure failed.
    #[error(transparent)]
    Fit(#[from] sindex_fit::FitError),
    /// A complex one did.
    #[error(transparent)]
    Phase(#[from] sindex_phase::PhaseError),
    /// The picture could not be made in some format.
    #[error(transparent)]
    Report(#[from] sindex_report::ReportError),
}

impl FigureError {
    /// A fault in what was asked for under `key`.
    pub(crate) fn refusal(key: &'static str, problem: impl ToString) -> Self {
        Self::Lab(LabError::Setting {
            key,
            problem: problem.to_string(),
        })
    }
}

impl From<sindex_io::IoError> for FigureError {
    fn from(error: sindex_io::IoError) -> Self {
        Self::Lab(LabError::writing(error))
    }
}

impl From<sindex_model::ModelError> for FigureError {
    fn from(error: sindex_model::ModelError) -> Self {
        Self::Lab(error.into())
    }
}

impl From<sindex_theory::TheoryError> for FigureError {
    fn from(error: sindex_theory::TheoryError) -> Self {
        Self::Lab(error.into())
    }
}
