//! State evolution against published values, closed forms and separate quadratures, and against the best spectral method.

use sindex_links::Link;
use sindex_theory::{LabelPosterior, StateEvolution, TheoryError};

fn evolution(link: &str) -> StateEvolution {
    noisy(link, 0.0)
}

fn noisy(link: &str, noise: f64) -> StateEvolution {
    StateEvolution::noisy(&*sindex_links::parse(link).unwrap(), noise).unwrap()
}

/// A link that declares neither its kinks, nor its range, nor that it is even.
struct Undeclared(fn(f64) -> [f64; 3]);

impl Link for Undeclared {
    fn at(&self, z: f64) -> [f64; 3] {
        self.0(z)
    }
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

#[test]
fn one_bit_labels_have_the_errors_of_the_perceptron() {
    let evolution = evolution("sign(z)");
    for (delta, expected) in [(1.0, 0.486), (2.0, 0.728), (4.0, 0.900), (5.0, 0.932), (20.0, 0.995)] {
        assert!(
            (evolution.overlap_sq(delta).unwrap() - expected).abs() < 5e-4,
            "{delta}"
        );
    }
    assert_eq!(
        (evolution.weak_threshold(), evolution.exact_threshold()),
        (Some(0.0), None)
    );

    // The overlap² starts as 2δ/π, and the error ends as 1/δ², on both sides of the tabulated range.
    let start = evolution.overlap_sq(1e-8).unwrap();
    assert!((start / 1e-8 - std::f64::consts::FRAC_2_PI).abs() < 1e-5);
    let scaled_error = |delta: f64| (1.0 - evolution.overlap_sq(delta).unwrap()) * delta * delta;
    assert!((scaled_error(3e6) / scaled_error(1e3) - 1.0).abs() < 1e-2);
}

/// The values are from NumPy: sums over even grids of z, y and ω with noise, and over preimages in closed form without.
#[test]
fn each_kind_of_link_agrees_with_a_separate_quadrature() {
    for (link, noise, delta, expected) in [
        ("floor(z)", 0.0, 2.0, 0.932256),
        ("sign(z^2 - 1)", 0.0, 1.0, 0.049016),
        ("hard:1", 0.0, 1.0, 0.096764),
        ("sin(z)", 0.0, 0.7, 0.571224),
        ("hermite:3", 0.0, 0.7, 0.418244),
        ("sign(z)", 0.5, 4.0, 0.882786),
        ("floor(z)", 0.5, 2.0, 0.794768),
        ("relu", 0.1, 1.0, 0.622126),
        ("hard:1", 0.1, 2.0, 0.943996),
        ("sin(z)", 0.1, 1.0, 0.763858),
        // These two were computed in units of 1.
        ("1e-6*z^2", 1e-7, 1.0, 0.457001),
        ("1e6*tanh(z)", 1e5, 1.0, 0.786690),
    ] {
        let found = noisy(link, noise).overlap_sq(delta).unwrap();
        assert!((found - expected).abs() < 5e-5, "{link} with noise {noise}: {found}");
    }
}

#[test]
fn a_noisy_linear_link_is_ridge_regression() {
    for (noise, delta) in [(0.5, 1.0), (1e-4, 2.0), (30.0, 5.0)] {
        // The error V solves (1 − V)(V + noise²) = δV.
        let middle = delta + noise * noise - 1.0f64;
        let expected = 2.0 * noise * noise / (middle + middle.hypot(2.0 * noise));

        let evolution = noisy("z", noise);
        let found = 1.0 - evolution.overlap_sq(delta).unwrap();
        assert!((found / expected - 1.0).abs() < 1e-5, "{noise}: {found}");
        assert_eq!(evolution.exact_threshold(), None);
    }
}

#[test]
fn message_passing_is_never_below_the_best_spectral_method() {
    let noiseless = [
        "quadratic",
        "hard:1",
        "smooth:2",
        "relu",
        "sign(z)",
        "sign(z - 1)",
        "floor(z)",
        "floor(abs(z))",
        "z^2 + sign(z)",
        "cos(z)",
        "hermite:3",
        "1e-6*z^2",
        "1e6*tanh(z)",
    ];
    let with_noise = [
        ("hard:2", 1.0),
        ("relu", 1.0),
        ("sign(z - 1)", 0.5),
        ("floor(abs(z))", 0.5),
        ("sin(z)", 1.0),
        ("1e-6*z^2", 2e-6),
    ];

    for (spelling, noise) in noiseless.map(|link| (link, 0.0)).into_iter().chain(with_noise) {
        let link = sindex_links::parse(spelling).unwrap();
        let posterior = LabelPosterior::new(&*link).unwrap().with_noise(noise).unwrap();
        let evolution = noisy(spelling, noise);

        // The two are closest just above the threshold.
        for delta in [1.02 * evolution.weak_threshold().unwrap().max(0.5), 4.0] {
            let spectral = posterior.optimal_overlap_sq(delta).unwrap();
            let passing = evolution.overlap_sq(delta).unwrap();
            assert!(
                passing > spectral,
                "{spelling}, noise {noise}, δ {delta}: {passing}, {spectral}"
            );
        }
    }
}

#[test]
fn a_label_on_a_step_gives_the_mean_square_of_its_step() {
    let link = sindex_links::parse("1e-6*sign(z - 1)").unwrap();
    let posterior = LabelPosterior::new(&*link).unwrap();

    // E[z² | z > 1] = 1 + φ(1)/Φ(−1), also for a label stored in single precision.
    for label in [1e-6, f64::from(1e-6f32)] {
        assert!((posterior.second_moment(label) - 2.525_135_276).abs() < 1e-8);
    }
    assert_eq!(posterior.second_moment(0.5e-6), 1.0);
}

#[test]
fn the_weights_follow_the_units_of_the_link_and_its_noise() {
    for unit in [1e-6, 1.0, 1e6] {
        let link = sindex_links::parse(&format!("{unit}*z")).unwrap();
        let posterior = LabelPosterior::new(&*link).unwrap().with_noise(unit).unwrap();
        // z given y = z + ε is N(y/2, ½).
        for y in [-3.0, 0.0, 0.7] {
            assert!(
                (posterior.second_moment(unit * y) - (y * y / 4.0 + 0.5)).abs() < 3e-3,
                "{unit}, {y}"
            );
        }
    }

    let quadratic = LabelPosterior::new(&sindex_links::Quadratic).unwrap();
    assert!(quadratic.second_moment(0.0) < 1e-12);
}

#[test]
fn jumps_and_symmetry_are_found_where_a_link_does_not_declare_them() {
    let steps = StateEvolution::new(&Undeclared(|z| [z.floor(), 0.0, 0.0])).unwrap();
    assert!((steps.overlap_sq(2.0).unwrap() - 0.932256).abs() < 1e-5);

    let square = StateEvolution::new(&Undeclared(|z| [z * z, 2.0 * z, 2.0])).unwrap();
    assert_eq!(square.weak_threshold(), Some(0.5));
}

#[test]
fn what_cannot_be_computed_is_refused() {
    let is_unresolved = |link: &dyn Link| matches!(StateEvolution::new(link), Err(TheoryError::Unresolved { .. }));
    assert!(is_unresolved(&*sindex_links::parse("sin(40*z)").unwrap()));
    assert!(is_unresolved(&*sindex_links::parse("1e13 + z").unwrap()));
    assert!(is_unresolved(&Undeclared(|z| [z, 0.0, 0.0])));

    for noise in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(StateEvolution::noisy(&sindex_links::Quadratic, noise).is_err());
    }
}
