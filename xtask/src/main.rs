//! `cargo xtask reproduce | test | agreement | coverage | limit | calibration | phase | installs | bench | manual`.
//! It launches other programs and does no numerics.

mod tools;

use std::process::{Command, ExitCode};

use tools::{Outcome, Python, cargo, python_environment, release_program, run};

const USAGE: &str = "\
cargo xtask reproduce [FIGURE…] [--quick | --full] [--out DIR]   build, then make figures
cargo xtask test [CRATE]                                         every check, or the Rust tests of one crate
cargo xtask agreement                                            each engine against plain, at length
cargo xtask coverage                                             how often each interval covers the truth
cargo xtask limit                                                the gain against real runs, and its errors
cargo xtask calibration                                          the intervals and verdicts of fits, at length
cargo xtask phase                                                the rows and verdicts of complex fits, at length
cargo xtask installs                                             each way of installing, and the manual's commands
cargo xtask bench [NAME…]                                        speed beside the peers; `kernels` for criterion
cargo xtask manual                                               write the manual's page of flags, and its pictures
cargo xtask help                                                 this text";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    perform(&arguments).map_or_else(ExitCode::from, |()| ExitCode::SUCCESS)
}

fn perform(arguments: &[String]) -> Outcome<()> {
    match arguments.split_first().map(|(task, rest)| (task.as_str(), rest)) {
        Some(("reproduce", rest)) => reproduce(rest),
        Some(("test", [])) => test(),
        Some(("test", [name])) => test_crate(name),
        Some((study @ ("agreement" | "coverage" | "limit"), [])) => long_test(study),
        Some(("calibration", [])) => ignored_tests("fit", "--test-threads=1"),
        Some(("phase", [])) => ignored_tests("phase", "--test-threads=1"),
        Some(("installs", rest)) => installs(rest),
        Some(("bench", rest)) => bench(rest),
        Some(("manual", [])) => manual(),
        Some(("help" | "--help" | "-h", _)) => {
            println!("{USAGE}");
            Ok(())
        }
        _ => {
            eprintln!("{USAGE}");
            Err(2)
        }
    }
}

fn reproduce(arguments: &[String]) -> Outcome<()> {
    let mut command = Command::new(release_program()?);
    if let Some(commit) = tools::commit() {
        command.env("SINDEX_COMMIT", commit);
    }
    run(command.arg("reproduce").args(arguments))
}

fn test() -> Outcome<()> {
    // Installing and linting Python leave a core idle, so they run beside the lints of Rust.
    let of_python = std::thread::spawn(linted_python);
    let of_rust = lint_rust();
    let python = of_python.join().unwrap_or(Err(1))?;
    of_rust?;

    // With --tests the dependencies get the features that they have under `cargo test`, and are compiled once.
    run(cargo().args(["build", "--locked", "--workspace", "--lib", "--bins", "--tests"]))?;
    run(cargo().args(["test", "--locked", "--workspace"]))?;
    let package = tools::python_package("debug")?;
    run(python
        .module("mypy.stubtest")
        .args(["--concise", "sindex._native"])
        .env("PYTHONPATH", &package))?;
    // One more than the cores, since the Slurm tests mostly wait.
    let workers = std::thread::available_parallelism().map_or(1, usize::from) + 1;
    run(python
        .module("pytest")
        .args(["--numprocesses", &workers.to_string()])
        .env("SINDEX", tools::program("debug"))
        .env("PYTHONPATH", &package))
}

fn lint_rust() -> Outcome<()> {
    run(cargo().args(["fmt", "--all", "--check"]))?;
    run(cargo()
        .args(["clippy", "--locked", "--workspace", "--all-targets"])
        .args(["--", "-D", "warnings"]))?;
    // With --examples the dependencies get the features that they have under clippy, and are not checked again.
    run(cargo()
        .args(["doc", "--locked", "--workspace", "--no-deps", "--lib", "--examples"])
        .env("RUSTDOCFLAGS", "-D warnings"))
}

/// The environment of the tests, once the Python code has passed its lints.
fn linted_python() -> Outcome<Python> {
    let python = python_environment("tests/requirements.txt")?;
    run(python.module("ruff").args(["format", "--check"]))?;
    run(python.module("ruff").arg("check"))?;
    run(&mut python.module("mypy"))?;
    Ok(python)
}

/// `name` may leave out `sindex-`.
fn test_crate(name: &str) -> Outcome<()> {
    let Some(package) = tools::package_named(name) else {
        eprintln!("{USAGE}\n\nerror: there is no crate `{name}`; name a folder of crates/");
        return Err(2);
    };
    run(cargo().args(["test", "--locked", "--package", &package]))
}

/// The ignored tests in one of the lab's test modules. They simulate for minutes, so they are kept apart from `test`.
fn long_test(module: &str) -> Outcome<()> {
    ignored_tests("lab", &format!("{module}::"))
}

/// Those of a test `program`, which is given one more `argument`.
fn ignored_tests(program: &str, argument: &str) -> Outcome<()> {
    // With --workspace the dependencies get the features that they have under `test`, and are not compiled again.
    run(cargo()
        .args(["test", "--locked", "--workspace", "--no-fail-fast"])
        .args(["--test", program])
        .args(["--", "--ignored", "--nocapture", argument]))
}

/// Several release builds, so it is kept apart from `test`.
fn installs(pytest_arguments: &[String]) -> Outcome<()> {
    run(cargo().args([
        "check",
        "--locked",
        "--lib",
        "--package",
        "sindex",
        "--no-default-features",
    ]))?;
    let (program, python) = (release_program()?, python_environment("tests/requirements.txt")?);
    run(python
        .module("pytest")
        .arg("tests/release")
        .args(pytest_arguments)
        .env("SINDEX", program))
}

fn bench(names: &[String]) -> Outcome<()> {
    if names != ["kernels"] {
        // Built together, the two share their dependencies.
        let packages = ["--package", "sindex", "--package", "sindex-python"];
        run(cargo().args(["build", "--locked", "--release"]).args(packages))?;
        let python = python_environment("benches/requirements.txt")?;
        run(python
            .script("benches/compare.py")
            .env("PYTHONPATH", tools::python_package("release")?)
            .arg(tools::program("release"))
            .args(names.iter().filter(|&name| name != "kernels")))?;
    }
    if names.is_empty() || names.iter().any(|name| name == "kernels") {
        run(cargo().args(["bench", "--locked", "--bench", "kernels"]))?;
    }
    Ok(())
}

fn manual() -> Outcome<()> {
    let (program, python) = (release_program()?, python_environment("tests/requirements.txt")?);
    run(python.script("xtask/generated_docs.py").arg(program))
}
