use std::collections::BTreeSet;

use sindex::figures::Reproduction;
use sindex::lab::{Control, Scale, Sweep};

use crate::common::Sandbox;

/// The rows of a table that a snapshot shows, evenly spaced.
const SHOWN_ROWS: usize = 12;

/// Every CSV file of a folder, with numbers to the three digits on which processors agree.
fn tables_in(sandbox: &Sandbox) -> String {
    let names = std::fs::read_dir(sandbox.path("")).unwrap();
    let names = names.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let rounded = |cell: &str| {
        cell.parse()
            .map_or(cell.into(), |number| sindex::report::significant(number, 3))
    };

    let mut text = String::new();
    for name in BTreeSet::from_iter(names.filter(|name| name.ends_with(".csv"))) {
        let table = sandbox.read(&name);
        let (header, rows) = table.split_once('\n').unwrap();
        let count = rows.lines().count();
        text += &format!("# {name}, {count} rows\n{header}\n");
        for row in rows.lines().step_by(count.div_ceil(SHOWN_ROWS).max(1)) {
            text += &(Vec::from_iter(row.split(',').map(rounded)).join(",") + "\n");
        }
    }
    text
}

#[test]
fn the_other_panels_read_as_before() {
    let smooth = "link = 'smooth:8'\nloss = 'correlation'\nd = [16, 32]\ndelta = [2, 12]\ntrials = 8\nsteps = 40";
    let wide = "d = [16, 32, 64]\ntrials = 4\nsteps = 2500\nrecord_every = 50";
    let experiments = [("fig1b-smooth", smooth), ("separation-steps", wide)];
    let panels = [
        "fig1b-smooth",
        "fig2c-wide",
        "spectrum-density",
        "spectrum-eigenvalues",
        "spectrum-overlap",
        "spectrum-gap",
        "spectral-threshold",
        "recovery",
    ];

    let sandbox = Sandbox::new();
    let folder = sandbox.path("");
    let reproduction = Reproduction::new(&experiments, &folder).with_scale(Scale::Quick);
    reproduction.make(&panels, &Control::new()).unwrap();
    insta::assert_snapshot!("others", tables_in(&sandbox));
}

#[test]
fn small_figures_read_as_before() {
    let sphere = "loss = 'correlation'\nd = [16, 32, 64]\ndelta = [2, 4, 12]\ntrials = 8\nsteps = 40\n";
    let quadratic = format!("{sphere}link = 'quadratic'");
    let designs = sphere.replace("d = [16, 32, 64]", "d = 16\ndesign = ['stored', 'fast']");
    let descent = "d = [16, 32, 64]\ntrials = 4\nsteps = 2500\nrecord_every = 50";
    let experiments = [
        ("fig1a", &*quadratic),
        ("fig1b", sphere),
        ("fig1b-every-step", sphere),
        ("fig1-designs", &*designs),
        ("fig2", descent),
    ];
    let sandbox = Sandbox::new();
    let panels = Reproduction::new(&experiments, &sandbox.path(""))
        .make(&[], &Control::new())
        .unwrap();
    let report = sandbox.read("index.html");
    assert!(
        panels.iter().all(|(_, title)| report.contains(title)) && !report.contains("NaN") && !report.contains("http")
    );
    // So few trials and steps show nothing, and the report's opening must not say that they do.
    let opening = report.split("<nav>").next().unwrap();
    assert!(opening.contains("in every dimension, is undecided"), "{opening}");
    assert!(report.contains("`sindex reproduce fig1b`, with sindex "));
    assert!(opening.contains("`sindex reproduce threshold` adds it"));

    for row in ["fig1.svg", "fig2.svg"] {
        let svg = sandbox.read(row);
        assert!([">(a) ", ">(b) ", ">(c) "].iter().all(|letter| svg.contains(letter)));
    }
    for panel in ["fig1a", "fig1b", "fig1c", "fig2a", "fig2b", "fig2c", "fig2d"] {
        assert!(
            ["csv", "svg", "png", "pdf"]
                .iter()
                .all(|ending| sandbox.path(&format!("{panel}.{ending}")).exists())
        );
    }
    for table in ["fig1b", "fig1c-summary", "fig2c-summary"] {
        insta::assert_snapshot!(table, sandbox.read(&format!("{table}.csv")));
    }
    insta::assert_snapshot!("paper", tables_in(&sandbox));
}

