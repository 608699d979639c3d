//! Success, arrival and the best of several settings all mean that something was learned.

use sindex_lab::{CellResults, Control, Goal, Scale, Shard, Stop, Sweep};
use sindex_model::vector::dot;

use crate::own::{resolved, settings, trials};

fn swept(text: &str) -> Vec<CellResults> {
    let (sweep, folder) = (
        Sweep::parse(text, Scale::Standard).unwrap(),
        tempfile::tempdir().unwrap(),
    );
    sweep
        .execute(folder.path(), Shard::WHOLE, &Control::new())
        .unwrap()
        .cells
}

fn successes(text: &str) -> Vec<f64> {
    swept(text)
        .iter()
        .map(|cell| cell.success_fraction().unwrap().value)
        .collect()
}

#[test]
fn the_default_goal_suits_the_problem() {
    for (words, goal, success) in [
        ("", Goal::OverlapSq, 0.25),
        ("link=tanh student=quadratic", Goal::OverlapSq, 0.25),
        ("link=tanh", Goal::Overlap, 0.5),
        ("link=relu success=0.81", Goal::Overlap, 0.9),
        ("link=relu success=0.81 goal=overlap", Goal::Overlap, 0.81),
        ("link=-2*z student=linear", Goal::Risk, 1.5),
        ("link=quadratic width=2", Goal::OverlapSq, 0.25),
        ("link=quadratic width=32", Goal::Risk, 0.75),
        ("link=quadratic width=32 stop_overlap=0.9", Goal::Risk, 0.1),
    ] {
        let run = resolved(&format!("d=32 {words}"));
        assert_eq!(
            (run.settings().goal, run.settings().success),
            (goal, success),
            "{words}"
        );
    }
}

#[test]
fn the_opposite_of_the_teacher_is_not_reached() {
    for way in [
        "engine=plain",
        "engine=subspace",
        "method=flow",
        "method=sgd",
        "method=sgd repeat=2",
    ] {
        let words = format!("d=16 link=tanh init=overlap:-0.9 stop_overlap=0.64 {way}");
        let trial = &trials(&words)[0];
        assert!(
            trial.stop_reason() == Some(Stop::Reached) && trial.overlap.unwrap() >= 0.8,
            "{way}: {trial:?}"
        );
        assert_eq!(trials(&format!("{words} goal=overlap_sq"))[0].steps, 0, "{way}");
    }
    assert_eq!(
        successes("d = 8\nlink = 'tanh'\nsteps = 0\ninit = ['overlap:-0.9', 'overlap:0.9']"),
        [0.0, 1.0]
    );
}

#[test]
fn a_run_stops_where_its_risk_is_low_enough() {
    let wide = "link=quadratic width=8";
    for words in [
        "engine=plain",
        "engine=subspace",
        "method=flow",
        "method=sgd",
        "method=sgd repeat=2",
        "method=sgd engine=plain",
        "link=quadratic loss=correlation delta=1000 engine=krylov",
        wide,
        &format!("{wide} method=sgd d=12"),
    ] {
        let trial = &trials(&format!("d=8 goal=risk stop_overlap=0.05 {words}"))[0];
        assert_eq!(trial.stop_reason(), Some(Stop::Reached), "{words}");
        assert!((0.01..=0.05).contains(&trial.risk.unwrap()), "{words}: {trial:?}");
    }
}

#[test]
fn a_network_as_wide_as_the_space_must_still_learn() {
    let wide = "d = 4\ndelta = 40\nlink = 'quadratic'\nwidth = 4\ntrials = 3\nsteps = 200\n";
    assert_eq!(successes(&format!("{wide}eta = [1e-9, 0.01]")), [0.0, 1.0]);
    for more in ["", "stop_overlap = 0.9", "loss = 'correlation'"] {
        let best = &swept(&format!("{wide}eta = [1e-9, 0.01, 1e-8]\nbest_of = 'eta'\n{more}"))[0];
        assert_eq!(best.settings.eta, Some(0.01), "{more}");
    }
}

#[test]
fn a_goal_that_cannot_be_measured_is_refused() {
    for words in [
        "width=2 goal=overlap",
        "goal=risk stop_overlap=0.1 covariance=power:1",
        "goal=overlap stop_overlap=2",
    ] {
        assert!(settings(words).resolve().is_err(), "{words}");
    }
}

/// For the link z² and Gaussian fields a and b, E(a² − b²)² = 3A² + 3B² − 2AB − 4C², in their variances and covariance.
#[test]
fn one_neurons_risk_is_that_of_its_theta() {
    for (words, spike) in [
        ("steps=40", 0.0),
        ("steps=250", 0.0),
        ("method=sgd", 0.0),
        ("steps=40 covariance=spike:2", 2.0),
    ] {
        let run = resolved(&format!(
            "d=6 link=quadratic eta=0.01 init_radius=0.5 trials=2 record_every=1 {words}"
        ));
        let trials = run.execute(&Control::new()).unwrap();
        let teachers = run.teachers(&trials).unwrap().unwrap().into_values().into_f64();

        for (trial, teacher) in trials.iter().zip(teachers.chunks(6)) {
            let covariance = |u: &[f64], v: &[f64]| dot(u, v) + spike * u[0] * v[0];
            let theta = &trial.theta[..];
            let (a, b, c) = (
                covariance(theta, theta),
                covariance(teacher, teacher),
                covariance(theta, teacher),
            );
            let exact = 0.5 * (3.0 * a * a + 3.0 * b * b - 2.0 * a * b - 4.0 * c * c);
            assert!(
                (trial.risk.unwrap() - exact).abs() < 1e-8 * exact + 1e-14,
                "{words}: {exact} for {trial:?}"
            );
            assert_eq!(trial.path[0].risk.is_some(), spike == 0.0);
        }
    }
}
