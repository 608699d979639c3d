//! What can go wrong with an experiment.

use std::path::PathBuf;

use sindex_data::{DataError, OutOfMemory};

/// Why an experiment did not run, or did not finish.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum LabError {
    #[error("unknown key `{key}`; did you mean `{nearest}`?")]
    UnknownKey { key: String, nearest: &'static str },
    #[error("`{key}`: {problem}")]
    Setting { key: &'static str, problem: String },
    #[error("line {line}: {error}")]
    Line { line: usize, error: Box<LabError> },
    #[error("{0}")]
    SweepFile(String),
    #[error(transparent)]
    Data(DataError),
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    #[error("{}: {problem}", path.display())]
    Folder { path: PathBuf, problem: String },
    #[error("could not write {}: {cause}; finished work is kept, so mend that and run the command again", path.display())]
    Write { path: PathBuf, cause: String },
    #[error(transparent)]
    Model(#[from] sindex_model::ModelError),
    #[error(transparent)]
    Network(#[from] sindex_network::NetworkError),
    #[error(transparent)]
    Optim(#[from] sindex_optim::OptimError),
    #[error(transparent)]
    MeanField(#[from] sindex_mean_field::MeanFieldError),
    #[error(transparent)]
    Theory(#[from] sindex_theory::TheoryError),
    #[error(transparent)]
    Spectral(#[from] sindex_spectral::SpectralError),
    #[error("cancelled")]
    Cancelled,
}

impl From<DataError> for LabError {
    fn from(error: DataError) -> Self {
        match error {
            // A sweep file names the line of a setting.
            DataError::Setting { key, problem } => Self::Setting { key, problem },
            error => Self::Data(error),
        }
    }
}

impl LabError {
    /// Whether the request was at fault, rather than the work or the machine.
    pub fn is_bad_input(&self) -> bool {
        !matches!(self, Self::Write { .. } | Self::Cancelled)
    }

    /// A fault in the value of `key`.
    pub fn setting(key: &'static str, problem: impl ToString) -> Self {
        Self::Setting {
            key,
            problem: problem.to_string(),
        }
    }

    pub(crate) fn folder(path: impl Into<PathBuf>, problem: impl ToString) -> Self {
        Self::Folder {
            path: path.into(),
            problem: problem.to_string(),
        }
    }

    /// A failure to write a file, or a refusal to replace one.
    pub fn writing(error: sindex_io::IoError) -> Self {
        if matches!(error.fault, sindex_io::Fault::Protected(_)) {
            return Self::folder(error.path, error.fault);
        }
        Self::Write {
            cause: error.fault.to_string(),
            path: error.path,
        }
    }
}
