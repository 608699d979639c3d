//! What can keep a figure from being made.

use sindex_lab::LabError;

/// Why a figure was not made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum FigureError {
    #[error("there is no figure `{name}`; choose from {known}")]
    Unknown { name: String, known: String },
    #[error("the experiment `{0}` was not supplied")]
    MissingExperiment(String),
    #[error(transparent)]
    Lab(#[from] LabError),
    #[error(transparent)]
    Report(#[from] sindex_report::ReportError),
}

impl From<sindex_io::IoError> for FigureError {
    fn from(error: sindex_io::IoError) -> Self {
        Self::Lab(LabError::writing(error))
    }
}
