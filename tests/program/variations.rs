use crate::common::Sandbox;

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn a_formula_link_trains_like_the_built_in_one() {
    let run =
        |link: &str| Sandbox::new().field(&format!("run --d 24 --eta 0.02 --steps 150 --link {link}"), "error_sq");
    assert_eq!(run("min(z^2,8)"), run("hard:8"));
}

#[test]
fn only_even_links_have_a_sign_ambiguity() {
    let errors = |link: &str| {
        Sandbox::new().field(
            &format!("run --d 1 --steps 0 --init-radius 1 --trials 12 --link {link}"),
            "error_sq",
        )
    };
    assert!(errors("abs").iter().all(|&error| error < 1e-20));
    assert!(errors("tanh").iter().any(|&error| (error - 4.0).abs() < 1e-12));
}

#[test]
fn a_linear_student_learns_the_first_hermite_coefficient() {
    // For relu it is ½, and the loss left is half of E y² − ¼ + noise².
    let words = "run --link relu --student z --noise 0.5 --d 4 --n 200000 --eta 0.5";
    assert!((Sandbox::new().field(words, "norm")[0] - 0.5).abs() < 0.01);
    assert!((Sandbox::new().field(words, "loss")[0] - 0.25).abs() < 0.01);
}

#[test]
fn starts_have_the_overlap_that_theory_gives() {
    let sandbox = Sandbox::new();
    let start = |more: &str| {
        mean(&sandbox.field(
            &format!("run --d 300 --delta 4 --steps 0 --trials 16 {more}"),
            "overlap_sq",
        ))
    };
    let theory = |words: &str| {
        sandbox.json(&format!("theory {words} --delta 4"))["overlap_sq"]
            .as_f64()
            .unwrap()
    };
    assert!((start("--init overlap:0.3") - 0.09).abs() < 1e-12);
    assert!((start("--init spectral --link hard:3") - theory("bbp --link hard:3")).abs() < 0.03);
    for labels in ["--link quadratic", "--link quadratic --noise 0.5", "--link hermite:4"] {
        // These weights approach their limit slowly: hermite:4 is still 0.03 short at d = 300.
        let words =
            format!("run --d 5000 --delta 4 --steps 0 --trials 2 --precision f32 --init optimal-spectral {labels}");
        let (found, expected) = (
            mean(&sandbox.field(&words, "overlap_sq")),
            theory(&format!("optimal-spectral {labels}")),
        );
        assert!((found - expected).abs() < 0.03, "{labels}: {found} against {expected}");
    }
    assert!(
        sandbox.field(
            "run --d 64 --delta 5 --link quadratic --loss amplitude --init optimal-spectral",
            "error_sq"
        )[0] < 1e-12
    );
    sandbox.refuses("run --link tanh --loss amplitude", "negative");
    sandbox.refuses("run --init overlap:2", "from -1 to 1");
}

#[test]
fn whole_batches_are_full_batch_descent() {
    let run = |more: &str| {
        Sandbox::new().field(
            &format!("run --d 16 --loss correlation --eta 0.05 {more}"),
            "overlap_sq",
        )[0]
    };
    assert!((run("--method sgd --batch n --passes 9") - run("--steps 9")).abs() < 1e-12);
}

#[test]
fn auto_reaches_large_dimensions_and_forced_engines_explain_refusals() {
    let sandbox = Sandbox::new();
    let chosen = |words: &str| {
        ["engine", "design"].map(|key| sandbox.json(words)["settings"][key].as_str().unwrap().to_string())
    };
    assert_eq!(chosen("run --d 1e9 --n 100 --method sgd"), ["chain", "fresh"]);
    assert_eq!(chosen("run --d 20000 --loss correlation --steps 5"), ["plain", "lazy"]);
    assert_eq!(chosen("run --d 20000 --steps 5"), ["subspace", "lazy"]);
    assert!((sandbox.field("spectrum --d 30000 --delta 4 --precision f32", "overlap_sq")[0] - 0.443).abs() < 0.03);
    let short = sandbox.run("run --d 1000 --design lazy --engine plain --memory 0.002 --loss correlation --out short");
    assert!(
        short.stderr.contains("--memory") && sandbox.column("short/trajectory.csv", "step").len() == 11,
        "{}",
        short.stderr
    );
    sandbox.refuses("run --engine chain", "one pass");
    sandbox.refuses("run --engine chain --method sgd --init spectral", "spectral start");
    sandbox.refuses("run --design lazy --method sgd", "single rows");
}

#[test]
fn own_draws_do_not_depend_on_threads_or_neighbours() {
    let sandbox = Sandbox::new();
    for work in [
        "--method sgd --d 50 --batch 3 --noise 0.1 --stop-overlap 0.3",
        "--d 5000 --loss correlation --steps 9",
    ] {
        let trials = |more: &str| sandbox.json(&format!("run {work} {more}"))["trials"].clone();
        assert_eq!(trials("--trials 5 --threads 1"), trials("--trials 5 --threads 2"));
        assert_eq!(trials("--trials 5")[0], trials("--trials 1")[0]);
    }
}
