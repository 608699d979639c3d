use crate::common::Sandbox;

#[test]
fn single_values_are_one_object_and_lists_a_table() {
    let sandbox = Sandbox::new();
    for (words, key, expected) in [
        ("link --link smooth:8 --z -2", "dsigma", -4.0),
        ("constants --link quadratic", "sigma_sq", 3.0),
        ("bbp --link hard:0.5 --delta 0.25", "lambda1", 7.5731182152614),
        ("threshold --link smooth:8", "delta_c", 1.8352103575931),
        ("best-truncation --link hard", "M", 4.51809),
        (
            "optimal-spectral --link quadratic --delta 1",
            "overlap_sq",
            0.23069704375053,
        ),
        ("population --link quadratic --norm 0.01 --angle 0", "A", -1.9994),
        (
            "phases --link hard:2 --d 100 --eta 1e-4 --init-radius d^-15",
            "t_norm",
            1781417.0,
        ),
    ] {
        assert!(
            (sandbox.json(&format!("theory {words}"))[key].as_f64().unwrap() - expected).abs() < 1e-10,
            "{words}"
        );
    }
    assert_eq!(
        sandbox
            .json("theory bbp --link hard:4,smooth:4 --delta 0.1:0.3:0.1,5")
            .as_array()
            .unwrap()
            .len(),
        8
    );
    insta::assert_snapshot!("phases", sandbox.ok("theory phases --d 400"));
}

#[test]
fn outside_a_domain_there_is_a_message() {
    let sandbox = Sandbox::new();
    for (words, cause) in [
        ("bbp --delta -1", "positive"),
        ("bbp --z 1", "no use for"),
        ("bbp --delta 1:2:0", "range"),
        ("population --angle 4", "radians"),
        ("population --norm 0", "positive"),
        ("phases --link quadratic", "truncation level"),
        ("phases --init-radius 1", "below ¼"),
        ("constants --link exp(z^2/3)", "finite Gaussian moments"),
        ("spectra", "not one of"),
    ] {
        sandbox.refuses(&format!("theory {words}"), cause);
    }
    assert!(
        sandbox
            .run("theory bbp --link quadratic")
            .stderr
            .contains("degenerates")
    );
}

#[test]
fn message_passing_takes_noise_and_says_why_a_value_is_missing() {
    let sandbox = Sandbox::new();
    let rows = sandbox.json("theory amp --link sign(z) --delta 1,4 --noise 0,0.5");
    for (row, expected) in [0.486264, 0.458197, 0.900257, 0.882786].into_iter().enumerate() {
        assert!((rows[row]["overlap_sq"].as_f64().unwrap() - expected).abs() < 1e-5);
    }

    for (words, note) in [
        ("amp --link sign(z) --delta 1", "never reaches 0"),
        ("optimal-spectral --link sign(z)", "nothing about z²"),
        ("population --link sign(z)", "the student jumps"),
        ("bbp --link 1-z^2", "unbounded below"),
    ] {
        assert!(sandbox.run(&format!("theory {words}")).stderr.contains(note), "{words}");
    }
    sandbox.refuses("theory amp --noise -1", "negative");
}

#[test]
fn the_optimal_start_is_the_same_in_any_units_and_refused_without_weights() {
    let sandbox = Sandbox::new();
    let overlap = |problem: &str| {
        let words = format!("run --d 64 --delta 4 --init optimal-spectral --steps 0 {problem}");
        sandbox.field(&words, "overlap_sq")[0]
    };

    let usual = overlap("--link z^2 --noise 0.1");
    assert!(usual > 0.7 && (overlap("--link 1e-6*z^2 --noise 1e-7") - usual).abs() < 1e-4);
    sandbox.refuses(
        "run --d 16 --link sign(z) --student tanh --init optimal-spectral",
        "nothing about z²",
    );
}

#[test]
fn spectra_meet_their_limits() {
    let sandbox = Sandbox::new();
    let (limit, found) = (
        sandbox.json("theory bbp --link hard:4"),
        sandbox.json("spectrum --link hard:4 --d 400 --trials 16 --precision f32"),
    );
    for key in ["lambda1", "lambda2", "overlap_sq"] {
        let mean = found["trials"]
            .as_array()
            .unwrap()
            .iter()
            .map(|trial| trial[key].as_f64().unwrap())
            .sum::<f64>()
            / 16.0;
        assert!(
            (mean / limit[key].as_f64().unwrap() - 1.0).abs() < 0.03,
            "{key}: {mean}"
        );
    }
}

#[test]
fn the_linear_phase_predicts_descent() {
    use sindex::theory::{LabelLaw, LinearPhase};
    let sandbox = Sandbox::new();
    let overlaps = sandbox.field(
        "run --d 512 --eta 0.02 --steps 60 --init-radius 1e-9 --trials 128 --precision f32",
        "overlap_sq",
    );
    let phase = LinearPhase::new(
        &LabelLaw::new(&sindex::links::Hard::new(8.0).unwrap()).unwrap(),
        10.0,
        0.02,
    )
    .unwrap();
    let mut stream = sindex::model::Stream::new("test", &[]);
    let predicted = (0..4000)
        .map(|_| phase.at(60.0, stream.normal().powi(2) / 512.0).0)
        .sum::<f64>()
        / 4000.0;
    assert!(
        (0.3..0.6).contains(&predicted) && (overlaps.iter().sum::<f64>() / 128.0 - predicted).abs() < 0.08,
        "{predicted}"
    );
}

#[test]
fn a_spectrum_along_a_run_is_written() {
    let sandbox = Sandbox::new();
    sandbox.ok("spectrum --d 32 --link smooth:8 --loss correlation --steps 20 --along 10 --all --out out");
    assert_eq!(sandbox.column("out/spectrum.csv", "step"), ["0", "10", "20"]);
    assert!(
        sandbox.column("out/eigenvalues.csv", "eigenvalue").len() == 32 && sandbox.path("out/spectrum.png").exists()
    );
}

#[test]
fn claims_are_listed_and_checked_by_name() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json("check --list")["claims"].as_array().unwrap().len(), 38);

    let report = sandbox.json("check --quick --claim eq-b.2 --claim lem-d.27");
    let verdicts: Vec<_> = report["claims"]
        .as_array()
        .unwrap()
        .iter()
        .map(|claim| &claim["verdict"])
        .collect();
    assert_eq!(verdicts, ["holds", "holds"]);
    sandbox.refuses("check --claim thm-9", "thm-4.1");
}

#[test]
fn a_violation_at_small_sizes_is_not_held_against_the_paper() {
    let sandbox = Sandbox::new();
    let words = "check --quick --claim lem-d.7";
    assert!(sandbox.ok(words).contains("Not evidence against the paper"));

    let report = sandbox.json(words);
    assert_eq!(report["claims"][0]["verdict"], "violated");
    assert_eq!(report["claims"][0]["meaning"], "unknown-constants");
    assert!(report["tally"].as_str().unwrap().contains("None of these"));
}
