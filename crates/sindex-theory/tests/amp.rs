//! State evolution against published values and closed forms.

use sindex_theory::{LabelPosterior, StateEvolution};

fn evolution(link: &str) -> StateEvolution {
    StateEvolution::new(&*sindex_links::parse(link).unwrap()).unwrap()
}

#[test]
fn phase_retrieval_has_the_published_errors_and_thresholds() {
    for link in ["quadratic", "abs"] {
        let evolution = evolution(link);
        let mse = |delta| 1.0 - evolution.overlap_sq(delta).unwrap();
        assert!(mse(0.499) == 1.0 && mse(0.51) < 1.0);
        assert!(
            (mse(0.70) - 0.876).abs() < 2e-3 && (mse(0.88) - 0.694).abs() < 2e-3,
            "{} {}",
            mse(0.7),
            mse(0.88)
        );
        assert!(
            mse(1.1275) > 0.1 && mse(1.1285) == 0.0,
            "{:?}",
            evolution.exact_threshold()
        );
        assert!((evolution.weak_threshold().unwrap() - 0.5).abs() < 2e-5);
    }
}

#[test]
fn an_invertible_link_is_linear_regression() {
    for link in ["z", "tanh"] {
        assert!((evolution(link).overlap_sq(0.3).unwrap() - 0.3).abs() < 1e-5);
        assert!((evolution(link).exact_threshold().unwrap() - 1.0).abs() < 1e-5);
    }
}

#[test]
fn recovery_needs_as_many_unsaturated_rows_as_unknowns() {
    assert!((evolution("relu").exact_threshold().unwrap() - 2.0).abs() < 0.01);
    let unsaturated = libm::erf(0.5f64.sqrt());
    assert!(evolution("hard:1").exact_threshold().unwrap() > 1.0 / unsaturated);
}

#[test]
fn the_overlap_leaves_zero_where_the_best_spectral_method_does() {
    for spelling in ["hard:1", "smooth:2", "hermite:4"] {
        let link = sindex_links::parse(spelling).unwrap();

        let (spectral, threshold) = (
            LabelPosterior::new(&*link).unwrap(),
            evolution(spelling).weak_threshold().unwrap(),
        );
        let overlap = |factor: f64| spectral.optimal_overlap_sq(factor * threshold).unwrap();
        assert!(overlap(0.99) == 0.0 && overlap(1.01) > 0.0, "{spelling}: {threshold}");
    }
}
