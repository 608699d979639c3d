//! Why a trial ended, away from the paper's settings.

use sindex_data::Dataset;
use sindex_lab::{Control, Scale, Stop, Sweep};

use crate::own::{settings, trials};

fn assert_all(words: &str, expected: Stop) {
    for trial in trials(&format!("d=16 trials=4 {words}")) {
        assert_eq!(trial.stop_reason(), Some(expected), "{words}: {trial:?}");
    }
}

#[test]
fn a_flat_start_is_no_convergence() {
    for words in [
        "link=z^4 init_radius=1e-6",
        "link=z^4 init_radius=1e-60 precision=f32",
        "link=z^3 init_radius=1e-12",
        "link=hermite:4 student=z^6 init_radius=1e-4 engine=subspace",
        "link=1e-6*z^2 eta=0.002",
        "link=1e-6*tanh(z) loss=correlation eta=0.1",
        "link=z^4 init_radius=1e-6 design=lazy",
    ] {
        assert_all(&format!("steps=40 {words}"), Stop::Steps);
    }
    assert_all("link=z^4 init_radius=1e-6 method=flow", Stop::Steps);
    assert_all(
        "link=z^4 init=overlap:0.9 init_radius=1e-6 eta=0.1 steps=600 stop=settled",
        Stop::Steps,
    );
}

#[test]
fn a_flat_start_is_left_by_steps_that_are_long_enough() {
    let words = "link=z^4 d=4 delta=200 init=overlap:0.9 init_radius=0.1 eta=0.0005 steps=100000";
    let trial = &trials(words)[0];
    assert_eq!(trial.stop_reason(), Some(Stop::Converged));
    assert!(trial.error_sq.unwrap() < 1e-15);
}

#[test]
fn no_gradient_is_flat_on_every_engine() {
    for problem in [
        "link=sign(z)",
        "link=tanh student=sign(z)",
        "link=sign(z) loss=correlation",
        "link=z student=floor(z) init_radius=1",
        "link=relu student=relu(z-8) init_radius=1",
    ] {
        for way in [
            "engine=plain",
            "engine=batched",
            "engine=subspace",
            "design=lazy",
            "stop=never steps=5",
            "method=flow",
            "method=sgd engine=plain",
            "method=sgd engine=chain",
        ] {
            assert_all(&format!("{problem} {way}"), Stop::Flat);
        }
    }
    assert_all("link=sign(z) student=sign(z)+1e-13*z init_radius=1", Stop::Flat);
}

#[test]
fn a_minimum_is_not_flat() {
    for words in [
        "init=overlap:1",
        "link=sign(z) init=overlap:1",
        "link=z noise=30 eta=0.3",
        "link=z^2 student=z eta=0.3",
        "link=tanh student=z^2 eta=0.05 steps=100000",
        "link=z loss=correlation",
        "link=-z^2 student=z^2 eta=0.2 init_radius=0.01",
    ] {
        assert_all(words, Stop::Converged);
    }
    assert_all("init_radius=1e4", Stop::Saturated);
}

/// Labels in units of 2ᵏ scale the gradient by 4ᵏ, so a step of 4⁻ᵏ times the size follows the very same path.
#[test]
fn the_units_of_the_labels_change_no_end() {
    for (link, eta, way) in [
        ("z^2", 0.02, "engine=plain"),
        ("z^2", 0.02, "precision=f32"),
        ("z^2", 0.002, "engine=subspace"),
        ("relu(z)", 0.5, "engine=batched"),
        ("min(z^2,8)", 0.1, "loss=correlation stop=settled init=overlap:0.6"),
        (
            "z^2",
            0.0005,
            "method=sgd stop=settled init=overlap:0.6 n=400000 engine=chain",
        ),
    ] {
        let end = |unit: f64| {
            let eta = eta / (unit * unit);
            trials(&format!("d=12 link={unit:e}*{link} eta={eta:e} {way}")).remove(0)
        };
        let ordinary = end(1.0);
        assert!(matches!(ordinary.stop_reason(), Some(Stop::Converged | Stop::Settled)));

        for power in [-40, -20, -8, 8, 20, 40] {
            let scaled = end(2f64.powi(power));
            let context = format!("{link} {way} in units of 2^{power}: {scaled:?} against {ordinary:?}");
            assert_eq!(scaled.stop, ordinary.stop, "{context}");
            assert!(
                (scaled.steps as f64 / ordinary.steps as f64 - 1.0).abs() < 0.35,
                "{context}"
            );
            assert!(
                (scaled.overlap_sq.unwrap() - ordinary.overlap_sq.unwrap()).abs() < 0.01,
                "{context}"
            );
        }
    }
}

