//! Plateaus under a loss whose gradient is no sum over pairs. The program's tests hold the closed forms of the others.

use std::ops::ControlFlow;

use sindex_network::{Dense, Overlaps, Teacher};
use sindex_theory::{NetworkEnd, NetworkPath, SaadSolla};

/// Unit neurons, each with this overlap with its own index, under a loss that is the squared one wherever it matters.
fn path(teacher: &str, student: &str, rate: f64, overlap: f64, times: &[f64]) -> NetworkPath {
    let (teacher, student) = (Teacher::parse(teacher).unwrap(), sindex_links::parse(student).unwrap());
    let width = teacher.indices();
    let diagonal = |entry: f64| Dense::from_fn(width, width, |i, j| entry * f64::from(i == j)).to_rows();
    let start = Overlaps::new(&diagonal(overlap), &diagonal(1.0), &vec![1.0; width]).unwrap();

    let clipped = |prediction: f64, label: f64| (prediction - label).clamp(-1e3, 1e3);
    let equations = SaadSolla::new(&teacher, &*student, rate).with_loss_slope(&clipped);
    equations.follow(&start, times, |_| ControlFlow::Continue(())).unwrap()
}

#[test]
fn a_committee_of_three_stays_on_its_plateau() {
    let teacher = "erf(z1/sqrt(2)) + erf(z2/sqrt(2)) + erf(z3/sqrt(2))";
    let risk = path(teacher, "erf(z/sqrt(2))", 0.5, 1e-4, &[400.0]).moments[0].risk;
    assert!((risk / 0.0317 - 1.0).abs() < 0.02, "{risk}");
}

#[test]
fn a_plateau_whose_end_the_rule_cannot_see_is_not_prolonged() {
    // So small an overlap moves no node across the student's kink, and would never grow.
    let path = path("abs(z)", "abs(z)", 0.2, 1e-7, &[1.0, 400.0]);
    assert_eq!((path.moments.len(), path.end), (1, Some(NetworkEnd::Unresolved)));
}
