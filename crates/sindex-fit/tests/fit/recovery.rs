//! The default solver finds θ from as few rows as the manual says, and the others find it from more.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::common::{Case, link, median, square};
use rayon::prelude::*;
use sindex_fit::{Estimator, Solver, StopReason, Verdict};
use sindex_links::Link;
use sindex_model::vector::{dot, norm};
use sindex_model::{Matrix, overlap_sq};

/// Whether θ is found to 1e-6 and the verdict says so.
fn is_recovered(estimator: &Estimator, case: &Case, label: impl Fn(f64) -> f64) -> bool {
    let fit = case.fit(estimator, |z, _| label(z));
    fit.verdict == Verdict::Recovered && case.error(&fit.theta) < 1e-6
}

/// The share of `trials` problems that are recovered.
fn recovered_share(
    estimator: &Estimator,
    trials: u64,
    case: impl Fn(u64) -> Case + Sync,
    label: impl Fn(f64) -> f64 + Sync,
) -> f64 {
    let succeeds = |&seed: &u64| is_recovered(estimator, &case(seed), &label);
    (0..trials).into_par_iter().filter(succeeds).count() as f64 / trials as f64
}

#[test]
fn the_quadratic_link_is_solved_from_few_rows() {
    assert_solved_from_few_rows(20);
}

#[test]
#[ignore = "takes a while"]
fn it_is_in_a_hundred_trials_too() {
    assert_solved_from_few_rows(100);
}

fn assert_solved_from_few_rows(trials: u64) {
    type Change = fn(Case) -> Case;
    // The name, n, d, the trials, what is done to a Gaussian case, and the least share recovered.
    let designs: [(&str, usize, usize, u64, Change, f64); 7] = [
        ("Gaussian", 1250, 1000, trials / 10, |case| case, 0.9),
        ("Gaussian", 300, 200, trials, |case| case, 0.9),
        ("±1", 300, 200, trials, Case::signs, 0.9),
        ("scaled columns", 300, 200, trials, |case| case.column_scales(1e4), 0.9),
        (
            "correlated columns",
            400,
            200,
            trials,
            |case| case.column_scales(1e4).rotated(),
            0.85,
        ),
        ("0/1 masks", 600, 200, trials, Case::masks, 0.9),
        ("log-normal gains", 600, 200, trials, Case::log_normal_gains, 0.9),
    ];
    for (name, n, d, trials, change, least) in designs {
        let share = recovered_share(
            &link("quadratic"),
            trials,
            |seed| change(Case::gaussian(n, d, seed)),
            |z| z * z,
        );
        println!("{name}, {n} × {d}: {share} of {trials}");
        assert!(share >= least, "{name}");
    }
}

#[test]
fn other_links_are_solved() {
    for (spelling, n) in [
        ("abs", 100),
        ("hard:2", 150),
        ("hard:0.5", 300),
        ("smooth:1", 200),
        ("z^4", 100),
        ("tanh", 100),
        ("relu", 200),
    ] {
        let sigma = sindex_links::parse(spelling).unwrap();
        let case = |seed| Case::gaussian(n, 50, seed);
        let share = recovered_share(&link(spelling), 5, case, |z| sigma.at(z)[0]);
        assert_eq!(share, 1.0, "{spelling}");
    }
}

#[test]
fn the_norm_of_theta_does_not_matter() {
    for length in [1e-30, 1e-3, 40.0, 1e30] {
        let mut case = Case::gaussian(80, 30, 0);
        case.theta.iter_mut().for_each(|entry| *entry *= length);
        assert!(is_recovered(&link("quadratic"), &case, |z| z * z), "{length}");

        let with_offset = link("quadratic").with_offset(true);
        assert!(
            is_recovered(&with_offset, &case, |z| z * z + length * length),
            "{length}"
        );
    }
}

#[test]
fn an_offset_and_a_saturation_level_are_found() {
    let case = Case::gaussian(300, 50, 0);
    let both = link("hard:auto").with_offset(true);
    let fit = case.fit(&both, |z, _| (z * z).min(1.7) - 3.0);
    assert!(fit.verdict == Verdict::Recovered && case.error(&fit.theta) < 1e-9);
    assert!((fit.offset.unwrap() + 3.0).abs() < 1e-9 && (fit.level.unwrap() - 1.7).abs() < 1e-9);
    assert_eq!(
        fit.saturated_rows,
        case.labels(square).iter().filter(|&&y| y > 1.699).count()
    );

    let noisy = case.fit(&both, |z, noise| (z * z).min(1.7) - 3.0 + 0.03 * noise);
    assert!(noisy.verdict == Verdict::Approximate && case.error(&noisy.theta) < 0.03);
    assert!((noisy.offset.unwrap() + 3.0).abs() < 4.0 * noisy.offset_error.unwrap());
    assert!((noisy.level.unwrap() - 1.7).abs() < 0.02);

    let unsaturated = case.fit(&link("hard:auto"), square);
    assert_eq!((unsaturated.verdict, unsaturated.level), (Verdict::Recovered, None));
}

