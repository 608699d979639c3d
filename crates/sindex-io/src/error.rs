//! What can be wrong with a file.

use std::path::{Path, PathBuf};

/// The most characters of a file's own text that a message repeats.
const LONGEST_EXCERPT: usize = 48;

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

/// The cause of an [`IoError`]. Lines count from 1, and sizes are in bytes.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields are")]
pub enum Fault {
    /// The operating system could not open, read or write the file.
    #[error(transparent)]
    System(#[from] std::io::Error),

    /// The file breaks the rules of its format.
    #[error("this is not a readable {format} file ({detail}); save it again")]
    Damaged { format: &'static str, detail: String },

    /// A variable is not a dense array of real numbers.
    #[error("`{name}` is {kind}; {remedy}")]
    Unsupported {
        name: String,
        kind: &'static str,
        remedy: &'static str,
    },

    /// The file ends before its array does.
    #[error(
        "the header of `{name}` promises {promised} bytes, but the file holds {held}; \
         it was cut short, so copy or save it again"
    )]
    Truncated { name: String, promised: u128, held: u64 },

    /// An array does not fit in the memory allowed.
    #[error(
        "`{name}` needs {:.3} GB of memory and {:.3} GB is available; use fewer rows, or save it as float32",
        *needed as f64 / 1e9,
        *available as f64 / 1e9
    )]
    TooLarge { name: String, needed: u128, available: u64 },

    /// An array holds a NaN or an infinity.
    #[error("`{name}` holds {value} at {place}; remove that row or fill the value in")]
    NotFinite { name: String, value: f64, place: String },

    /// The file is of a kind that is not read.
    #[error("this is {kind}; {remedy}")]
    Format { kind: &'static str, remedy: &'static str },

    /// A line of text is not a row of the table.
    #[error("line {line} {problem}")]
    Line { line: usize, problem: String },

    /// A cell of text is not a finite number.
    #[error("{place} {problem}")]
    Cell { place: String, problem: String },

    /// The frames of a stack differ in size. Each is given by its name, height and width.
    #[error("{first}, but {other}; the frames of a stack must have one size")]
    FrameSizes { first: String, other: String },

    /// No encoding has this name.
    #[error("no encoding is named `{name}`; use a name such as utf-8, windows-1252, latin1, shift_jis or utf-16le")]
    Encoding { name: String },

    /// The sheet that was asked for is not there.
    #[error("⟦sheet⟧ is `{name}`, and {known}")]
    NoSheet { name: String, known: String },

    /// An option for text was given for a binary file.
    #[error("⟦{option}⟧ describes text, and this file is binary; leave it out")]
    NotText { option: &'static str },

    /// A shape and a number of entries disagree.
    #[error("an array of shape {shape:?} cannot hold {length} values")]
    Shape { shape: Vec<usize>, length: usize },

    /// An output would replace a file that is not sindex's to replace.
    #[error("{0}, so it is not replaced; {remedy}", remedy = .0.remedy())]
    Protected(Obstacle),
}

/// Why a file is not replaced.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what it is")]
pub enum Obstacle {
    #[error("this is an input of the command")]
    Input,
    #[error("this is not a file that sindex wrote here")]
    Foreign,
    #[error("this has been changed since sindex wrote it")]
    Changed,
    #[error("this is a result of `sindex {command}`")]
    OtherCommand { command: String },
    #[error("this is a symbolic link")]
    Link,
    #[error("this is a folder or a device")]
    NotAFile,
}

impl Obstacle {
    /// Whether [`Replace::Anything`](crate::Replace::Anything) overrides it.
    pub(crate) fn yields_to_force(&self) -> bool {
        !matches!(self, Self::Input | Self::NotAFile)
    }

    fn remedy(&self) -> &'static str {
        match self.yields_to_force() {
            true => "move it away, write somewhere else, or give ⟦force⟧",
            false => "move it away, or write somewhere else",
        }
    }
}

impl Fault {
    pub(crate) fn in_file(self, path: &Path) -> IoError {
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

    /// A decompressor reports bad data and a bad checksum as failures to read. This blames the file for them.
    pub(crate) fn read_error_as_damage(self, format: &'static str) -> Self {
        match self {
            Self::System(error) => Self::damaged(format, error),
            other => other,
        }
    }

    pub(crate) fn on_line(line: usize, problem: impl ToString) -> Self {
        Self::Line {
            line,
            problem: problem.to_string(),
        }
    }
}

/// Text from a file, made short and safe to print.
pub(crate) fn excerpt(text: &str) -> String {
    let printable = |letter: char| if letter.is_control() { ' ' } else { letter };
    let mut letters = text.chars();

    let mut shown: String = letters.by_ref().take(LONGEST_EXCERPT).map(printable).collect();
    if letters.next().is_some() {
        shown.push('…');
    }
    shown
}
