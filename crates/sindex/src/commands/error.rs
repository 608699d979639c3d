//! Why a command gave no result.

use std::path::PathBuf;

use sindex_data::{DataError, OutOfMemory};
use sindex_figures::FigureError;
use sindex_fit::FitError;
use sindex_lab::LabError;
use sindex_phase::PhaseError;
use sindex_report::ReportError;

/// Why a command gave no result. The message names the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum CommandError {
    #[error(transparent)]
    Lab(#[from] LabError),
    #[error(transparent)]
    Fit(#[from] FitError),
    #[error(transparent)]
    Phase(#[from] PhaseError),
    #[error(transparent)]
    Data(#[from] DataError),
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    #[error(transparent)]
    Figure(#[from] FigureError),
    #[error(transparent)]
    Report(#[from] ReportError),
    #[error(transparent)]
    Slurm(#[from] SlurmError),
    #[error("{problem}")]
    Link { problem: String },
    #[error("cannot make the folder {}: {cause}; choose another ⟦out⟧", path.display())]
    MakeFolder { path: PathBuf, cause: std::io::Error },
    #[error("{} holds {contents}; choose another ⟦out⟧, or give ⟦force⟧", path.display())]
    FolderInUse { path: PathBuf, contents: &'static str },
    #[error("⟦format⟧ and the ending of ⟦out⟧ disagree; leave one out")]
    FormatsDisagree,
    #[error("cannot start the threads ({0}); ask for fewer")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

/// Commands read through `sindex-data`, so a file's own fault is one in writing it.
impl From<sindex_io::IoError> for CommandError {
    fn from(error: sindex_io::IoError) -> Self {
        LabError::writing(error).into()
    }
}

impl CommandError {
    /// A fault in the option `key`.
    pub(crate) fn option(key: &'static str, problem: impl ToString) -> Self {
        LabError::setting(key, problem).into()
    }

    /// Whether another request would mend it. The program then exits with 2, and otherwise with 1.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Lab(error) | Self::Figure(FigureError::Lab(error)) => error.is_bad_input(),
            Self::Report(error) | Self::Figure(FigureError::Report(error)) => {
                !matches!(error, ReportError::Conversion { .. })
            }
            Self::Slurm(SlurmError::Refused { .. } | SlurmError::NoJobId { .. } | SlurmError::StillQueued { .. }) => {
                false
            }
            _ => true,
        }
    }
}

/// Why work was not handed to Slurm.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum SlurmError {
    #[error("cannot start sbatch ({cause}); run this on a Slurm login node, or use ⟦shard⟧")]
    NoSbatch { cause: std::io::Error },
    #[error("sbatch refused the job: {message}")]
    Refused { message: String },
    #[error("sbatch gave no job id, so ask squeue whether it queued anything. It said: {answer}")]
    NoJobId { answer: String },
    #[error("{cause}\nThe jobs before it are queued and could not be cancelled; run `scancel {jobs}`")]
    StillQueued { cause: Box<SlurmError>, jobs: String },
    #[error("for sbatch, `{option}` {problem}")]
    BadOption { option: String, problem: &'static str },
    #[error("this cluster allows no job arrays (MaxArraySize is 0); start each ⟦shard⟧ in a job of your own")]
    NoArrays,
    #[error("this cluster queues at most {most} jobs (MaxJobCount); give ⟦slurm⟧ a smaller number")]
    TooManyJobs { most: usize },
    #[error("jobs read their sweep from a file, and this one is in memory; write it to a file")]
    NoSweepFile,
    #[error("{} is not valid Unicode; rename it", path.display())]
    NotUnicode { path: PathBuf },
    #[error("Slurm cannot write logs to a path with a backslash; choose another ⟦out⟧")]
    BackslashInPath,
    #[error("a script cannot hold a NUL character; remove it from the paths and options")]
    NulCharacter,
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl SlurmError {
    pub(crate) fn option(option: &str, problem: &'static str) -> Self {
        let option = option.into();
        Self::BadOption { option, problem }
    }
}
