use crate::common::Sandbox;

#[test]
fn summaries_and_settings_read_as_before() {
    let sandbox = Sandbox::new();
    insta::assert_snapshot!("figure_2", sandbox.ok("run --d 32 --steps 1200 --trials 2"));
    insta::assert_snapshot!("figure_1", sandbox.ok("run --d 32 --loss correlation --steps 20"));
    insta::assert_snapshot!(
        "settings",
        format!("{:#}", sandbox.json("run --d 8 --method sgd --batch 3")["settings"])
    );
}

#[test]
fn threads_and_trial_counts_change_no_byte() {
    let sandbox = Sandbox::new();
    for work in [
        "--engine plain --loss correlation --steps 40",
        "--engine batched --loss correlation --steps 40 --precision f32",
        "--engine krylov --loss correlation --link quadratic --steps 200",
        "--engine subspace --steps 900 --precision f32",
        "--method flow --time 0.3",
        "--method sgd --passes 2 --batch 7",
    ] {
        let trials =
            |more: &str| sandbox.json(&format!("run --d 300 --delta 7 --block 4 {work} {more}"))["trials"].clone();
        let six = trials("--trials 6 --threads 1");
        assert_eq!(six, trials("--trials 6 --threads 2"), "{work}");
        assert_eq!(six[0], trials("--trials 1")[0], "{work}");
    }
}

#[test]
fn a_tiny_start_works_in_single_precision() {
    for engine in ["plain", "batched", "subspace"] {
        let words = format!("run --d 64 --init-radius d^-15 --precision f32 --eta 0.02 --engine {engine}");
        assert!(Sandbox::new().field(&words, "error_sq")[0] < 1e-10);
    }
    let flow = "run --d 64 --init-radius d^-15 --precision f32 --method flow --link smooth:8";
    assert!(Sandbox::new().field(flow, "error_sq")[0] < 1e-10);
}

#[test]
fn bad_input_names_its_cause_and_writes_nothing() {
    let sandbox = Sandbox::new();
    for (flags, cause) in [
        ("--d 0", "`d`: must be a whole number, at least 1"),
        ("--d 2.5", "whole number"),
        ("--link hard:-1", "M must be a positive"),
        ("--eta 0.1/", "does not parse"),
        ("--eta -1", "positive"),
        ("--eta 1/M --link quadratic", "`M`"),
        ("--delta 2 --n 9", "not both"),
        ("--d 4 --block 5", "at most 4"),
        ("--loss cubic", "squared, correlation"),
        ("--engine krylov", "quadratic link"),
        ("--method sgd --steps 5", "passes"),
        ("--d 3000000 --design stored", "would fit"),
        ("--d 1e11", "would fit"),
        ("--data missing.npz", "missing.npz"),
    ] {
        sandbox.refuses(&format!("run {flags} --out run"), cause);
        assert!(!sandbox.path("run").exists());
    }
}

#[test]
fn failures_say_what_to_do() {
    let sandbox = Sandbox::new();
    let diverged = sandbox.run("run --d 16 --link quadratic --eta 1");
    assert!(diverged.status == 1 && diverged.stdout.contains("diverged") && diverged.stderr.contains("lower --eta"));
    assert!(sandbox.ok("run --d 16 --eta 100").contains("saturated"));
    let stalled = sandbox.run("run --d 64 --delta 6 --loss correlation --method flow");
    assert!(stalled.stdout.contains("stalled") && stalled.stderr.contains("smooth:8"));
}

#[test]
fn settling_ends_escaped_trials_without_moving_them() {
    let sandbox = Sandbox::new();
    let words = |stop: &str| {
        format!("run --d 128 --delta 5 --loss correlation --steps 6000 --trials 32 --precision f32 --stop {stop}")
    };
    let (short, long) = (
        sandbox.field(&words("settled"), "overlap_sq"),
        sandbox.field(&words("never"), "overlap_sq"),
    );
    assert!(sandbox.field(&words("settled"), "steps").iter().sum::<f64>() < 32.0 * 2000.0);
    assert!((short.iter().sum::<f64>() - long.iter().sum::<f64>()).abs() / 32.0 < 0.01);
}
