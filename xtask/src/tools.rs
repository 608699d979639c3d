//! Launching cargo and Python.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

/// On failure, the exit status to pass on.
pub type Outcome<T> = Result<T, u8>;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap_or(Path::new("."))
}

fn target() -> PathBuf {
    std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| root().join("target"), |folder| root().join(folder))
}

fn at_root(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root());
    command
}

pub fn run(command: &mut Command) -> Outcome<()> {
    let status = command.status().map_err(|error| not_started(command, &error))?;
    succeeded(status)
}

fn not_started(command: &Command, error: &std::io::Error) -> u8 {
    let program = command.get_program().display();
    eprintln!("error: could not start {program}: {error}; install it and try again");
    1
}

fn succeeded(status: ExitStatus) -> Outcome<()> {
    if status.success() {
        return Ok(());
    }
    Err(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1))
}

pub fn cargo() -> Command {
    let mut command = at_root(env!("CARGO"));
    // Build scripts that watch these would otherwise rebuild between `cargo xtask` and plain `cargo`.
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("CARGO_PKG_")) {
        command.env_remove(name);
    }
    command
}

/// The package in `crates/` of this name, with or without its prefix.
pub fn package_named(name: &str) -> Option<String> {
    let mut packages = [name.to_string(), format!("sindex-{name}")].into_iter();
    packages.find(|package| root().join("crates").join(package).is_dir())
}

pub fn program(profile: &str) -> PathBuf {
    target().join(profile).join(format!("sindex{EXE_SUFFIX}"))
}

pub fn release_program() -> Outcome<PathBuf> {
    run(cargo().args(["build", "--locked", "--release", "--package", "sindex"]))?;
    Ok(program("release"))
}

/// The commit that is checked out, marked if the program's source differs from it; `None` outside a repository.
pub fn commit() -> Option<String> {
    let git = |words: &[&str]| {
        let output = Command::new("git").current_dir(root()).args(words).output().ok()?;
        output
            .status
            .success()
            .then(|| String::from_utf8_lossy(&output.stdout).trim().to_string())
    };
    let commit = git(&["rev-parse", "--short", "HEAD"])?;
    let changes = git(&["status", "--porcelain", "--", "crates", "data/experiments", "Cargo.*"])?;
    Some(if changes.is_empty() {
        commit
    } else {
        format!("{commit} with changes")
    })
}

/// Puts that build of the native module into the Python package, and returns the folder to import it from.
pub fn python_package(profile: &str) -> Outcome<PathBuf> {
    let folder = root().join("crates/sindex-python/python");
    let library = target().join(format!("{profile}/{DLL_PREFIX}sindex_native{DLL_SUFFIX}"));
    let module = folder.join(if cfg!(windows) {
        "sindex/_native.pyd"
    } else {
        "sindex/_native.abi3.so"
    });
    std::fs::copy(&library, module).map(|_| folder).map_err(|error| {
        eprintln!("error: could not copy {}: {error}", library.display());
        1
    })
}

/// The project's own virtual environment.
pub struct Python(PathBuf);

pub fn python_environment(requirements: &str) -> Outcome<Python> {
    let folder = target().join("python");
    let python = Python(folder.join(if cfg!(windows) {
        "Scripts/python.exe"
    } else {
        "bin/python"
    }));
    if !python.0.exists() {
        run(at_root("python3").args(["-m", "venv"]).arg(&folder))?;
    }
    run(python
        .module("pip")
        .args(["install", "--quiet", "--requirement", requirements]))?;
    Ok(python)
}

impl Python {
    pub fn script(&self, path: &str) -> Command {
        let mut command = at_root(&self.0);
        // With the user's own packages in sight, pip would leave them out of this environment.
        command.env_remove("PYTHONPATH").arg(path);
        command
    }

    pub fn module(&self, name: &str) -> Command {
        let mut command = self.script("-m");
        command.arg(name);
        command
    }
}
