//! Stochastic gradient descent on stored rows.

use sindex_losses::Geometry;
use sindex_model::vector::{axpy, dot};
use sindex_model::{Matrix, Stream};

use crate::monitor::Monitor;
use crate::optimizer::positive;
use crate::{OptimError, Optimizer, Outcome, Point, Step, Stop, Trial};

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

impl Optimizer<'_> {
    /// SGD for the whole step budget. One pass is ⌈n/batch⌉ steps.
    pub fn sgd<S: Step>(&self, x: &Matrix, rule: &S, schedule: Schedule, trial: &Trial) -> Result<Outcome, OptimError> {
        let Schedule { batch, mut shuffles } = schedule;
        positive("the step size", rule.eta())?;
        positive("the batch size", batch as f64)?;
        let mut theta = trial.checked_start(x.n(), x.d(), rule.geometry())?;
        let mut monitor = Monitor::new(*self, 0, rule.eta(), rule.geometry(), x.precision());
        let (mut rule, mut design) = (rule.clone(), x.design());
        let mut loss_at = |theta: &[f64]| {
            self.objective
                .gradient(&mut *design, trial.labels, theta, Geometry::Euclidean)
                .map(|(loss, _)| loss)
        };
        let mut order: Vec<usize> = (0..x.n()).collect();
        let (mut row, mut gradient) = (theta.clone(), theta.clone());
        let point = |step: u64, theta: &[f64]| Point::at(step, theta, trial.teacher, self.up_to_sign);
        let mut stop: Option<Stop> = monitor.see(point(0, &theta).with_loss(loss_at(&theta)?), None, Some(&theta));
        let (mut step, mut position) = (0, 0);
        let stop = loop {
            if let Some(stop) = stop {
                break stop;
            }
            if position == order.len() {
                shuffles.shuffle(&mut order);
                position = 0;
            }
            let rows = &order[position..order.len().min(position.saturating_add(batch))];
            gradient.fill(0.0);
            for &index in rows {
                x.read_row(index, &mut row);
                let [_, weight, _] = self.objective.at(dot(&row, &theta), trial.labels[index]);
                axpy(weight / rows.len() as f64, &row, &mut gradient);
            }
            rule.advance(&mut theta, &gradient);
            (step, position) = (step + 1, position + rows.len());
            stop = monitor.see(point(step, &theta), None, Some(&theta));
        };
        monitor.set_last_loss(loss_at(&theta)?);
        monitor.judge(stop, theta, &mut *design, trial.labels)
    }
}