/// X in units of s has θ* in units of 1/s, and needs a step in units of 1/s².
#[test]
fn the_units_of_x_change_no_end() {
    let sample = settings("d=8 link=quadratic").resolve().unwrap().sample().unwrap();
    let values = |index: usize| sample[index].1.clone().into_values().into_f64();
    for unit in [1e-9, 1e-4, 1.0, 1e4, 1e9] {
        let x = values(0).iter().map(|entry| entry * unit).collect::<Vec<f64>>();
        let data = Dataset::new(sindex_model::Matrix::from_f64(80, 8, x).unwrap(), values(1)).unwrap();

        let (eta, radius) = (0.02 / (unit * unit), 1e-3 / unit);
        let run = settings(&format!("link=quadratic eta={eta:e} init_radius={radius:e}")).resolve_on(data);
        let trial = run.unwrap().execute(&Control::new()).unwrap().remove(0);

        let theta: Vec<f64> = trial.theta.iter().map(|entry| entry * unit).collect();
        assert_eq!(trial.stop_reason(), Some(Stop::Converged), "{unit}");
        assert!(sindex_model::error_sq(&theta, &values(2), true) < 1e-15, "{unit}");
    }
}

#[test]
fn a_schedule_that_holds_theta_still_is_no_arrival() {
    let ways = ["engine=plain", "engine=subspace", "engine=subspace design=lazy"];
    for way in ways {
        for eta in ["0.02*min(1,t/100)", "0.02*max(0,sign(t-700))", "0.02*min(1,exp(t-800))"] {
            for start in ["geometry=sphere init=overlap:0.6", "init=overlap:0.6"] {
                let trial = &trials(&format!("d=16 eta={eta} {start} {way}"))[0];
                assert_eq!(trial.stop_reason(), Some(Stop::Converged), "{eta} {start} {way}");
                assert!(trial.error_sq.unwrap() < 1e-15, "{eta} {start} {way}");
            }
        }
        assert_all(
            &format!("eta=0.002*max(0,1-t/30) geometry=sphere steps=500 {way}"),
            Stop::Steps,
        );
        assert_all(&format!("eta=0.002*t init=overlap:1 steps=5 {way}"), Stop::Converged);
    }

    let fading = "link=quadratic loss=correlation init=overlap:0.7 stop=settled eta=0.1*exp(-t)";
    for way in [
        "steps=2000 engine=krylov",
        "steps=2000 engine=batched",
        "method=sgd n=2000 init=overlap:0.95",
    ] {
        assert_all(&format!("{fading} {way}"), Stop::Steps);
    }
}

