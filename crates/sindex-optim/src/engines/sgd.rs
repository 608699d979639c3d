//! Stochastic gradient descent on stored rows.

use sindex_losses::{Geometry, Objective};
use sindex_model::vector::{axpy, dot};
use sindex_model::{Matrix, Stream};

use super::optimizer::Optimizer;
use super::trial::Trial;
use crate::error::{OptimError, positive};
use crate::rules::Step;
use crate::watch::{Evidence, Outcome};

/// How SGD walks through the rows: in their order on the first pass, reshuffled for each later one.
#[derive(Debug, Clone)]
pub struct Schedule {
    batch: usize,
    shuffles: Stream,
}

impl Schedule {
    /// Each step averages `batch` rows; the last of a pass takes what is left.
    pub fn new(batch: usize, shuffles: Stream) -> Self {
        Self { batch, shuffles }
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

/// The gradient of the loss on a few rows.
struct BatchGradient<'a> {
    objective: Objective<'a>,
    x: &'a Matrix<'a>,
    labels: &'a [f64],
    row: Vec<f64>,
    gradient: Vec<f64>,
}

impl BatchGradient<'_> {
    fn at(&mut self, theta: &[f64], rows: &[usize]) -> &[f64] {
        let known_weights = self.objective.is_costly_to_call().then(|| self.weights(theta, rows));

        self.gradient.fill(0.0);
        for (place, &index) in rows.iter().enumerate() {
            self.x.read_row(index, &mut self.row);
            let weight = match &known_weights {
                Some(weights) => weights[place],
                None => self.objective.at(dot(&self.row, theta), self.labels[index])[1],
            };
            axpy(weight / rows.len() as f64, &self.row, &mut self.gradient);
        }
        &self.gradient
    }

    /// The rows' weights from one call, at the price of reading each row a second time.
    fn weights(&mut self, theta: &[f64], rows: &[usize]) -> Vec<f64> {
        let project = |&index: &usize| {
            self.x.read_row(index, &mut self.row);
            dot(&self.row, theta)
        };
        let mut weights: Vec<f64> = rows.iter().map(project).collect();
        let labels: Vec<f64> = rows.iter().map(|&index| self.labels[index]).collect();
        self.objective.weigh(&mut weights, &labels);
        weights
    }
}

impl Optimizer<'_> {
    /// SGD for the whole step budget. One pass is ⌈n/batch⌉ steps.
    pub fn sgd<S: Step>(&self, x: &Matrix, rule: &S, schedule: Schedule, trial: &Trial) -> Result<Outcome, OptimError> {
        positive("the step size", rule.eta())?;
        positive("the batch size", schedule.batch as f64)?;
        let mut theta = trial.checked_start(x.n(), x.d(), rule.geometry())?;

        let labels = trial.labels;
        let design = &mut *x.design();
        let mut loss_at = |theta: &[f64]| {
            let evaluated = self.objective.gradient(design, labels, theta, Geometry::Euclidean);
            evaluated.map(|(loss, _)| loss)
        };
        let mut batches = Batches {
            schedule,
            order: (0..x.n()).collect(),
            position: 0,
        };
        let mut gradient = BatchGradient {
            objective: self.objective,
            x,
            labels,
            row: vec![0.0; x.d()],
            gradient: vec![0.0; x.d()],
        };
        let mut judge = self.judge(0, rule, x.precision(), labels);
        let mut rule = rule.clone();

        let mut point = self.point(0, &theta, trial.teacher).with_loss(loss_at(&theta)?);
        let stop = loop {
            if let Some(stop) = judge.see(point, None, Some(&theta)) {
                break stop;
            }
            let gradient = gradient.at(&theta, batches.next_rows());
            rule.advance(&mut theta, gradient);
            point = self.point(point.step + 1, &theta, trial.teacher);
        };

        judge.set_last_loss(loss_at(&theta)?);
        judge.conclude(stop, theta, Evidence::Data { design, labels })
    }
}
