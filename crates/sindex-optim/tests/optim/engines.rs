//! Each engine against an independent computation of the same dynamics.

use std::ops::ControlFlow;

use faer::{Col, Mat, Side};
use sindex_losses::{Correlation, Geometry, Squared};
use sindex_model::vector::{dot, norm};
use sindex_model::{Precision, Stream, error_sq};
use sindex_optim::{GradientStep, Outcome, Schedule, Stop, StopRule};

use crate::case::{Case, largest_gap};

#[test]
fn plain_and_sgd_take_the_steps_of_the_paper() {
    let case = Case::new("hard:3", 30, 7, 1.0, Precision::F64);
    let [y, start, _] = &case.draws[0];
    for (geometry, batch) in [
        (Geometry::Sphere, 30),
        (Geometry::Euclidean, 30),
        (Geometry::Sphere, 1),
        (Geometry::Euclidean, 4),
    ] {
        let steps = if batch == 30 { 5 } else { 30usize.div_ceil(batch) };
        let mut theta = start.clone();
        for step in 0..steps {
            let rows = step * batch % 30..(step * batch % 30 + batch).min(30);
            let mut gradient = [0.0; 7];
            for i in rows.clone() {
                let z = dot(&case.row(i), &theta);
                let weight = if z * z <= 3.0 {
                    2.0 * z * (z * z - y[i]) / rows.len() as f64
                } else {
                    0.0
                };
                gradient.iter_mut().zip(case.row(i)).for_each(|(g, x)| *g += weight * x);
            }
            let along = if geometry == Geometry::Sphere {
                dot(&gradient, &theta)
            } else {
                0.0
            };
            theta
                .iter_mut()
                .zip(gradient)
                .for_each(|(t, g)| *t -= 0.02 * (g - along * *t));
            let length = if geometry == Geometry::Sphere {
                norm(&theta)
            } else {
                1.0
            };
            theta.iter_mut().for_each(|t| *t /= length);
        }
        let (optimizer, rule, trial) = (
            case.optimizer(&Squared, steps as u64),
            GradientStep::new(0.02, geometry),
            case.trials()[0],
        );
        let sgd = optimizer
            .sgd(&case.x, &rule, Schedule::new(batch, Stream::new("test", &[])), &trial)
            .unwrap();
        assert!(error_sq(&sgd.theta, &theta, false) < 1e-28);
        if batch == 30 {
            let plain = optimizer.descend(&mut *case.x.design(), &rule, &[trial]).unwrap();
            assert!(error_sq(&plain[0].theta, &theta, false) < 1e-28);
        }
    }
}

#[test]
fn batched_equals_plain_while_trials_drop_out() {
    let case = Case::new("hard:8", 400, 50, 1e-3, Precision::F32);
    let (optimizer, rule) = (
        case.optimizer(&Squared, 3000),
        GradientStep::new(0.03, Geometry::Euclidean),
    );
    let together = optimizer.descend(&mut *case.x.design(), &rule, &case.trials()).unwrap();
    assert_ne!(together[0].last.step, together[1].last.step);
    for (trial, outcome) in case.trials().into_iter().zip(together) {
        assert_eq!(
            optimizer.descend(&mut *case.x.design(), &rule, &[trial]).unwrap(),
            [outcome]
        );
    }
}

#[test]
fn krylov_follows_plain() {
    // The last case oscillates, and needs more vectors than the engine keeps.
    for (n, d, tolerance) in [
        (2400, 400, 1e-9),
        (12, 2, 1e-9),
        (3, 1, 1e-9),
        (200, 400, 1e-3),
        (400, 400, 1e-3),
    ] {
        let case = Case::new("quadratic", n, d, 1.0, Precision::F64);
        let (optimizer, rule) = (
            case.optimizer(&Correlation, 1500).with_stop(StopRule::Never),
            GradientStep::new(0.1, Geometry::Sphere),
        );
        let plain = optimizer.descend(&mut *case.x.design(), &rule, &case.trials()).unwrap();
        for (fast, plain) in optimizer
            .krylov(&mut *case.x.design(), &rule, &case.trials())
            .unwrap()
            .iter()
            .zip(plain)
        {
            assert!(
                largest_gap(fast, &plain) < tolerance,
                "n = {n}: {}",
                largest_gap(fast, &plain)
            );
            assert!(tolerance > 1e-9 || (fast.last.loss.unwrap() - plain.last.loss.unwrap()).abs() < 1e-9);
        }
    }
}

#[test]
fn subspace_follows_plain_at_every_step() {
    let tiny = 128f64.powi(-15);
    for (link, d, radius, geometry, precision) in [
        ("hard:8", 256, 1e-5, Geometry::Euclidean, Precision::F32),
        ("hard:8", 128, tiny, Geometry::Euclidean, Precision::F32),
        ("smooth:8", 128, 1.0, Geometry::Sphere, Precision::F64),
        ("quadratic", 3, 1e-3, Geometry::Euclidean, Precision::F64),
    ] {
        let case = Case::new(link, 10 * d, d, radius, precision);
        let optimizer = case
            .optimizer(&Squared, if radius == tiny { 14000 } else { 8000 })
            .with_stop(StopRule::Never);
        let (rule, trials) = (GradientStep::new(0.1 / 64.0, geometry), &case.trials()[..2]);
        for (trial, plain) in trials
            .iter()
            .zip(optimizer.descend(&mut *case.x.design(), &rule, trials).unwrap())
        {
            let fast = optimizer.subspace(&mut *case.x.design(), &rule, trial).unwrap();
            assert!(
                largest_gap(&fast, &plain) < 1e-3,
                "{link}, d = {d}: {}",
                largest_gap(&fast, &plain)
            );
            assert!(d == 3 || fast.last.error_sq.unwrap() < 1e-8);
        }
    }
}

