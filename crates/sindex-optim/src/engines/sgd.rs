//! Stochastic gradient descent on a fixed set of rows.

use sindex_model::{Design, Matrix, Stream};

use super::batch::BatchGradient;
use super::optimizer::Optimizer;
use super::trial::Trial;
use crate::error::{OptimError, positive};
use crate::rules::Step;
use crate::watch::{Evidence, Outcome};

/// How SGD walks through the rows: in their order on the first pass, reshuffled for each later one.
#[derive(Debug, Clone)]
pub struct Schedule {
    batch: usize,
    repeat: u64,
    shuffles: Stream,
}

impl Schedule {
    /// Each step averages `batch` rows; the last of a pass takes what is left.
    pub fn new(batch: usize, shuffles: Stream) -> Self {
        Self {
            batch,
            repeat: 1,
            shuffles,
        }
    }

    /// Makes `repeat` updates on each batch, which together count as one step.
    pub fn with_repeat(self, repeat: u64) -> Self {
        Self { repeat, ..self }
    }
}

/// A schedule under way.
struct Batches {
    schedule: Schedule,
    order: Vec<usize>,
    position: usize,
}

impl Batches {
    fn next_rows(&mut self) -> &[usize] {
        if self.position == self.order.len() {
            self.schedule.shuffles.shuffle(&mut self.order);
            self.position = 0;
        }
        let first = self.position;
        self.position = self.order.len().min(first.saturating_add(self.schedule.batch));
        &self.order[first..self.position]
    }
}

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
        let mut theta = self.start(trial, design.n(), design.d(), rule.geometry())?;

        let labels = trial.labels;
        let loss_at = |design: &mut dyn Design, theta: &[f64]| {
            let mut loss = [0.0];
            let evaluated = self.gradients(design, &[labels], theta, &mut loss, &mut vec![0.0; theta.len()]);
            evaluated.map(|()| loss[0])
        };
        let mut batches = Batches {
            schedule,
            order: (0..design.n()).collect(),
            position: 0,
        };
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
                    Some(x) => gradient.of_stored(x, &theta, rows),
                    None => gradient.of_products(design, &theta, rows)?,
                };
                learner.advance(&mut theta, gradient);
            }
            let step = point.step + 1;
            point = learner.point(step, &theta, wants_overlaps(step))?;
        };

        learner.judge.set_last_loss(loss_at(design, &theta)?);
        learner.conclude(stop, theta, Evidence::Data { design, labels })
    }
}