#[test]
fn noisy_labels_give_a_small_error_and_their_noise_level() {
    let error = |seed| {
        let case = Case::gaussian(800, 200, seed);
        let fit = case.fit(&link("quadratic"), |z, noise| z * z + 0.1 * noise);
        assert!(
            fit.verdict == Verdict::Approximate && fit.noise_power == 0 && (fit.noise.unwrap() - 0.1).abs() < 0.012
        );
        case.error(&fit.theta)
    };
    let error = median((0..9).into_par_iter().map(error).collect());
    println!("median error {error}");
    assert!(error <= 0.08);
}

#[test]
fn low_counts_are_not_taken_for_a_fluctuating_gain() {
    for seed in 0..16 {
        let case = Case::gaussian(300, 3, seed);
        let labels = case.drawn_labels(|z, _, stream| 0.37 * crate::common::poisson(z * z, stream));
        let fit = link("quadratic").with_restarts(3).fit(&case.x(), &labels).unwrap();
        assert_eq!(fit.noise_power, 1, "seed {seed}");
    }
}

#[test]
fn standard_errors_match_the_actual_errors() {
    for (power, noise) in [(0, 0.1), (1, 0.05), (2, 0.05)] {
        let scores = |seed| {
            let case = Case::gaussian(600, 20, seed).column_scales(100.0);
            let label = |z: f64, unit: f64| z * z + noise * unit * (z * z + 0.1).powf(0.5 * f64::from(power));
            let fit = case.fit(&link("quadratic").with_restarts(3), label);
            assert_eq!(fit.noise_power, power);
            let (sign, errors) = (dot(&fit.theta, &case.theta).signum(), fit.standard_errors.unwrap());
            (0..20)
                .map(|at| (sign * fit.theta[at] - case.theta[at]) / errors[at])
                .collect::<Vec<_>>()
        };
        let scores: Vec<f64> = (0..20).into_par_iter().flat_map(scores).collect();
        assert!(
            (norm(&scores) / 20.0 - 1.0).abs() < 0.12,
            "power {power}: {}",
            norm(&scores) / 20.0
        );
    }
}

#[test]
fn single_precision_is_no_obstacle() {
    let case = Case::gaussian(300, 100, 0);
    let rounded =
        |case: &Case| Matrix::from_f32(300, 100, Vec::from_iter(case.rows.concat().iter().map(|&x| x as f32))).unwrap();
    let fit = link("quadratic")
        .fit(&rounded(&case), &case.labels(|z, _| f64::from((z * z) as f32)))
        .unwrap();
    assert!(
        fit.verdict == Verdict::Recovered && case.error(&fit.theta) < 1e-6,
        "{fit:?}"
    );

    let masks = case.masks();
    let theta = link("quadratic").estimate(&rounded(&masks), &masks.labels(square));
    assert!(masks.error(&theta.unwrap()) < 1e-12);
}

#[test]
fn the_classical_solvers_work_on_ample_data_of_any_conditioning() {
    for case in [
        Case::gaussian(1000, 50, 0),
        Case::gaussian(1000, 50, 1).column_scales(1e3).rotated(),
    ] {
        for solver in [Solver::Gd, Solver::AmplitudeFlow] {
            let estimator = link("hard:6").with_solver(solver);
            assert!(is_recovered(&estimator, &case, |z| (z * z).min(6.0)), "{solver}");
        }
        let overlap = |solver| {
            let fit = case.fit(&link("abs").with_solver(solver), |z, _| z.abs());
            assert_eq!(
                (fit.verdict, fit.standard_errors.is_none()),
                (Verdict::Approximate, true)
            );
            overlap_sq(&fit.predict(&case.x()).unwrap().z, &case.labels(|z, _| z))
        };
        let (plain, optimal) = (overlap(Solver::Spectral), overlap(Solver::OptimalSpectral));
        assert!(0.75 < plain && plain < optimal && optimal < 0.9999, "{plain} {optimal}");
    }
}

