//! Stochastic gradient descent on a fixed set of rows.

use sindex_model::{Design, Matrix};

use super::batch::BatchGradient;
use super::optimizer::Optimizer;
use super::schedule::{Batches, Schedule};
use super::trial::Trial;
use crate::error::{OptimError, positive};
use crate::rules::Step;
use crate::watch::{Evidence, Outcome};

/// A network's end is judged on so many evenly spaced rows, since that holds the field of each neuron at each.
const MOST_JUDGED_ROWS: usize = 1 << 16;

impl Optimizer<'_> {
    /// SGD for the whole step budget. One pass is ⌈n/batch⌉ steps.
    pub fn sgd<S: Step>(&self, x: &Matrix, rule: &S, schedule: Schedule, trial: &Trial) -> Result<Outcome, OptimError> {
        self.sgd_on(&mut *x.design(), Some(x), rule, schedule, trial)
    }

    /// The same on a design that has no rows. Each update costs two whole products, however small its batch.
    pub fn sgd_by_products<S: Step>(
        &self,
        design: &mut dyn Design,
        rule: &S,
        schedule: Schedule,
        trial: &Trial,
    ) -> Result<Outcome, OptimError> {
        self.sgd_on(design, None, rule, schedule, trial)
    }

    fn sgd_on<S: Step>(
        &self,
        design: &mut dyn Design,
        stored: Option<&Matrix>,
        rule: &S,
        schedule: Schedule,
        trial: &Trial,
    ) -> Result<Outcome, OptimError> {
        positive("the step size", rule.eta())?;
        positive("the batch size", schedule.batch as f64)?;
        let repeat = schedule.repeat;
        positive("repeat", repeat as f64)?;
        positive("the persistence", schedule.persistence.unwrap_or(1.0))?;
        let mut theta = self.start(trial, design.n(), design.d(), rule.geometry())?;

        let labels = trial.labels;
        let loss_at = |design: &mut dyn Design, theta: &[f64]| {
            let mut loss = [0.0];
            let evaluated = self.gradients(design, &[labels], theta, &mut loss, &mut vec![0.0; theta.len()]);
            evaluated.map(|()| loss[0])
        };
        let mut batches = Batches::new(schedule, design.n());
        let network = self.network.map(|network| network.objective(self.objective));
        let mut gradient = BatchGradient::new(self.objective, network, labels);
        let mut learner = self.learner(0, rule, trial, design.precision(), repeat);

        let wants_overlaps = |step| self.criteria.wants_overlaps_of_sgd(step);
        let mut point = learner
            .point(0, &theta, wants_overlaps(0))?
            .with_loss(loss_at(design, &theta)?);
        let stop = loop {
            if let Some(stop) = learner.see(point, None, Some(&theta)) {
                break stop;
            }
            let rows = batches.next_rows();
            for _ in 0..repeat {
                let gradient = match stored {
                    Some(x) => gradient.of_stored(x, &theta, rows)?,
                    None => gradient.of_products(design, &theta, rows)?,
                };
                learner.advance(&mut theta, gradient);
            }
            let step = point.step + 1;
            point = learner.point(step, &theta, wants_overlaps(step))?;
        };

        learner.judge.set_last_loss(loss_at(design, &theta)?);
        let Some(x) = stored.filter(|x| self.network.is_some() && x.n() > MOST_JUDGED_ROWS) else {
            return learner.conclude(stop, theta, Evidence::Data { design, labels });
        };
        let some = Matrix::on_demand(MOST_JUDGED_ROWS, x.d(), x.precision(), |index, row| {
            x.read_row(index * (x.n() / MOST_JUDGED_ROWS), row)
        })?;
        let labels = &Vec::from_iter(
            labels
                .iter()
                .step_by(x.n() / MOST_JUDGED_ROWS)
                .take(MOST_JUDGED_ROWS)
                .copied(),
        );
        let design = &mut *some.design();
        learner.conclude(stop, theta, Evidence::Data { design, labels })
    }
}