#[test]
fn subspace_follows_plain_at_the_largest_step_that_auto_gives_it() {
    for link in ["hard:8", "smooth:8", "quadratic"] {
        let case = Case::new(link, 2560, 256, 1e-5, Precision::F32);
        let optimizer = case.optimizer(&Squared, 800).with_stop(StopRule::Never);
        let (rule, trials) = (GradientStep::new(0.016, Geometry::Euclidean), case.trials());
        let plain = optimizer.descend(&mut *case.x.design(), &rule, &trials).unwrap();
        for (trial, plain) in trials.iter().zip(plain) {
            let fast = optimizer.subspace(&mut *case.x.design(), &rule, trial).unwrap();
            assert!(
                largest_gap(&fast, &plain) < 1e-3,
                "{link}: {}",
                largest_gap(&fast, &plain)
            );
        }
    }
}

#[test]
fn the_flow_matches_its_closed_form() {
    // θ(t) = exp(tA*)θ₀, normalised on the sphere.
    for (geometry, radius) in [(Geometry::Sphere, 1.0), (Geometry::Euclidean, 1e-90)] {
        let case = Case::new("quadratic", 80, 20, radius, Precision::F64);
        let [y, start, _] = &case.draws[0];
        let a = Mat::from_fn(20, 20, |j, k| {
            (0..80)
                .map(|i| y[i] * case.row(i)[j] * case.row(i)[k] / 40.0)
                .sum::<f64>()
        });
        let eigen = a.self_adjoint_eigen(Side::Lower).unwrap();
        let along = eigen.U().transpose() * Col::from_fn(20, |j| start[j]);
        let exact = eigen.U() * Col::from_fn(20, |j| along[j] * (0.7 * eigen.S()[j]).exp());
        let length = if geometry == Geometry::Sphere {
            exact.norm_l2()
        } else {
            1.0
        };
        let exact: Vec<f64> = exact.iter().map(|entry| entry / length).collect();
        let flow = case
            .optimizer(&Correlation, 5000)
            .flow(&mut *case.x.design(), geometry, 0.7, &case.trials()[0])
            .unwrap();
        assert_eq!(flow.stop, Stop::Steps);
        assert!(error_sq(&flow.theta, &exact, false).sqrt() < 1e-8 * norm(&exact));
    }
}

#[test]
fn the_flow_stalls_on_kinks_and_converges_without_them() {
    for (link, expected) in [("hard:8", Stop::Stalled), ("smooth:8", Stop::Converged)] {
        let case = Case::new(link, 384, 64, 1.0, Precision::F64);
        let flow = case.optimizer(&Correlation, 50_000).flow(
            &mut *case.x.design(),
            Geometry::Sphere,
            1000.0,
            &case.trials()[0],
        );
        assert_eq!(flow.unwrap().stop, expected);
    }
}

#[test]
fn large_steps_never_converge() {
    for (link, eta) in [
        ("quadratic", 1.0),
        ("hard:8", 1.0),
        ("hard:8", 10.0),
        ("hard:8", 1e4),
        ("smooth:8", 1e9),
        ("hard:8", 1e300),
    ] {
        let case = Case::new(link, 320, 32, 1e-3, Precision::F64);
        let (optimizer, rule) = (
            case.optimizer(&Squared, 500),
            GradientStep::new(eta, Geometry::Euclidean),
        );
        let plain = optimizer.descend(&mut *case.x.design(), &rule, &case.trials()).unwrap();
        let fast = optimizer
            .subspace(&mut *case.x.design(), &rule, &case.trials()[0])
            .unwrap();
        for outcome in plain.iter().chain([&fast]) {
            assert!(
                matches!(outcome.stop, Stop::Diverged | Stop::Saturated),
                "{link}, η = {eta}: {:?}",
                outcome.last
            );
        }
    }
}

#[test]
fn an_observer_cancels() {
    let case = Case::new("hard:8", 40, 4, 1.0, Precision::F64);
    let observer = |_, point: &sindex_optim::Point, _: Option<&[f64]>| {
        if point.step == 3 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let rule = GradientStep::new(0.01, Geometry::Sphere);
    let outcomes = case
        .optimizer(&Squared, 99)
        .with_observer(&observer)
        .descend(&mut *case.x.design(), &rule, &case.trials())
        .unwrap();
    assert_eq!((outcomes[0].stop, outcomes[0].last.step), (Stop::Cancelled, 3));
}

#[test]
fn subspace_goes_on_past_a_full_basis() {
    // Rows cross the kink at every step, so each step needs a new vector, and the paths agree only on average.
    let case = Case::new("hard:8", 2400, 300, 1.0, Precision::F32);
    let (optimizer, rule, trial) = (
        case.optimizer(&Correlation, 900),
        GradientStep::new(0.1, Geometry::Sphere),
        case.trials()[0],
    );
    let late_mean = |outcome: &Outcome| {
        outcome.path[500..]
            .iter()
            .map(|point| point.overlap_sq.unwrap())
            .sum::<f64>()
            / 401.0
    };
    let plain = late_mean(&optimizer.descend(&mut *case.x.design(), &rule, &[trial]).unwrap()[0]);
    assert!(
        plain > 0.6
            && (late_mean(&optimizer.subspace(&mut *case.x.design(), &rule, &trial).unwrap()) - plain).abs() < 0.02
    );
}