#[test]
fn threads_change_no_bit() {
    let case = Case::gaussian(1500, 150, 0);
    let fit = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let fit = pool.install(|| case.fit(&link("quadratic"), |z, noise| z * z + 0.1 * noise));
        let diagnostics = [fit.shuffled_r_squared, fit.condition].map(Option::unwrap);
        (fit.theta, fit.standard_errors.unwrap(), diagnostics)
    };
    assert_eq!(fit(1), fit(3));
}

#[test]
fn a_positive_theta_under_masks_survives_photon_noise() {
    for seed in 0..4 {
        let mut case = Case::gaussian(600, 60, seed).masks();
        case.theta.iter_mut().for_each(|entry| *entry = 100.0 * entry.abs());
        let fit = case.fit(&link("quadratic"), |z, noise| z * z + z * noise);
        assert!(
            fit.verdict == Verdict::Approximate && case.error(&fit.theta) < 0.02,
            "{fit:?}"
        );
        // Shuffled labels too are fitted with all signs alike, or the comparison would be too easy.
        let shuffled_r_squared = fit.shuffled_r_squared.unwrap();
        assert!(shuffled_r_squared > 0.0, "{shuffled_r_squared}");
    }
}

#[test]
fn the_solver_and_its_stop_reason_come_as_words_and_as_enums() {
    let case = Case::gaussian(200, 10, 0);

    let exact = case.fit(&link("quadratic"), square);
    assert_eq!((exact.solver, exact.solver_kind()), ("auto", Solver::Auto));
    assert_eq!((exact.stop, exact.stop_reason()), ("exact", StopReason::Exact));

    let rough = case.fit(&link("quadratic").with_solver(Solver::Spectral), square);
    assert_eq!((rough.solver, rough.solver_kind()), ("spectral", Solver::Spectral));
    assert_eq!((rough.stop, rough.stop_reason()), ("converged", StopReason::Converged));
}

/// A built-in link that claims to be costly, and counts its calls.
struct Costly {
    link: Arc<dyn Link>,
    single_calls: AtomicUsize,
    vector_calls: AtomicUsize,
}

impl Costly {
    fn new(spelling: &str) -> Arc<Self> {
        Arc::new(Self {
            link: sindex_links::parse(spelling).unwrap(),
            single_calls: AtomicUsize::new(0),
            vector_calls: AtomicUsize::new(0),
        })
    }
}

impl Link for Costly {
    fn at(&self, z: f64) -> [f64; 3] {
        self.single_calls.fetch_add(1, Ordering::Relaxed);
        self.link.at(z)
    }

    fn at_each(&self, z: &[f64]) -> Vec<[f64; 3]> {
        self.vector_calls.fetch_add(1, Ordering::Relaxed);
        self.link.at_each(z)
    }

    fn is_costly_to_call(&self) -> bool {
        true
    }

    fn is_even(&self) -> bool {
        self.link.is_even()
    }

    fn range(&self) -> (f64, f64) {
        self.link.range()
    }

    fn truncation(&self) -> Option<f64> {
        self.link.truncation()
    }
}

#[test]
fn a_costly_link_is_asked_for_all_rows_at_once_and_gives_the_same_bits() {
    // The link, the noise, and the most calls. Between them they invert by bisection, saturate, scan lengths,
    // reweight and shuffle. The bound of an exact fit is below the number of rows.
    let cases = [
        ("z^4", 0.0, 500),
        ("smooth:1", 0.0, 500),
        ("tanh", 0.0, 500),
        ("z^4", 0.02, 5000),
    ];
    let case = Case::gaussian(600, 5, 0);
    let x = case.x();

    for (spelling, noise, most_calls) in cases {
        let costly = Costly::new(spelling);
        let labels = case.labels(|z, unit| costly.link.at(z)[0] * (1.0 + noise * unit));
        let results = |estimator: Estimator| {
            let fit = estimator.with_restarts(2).fit(&x, &labels).unwrap();
            assert_ne!(fit.verdict, Verdict::Failed, "{spelling}: {fit:?}");
            (
                fit.predict(&x).unwrap(),
                fit.theta,
                fit.standard_errors.unwrap(),
                fit.reason,
            )
        };
        assert_eq!(results(Estimator::new(costly.clone())), results(link(spelling)));

        let vector_calls = costly.vector_calls.load(Ordering::Relaxed);
        println!("{spelling} with noise {noise}: {vector_calls} calls");
        assert!(vector_calls <= most_calls, "{spelling}: {vector_calls} calls");
        assert_eq!(
            costly.single_calls.load(Ordering::Relaxed),
            1,
            "only σ(0) is asked alone"
        );
    }
}
