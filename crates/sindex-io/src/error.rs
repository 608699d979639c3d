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
    Unsupported {
        name: String,
        kind: &'static str,
        remedy: &'static str,
    },
    #[error(
        "the header of `{name}` promises {promised} bytes, but the file holds {held}; it was cut short, so copy or save it again"
    )]
    Truncated { name: String, promised: u128, held: u64 },
    #[error("`{name}` needs {:.3} GB of memory and {:.3} GB is available; use fewer rows, or save it as float32", *needed as f64 / 1e9, *available as f64 / 1e9)]
    TooLarge { name: String, needed: u128, available: u64 },
    #[error("`{name}` holds {value} at {place}; remove that row or fill the value in")]
    NotFinite { name: String, value: f64, place: String },
    #[error("this is {kind}; {remedy}")]
    Format { kind: &'static str, remedy: &'static str },
    #[error("line {line} {problem}")]
    Line { line: usize, problem: String },
    #[error("line {line}, {column} {problem}")]
    Cell {
        line: usize,
        column: String,
        problem: String,
    },
    #[error("an array of shape {shape:?} cannot hold {length} values")]
    Shape { shape: Vec<usize>, length: usize },
}

impl Fault {
    pub(crate) fn at(self, path: &Path) -> IoError {
        IoError {
            path: path.into(),
            fault: self,
        }
    }

    pub(crate) fn damaged(format: &'static str, detail: impl ToString) -> Self {
        Self::Damaged {
            format,
            detail: detail.to_string(),
        }
    }
}

/// Why a variable cannot be read as real numbers.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Obstacle {
    pub(crate) kind: &'static str,
    pub(crate) remedy: &'static str,
}

impl Obstacle {
    pub(crate) const DIMENSIONS: Self = Self {
        kind: "an array of more than two dimensions",
        remedy: "reshape it to one row for each sample",
    };

    pub(crate) fn of(self, name: &str) -> Fault {
        Fault::Unsupported {
            name: excerpt(name),
            kind: self.kind,
            remedy: self.remedy,
        }
    }
}

/// Text from a file, made short and safe to print.
pub(crate) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 48;
    let shown = text
        .chars()
        .take(LONGEST)
        .map(|letter| if letter.is_control() { ' ' } else { letter });
    shown.chain(text.chars().nth(LONGEST).map(|_| '…')).collect()
}
