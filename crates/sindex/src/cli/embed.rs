//! The commands as functions, for the Python package. Its keywords are parsed as flags, so that names, defaults,
//! messages and results cannot drift apart. This module is not part of the promised interface.

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches};
use sindex_lab::{Control, Dataset};

pub use super::output::Output;
use super::output::exit_status;
use super::{Caller, Cli};

/// What the program would print after `error:`.
#[derive(Debug)]
pub struct Failure {
    /// The message.
    pub message: String,
    /// Whether the request was at fault, rather than the machine.
    pub is_bad_input: bool,
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        let text = error.to_string();
        // A usage error goes on to describe the command line.
        let message = text
            .trim_start_matches("error: ")
            .split("\n\nUsage:")
            .next()
            .unwrap_or_default();
        let message = message
            .split("\n\nFor more information")
            .next()
            .unwrap_or_default()
            .into();
        Self {
            message,
            is_bad_input: exit_status(&error) == 2,
        }
    }
}

/// A pool of its own for each call, which a forked process can also have.
pub fn thread_pool(threads: Option<u16>) -> Result<rayon::ThreadPool, rayon::ThreadPoolBuildError> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads.map_or(0, usize::from))
        .stack_size(16 << 20)
        .build()
}

/// Runs the command that `words` spell, on `data` if it is given, and prints nothing.
pub fn call(words: Vec<OsString>, data: Option<Dataset>, control: &Control) -> Result<Output, Failure> {
    let command = Cli::command().mut_subcommand("sample", |sample| sample.mut_arg("out", |out| out.required(false)));
    let cli = Cli::from_arg_matches(&command.no_binary_name(true).try_get_matches_from(words)?)?;
    Ok(cli.execute(Caller {
        control,
        data,
        is_embedded: true,
    })?)
}