#[test]
fn a_classifier_that_grows_sure_has_not_failed() {
    let of_zero_and_one = "link=(1+sign(z))/2 student=logistic";
    for problem in [
        &format!("{of_zero_and_one} loss=cross-entropy"),
        &format!("{of_zero_and_one} loss=-y*ln(s)-(1-y)*ln(1-s)"),
        "link=sign(z) student=linear loss=logistic",
        "link=sign(z) student=linear loss=ln(1+exp(-y*s))",
    ] {
        for way in [
            "steps=300",
            "steps=300 init_radius=2000 eta=200",
            "method=sgd eta=0.1 init=overlap:1 init_radius=100",
            "method=sgd eta=0.1 init=overlap:1 init_radius=100 repeat=2",
        ] {
            for trial in trials(&format!("d=8 delta=30 trials=3 eta=20 {problem} {way}")) {
                let is_sound = matches!(trial.stop_reason(), Some(Stop::Steps | Stop::Converged));
                assert!(is_sound && trial.overlap.unwrap() > 0.8, "{problem} {way}: {trial:?}");
            }
        }
    }

    // Under the squared loss a wrong row on the plateau is lost, and a right one is not.
    assert_all(
        "link=sign(z) student=tanh init_radius=1e4 init=overlap:0.1 steps=5",
        Stop::Saturated,
    );
    assert_all(
        "link=sign(z) student=tanh init_radius=100 init=overlap:0.99 steps=5",
        Stop::Steps,
    );
}

#[test]
fn a_loss_refuses_what_it_is_not_made_for() {
    for (words, remedy) in [
        (
            "link=logistic student=linear loss=cross-entropy",
            "set `student` to logistic",
        ),
        (
            "link=sign(z) student=logistic loss=cross-entropy",
            "use the loss logistic",
        ),
        (
            "link=(1+sign(z))/2 student=linear loss=logistic",
            "use the loss cross-entropy",
        ),
        ("link=logistic width=2 readout=1 loss=cross-entropy", "1/width"),
        ("loss=huber:0", "huber:1"),
    ] {
        let message = settings(words).resolve().unwrap_err().to_string();
        assert!(message.contains(remedy), "{words}: {message}");
    }
}

#[test]
fn a_name_is_its_formula() {
    for (name, formula) in [
        ("link=gelu", "link=0.5*z*(1+erf(z/2^0.5))"),
        (
            "noise=2 loss=huber:0.5",
            "noise=2 loss=min(abs(s-y),0.5)*(abs(s-y)-min(abs(s-y),0.5)/2)",
        ),
    ] {
        let [named, written] =
            [name, formula].map(|words| trials(&format!("d=8 eta=0.05 steps=200 {words}")).remove(0));
        assert!(
            sindex_model::error_sq(&named.theta, &written.theta, false) < 1e-20,
            "{name}"
        );
    }
}

#[test]
fn the_chain_takes_a_start_of_any_size() {
    assert_all("method=sgd link=relu init_radius=1e-250", Stop::Steps);
    assert_all("method=sgd link=-z^2 student=z^2 eta=0.01 n=100000", Stop::Steps);
}

#[test]
fn a_key_without_effect_is_named() {
    let notes = |words: &str| settings(&format!("d=16 {words}")).resolve().unwrap().notes().join("\n");
    assert!(notes("loss=correlation init_radius=0.1").contains("`init_radius` has no effect"));
    assert!(notes("method=sgd block=4").contains("`block` has no effect"));
    assert!(notes("success=0.5").contains("`success` has no effect"));
    assert_eq!(notes("init_radius=0.1 block=4 stop=settled"), "");

    // In a sweep it is enough that some cell uses it.
    let sweep_notes = |text: &str| Sweep::parse(text, Scale::default()).unwrap().notes().len();
    assert_eq!(sweep_notes("init_radius = 0.1\ngeometry = ['sphere', 'euclidean']"), 0);
    assert_eq!(sweep_notes("init_radius = 0.1\ngeometry = 'sphere'\nd = [8, 16]"), 1);
}

#[test]
fn a_flow_converges_in_many_dimensions_too() {
    for precision in ["f64", "f32"] {
        let words =
            format!("method=flow link=smooth:8 loss=correlation d=1024 time=200 trials=3 precision={precision}");
        for trial in trials(&words) {
            assert_eq!(trial.stop, "converged", "{precision}");
        }
    }
}
