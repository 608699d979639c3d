//! The command line.

mod advice;
mod check;
mod completions;
#[doc(hidden)]
pub mod embed;
mod fit;
mod flags;
mod output;
mod plan;
mod plot;
mod progress;
mod reproduce;
mod run;
mod sample;
mod slurm;
mod spectrum;
mod sweep;
mod theory;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Parser, Subcommand};
use sindex_lab::{Control, Dataset, LabError, Run, Settings};

use output::{Output, exit_status};

/// A laboratory for single-index learning: y = σ(⟨x, θ*⟩).
#[derive(Parser)]
#[command(name = "sindex", bin_name = "sindex", version)]
#[command(after_help = "Exit status: 0 done, 1 the work failed, 2 bad input.\n\n\
    Examples:\n  sindex reproduce --quick\n  sindex run --d 512\n  sindex fit intensities.csv")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON value instead of a summary
    #[arg(long, global = true, display_order = 900)]
    json: bool,
    /// Threads to use; results do not depend on it [default: every core]
    #[arg(long, global = true, display_order = 901, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
    /// The interpreter that holds the program, which cluster jobs must start
    #[arg(long, global = true, hide = true)]
    python: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    Reproduce(reproduce::ReproduceCommand),
    Run(run::RunCommand),
    Sample(sample::SampleCommand),
    Sweep(sweep::SweepCommand),
    Plot(plot::PlotCommand),
    Theory(theory::TheoryCommand),
    Spectrum(spectrum::SpectrumCommand),
    Check(check::CheckCommand),
    Fit(fit::FitCommand),
    Completions(completions::CompletionsCommand),
}

/// What a command gets from whoever calls it.
struct Caller<'a> {
    control: &'a Control,
    /// Data in memory, which takes the place of a data file.
    data: Option<Dataset>,
    /// Whether the caller is a program, which wants arrays and pictures handed over.
    is_embedded: bool,
}

impl Caller<'_> {
    fn resolve(&mut self, settings: &Settings) -> Result<Run, LabError> {
        self.data
            .take()
            .map_or_else(|| settings.resolve(), |data| settings.resolve_on(data))
    }
}

impl Cli {
    fn execute(self, caller: Caller) -> anyhow::Result<Output> {
        embed::thread_pool(self.threads)?.install(|| match self.command {
            Command::Reproduce(command) => command.execute(caller),
            Command::Run(command) => command.execute(caller),
            Command::Sample(command) => command.execute(caller),
            Command::Sweep(command) => command.execute(caller),
            Command::Plot(command) => command.execute(caller),
            Command::Theory(command) => command.execute(caller),
            Command::Spectrum(command) => command.execute(caller),
            Command::Check(command) => command.execute(caller),
            Command::Fit(command) => command.execute(caller),
            Command::Completions(command) => command.execute(),
        })
    }
}

/// Runs the program on `args`, the first of which is its name, and returns the exit status.
pub fn main(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let cli = match Cli::try_parse_from(args) {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    let json = cli.json;
    match progress::with_progress(|control| {
        cli.execute(Caller {
            control,
            data: None,
            is_embedded: false,
        })
    }) {
        Ok(output) => output.print(json),
        Err(error) => {
            eprintln!("error: {error}");
            exit_status(&error)
        }
    }
}
