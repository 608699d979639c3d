//! A program's own names, through the typed commands and through `main_with`.

use std::process::ExitCode;

use sindex::Registry;
use sindex::cli::main_with;
use sindex::commands::{Cluster, CommandError, Context, Outcome, SlurmError, SweepRequest};
use sindex::lab::{Control, Geometry, Shard};
use sindex::links::Quadratic;
use sindex::losses::Squared;
use sindex::optim::GradientStep;

use crate::common::Sandbox;

/// Built-in things under other names, so that results can be compared.
fn registry() -> Registry {
    Registry::builtin()
        .link("square", |_| Quadratic)
        .loss("gap", |_| Squared)
        .rule("downhill", |eta| GradientStep::new(eta, Geometry::Euclidean))
}

/// Runs `words` in this process, with `@` for the sandbox's folder.
fn own_program(sandbox: &Sandbox, registry: Registry, words: &str) -> ExitCode {
    let argument = |word: &str| match word.strip_prefix('@') {
        Some(name) => sandbox.path(name).into_os_string(),
        None => word.into(),
    };
    main_with(registry, format!("own {words}").split_whitespace().map(argument))
}

#[test]
fn every_command_takes_registered_names() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "grid.toml",
        "link = 'square'\nloss = 'gap'\nrule = 'downhill'\nd = [4, 8]\nsteps = 5",
    );

    for words in [
        "run --link square --loss gap --rule downhill --d 8 --eta 0.01 --steps 50 --out @own",
        "sample --link square --d 4 --out @sample.npz",
        "fit @sample.npz --link square",
        "spectrum --student square --matrix hessian --d 8 --steps 5",
        "theory constants --link square",
        "check --claim eq-b.2 --quick --link square",
        "sweep @grid.toml --out @sweep --shard 0/2",
        "sweep @grid.toml --out @sweep --status",
        "sweep @grid.toml --out @sweep --slurm 2 --dry-run",
        "sweep @grid.toml --out @sweep",
    ] {
        let without_names = own_program(&sandbox, Registry::builtin(), words);
        assert_eq!(without_names, ExitCode::from(2), "{words}");
        assert_eq!(own_program(&sandbox, registry(), words), ExitCode::SUCCESS, "{words}");
    }

    sandbox.ok("run --link quadratic --d 8 --eta 0.01 --steps 50 --out built-in");
    assert_eq!(
        sandbox.read("own/trajectory.csv"),
        sandbox.read("built-in/trajectory.csv")
    );
    assert_eq!(sandbox.column("sweep/results.csv", "link"), ["square", "square"]);
    sandbox.ok("plot sweep");
}

#[test]
fn a_name_that_is_taken_stops_the_program() {
    let clashing = Registry::builtin().link("hard", |_| Quadratic);
    assert_eq!(
        own_program(&Sandbox::new(), clashing, "check --list"),
        ExitCode::from(2)
    );
}

#[test]
fn jobs_start_the_executable_that_submits_them() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", "link = 'square'\nd = [4, 8]");
    let request = SweepRequest {
        file: Some(sandbox.path("grid.toml")),
        out: Some(sandbox.path("out")),
        ..SweepRequest::default()
    };
    let control = Control::new();
    let context = Context::new(&control).with_registry(&registry());

    let scripts = request.scripts(&Cluster::new(2).unwrap(), &context).unwrap();
    let executable = std::env::current_exe().unwrap();
    assert!(scripts.summary().contains(executable.to_str().unwrap()));
    assert_eq!(scripts.shards, [0, 1]);
    assert!(Cluster::new(0).unwrap_err().is_bad_input());
}

#[test]
fn a_sweep_in_memory_runs_but_is_not_submitted() {
    let sandbox = Sandbox::new();
    let grid = serde_json::json!({ "link": ["square", "quadratic"], "d": 8, "steps": 20 });
    let request = SweepRequest {
        table: grid.as_object().unwrap().clone(),
        out: Some(sandbox.path("out")),
        ..SweepRequest::default()
    };
    let control = Control::new();
    let context = Context::new(&control).with_registry(&registry());

    let outcome = request.execute(Shard::WHOLE, &context).unwrap();
    let loss_in = |cell: usize| outcome.results.cells[cell].trials[0].loss.unwrap();
    assert_eq!(loss_in(0), loss_in(1));
    assert_eq!(request.status(&context).unwrap().done(), 2);

    let refusal = request.submit(&Cluster::new(2).unwrap(), &context).unwrap_err();
    assert!(matches!(refusal, CommandError::Slurm(SlurmError::NoSweepFile)));
}
