//! The `krylov` engine.
//!
//! With the quadratic link and the correlation loss the gradient is Hθ for the fixed matrix H = −A*. Lanczos from θ₀
//! gives a basis in which H is tridiagonal, and every step is taken there. A vector is added whenever the step is
//! about to leave the basis.

use sindex_model::Design;
use sindex_model::vector::{dot, normalize};

use crate::frame::Frame;
use crate::monitor::{Monitor, within_budget};
use crate::optimizer::positive;
use crate::{OptimError, Optimizer, Outcome, Step, Stop, Trial};

struct Lane<'a, S> {
    trial: Trial<'a>,
    rule: S,
    monitor: Monitor<'a>,
    frame: Frame<'a>,
    diagonal: Vec<f64>,
    /// Entry j couples vectors j and j + 1; the last couples the basis to `next`.
    coupling: Vec<f64>,
    next: Vec<f64>,
    c: Vec<f64>,
    step: u64,
    stop: Option<Stop>,
}

impl Optimizer<'_> {
    /// The most vectors that [`Optimizer::krylov`] keeps. Only a path that oscillates for ever asks for more.
    #[doc(hidden)]
    pub const KRYLOV_VECTORS: usize = 256;

    /// The path of [`Optimizer::descend`] for the quadratic link and a linear loss, in few passes over X.
    pub fn krylov<S: Step>(
        &self,
        design: &mut dyn Design,
        rule: &S,
        trials: &[Trial],
    ) -> Result<Vec<Outcome>, OptimError> {
        positive("the step size", rule.eta())?;
        if self.objective.link().truncation() != Some(f64::INFINITY) || !self.objective.loss().is_linear() {
            return Err(OptimError::NotLinear);
        }
        let (n, d) = (design.n(), design.d());
        let tolerance = (design.precision().epsilon() * 0.1).max(1e-14);
        let mut lanes = Vec::new();
        for (index, &trial) in trials.iter().enumerate() {
            let mut next = trial.checked_start(n, d, rule.geometry())?;
            lanes.push(Lane {
                trial,
                rule: rule.clone(),
                monitor: Monitor::new(*self, index, rule.eta(), rule.geometry(), design.precision()),
                frame: Frame::new(d, d.min(Self::KRYLOV_VECTORS), trial.teacher)?,
                diagonal: Vec::new(),
                coupling: Vec::new(),
                c: vec![normalize(&mut next)],
                next,
                step: 0,
                stop: None,
            });
        }
        loop {
            let mut waiting: Vec<_> = lanes.iter_mut().filter(|lane| lane.stop.is_none()).collect();
            if waiting.is_empty() {
                break;
            }
            let labels: Vec<&[f64]> = waiting.iter().map(|lane| lane.trial.labels).collect();
            let vectors: Vec<f64> = waiting.iter().flat_map(|lane| &lane.next).copied().collect();
            let (mut losses, mut products) = (vec![0.0; labels.len()], vectors.clone());
            let evaluated =
                within_budget(
                    self.objective
                        .gradients(design, &labels, &vectors, &mut losses, &mut products),
                )?;
            for (lane, product) in waiting.iter_mut().zip(products.chunks(d)) {
                lane.frame.push(&lane.next)?;
                lane.stop = if evaluated {
                    lane.extend(product).map(|()| lane.run(tolerance, self.up_to_sign))?
                } else {
                    Some(Stop::Memory)
                };
            }
        }
        let finish = |lane: Lane<S>| {
            lane.monitor.judge(
                lane.stop.unwrap_or(Stop::Steps),
                lane.frame.theta(&lane.c)?,
                design,
                lane.trial.labels,
            )
        };
        lanes.into_iter().map(finish).collect()
    }
}

impl<S: Step> Lane<'_, S> {
    /// One Lanczos step, given H times the vector just pushed.
    fn extend(&mut self, product: &[f64]) -> Result<(), OptimError> {
        self.next.copy_from_slice(product);
        let coordinates = self.frame.basis.orthogonalize(&mut self.next)?;
        self.diagonal.extend(coordinates.last());
        self.coupling.push(normalize(&mut self.next));
        self.c.resize(self.diagonal.len(), 0.0);
        Ok(())
    }

    /// Steps until the trial ends, or (`None`) needs another vector.
    fn run(&mut self, tolerance: f64, up_to_sign: bool) -> Option<Stop> {
        let last = self.c.len() - 1;
        let mut gradient = self.c.clone();
        loop {
            let point = self.frame.point(self.step, &self.c, up_to_sign);
            let leak = (self.coupling[last] * self.c[last]).abs();
            if !self.frame.basis.is_full() && self.rule.eta() * leak > tolerance * point.norm {
                return None;
            }
            gradient
                .iter_mut()
                .zip(&self.diagonal)
                .zip(&self.c)
                .for_each(|((g, a), c)| *g = a * c);
            gradient
                .iter_mut()
                .zip(&self.coupling)
                .zip(&self.c[1..])
                .for_each(|((g, b), c)| *g += b * c);
            gradient[1..]
                .iter_mut()
                .zip(&self.coupling)
                .zip(&self.c)
                .for_each(|((g, b), c)| *g += b * c);
            let slope = self.monitor.slope(&self.c, &gradient).hypot(leak);
            if let Some(stop) = self
                .monitor
                .see(point.with_loss(0.5 * dot(&self.c, &gradient)), Some(slope), None)
            {
                return Some(stop);
            }
            self.rule.advance(&mut self.c, &gradient);
            self.step += 1;
        }
    }
}
