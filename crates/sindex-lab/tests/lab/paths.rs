//! What is kept of a path, and the sign of its overlap.

use sindex_lab::{Control, TrialResult};
use sindex_model::GaussianModel;
use sindex_model::vector::{dot, norm};

use crate::own::{settings, trials};

fn recorded(words: &str, points: u64) -> TrialResult {
    let run = settings(words).resolve().unwrap().recorded(points);
    run.execute(&Control::new()).unwrap().remove(0)
}

#[test]
fn a_path_is_thinned_by_its_length() {
    for words in [
        "eta=0.02 steps=1e9",
        "eta=0.003 steps=1e9 engine=subspace",
        "link=quadratic loss=correlation steps=1e15 engine=krylov",
        "link=smooth:8 method=flow steps=1e9",
        "method=sgd n=1e11 stop_overlap=0.9",
    ] {
        let words = format!("d=16 {words}");
        let whole = recorded(&words, 1_000_000);
        assert_eq!(whole.path.len() as u64, whole.steps + 1, "{words}");

        let thinned = recorded(&words, 20).path;
        let (last, earlier) = thinned.split_last().unwrap();
        let evenly = whole.path.iter().step_by(thinned[1].step as usize);
        assert!((11..=21).contains(&thinned.len()), "{words}: {}", thinned.len());
        assert!(earlier.iter().zip(evenly).all(|(kept, all)| kept == all), "{words}");
        assert_eq!(Some(last), whole.path.last());
    }
}

#[test]
fn the_overlap_has_the_sign_of_theta() {
    for way in [
        "engine=plain steps=3",
        "engine=subspace steps=3",
        "engine=krylov link=quadratic loss=correlation steps=3",
        "method=sgd delta=10 engine=plain",
        "method=sgd delta=10 engine=chain",
    ] {
        let ends = trials(&format!("d=12 trials=12 {way}"));
        let model = GaussianModel::new(120, 12, 0).unwrap();
        let model = model.with_block(if way.ends_with("chain") { 1 } else { 12 }).unwrap();
        for end in &ends {
            let cosine = dot(&end.theta, &model.teacher(end.trial)) / norm(&end.theta);
            assert!((end.overlap.unwrap() - cosine).abs() < 1e-12, "{way}");
        }
        assert!(ends.iter().any(|end| end.overlap.unwrap() < 0.0), "{way}");
    }
}

#[test]
fn a_start_takes_a_formula_of_either_sign() {
    for way in ["steps=0", "method=sgd eta=1e-300 engine=chain"] {
        for (init, expected) in [
            ("overlap:1/sqrt(d)", 0.125),
            ("Overlap:-1/M", -0.125),
            ("overlap_sq:delta/40", 0.5),
        ] {
            let overlap = trials(&format!("d=64 init={init} {way}"))[0].overlap.unwrap();
            assert!((overlap - expected).abs() < 1e-12, "{init} {way}");
        }
    }
    for init in [
        "overlap:sqrt(d)",
        "overlap_sq:-0.1",
        "overlap:1/k",
        "overlap:",
        "random:1",
    ] {
        assert!(settings(&format!("init={init}")).resolve().is_err(), "{init}");
    }
}
