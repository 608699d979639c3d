//! The `krylov` engine.
//!
//! With the quadratic link and the correlation loss the gradient is Hθ for the fixed matrix H = −A*. Lanczos from θ₀
//! gives a basis in which H is tridiagonal, and every step is taken there. A vector is added whenever the step is
//! about to leave the basis.

use sindex_model::Design;
use sindex_model::vector::{dot, normalize};

use super::frame::Frame;
use super::optimizer::{Optimizer, allows_shortcuts};
use super::trial::Trial;
use crate::error::{OptimError, positive, within_budget};
use crate::rules::{Pace, Step};
use crate::watch::{Criteria, Evidence, Judge, Outcome, Stop};

/// The part of a step that may leave the basis, relative to ‖θ‖: this share of the products' precision.
const LEAK_PER_EPSILON: f64 = 0.1;
/// The least such part that double precision can tell from rounding.
const LEAST_LEAK: f64 = 1e-14;

/// H in the Lanczos basis.
#[derive(Default)]
struct Tridiagonal {
    diagonal: Vec<f64>,
    /// Entry j couples vectors j and j + 1; the last couples the basis to its next vector.
    coupling: Vec<f64>,
}

impl Tridiagonal {
    fn multiply(&self, c: &[f64], product: &mut [f64]) {
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for ((entry, diagonal), c) in product.iter_mut().zip(&self.diagonal).zip(c) {
                    *entry = diagonal * c;
                }
                for ((entry, coupling), below) in product.iter_mut().zip(&self.coupling).zip(&c[1..]) {
                    *entry += coupling * below;
                }
                for ((entry, coupling), above) in product[1..].iter_mut().zip(&self.coupling).zip(c) {
                    *entry += coupling * above;
                }
            },
        );
    }

    /// The length of the part of Hθ that lies outside the basis.
    fn leak(&self, c: &[f64]) -> f64 {
        let last = c.len() - 1;
        (self.coupling[last] * c[last]).abs()
    }
}

/// One trial.
struct Lane<'a, S> {
    trial: Trial<'a>,
    rule: S,
    judge: Judge<'a>,
    frame: Frame<'a>,
    matrix: Tridiagonal,
    /// The vector that the basis takes next.
    next: Vec<f64>,
    /// θ's coordinates.
    c: Vec<f64>,
    step: u64,
    stop: Option<Stop>,
}

impl Optimizer<'_> {
    /// The most vectors that [`Optimizer::krylov`] keeps. Only a path that oscillates for ever asks for more.
    pub const KRYLOV_VECTORS: usize = 256;

    /// The path of [`Optimizer::descend`] for the quadratic link and a linear loss, in few passes over X.
    ///
    /// A rule that does not step along the gradient has no such shortcut, and is run by `descend`.
    pub fn krylov<S: Step>(
        &self,
        design: &mut dyn Design,
        rule: &S,
        trials: &[Trial],
    ) -> Result<Vec<Outcome>, OptimError> {
        self.refuse_network("krylov")?;
        positive("the step size", rule.eta())?;
        if self.objective.link().truncation() != Some(f64::INFINITY) || !self.objective.loss().is_linear() {
            return Err(OptimError::NotLinear);
        }
        if !allows_shortcuts(rule) {
            return self.descend(design, rule, trials);
        }

        let (n, d) = (design.n(), design.d());
        let mut lanes = Vec::new();
        for (index, &trial) in trials.iter().enumerate() {
            let mut next = trial.checked_start(n, d, rule.geometry())?;
            lanes.push(Lane {
                trial,
                rule: rule.clone(),
                judge: self.judge(index, rule, design.precision(), trial.labels),
                frame: Frame::new(d, d.min(Self::KRYLOV_VECTORS), trial.teacher)?,
                matrix: Tridiagonal::default(),
                c: vec![normalize(&mut next)],
                next,
                step: 0,
                stop: None,
            });
        }

        while lanes.iter().any(|lane| lane.stop.is_none()) {
            let running = lanes.iter_mut().filter(|lane| lane.stop.is_none());
            self.extend_and_run(design, running.collect())?;
        }
        lanes.into_iter().map(|lane| lane.conclude(design)).collect()
    }

    /// Gives each lane one more vector, from one pass over X, and steps as far as that carries it.
    fn extend_and_run<S: Step>(&self, design: &mut dyn Design, lanes: Vec<&mut Lane<S>>) -> Result<(), OptimError> {
        let labels: Vec<&[f64]> = lanes.iter().map(|lane| lane.trial.labels).collect();
        let vectors: Vec<f64> = lanes.iter().flat_map(|lane| &lane.next).copied().collect();
        let mut losses = vec![0.0; lanes.len()];
        let mut products = vec![0.0; vectors.len()];
        let pass = self
            .objective
            .gradients(design, &labels, &vectors, &mut losses, &mut products);
        let is_evaluated = within_budget(pass)?;

        let tolerance = (design.precision().epsilon() * LEAK_PER_EPSILON).max(LEAST_LEAK);
        for (lane, product) in lanes.into_iter().zip(products.chunks(design.d())) {
            lane.frame.push(&lane.next)?;
            lane.stop = if is_evaluated {
                lane.extend(product)?;
                lane.run(tolerance, &self.criteria)?
            } else {
                Some(Stop::Memory)
            };
        }
        Ok(())
    }
}

impl<S: Step> Lane<'_, S> {
    /// One Lanczos step, given H times the vector just pushed.
    fn extend(&mut self, product: &[f64]) -> Result<(), OptimError> {
        self.next.copy_from_slice(product);
        let coordinates = self.frame.basis.orthogonalize(&mut self.next)?;
        self.matrix.diagonal.extend(coordinates.last());
        self.matrix.coupling.push(normalize(&mut self.next));
        self.c.resize(self.matrix.diagonal.len(), 0.0);
        Ok(())
    }

    /// Steps until the trial ends, or (`None`) needs another vector.
    fn run(&mut self, tolerance: f64, criteria: &Criteria) -> Result<Option<Stop>, OptimError> {
        let mut gradient = vec![0.0; self.c.len()];
        loop {
            let point = self.frame.point(self.step, &self.c, criteria.up_to_sign);
            let leak = self.matrix.leak(&self.c);
            if !self.frame.basis.is_full() && Pace::of(&self.rule, self.step).eta * leak > tolerance * point.norm {
                return Ok(None);
            }

            self.matrix.multiply(&self.c, &mut gradient);
            let slope = self.judge.slope(&self.c, &gradient).hypot(leak);
            let point = point.with_loss(self.judge.loss_at_zero() + 0.5 * dot(&self.c, &gradient));
            let theta = criteria
                .wants_theta(self.step)
                .then(|| self.frame.theta(&self.c))
                .transpose()?;
            if let Some(stop) = self.judge.see(&self.rule, point, Some(slope), theta.as_deref()) {
                return Ok(Some(stop));
            }

            self.rule.advance(&mut self.c, &gradient);
            self.step += 1;
        }
    }

    fn conclude(self, design: &mut dyn Design) -> Result<Outcome, OptimError> {
        let stop = self.stop.unwrap_or(Stop::Steps);
        let labels = self.trial.labels;
        let theta = self.frame.theta(&self.c)?;
        Ok(Outcome {
            basis_size: self.frame.largest_size,
            ..self.judge.conclude(stop, theta, Evidence::Data { design, labels })?
        })
    }
}
