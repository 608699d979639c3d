//! A caller's observer of θ.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use sindex_lab::{Control, Engine, Iterate, Stop};
use sindex_model::vector::norm;

use crate::own::settings;

#[test]
fn each_engine_shows_every_recorded_theta_once_and_lets_one_trial_be_stopped() {
    let linear = "link=quadratic loss=correlation eta=0.01 steps=25";
    for words in [
        format!("{linear} engine=plain"),
        format!("{linear} engine=batched"),
        format!("{linear} engine=krylov"),
        format!("{linear} engine=subspace"),
        "method=sgd n=25".into(),
    ] {
        let seen = Arc::new(Mutex::new(Vec::new()));
        let log = seen.clone();
        let observer = move |iterate: &Iterate| {
            assert!((norm(iterate.theta) / iterate.point.norm.unwrap() - 1.0).abs() < 1e-12);
            log.lock()
                .unwrap()
                .push((iterate.trial, iterate.point.step, iterate.theta.to_vec()));
            if (iterate.trial, iterate.point.step) == (17, 10) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let settings = settings(&format!("{words} d=12 trials=20 record_every=10")).with_observer(observer);
        let run = settings.resolve().unwrap();
        assert_ne!(run.settings().engine, Engine::Chain);

        for result in run.execute(&Control::new()).unwrap() {
            let seen = seen.lock().unwrap();
            let own: Vec<_> = seen.iter().filter(|(trial, ..)| *trial == result.trial).collect();
            let steps: Vec<u64> = own.iter().map(|(_, step, _)| *step).collect();
            let is_stopped = result.trial == 17;
            assert_eq!(
                steps,
                if is_stopped { &[0, 10][..] } else { &[0, 10, 20, 25] },
                "{words}"
            );
            assert_eq!(result.stop_reason() == Some(Stop::Cancelled), is_stopped);
            assert_eq!(own.last().unwrap().2, result.theta);
        }
    }
}
