//! Full-batch descent exactly as written: the `plain` engine with one trial, `batched` with several.

use sindex_model::Design;

use super::learner::Learner;
use super::optimizer::Optimizer;
use super::trial::Trial;
use crate::error::{OptimError, positive, within_budget};
use crate::rules::Step;
use crate::watch::{Evidence, Outcome, Stop};

/// A trial that is still running.
struct Lane<'a, S> {
    index: usize,
    learner: Learner<'a, S>,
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

        let mut lanes = Vec::new();
        let mut thetas = Vec::new();
        for (index, trial) in trials.iter().enumerate() {
            thetas.extend(self.start(trial, n, d, rule.geometry())?);
            let learner = self.learner(index, rule, trial, design.precision(), 1);
            lanes.push(Lane { index, learner });
        }
        let length = thetas.len() / trials.len().max(1);

        let mut labels: Vec<&[f64]> = trials.iter().map(|trial| trial.labels).collect();
        let mut losses = vec![0.0; trials.len()];
        let mut gradients = vec![0.0; thetas.len()];
        let mut outcomes = vec![None; trials.len()];
        let mut step = 0;
        while !lanes.is_empty() {
            losses.truncate(lanes.len());
            gradients.truncate(thetas.len());
            let product = self.gradients(design, &labels, &thetas, &mut losses, &mut gradients);
            let is_evaluated = within_budget(product)?;

            // Backwards, so that removing a lane moves none that is still to be seen.
            for place in (0..lanes.len()).rev() {
                let entries = place * length..(place + 1) * length;
                let learner = &mut lanes[place].learner;
                let (theta, gradient) = (&mut thetas[entries.clone()], &gradients[entries.clone()]);

                let point = learner.point(step, theta, self.criteria.wants_overlaps(step))?;
                let stop = if is_evaluated {
                    let slope = learner.judge.slope(theta, gradient);
                    learner.see(point.with_loss(losses[place]), Some(slope), Some(theta))
                } else {
                    learner.see(point, None, Some(theta)).or(Some(Stop::Memory))
                };
                let Some(stop) = stop else {
                    learner.advance(theta, gradient);
                    continue;
                };

                let lane = lanes.remove(place);
                let theta = thetas.drain(entries).collect();
                let labels = labels.remove(place);
                outcomes[lane.index] = Some(lane.learner.conclude(stop, theta, Evidence::Data { design, labels })?);
            }
            step += 1;
        }
        Ok(outcomes.into_iter().flatten().collect())
    }
}
