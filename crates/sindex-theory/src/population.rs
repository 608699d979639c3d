//! The squared loss with infinitely many samples. It depends on θ through its norm and its angle to θ*.

use sindex_links::Link;

use crate::error::{positive, require};
use crate::{Quadrature, TheoryError};

/// The population loss, and its gradient Aθ − Bθ*.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Population {
    /// ‖θ‖.
    pub norm: f64,
    /// The angle to θ*, in radians.
    pub angle: f64,
    /// ½·E(σ(⟨x, θ⟩) − y)².
    pub loss: f64,
    /// A, from (D.52), which unlike Stein's formula is right on kinks.
    pub a: f64,
    /// B = E[σ′(⟨x, θ⟩)·σ′(⟨x, θ*⟩)], the paper's (D.47).
    pub b: f64,
}

/// The population quantities at a norm and an angle in [0, π].
pub fn population(link: &dyn Link, norm: f64, angle: f64, rule: &Quadrature) -> Result<Population, TheoryError> {
    positive("the norm", norm)?;
    require((0.0..=std::f64::consts::PI + 1e-9).contains(&angle), "the angle", "in radians, from 0 to π", angle)?;
    let student_kinks: Vec<f64> = link.kinks().iter().map(|kink| kink / norm).collect();
    let [loss, b, radial] = rule.plane(&student_kinks, link.kinks(), angle, |u| {
        let [value, slope, _] = link.at(norm * u);
        move |v: f64, _: f64| {
            let [label, label_slope, _] = link.at(v);
            [0.5 * (value - label).powi(2), slope * label_slope, (value - label) * slope * u]
        }
    });
    let a = (radial + b * angle.cos()) / norm;
    require((loss + a + b).is_finite(), "the norm", "small enough for the loss to be finite", norm)?;
    Ok(Population { norm, angle, loss, a, b })
}

/// The states of gradient descent on the population loss, from step 0 to `steps`, to about 1e-5.
pub fn population_descent(
    link: &dyn Link,
    norm: f64,
    angle: f64,
    eta: f64,
    steps: usize,
) -> Result<Vec<Population>, TheoryError> {
    positive("eta", eta)?;
    require(steps <= 1_000_000, "steps", "at most 1e6", steps as f64)?;
    let rule = Quadrature::coarse();
    let mut path = vec![population(link, norm, angle, &rule)?];
    for step in 0..steps {
        let Population { norm, angle, a, b, .. } = path[step];
        let kept = norm * (1.0 - eta * a);
        let (along, across) = (kept * angle.cos() + eta * b, (kept * angle.sin()).abs());
        let next = population(link, along.hypot(across), across.atan2(along), &rule);
        path.push(next.or(Err(TheoryError::Domain {
            what: "eta",
            domain: "small enough for descent not to diverge",
            value: eta,
        }))?);
    }
    Ok(path)
}
