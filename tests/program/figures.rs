use sindex::figures::Reproduction;
use sindex::lab::{Control, Scale, Sweep};

use crate::common::Sandbox;

#[test]
fn small_figures_read_as_before() {
    let sphere = "loss = 'correlation'\nd = [16, 32, 64]\ndelta = [2, 4, 12]\ntrials = 8\nsteps = 40\n";
    let quadratic = format!("{sphere}link = 'quadratic'");
    let descent = "d = [16, 32, 64]\ntrials = 4\nsteps = 2500\nrecord_every = 50";
    let experiments = [
        ("fig1a", &*quadratic),
        ("fig1b", sphere),
        ("fig1b-every-step", sphere),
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
}

#[test]
fn the_threshold_tells_measured_from_predicted_and_extrapolated() {
    let sphere = "loss = 'correlation'\ntrials = 16\nstop_overlap = 0.5\n";
    let one_pass = format!("{sphere}method = 'sgd'\nd = [16, 32, 64]\ndelta = 40");
    let quadratic = format!("{sphere}link = 'quadratic'\nd = 8\ndelta = [1, 16]");
    let direct = format!("{sphere}d = 8\ndelta = [0.5, 16]");
    let escapes = format!("{sphere}d = 256\ndelta = [6, 8]\nsteps = 64");
    let experiments = [
        ("separation-sgd", &*one_pass),
        ("separation-quadratic", &quadratic),
        ("threshold-direct", &direct),
        ("threshold-escape", &escapes),
    ];
    let sandbox = Sandbox::new();
    let panels = ["threshold-samples", "threshold-gain", "threshold-escape"];
    let folder = sandbox.path("");
    let reproduction = Reproduction::new(&experiments, &folder).with_scale(Scale::Quick);
    reproduction.make(&panels, &Control::new()).unwrap();

    let plotted = sandbox.read("threshold-samples.csv");
    for series in [
        "full batch, hard:8\",measured",
        "predicted, full batch",
        "extrapolated, full batch, hard:8",
    ] {
        assert!(plotted.contains(series), "{series}");
    }
    let laws = sandbox.read("threshold-gain-summary.csv");
    assert!(laws.lines().last().unwrap().ends_with("stretched exponential"));
    assert!(!laws.lines().nth(1).unwrap().contains("exponential"));
    // Nothing above the calibration's dimensions was run, so nothing may be said to hold.
    assert!(!sandbox.read("threshold-escape-summary.csv").contains("holds"));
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
fn a_censored_point_is_a_bound_and_stays_out_of_the_fit() {
    let sandbox = Sandbox::new();
    let full_batch = "loss = 'correlation'\ndelta = [0.25, 1, 2, 4, 8, 16]\ntrials = 8\nd = [8, 16]\n";
    let sgd = "loss = 'correlation'\nmethod = 'sgd'\ndelta = 40\nstop_overlap = 0.5\nd = [16, 64]\ntrials = 16";
    let quadratic = format!("{full_batch}link = 'quadratic'");
    let truncated = format!(
        "{full_batch}stop_overlap = 0.5\n[[series]]\nlabel = 'T'\n[[series]]\nlabel = 'cut'\nd = 128\nsteps = 200"
    );
    let experiments = [
        ("separation-sgd", sgd),
        ("separation-quadratic", &*quadratic),
        ("separation-truncated", &*truncated),
    ];
    Reproduction::new(&experiments, &sandbox.path(""))
        .make(&["separation-half"], &Control::new())
        .unwrap();
    assert!(
        sandbox
            .read("separation-half.csv")
            .contains("\"full batch, hard:8\",upper bound,128,")
    );
    assert!(!sandbox.read("separation-half.csv").contains("hard:8\",line,128,"));
    assert!(
        sandbox
            .column("separation-half-cells.csv", "d")
            .iter()
            .filter(|&d| d == "128")
            .count()
            <= 3
    );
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
    let full_batch = format!("{product}delta = [0.25, 16]\nsteps = 200");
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
}