#[test]
fn the_threshold_is_measured_and_a_bound_stays_out_of_its_fit() {
    let sphere = "loss = 'correlation'\nstop_overlap = 0.5\ntrials = 48\nd = [8, 16, 32]\n";
    let search = "find = 'delta'\nwithin = 1\ndelta = [0.5, 16]\n";
    let one_pass = format!("{sphere}method = 'sgd'\ndelta = 40");
    let quadratic = format!("{sphere}{search}link = 'quadratic'\nsteps = 100");
    // The last series has too few steps at any δ.
    let hard =
        format!("{sphere}{search}steps = 100\n[[series]]\nlabel = 'a'\n[[series]]\nlabel = 'b'\nd = 128\nsteps = 2");
    let escape = format!("{sphere}delta = [0.25, 8]\nsteps = 20");
    let passes = format!("{sphere}{search}method = 'sgd'\npasses = [1, 8]");
    let level = format!(
        "{search}d = 8\nlink = ['hard:4', 'hard:8']\neta = 0.02\nsteps = 500\nstop_overlap = 0.999\ntrials = 32"
    );
    let experiments = [
        ("threshold-sgd", &*one_pass),
        ("threshold-quadratic", &quadratic),
        ("threshold-hard", &hard),
        ("escape", &escape),
        ("threshold-passes", &passes),
        ("threshold-level", &level),
    ];
    let sandbox = Sandbox::new();
    let folder = sandbox.path("");
    let reproduction = Reproduction::new(&experiments, &folder).with_commit(Some("abc1234"));
    reproduction.make(&["threshold"], &Control::new()).unwrap();

    assert!(
        sandbox
            .read("threshold-samples.csv")
            .contains("\"full batch, hard:8\",lower bound,128,")
    );
    assert!(!sandbox.read("threshold-samples.csv").contains(",line,128,"));
    // Nothing above the fitted dimensions was run, so no law may be named.
    assert_eq!(sandbox.column("escape-time-summary.csv", "law"), ["none", "none"]);
    assert_eq!(sandbox.column("threshold-passes-summary.csv", "passes"), ["1", "8"]);
    assert_eq!(sandbox.column("threshold-level-summary.csv", "M"), ["4", "8"]);
    assert!(sandbox.read("index.html").contains("commit abc1234"));
    insta::assert_snapshot!("threshold", tables_in(&sandbox));
}

#[test]
fn every_built_in_experiment_is_valid_at_every_scale() {
    for (name, text) in sindex::EXPERIMENTS {
        for scale in [Scale::Quick, Scale::Standard, Scale::Full] {
            assert!(
                Sweep::parse(text, scale)
                    .map_err(|error| panic!("{name}: {error}"))
                    .is_ok()
            );
        }
    }
    Sandbox::new().refuses("reproduce fig9", "fig1a");
}

#[test]
fn the_panels_of_networks_carry_their_theory() {
    let committee = "link = 'erf(z1) + erf(z2)'\nstudent = 'erf'\nwidth = 2\nmethod = 'sgd'\neta = '0.5/d'\n\
        init = 'overlap:0.3'\nrecord_every = 'd'\nd = [50, 3200]\ntrials = 4";
    let sphere = "loss = 'correlation'\ntrials = 16\nd = [8, 16]\n";
    let repeat = format!("{sphere}link = 'hermite:3'\nmethod = 'sgd'\nrepeat = 2\neta = '0.01/d'\nstop_overlap = 0.1");
    let product =
        format!("{sphere}link = 'z1*z2'\nstudent = 'hard:8'\nwidth = 2\nreadout = 'alternating'\nstop_overlap = 0.5\n");
    let one_pass = format!("{product}method = 'sgd'\ndelta = 60\neta = '0.2/d'");
    let full_batch = format!("{product}find = 'delta'\ndelta = [0.25, 16]\nwithin = 2\nsteps = 200");
    let experiments = [
        ("networks-committee", committee),
        ("networks-repeat", &repeat),
        ("networks-indices-sgd", &one_pass),
        ("networks-indices", &full_batch),
    ];
    let sandbox = Sandbox::new();
    let folder = sandbox.path("");
    Reproduction::new(&experiments, &folder)
        .make(&["networks"], &Control::new())
        .unwrap();

    let mean = |cell: &String| cell.split(' ').next().unwrap().parse::<f64>().unwrap();
    let distances = sandbox.column("networks-committee-summary.csv", "distance from the limit");
    assert!(mean(&distances[0]) > 3.0 * mean(&distances[1]), "{distances:?}");
    assert!(sandbox.read("networks-committee.svg").contains("Saad–Solla"));
    assert!(sandbox.read("networks-indices.svg").contains("weak-recovery threshold"));
    assert!(sandbox.read("index.html").contains("below δ = 0.59"));
    insta::assert_snapshot!("networks", tables_in(&sandbox));
}
