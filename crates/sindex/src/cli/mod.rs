//! The command line.

mod check;
mod fit;
mod flags;
mod output;
mod plan;
mod plot;
mod progress;
mod reproduce;
mod run;
mod slurm;
mod spectrum;
mod sweep;
mod theory;

use std::ffi::OsString;

use clap::{Parser, Subcommand};

use output::{Output, exit_status};

/// A laboratory for single-index learning: y = σ(⟨x, θ*⟩).
#[derive(Parser)]
#[command(name = "sindex", version, after_help = "Exit status: 0 done, 1 the work failed, 2 bad input.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON value instead of a summary
    #[arg(long, global = true, display_order = 900)]
    json: bool,
    /// Threads to use; results do not depend on it [default: every core]
    #[arg(long, global = true, display_order = 901, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    Reproduce(reproduce::Reproduce),
    Run(run::Train),
    Sample(run::Sample),
    Sweep(sweep::SweepCommand),
    Plot(plot::PlotCommand),
    Theory(theory::Theory),
    Spectrum(spectrum::SpectrumCommand),
    Check(check::Check),
    Fit(fit::FitCommand),
}

impl Command {
    fn execute(self) -> anyhow::Result<Output> {
        match self {
            Self::Reproduce(command) => command.execute(),
            Self::Run(command) => command.execute(),
            Self::Sample(command) => command.execute(),
            Self::Sweep(command) => command.execute(),
            Self::Plot(command) => command.execute(),
            Self::Theory(command) => command.execute(),
            Self::Spectrum(command) => command.execute(),
            Self::Check(command) => command.execute(),
            Self::Fit(command) => command.execute(),
        }
    }
}

/// Runs the program on `args`, the first of which is its name, and returns the exit status.
pub fn main(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let Cli { command, json, threads } = match Cli::try_parse_from(args) {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).stack_size(16 << 20).build();
    match pool.map_err(anyhow::Error::from).and_then(|pool| pool.install(|| command.execute())) {
        Ok(output) => output.print(json),
        Err(error) => {
            eprintln!("error: {error}");
            exit_status(&error)
        }
    }
}
