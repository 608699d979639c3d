//! Weight decay: how each rule takes it, when such a run has converged, and its Hessian.

use sindex_lab::{Control, Spectrum, SpectrumQuery, Stop};
use sindex_model::error_sq;

use crate::own::{resolved, trials};

/// Both rules take a first step that ignores the size of the gradient, so only decay beside that step shrinks θ.
#[test]
fn decoupled_decay_shrinks_theta_beside_the_step() {
    for rule in [
        "rule=muon",
        "rule=adamw",
        "rule=muon width=3",
        "rule=adam decay=decoupled",
    ] {
        let theta = |more: &str| {
            trials(&format!("d=6 init_radius=1 eta=0.1/(1+t) {rule} {more}"))
                .remove(0)
                .theta
        };
        let mut expected = theta("steps=1");
        sindex_model::vector::axpy(-0.1 * 2.0, &theta("steps=0"), &mut expected);

        assert!(
            error_sq(&theta("steps=1 weight_decay=2"), &expected, false) < 1e-25,
            "{rule}"
        );
        assert!(
            error_sq(&theta("steps=1 weight_decay=2 decay=coupled"), &expected, false) > 1e-3,
            "{rule}"
        );
    }
}

/// Such a rule lowers the loss within a ball of radius 1/λ, in the norm that its steps have length η in.
#[test]
fn decoupled_decay_holds_theta_within_a_ball() {
    let end = |rule: &str| {
        let trial = trials(&format!(
            "d=6 link=linear init=overlap:1 weight_decay=4 eta=0.003 steps=10000 rule={rule}"
        ))
        .remove(0);
        // The gradient vanishes at the start, and yet θ does not stay there.
        assert_eq!(trial.stop_reason(), Some(Stop::Steps), "{rule}");
        trial
    };
    assert!((end("muon").norm.unwrap() - 0.25).abs() < 1e-3);
    let largest_entry = end("adamw")
        .theta
        .iter()
        .fold(0.0, |most: f64, entry| most.max(entry.abs()));
    assert!((largest_entry - 0.25).abs() < 0.01);
}

#[test]
fn decay_that_outweighs_the_loss_converges() {
    let trial = &trials("d=6 link=1e-7*z weight_decay=1 init_radius=1e-13")[0];
    assert!(
        trial.stop_reason() == Some(Stop::Converged) && trial.steps < 100,
        "{trial:?}"
    );
}

fn hessian(words: &str, request: SpectrumQuery) -> Spectrum {
    let request = request.with_matrix("hessian").unwrap();
    resolved(words).spectra(request, &Control::new()).unwrap().remove(0)
}

#[test]
fn the_hessian_holds_weight_decay_and_shows_a_minimum() {
    for student in ["", "width=2 eta_readout=0.01"] {
        let at_start = |decay: f64| {
            let words = format!("d=6 steps=0 init_radius=1 weight_decay={decay} {student}");
            hessian(&words, SpectrumQuery::new().with_all(true)).eigenvalues
        };
        let mut pairs = at_start(0.7).into_iter().zip(at_start(0.0));
        assert!(
            pairs.all(|(with, without)| (with - without - 0.7).abs() < 1e-10),
            "{student}"
        );
    }

    // The start is a saddle, whose way out is the lowest eigenvector.
    let words = "d=60 delta=30 eta=0.02 weight_decay=4";
    let end = hessian(words, SpectrumQuery::new().with_along(100_000));
    let way_out = &end.path[0].lowest[0];
    assert!(way_out.value < 0.0 && way_out.overlap_sq.unwrap() > 0.8, "{way_out:?}");
    assert!(end.lowest[0].value > 0.0, "{:?}", end.lowest[0]);

    let on_lazy = hessian(&format!("{words} design=lazy"), SpectrumQuery::new());
    assert!(on_lazy.lowest[0].value > 0.0, "{:?}", on_lazy.lowest[0]);
}
