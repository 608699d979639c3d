//! The default step, start and readout learn what can be learned, and are the paper's on its problems.

use sindex_data::Dataset;
use sindex_lab::{Control, Readout, Stop};

use crate::own::{resolved, settings, trials};

const LINKS: [&str; 12] = [
    "hard:8",
    "hard:16",
    "hard:100",
    "relu",
    "gelu",
    "tanh",
    "logistic",
    "exp",
    "hermite:2",
    "z^3",
    "1e-6*z^2",
    "1e5*sin(z)",
];

#[test]
fn the_papers_problems_keep_its_settings() {
    for (words, eta, radius, steps) in [
        ("", 0.1 / 64.0, 1e-4, 20_000),
        ("link=smooth:4 noise=0.1", 0.1 / 16.0, 1e-4, 20_000),
        ("link=quadratic loss=correlation", 0.1, 1.0, 21_208),
        ("loss=correlation method=sgd", 0.001, 1.0, 1000),
    ] {
        let run = resolved(&format!("d=100 {words}"));
        let found = run.settings();
        assert_eq!(
            (found.eta, found.init_radius, found.steps),
            (Some(eta), radius, steps),
            "{words}"
        );
    }
}

#[test]
fn descent_converges_to_the_teacher() {
    let others = [
        "link=tanh rule=momentum",
        "rule=adam",
        "link=tanh geometry=sphere",
        "link=tanh method=flow",
        "link=logistic loss=cross-entropy",
        "link=exp loss=s-y*ln(s)",
        "loss=huber",
        "covariance=spike:30",
        "link=linear delta=1.5",
    ];
    for words in LINKS
        .map(|link| format!("link={link} delta=20"))
        .into_iter()
        .chain(others.map(String::from))
    {
        for trial in trials(&format!("d=16 trials=2 {words}")) {
            let has_learned = trial.stop_reason() == Some(Stop::Converged) && trial.error_sq.unwrap() < 1e-10;
            assert!(has_learned, "{words}: {trial:?}");
        }
    }
}

#[test]
fn sgd_and_rules_with_a_floor_end_near_the_teacher() {
    let others = [
        "method=sgd batch=16",
        "method=sgd rule=adam",
        "method=sgd rule=momentum",
        "method=sgd link=quadratic loss=amplitude",
        "method=sgd link=linear loss=abs(s-y)",
        "link=linear loss=abs(s-y) steps=2000",
        "link=relu method=flow",
        "rule=sign steps=2000",
        "rule=muon steps=2000",
    ];
    for words in LINKS
        .map(|link| format!("link={link} method=sgd"))
        .into_iter()
        .chain(others.map(String::from))
    {
        for trial in trials(&format!("d=24 trials=3 {words}")) {
            assert!(trial.error_sq.unwrap() < 0.01, "{words}: {trial:?}");
        }
    }
}

#[test]
fn sgd_gets_more_rows_only_if_they_are_left_open() {
    assert_eq!(resolved("d=10 method=sgd").settings().n, 1000);
    for words in ["delta=10", "n=100", "eta=0.01", "passes=2"] {
        assert_eq!(
            resolved(&format!("d=10 method=sgd {words}")).settings().n,
            100,
            "{words}"
        );
    }
}

#[test]
fn data_in_any_units_is_learned() {
    let sample = resolved("d=8 delta=20 link=quadratic").sample().unwrap();
    let scaled = |index: usize, unit: f64| {
        let values = sample[index].1.clone().into_values().into_f64();
        Vec::from_iter(values.iter().map(|value| value * unit))
    };
    for (x_unit, y_unit) in [(1.0, 1.0), (1e-8, 1.0), (1e8, 1.0), (1.0, 1e-8), (30.0, 1e8)] {
        for method in ["gd", "sgd"] {
            let x = sindex_model::Matrix::from_f64(160, 8, scaled(0, x_unit)).unwrap();
            let data = Dataset::new(x, scaled(1, y_unit)).unwrap();
            let run = settings(&format!("link=quadratic method={method}"))
                .resolve_on(data)
                .unwrap();

            let mut theta = run.execute(&Control::new()).unwrap().remove(0).theta;
            sindex_model::vector::scale(x_unit / y_unit.sqrt(), &mut theta);
            let error_sq = sindex_model::error_sq(&theta, &scaled(2, 1.0), true);
            assert!(
                error_sq < 1e-3,
                "{method} in units of {x_unit} and {y_unit}: {error_sq}"
            );
        }
    }
}

#[test]
fn the_readout_can_represent_the_teacher() {
    for (words, readout) in [
        ("link=z1*z2 student=quadratic width=4", Readout::Alternating),
        ("link=z1^2-z2^2/5 student=quadratic width=2", Readout::Alternating),
        ("link=linear student=relu width=2", Readout::Alternating),
        ("link=z1^2+z2^2 student=quadratic width=2", Readout::Constant(1.0)),
        ("link=-z1^2-z2^2 student=quadratic width=2", Readout::Constant(-1.0)),
        ("link=tanh(z1)-tanh(z2) student=tanh width=2", Readout::Constant(1.0)),
        ("link=softplus width=2", Readout::Constant(0.5)),
    ] {
        let run = resolved(&format!("d=8 delta=30 steps=4000 {words}"));
        assert_eq!(run.settings().readout, readout, "{words}");
        let trial = run.execute(&Control::new()).unwrap().remove(0);
        assert!(trial.risk.unwrap() < 1e-4, "{words}: {trial:?}");
    }
}
