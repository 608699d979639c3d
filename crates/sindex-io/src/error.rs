//! What can be wrong with a file.

use std::path::{Path, PathBuf};

/// A fault, and the file that has it.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
#[non_exhaustive]
pub struct IoError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong.
    pub fault: Fault,
}

/// The cause of an [`IoError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Fault {
    #[error(transparent)]
    System(#[from] std::io::Error),
    #[error("this is not a readable {format} file ({detail}); save it again")]
    Damaged { format: &'static str, detail: String },
    #[error("`{name}` is {kind}; {remedy}")]
    Unsupported { name: String, kind: &'static str, remedy: &'static str },
    #[error(
        "the header of `{name}` promises {promised} bytes, but the file holds {held}; it was cut short, so copy or save it again"
    )]
    Truncated { name: String, promised: u128, held: u64 },
    #[error("`{name}` needs {:.3} GB of memory and {:.3} GB is available; use fewer rows, or save it as float32", *needed as f64 / 1e9, *available as f64 / 1e9)]
    TooLarge { name: String, needed: u128, available: u64 },
    #[error("`{name}` holds {value} at {place}; remove that row or fill the value in")]
    NotFinite { name: String, value: f64, place: String },
    #[error("an array of shape {shape:?} cannot hold {length} values")]
    Shape { shape: Vec<usize>, length: usize },
}

impl Fault {
    pub(crate) fn at(self, path: &Path) -> IoError {
        IoError { path: path.into(), fault: self }
    }

    pub(crate) fn damaged(format: &'static str, detail: impl ToString) -> Self {
        Self::Damaged { format, detail: detail.to_string() }
    }
}
