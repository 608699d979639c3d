//! Trying a rule's class on a few made-up gradients.

use sindex_losses::Geometry;
use sindex_model::Stream;
use sindex_model::vector::{axpy, norm, normalize, project_out, scale};

use super::pace::Pace;
use super::step::{Step, StepClass};
use crate::error::OptimError;

const DIMENSION: usize = 6;
/// The sizes of successive gradients: wide apart, so that clipping, normalising and memory all show.
const GRADIENT_SIZES: [f64; 6] = [1.0, 1e-3, 30.0, 0.1, 1e4, 1.0];
/// The relative gap that rounding may leave between two ways of taking a step.
const TOLERANCE: f64 = 1e-9;
/// What rounding may leave in a unit θ, however small the step.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// Checks that a rule which claims [`StepClass::AlongGradient`] takes its first steps by that formula.
///
/// [`StepClass::Isotropic`] is taken on trust, since a rule with noise commutes with rotations only in law.
pub fn check_class(rule: &impl Step) -> Result<(), OptimError> {
    if rule.class() == StepClass::AlongGradient && !steps_along_gradient(rule) {
        return Err(OptimError::WrongClass);
    }
    Ok(())
}

/// Whether the rule's first steps are those of its [`Pace`], whatever class it claims.
pub(crate) fn steps_along_gradient(rule: &impl Step) -> bool {
    let mut stream = Stream::new("rule check", &[]);
    let mut draw = || -> Vec<f64> { (0..DIMENSION).map(|_| stream.normal()).collect() };
    let mut advancing = rule.clone();

    (0..).zip(GRADIENT_SIZES).all(|(step, size)| {
        let mut theta = draw();
        normalize(&mut theta);
        let mut gradient = draw();
        scale(size, &mut gradient);

        let expected = paced_step(Pace::of(rule, step), rule.geometry(), &theta, &gradient);
        let mut movement = expected.clone();
        axpy(-1.0, &theta, &mut movement);

        advancing.advance(&mut theta, &gradient);
        axpy(-1.0, &expected, &mut theta);
        norm(&theta) <= TOLERANCE * norm(&movement) + ROUNDING
    })
}

fn paced_step(pace: Pace, geometry: Geometry, theta: &[f64], gradient: &[f64]) -> Vec<f64> {
    let mut gradient = gradient.to_vec();
    if geometry == Geometry::Sphere {
        project_out(theta, &mut gradient);
    }

    let mut next = theta.to_vec();
    scale(pace.kept, &mut next);
    axpy(-pace.eta, &gradient, &mut next);
    if geometry == Geometry::Sphere {
        normalize(&mut next);
    }
    next
}
