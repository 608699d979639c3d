//! Step rules other than plain descent, on the engines that take shortcuts.

use std::ops::ControlFlow;
use std::sync::Mutex;

use faer::linalg::solvers::Solve;
use faer::{Col, Mat, Side};
use sindex_losses::{Correlation, Geometry, Squared};
use sindex_model::{Precision, Stream, error_sq, overlap_sq};
use sindex_optim::{
    BoxedStep, FreshSamples, GradientStep, OnSphere, OptimError, Point, StepClass, Stop, StopRule, check_class,
};

use crate::case::{Annealed, Case, Momentum, largest_gap};

fn annealed(eta: f64, decay: f64) -> Annealed {
    Annealed {
        eta,
        decay,
        half_life: 1000.0,
        step: 0,
    }
}

fn momentum(class: StepClass) -> Momentum {
    Momentum {
        eta: 0.001,
        class,
        velocity: Vec::new(),
    }
}

#[test]
fn subspace_follows_a_schedule_and_weight_decay() {
    let rules = [
        (1e-4, BoxedStep::new(annealed(0.0015, 0.5))),
        (1.0, BoxedStep::new(OnSphere::new(annealed(0.0015, 50.0)))),
    ];
    for (radius, rule) in rules {
        let case = Case::new("smooth:8", 2000, 200, radius, Precision::F64);
        let optimizer = case.optimizer(&Squared, 3000).with_stop(StopRule::Never);
        let trial = case.trials()[0];

        let plain = optimizer
            .descend(&mut *case.x.design(), &rule, &[trial])
            .unwrap()
            .remove(0);
        let fast = optimizer.subspace(&mut *case.x.design(), &rule, &trial).unwrap();
        assert!(plain.last.overlap_sq.unwrap() > 0.9, "{rule:?}");
        assert!((2..150).contains(&fast.basis_size), "{rule:?}: {}", fast.basis_size);
        assert!(
            largest_gap(&fast, &plain) < 1e-3,
            "{rule:?}: {}",
            largest_gap(&fast, &plain)
        );
    }
}

#[test]
fn krylov_follows_a_schedule_and_weight_decay() {
    let case = Case::new("quadratic", 1200, 200, 1.0, Precision::F64);
    let optimizer = case.optimizer(&Correlation, 300).with_stop(StopRule::Never);
    let (rule, trials) = (OnSphere::new(annealed(0.02, 3.0)), &case.trials()[..1]);

    let plain = optimizer.descend(&mut *case.x.design(), &rule, trials).unwrap();
    let fast = optimizer.krylov(&mut *case.x.design(), &rule, trials).unwrap();
    assert!(fast[0].basis_size > 0 && largest_gap(&fast[0], &plain[0]) < 1e-9);
}

#[test]
fn momentum_gets_no_shortcut() {
    let case = Case::new("quadratic", 200, 20, 0.1, Precision::F64);
    let (optimizer, rule) = (case.optimizer(&Correlation, 100), momentum(StepClass::Isotropic));
    let trials = &case.trials()[..1];

    let plain = optimizer.descend(&mut *case.x.design(), &rule, trials).unwrap();
    assert_eq!(optimizer.krylov(&mut *case.x.design(), &rule, trials).unwrap(), plain);
    assert_eq!(
        optimizer.subspace(&mut *case.x.design(), &rule, &trials[0]).unwrap(),
        plain[0]
    );

    let samples = FreshSamples::new(&*case.link, 10, 4, 1.0);
    let chain = optimizer.chain(&samples, &rule, &[Stream::new("test", &[])]);
    assert_eq!(chain, Err(OptimError::WrongClass));
}

#[test]
fn a_false_class_is_found_out() {
    assert_eq!(
        check_class(&momentum(StepClass::AlongGradient)),
        Err(OptimError::WrongClass)
    );
    assert_eq!(check_class(&momentum(StepClass::Isotropic)), Ok(()));
    for eta in [1e-12, 0.1, 10.0] {
        assert_eq!(check_class(&GradientStep::new(eta, Geometry::Sphere)), Ok(()));
        assert_eq!(check_class(&annealed(eta, 0.3)), Ok(()));
        assert_eq!(check_class(&OnSphere::new(annealed(eta, 0.3))), Ok(()));
    }
}

#[test]
fn engines_that_hold_coordinates_show_theta_at_recorded_steps() {
    let case = Case::new("quadratic", 400, 50, 1.0, Precision::F64);
    let (trials, teacher) = (&case.trials()[..1], &case.draws[0][2]);
    let shown = Mutex::new(Vec::new());
    let observer = |_, point: &Point, theta: Option<&[f64]>| {
        if let Some(theta) = theta.filter(|_| point.step.is_multiple_of(20)) {
            assert!((overlap_sq(theta, teacher) - point.overlap_sq.unwrap()).abs() < 1e-12);
            shown.lock().unwrap().push(theta.to_vec());
        }
        ControlFlow::Continue(())
    };
    let optimizer = case
        .optimizer(&Correlation, 100)
        .with_record_every(20)
        .with_observer(&observer);
    let (optimizer, rule) = (
        optimizer.with_recorded_theta(),
        GradientStep::new(0.002, Geometry::Sphere),
    );

    optimizer.descend(&mut *case.x.design(), &rule, trials).unwrap();
    optimizer.krylov(&mut *case.x.design(), &rule, trials).unwrap();
    optimizer.subspace(&mut *case.x.design(), &rule, &trials[0]).unwrap();
    let shown = shown.into_inner().unwrap();
    assert_eq!(shown.len(), 3 * 6);
    for (index, theta) in shown.iter().enumerate() {
        assert!(error_sq(theta, &shown[index % 6], false) < 1e-6, "{index}");
    }
}

#[test]
fn weight_decay_converges_to_the_ridge_solution() {
    let case = Case::new("z", 60, 6, 1.0, Precision::F64);
    let rule = Annealed {
        eta: 0.2,
        decay: 0.5,
        half_life: 10.0,
        step: 0,
    };
    let optimizer = case.optimizer(&Squared, 5000);
    let outcome = optimizer
        .descend(&mut *case.x.design(), &rule, &case.trials()[..1])
        .unwrap()
        .remove(0);
    assert_eq!(outcome.stop, Stop::Converged);

    // (XᵀX/n + λI)·θ = Xᵀy/n.
    let x = Mat::from_fn(60, 6, |row, column| case.row(row)[column]);
    let labels = Col::from_fn(60, |row| case.draws[0][0][row]);
    let ridge = x.transpose() * &x + Mat::<f64>::identity(6, 6) * (60.0 * rule.decay);
    let exact = ridge.llt(Side::Lower).unwrap().solve(x.transpose() * labels);
    assert!(
        exact
            .iter()
            .zip(&outcome.theta)
            .all(|(exact, found)| (exact - found).abs() < 1e-8)
    );
}
