//! One start of the program: parsing, choosing the command, and reporting how it went.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, value_parser};
use sindex_lab::{Control, Registry};

use crate::cli::completions::CompletionsFlags;
use crate::cli::examples;
use crate::cli::help::with_registered_names;
use crate::cli::keywords::as_flag;
use crate::cli::output::{Exit, Output, Style, print_error};
use crate::cli::progress::with_progress_bar;
use crate::cli::reproduce::ReproduceFlags;
use crate::cli::streams::print_result;
use crate::cli::sweep::SweepFlags;
use crate::commands::{
    CheckRequest, CommandError, Context, FitRequest, GrowthRequest, PlotRequest, PredictRequest, RunRequest,
    SampleRequest, SpectrumRequest, TheoryRequest, thread_pool, wanted_threads,
};

/// More threads than any machine has cores; a larger number is a slip.
const MOST_THREADS: i64 = 4096;
/// A place in the help that comes after those of a command's own flags.
const LISTED_LAST: usize = 900;

const AFTER_HELP: &str = "\
Exit status: 0 done, 1 the work failed, 2 bad input.

Examples:
  sindex reproduce --quick
  sindex run --d 512
  sindex fit intensities.csv";

/// A laboratory for single-index learning: y = σ(⟨x, θ*⟩).
#[derive(Parser)]
#[command(name = "sindex", version, after_help = AFTER_HELP)]
struct Flags {
    #[command(subcommand)]
    command: Command,

    /// Print one JSON value instead of a summary
    #[arg(long, global = true, display_order = LISTED_LAST)]
    json: bool,

    /// Threads to use; results do not depend on it [default: every core]
    #[arg(long, global = true, display_order = LISTED_LAST + 1)]
    #[arg(value_name = "N", value_parser = value_parser!(u16).range(1..=MOST_THREADS))]
    threads: Option<u16>,

    /// The interpreter that holds the program, which cluster jobs must start
    #[arg(long, global = true, hide = true)]
    python: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    Reproduce(ReproduceFlags),
    /// Train on a drawn problem or a data file
    #[command(after_help = examples::RUN)]
    Run(RunRequest),
    /// Write a drawn problem as an .npz that --data and fit read
    #[command(after_help = examples::SAMPLE)]
    Sample(SampleRequest),
    Sweep(SweepFlags),
    /// Draw the results of a sweep
    #[command(after_help = examples::PLOT)]
    Plot(PlotRequest),
    /// Compute what the mathematics predicts
    #[command(after_help = examples::theory())]
    Theory(TheoryRequest),
    /// Find the top eigenpairs of A*, or of a matrix along a run
    #[command(after_help = examples::SPECTRUM)]
    Spectrum(SpectrumRequest),
    /// Follow the growth of a small overlap, at d = ∞
    #[command(after_help = examples::GROWTH)]
    Growth(GrowthRequest),
    /// Check the paper's statements by measurement
    #[command(after_help = examples::CHECK)]
    Check(CheckRequest),
    /// Estimate θ from your own X and y
    #[command(after_help = examples::FIT)]
    Fit(Box<FitRequest>),
    /// Apply a saved fit to new rows
    #[command(after_help = examples::PREDICT)]
    Predict(PredictRequest),
    Completions(CompletionsFlags),
}

/// `sindex`, or someone's own program that is built on it.
pub(super) struct Program {
    name: String,
    registry: Registry,
}

impl Program {
    pub(super) fn new(name: &str, registry: Registry) -> Self {
        let name = name.into();
        Self { name, registry }
    }

    pub(super) fn run(&self, args: Vec<OsString>) -> Exit {
        if let Err(error) = self.registry.check() {
            return print_error(&error.into());
        }

        let flags = match self.parse(args) {
            Ok(flags) => flags,
            Err(usage) => return print_usage(&usage),
        };
        let style = if flags.json { Style::Json } else { Style::Summary };

        match self.execute(flags) {
            Ok(output) => output.print(style),
            Err(error) => print_error(&error),
        }
    }

    fn grammar(&self) -> clap::Command {
        with_registered_names(Flags::command().bin_name(&self.name), &self.registry)
    }

    fn parse(&self, args: Vec<OsString>) -> Result<Flags, clap::Error> {
        let matches = self.grammar().try_get_matches_from(args)?;
        Flags::from_arg_matches(&matches).map_err(|error| error.format(&mut self.grammar()))
    }

    fn execute(&self, flags: Flags) -> Result<Output, CommandError> {
        let threads = flags.threads.map(usize::from);
        let pool = thread_pool(threads)?;
        let output = with_progress_bar(&pool, |control| self.dispatch(flags.command, control))?;

        let (used, wanted) = (pool.current_num_threads(), wanted_threads(threads));
        if used < wanted {
            let note = format!("`ulimit -v` or `ulimit -d` left room for only {used} of {wanted} threads");
            return Ok(output.with_note(&note));
        }
        Ok(output)
    }

    fn dispatch(&self, command: Command, control: &Control) -> Result<Output, CommandError> {
        let context = &Context::new(control)
            .with_registry(&self.registry)
            .with_spelling(as_flag);
        Ok(match command {
            Command::Reproduce(flags) => flags.execute(control)?,
            Command::Run(request) => Output::new(request.execute(context)?),
            Command::Sample(request) => Output::new(request.execute(context)?),
            Command::Sweep(flags) => flags.execute(context)?,
            Command::Plot(request) => Output::new(request.execute(context)?),
            Command::Theory(request) => Output::new(request.execute(context)?),
            Command::Spectrum(request) if request.all && request.out.is_none() => {
                Output::new(request.execute(context)?).with_note("--json or --out gives every eigenvalue")
            }
            Command::Spectrum(request) => Output::new(request.execute(context)?),
            Command::Growth(request) => Output::new(request.execute(context)?),
            Command::Check(request) => Output::new(request.execute(context)?),
            Command::Fit(request) => Output::new(request.execute(context)?),
            Command::Predict(request) => Output::new(request.execute(context)?),
            Command::Completions(flags) => flags.execute(self.grammar(), &self.name),
        })
    }
}

/// Prints a slip in the flags, or the help or version, which clap also hands back as errors.
fn print_usage(usage: &clap::Error) -> Exit {
    if usage.use_stderr() {
        // If the stream is closed there is nowhere left to say so.
        let _ = usage.print();
        return Exit::BadInput;
    }

    // Only on a terminal does clap have colours to add.
    Exit::after_printing(if std::io::stdout().is_terminal() {
        usage.print()
    } else {
        print_result(&usage.to_string())
    })
}

#[cfg(test)]
mod tests {
    use sindex_links::Quadratic;

    use super::*;

    fn help(registry: Registry, words: &[&str]) -> String {
        let args = words.iter().map(OsString::from).collect();
        let usage = Program::new("own", registry).parse(args).err().unwrap();
        usage.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_help_lists_registered_names() {
        let registry = || Registry::builtin().link("square", |_| Quadratic);

        assert!(help(registry(), &["own", "--help"]).contains("Registered links: square Exit status"));
        assert!(help(registry(), &["own", "fit", "--help"]).contains("Usage: own fit"));
        let of_run = help(registry(), &["own", "run", "--help"]);
        assert_eq!(of_run.matches("[registered: square]").count(), 2);
        assert!(!help(Registry::builtin(), &["own", "--help"]).contains("Registered"));
    }
}
