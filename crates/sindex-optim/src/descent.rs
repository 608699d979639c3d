//! Full-batch descent exactly as written: the `plain` engine with one trial, `batched` with several.

use sindex_model::Design;

use crate::monitor::{Monitor, within_budget};
use crate::optimizer::positive;
use crate::{OptimError, Optimizer, Outcome, Point, Step, Stop, Trial};

struct Lane<'a, S> {
    index: usize,
    trial: Trial<'a>,
    rule: S,
    monitor: Monitor<'a>,
}

impl Optimizer<'_> {
    /// Runs the trials side by side on one design, with one pass over it for each step. A trial that ends leaves
    /// the product, and each gives the same bytes as it would alone.
    pub fn descend<S: Step>(
        &self,
        design: &mut dyn Design,
        rule: &S,
        trials: &[Trial],
    ) -> Result<Vec<Outcome>, OptimError> {
        positive("the step size", rule.eta())?;
        let (n, d) = (design.n(), design.d());
        let (mut lanes, mut thetas) = (Vec::new(), Vec::new());
        for (index, &trial) in trials.iter().enumerate() {
            thetas.extend(trial.checked_start(n, d, rule.geometry())?);
            let monitor = Monitor::new(*self, index, rule.eta(), rule.geometry(), design.precision());
            lanes.push(Lane {
                index,
                trial,
                rule: rule.clone(),
                monitor,
            });
        }
        let mut labels: Vec<&[f64]> = trials.iter().map(|trial| trial.labels).collect();
        let (mut losses, mut gradients) = (vec![0.0; trials.len()], thetas.clone());
        let mut outcomes = vec![None; trials.len()];
        let mut step = 0;
        while !lanes.is_empty() {
            let (losses, gradients) = (&mut losses[..lanes.len()], &mut gradients[..thetas.len()]);
            let evaluated = within_budget(self.objective.gradients(design, &labels, &thetas, losses, gradients))?;
            for at in (0..lanes.len()).rev() {
                let (lane, theta, gradient) = (&mut lanes[at], &mut thetas[at * d..][..d], &gradients[at * d..][..d]);

                let point = Point::at(step, theta, lane.trial.teacher, self.up_to_sign);
                let stop = if evaluated {
                    let slope = lane.monitor.slope(theta, gradient);
                    lane.monitor.see(point.with_loss(losses[at]), Some(slope), Some(theta))
                } else {
                    lane.monitor.see(point, None, Some(theta)).or(Some(Stop::Memory))
                };
                let Some(stop) = stop else {
                    lane.rule.advance(theta, gradient);
                    continue;
                };
                let lane = lanes.remove(at);
                let theta = thetas.drain(at * d..(at + 1) * d).collect();
                outcomes[lane.index] = Some(lane.monitor.judge(stop, theta, design, labels.remove(at))?);
            }
            step += 1;
        }
        Ok(outcomes.into_iter().flatten().collect())
    }
}
