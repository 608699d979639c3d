//! The squared loss with infinitely many samples. It depends on θ through its norm and its angle to θ*.

use std::cell::RefCell;

use sindex_links::{Link, weighted_normal_density};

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

/// Each kink at which a link jumps, with the height of the jump.
fn jumps(link: &dyn Link) -> impl Iterator<Item = (f64, f64)> {
    const NARROW: f64 = 1e-12;
    const WIDE: f64 = 1e-9;
    /// A smaller share of the link's value is rounding.
    const ROUNDING: f64 = 1e-13;

    link.kinks().iter().filter_map(|&kink| {
        // Whatever the units, only across a jump does the rise stay as the gap closes.
        let [before, after] = [-NARROW, NARROW].map(|gap| link.at(kink + gap)[0]);
        let wide_rise = link.at(kink + WIDE)[0] - link.at(kink - WIDE)[0];
        let least_jump = (wide_rise.abs() / 2.0).max(ROUNDING * after.abs());
        ((after - before).abs() > least_jump).then_some((kink, after - before))
    })
}

/// The population loss of a student on a teacher's labels.
#[derive(Debug, Clone, Copy)]
pub struct Landscape<'a> {
    teacher: &'a dyn Link,
    student: &'a dyn Link,
    noise: f64,
}

impl<'a> Landscape<'a> {
    /// The same link for both, and no noise.
    pub fn new(link: &'a dyn Link) -> Self {
        Self {
            teacher: link,
            student: link,
            noise: 0.0,
        }
    }

    /// Gives the student another link.
    pub fn with_student(self, student: &'a dyn Link) -> Self {
        Self { student, ..self }
    }

    /// Adds label noise of this standard deviation, which raises the loss and leaves its gradient.
    pub fn with_noise(self, noise: f64) -> Self {
        Self { noise, ..self }
    }

    /// Whether the student jumps. Aθ − Bθ* is then still the mean gradient of a row, which descent follows, but it
    /// misses what the jumps add to the gradient of the population loss.
    pub fn student_jumps(&self) -> bool {
        jumps(self.student).next().is_some()
    }

    /// The quantities at a norm and an angle in [0, π].
    pub fn at(&self, norm: f64, angle: f64, rule: &Quadrature) -> Result<Population, TheoryError> {
        positive("the norm", norm)?;
        require(
            (0.0..=std::f64::consts::PI + 1e-9).contains(&angle),
            "the angle",
            "in radians, from 0 to π",
            angle,
        )?;
        let student_kinks: Vec<f64> = self.student.kinks().iter().map(|kink| kink / norm).collect();
        let tabulated = RefCell::new(self.tabulated_teacher(&student_kinks, angle, rule).into_iter());
        let teacher_at = |v: f64| tabulated.borrow_mut().next().unwrap_or_else(|| self.teacher.at(v));
        let [loss, mut b, radial] = rule.plane(&student_kinks, self.teacher.kinks(), angle, |u| {
            let [value, slope, _] = self.student.at(norm * u);
            move |v: f64, _: f64| {
                let [label, label_slope, _] = teacher_at(v);
                [
                    0.5 * (value - label).powi(2),
                    slope * label_slope,
                    (value - label) * slope * u,
                ]
            }
        });
        // Where the teacher jumps, as sign(z) does, its slope has a point mass.
        for (kink, jump) in jumps(self.teacher) {
            let kinks: Vec<f64> = student_kinks
                .iter()
                .map(|own| (own - kink * angle.cos()) / angle.sin())
                .collect();
            let slope = rule.line(&kinks, |w| {
                self.student.at(norm * (kink * angle.cos() + w * angle.sin()))[1]
            });
            b += weighted_normal_density(jump * slope, kink);
        }
        let (a, loss) = ((radial + b * angle.cos()) / norm, loss + 0.5 * self.noise * self.noise);
        require(
            (loss + a + b).is_finite(),
            "the norm",
            "small enough for the loss to be finite",
            norm,
        )?;
        Ok(Population {
            norm,
            angle,
            loss,
            a,
            b,
        })
    }

    /// For a teacher that is costly to call, its values at the nodes of the plane, in the order of the rule.
    fn tabulated_teacher(&self, student_kinks: &[f64], angle: f64, rule: &Quadrature) -> Vec<[f64; 3]> {
        if !self.teacher.is_costly_to_call() {
            return Vec::new();
        }
        let nodes = RefCell::new(Vec::new());
        let note = |v: f64, _: f64| {
            nodes.borrow_mut().push(v);
            []
        };
        rule.plane(student_kinks, self.teacher.kinks(), angle, |_| note);
        self.teacher.at_each(&nodes.into_inner())
    }

    /// The states of gradient descent, from step 0 to `steps`, to about 1e-5.
    pub fn descend(&self, norm: f64, angle: f64, eta: f64, steps: usize) -> Result<Vec<Population>, TheoryError> {
        positive("eta", eta)?;
        require(steps <= 1_000_000, "steps", "at most 1e6", steps as f64)?;
        let rule = Quadrature::coarse();
        let mut path = vec![self.at(norm, angle, &rule)?];
        for step in 0..steps {
            let Population { norm, angle, a, b, .. } = path[step];
            let kept = norm * (1.0 - eta * a);
            let (along, across) = (kept * angle.cos() + eta * b, (kept * angle.sin()).abs());
            let next = self.at(along.hypot(across), across.atan2(along), &rule);
            path.push(next.or(Err(TheoryError::Domain {
                what: "eta",
                domain: "small enough for descent not to diverge",
                value: eta,
            }))?);
        }
        Ok(path)
    }
}
