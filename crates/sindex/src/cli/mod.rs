//! The command line: it turns flags into one of the [`commands`](crate::commands), and prints the result.

mod completions;
mod examples;
mod help;
mod keywords;
mod output;
mod plan;
mod program;
mod progress;
mod reproduce;
mod streams;
mod sweep;
mod work;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use sindex_lab::Registry;

use crate::cli::program::Program;

/// The name of the program that knows only the built-in links, losses and rules.
const NAME: &str = "sindex";

/// Runs the program on `args`, the first of which is its name, and returns the exit status.
pub fn main(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let args = args.into_iter().map(Into::into).collect();
    Program::new(NAME, Registry::builtin()).run(args).code()
}

/// Runs the program with the links, losses and step rules of `registry`, which every command then takes by name.
///
/// The first of `args` is the program's name, which its help and completions use. Jobs on a cluster start the same
/// executable, and so know the same names.
///
/// ```no_run
/// use std::process::ExitCode;
///
/// use sindex::Registry;
/// use sindex::links::Link;
///
/// struct Sine;
///
/// impl Link for Sine {
///     fn at(&self, z: f64) -> [f64; 3] {
///         [z.sin(), z.cos(), -z.sin()]
///     }
/// }
///
/// fn main() -> ExitCode {
///     let registry = Registry::builtin().link("sine", |_| Sine);
///     sindex::cli::main_with(registry, std::env::args_os())
/// }
/// ```
pub fn main_with(registry: Registry, args: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let args: Vec<OsString> = args.into_iter().map(Into::into).collect();
    let name = args.first().and_then(|path| Path::new(path).file_stem()?.to_str());

    let program = Program::new(name.unwrap_or(NAME), registry);
    program.run(args).code().into()
}
