//! What the program prints, and its exit status.

use crate::cli::keywords::as_flag;
use crate::cli::streams::{print_result, tell};
use crate::commands::{CommandError, Outcome, spelled};

/// How the program ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Done = 0,
    /// The work or the machine was at fault.
    Failed = 1,
    BadInput = 2,
}

impl Exit {
    pub(super) fn code(self) -> u8 {
        self as u8
    }

    /// A result that did not reach its reader is a failure, however well the work went.
    pub(super) fn after_printing(printed: std::io::Result<()>) -> Self {
        match printed {
            Ok(()) => Self::Done,
            Err(error) => {
                tell(
                    "error",
                    format!("the work is done, but its result could not be printed: {error}"),
                );
                Self::Failed
            }
        }
    }
}

/// The form in which a result is printed.
#[derive(Debug, Clone, Copy)]
pub(super) enum Style {
    Summary,
    Json,
}

/// The result of any command, with the notes that go to standard error.
pub(super) struct Output {
    outcome: Box<dyn Outcome + Send>,
    notes: Vec<String>,
}

impl Output {
    pub(super) fn new(outcome: impl Outcome + Send + 'static) -> Self {
        Self {
            notes: outcome.notes(),
            outcome: Box::new(outcome),
        }
    }

    /// Adds a note that matters only on a command line.
    pub(super) fn with_note(mut self, note: &str) -> Self {
        self.notes.push(note.into());
        self
    }

    pub(super) fn print(self, style: Style) -> Exit {
        let text = match style {
            Style::Summary => spelled(&self.outcome.summary(), as_flag),
            Style::Json => self.outcome.to_json().to_string(),
        };
        let printed = print_result(&text);
        for note in &self.notes {
            tell("note", spelled(note, as_flag));
        }

        let exit = Exit::after_printing(printed);
        if self.outcome.is_failure() { Exit::Failed } else { exit }
    }
}

/// Says why there is no result.
pub(super) fn print_error(error: &CommandError) -> Exit {
    tell("error", spelled(&error.to_string(), as_flag));
    if error.is_bad_input() {
        Exit::BadInput
    } else {
        Exit::Failed
    }
}
