//! Why data cannot be used.

use std::path::PathBuf;

/// A fault in the data, or in what was said of it. The message names the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields are")]
pub enum DataError {
    #[error("`{key}`: {problem}")]
    Setting { key: &'static str, problem: String },
    #[error("{}: {problem}", path.display())]
    File { path: PathBuf, problem: String },
    #[error(transparent)]
    Read(sindex_io::IoError),
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    #[error(transparent)]
    Model(#[from] sindex_model::ModelError),
}

impl DataError {
    /// A fault in the option or array `key`.
    pub fn setting(key: &'static str, problem: impl ToString) -> Self {
        let problem = problem.to_string();
        Self::Setting { key, problem }
    }
}

/// Work that is refused because it would not fit.
#[derive(Debug, thiserror::Error)]
#[error("this needs {:.3} GB of memory and {:.3} GB is available; {remedy}", needed / 1e9, available / 1e9)]
pub struct OutOfMemory {
    /// In bytes.
    pub needed: f64,
    /// In bytes.
    pub available: f64,
    /// The limit that binds, and what would fit.
    pub remedy: String,
}
