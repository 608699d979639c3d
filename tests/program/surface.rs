//! What scripts rely on: each command's flags, and the keys of its JSON. A changed snapshot that takes something away
//! needs an upgrade step in the changelog.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::common::Sandbox;

const COMMANDS: [&str; 12] = [
    "reproduce",
    "run",
    "sample",
    "sweep",
    "plot",
    "theory",
    "spectrum",
    "growth",
    "check",
    "fit",
    "predict",
    "completions",
];
const GRID: &str = "loss = 'correlation'\nd = [8, 12]\ndelta = [1, 4, 8]\ntrials = 2\nsteps = 20";
const SEARCH: &str = "loss = 'correlation'\nd = 8\ndelta = [0.5, 16]\nfind = 'delta'\nwithin = 4\nsteps = 40";

/// Under each name, commands whose keys are taken together. They run in this order.
const REQUESTS: [(&str, &[&str]); 16] = [
    (
        "sample",
        &["sample --link quadratic --d 3 --delta 20 --noise 0.1 --out problem.npz"],
    ),
    (
        "run",
        &[
            "run --d 8 --steps 3 --record-every 1",
            "run --d 8 --link smooth:8 --method flow --time 0.1 --record-every 1",
            "run --d 8 --width 2 --steps 3 --record-every 1",
        ],
    ),
    (
        "spectrum",
        &["spectrum --d 8 --steps 3 --matrix hessian --along 1 --all"],
    ),
    ("growth", &["growth --steps 2 --rows 20000 --trials 2"]),
    ("check", &["check --quick --claim eq-b.2,lem-b.2,lem-d.13 --d 16"]),
    ("check-list", &["check --list"]),
    (
        "fit",
        &["fit problem.npz --predict problem.npz", "fit problem.npz --link auto"],
    ),
    ("fit-complex", &["fit problem.npz --complex"]),
    (
        "sweep",
        &[
            "sweep grid.toml --out grid --shard 0/2",
            "sweep grid.toml --out grid",
            "sweep search.toml --out search",
        ],
    ),
    ("sweep-dry-run", &["sweep grid.toml --dry-run"]),
    ("sweep-status", &["sweep grid.toml --out grid --status"]),
    ("sweep-scripts", &["sweep grid.toml --out cluster --slurm 2 --dry-run"]),
    (
        "plot",
        &[
            "plot grid --x delta --y norm --format svg",
            "plot grid --x delta --fit log --format svg",
        ],
    ),
    ("reproduce", &["reproduce spectral-threshold --quick"]),
    ("completions", &["completions bash"]),
    ("theory-bbp-at-d", &["theory bbp --link quadratic --d 256 --delta 4"]),
];

fn add_keys(value: &Value, path: &str, keys: &mut BTreeSet<String>) {
    match value {
        Value::Array(entries) => entries
            .iter()
            .for_each(|entry| add_keys(entry, &format!("{path}[]"), keys)),
        Value::Object(fields) => {
            for (key, entry) in fields {
                keys.insert(format!("{path}.{key}"));
                add_keys(entry, &format!("{path}.{key}"), keys);
            }
        }
        _ => {}
    }
}

#[test]
fn each_commands_help_is_as_recorded() {
    let sandbox = Sandbox::new();
    let help = |command: &str| {
        // Clap wraps to the width that the environment gives.
        let output = sandbox
            .command(&format!("{command} --help"))
            .env("COLUMNS", "120")
            .output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    insta::assert_snapshot!("help", help(""));
    for command in COMMANDS {
        insta::assert_snapshot!(format!("help-{command}"), help(command));
    }
}

#[test]
fn each_commands_keys_are_as_recorded() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", GRID);
    sandbox.write("search.toml", SEARCH);
    let keys_of = |commands: &[&str]| {
        let mut keys = BTreeSet::new();
        for command in commands {
            let ran = sandbox.run(&format!("{command} --json"));
            add_keys(&serde_json::from_str(&ran.stdout).expect(&ran.stderr), "", &mut keys);
        }
        Vec::from_iter(keys).join("\n")
    };

    let mut listing = String::new();
    for (name, commands) in REQUESTS {
        listing += &format!("# {name}\n{}\n\n", keys_of(commands));
    }
    for table in sindex::lab::THEORY_TABLES {
        listing += &format!(
            "# theory {}\n{}\n\n",
            table.name,
            keys_of(&[&format!("theory {}", table.name)])
        );
    }
    insta::assert_snapshot!("keys", listing);
}
