//! Stochastic gradient descent on a fixed set of rows.

use sindex_model::{Design, Matrix};

use super::batch::BatchGradient;
use super::optimizer::Optimizer;
use super::schedule::{Batches, Schedule};
use super::trial::Trial;
use crate::error::{OptimError, positive};
use crate::rules::Step;
use crate::watch::{Evidence, Outcome};

/// A network's loss is taken, and its end judged, on so many evenly spaced rows. More would cost as much as a pass of training.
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
        let too_many = stored.filter(|x| self.network.is_some() && x.n() > MOST_JUDGED_ROWS);
        let sample = too_many.map(|x| evenly_spaced(x, labels)).transpose()?;
        let mut of_sample = sample.as_ref().map(|(x, _)| x.design());
        let judged_labels = sample.as_ref().map_or(labels, |(_, labels)| labels);
        let loss_at = |design: &mut dyn Design, theta: &[f64]| {
            let mut loss = [0.0];
            let evaluated = self.gradients(design, &[judged_labels], theta, &mut loss, &mut vec![0.0; theta.len()]);
            evaluated.map(|()| loss[0])
        };
        let mut batches = Batches::new(schedule, design.n());
        let network = self.network.map(|network| network.objective(self.objective));
        let mut gradient = BatchGradient::new(self.objective, network, labels);
        let mut learner = self.learner(0, rule, trial, design.precision(), repeat);

        let design: &mut dyn Design = match &mut of_sample {
            Some(sample) => &mut **sample,
            None => design,
        };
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
        let labels = judged_labels;
        learner.conclude(stop, theta, Evidence::Data { design, labels })
    }
}

/// [`MOST_JUDGED_ROWS`] of the rows of `x`, with their labels.
fn evenly_spaced<'a>(x: &'a Matrix, labels: &[f64]) -> Result<(Matrix<'a>, Vec<f64>), OptimError> {
    let row_at = move |place: usize| place * x.n() / MOST_JUDGED_ROWS;
    let rows = Matrix::on_demand(MOST_JUDGED_ROWS, x.d(), x.precision(), move |place, row| {
        x.read_row(row_at(place), row)
    })?;
    Ok((rows, (0..MOST_JUDGED_ROWS).map(|place| labels[row_at(place)]).collect()))
}
