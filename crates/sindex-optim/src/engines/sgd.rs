//! Stochastic gradient descent on stored rows.

use sindex_losses::{NetworkObjective, Objective, Workspace};
use sindex_model::vector::{axpy, dot, scale};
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

/// The gradient of the loss on a few rows.
struct BatchGradient<'a> {
    objective: Objective<'a>,
    network: Option<NetworkObjective<'a>>,
    x: &'a Matrix<'a>,
    labels: &'a [f64],
    row: Vec<f64>,
    gradient: Vec<f64>,
}

impl BatchGradient<'_> {
    fn at(&mut self, theta: &[f64], rows: &[usize]) -> &[f64] {
        if let Some(network) = self.network {
            return self.of_network(network, theta, rows);
        }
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

    fn of_network(&mut self, network: NetworkObjective, theta: &[f64], rows: &[usize]) -> &[f64] {
        let ((neurons, readout), d) = (network.layers(theta), self.row.len());
        let mut fields = vec![0.0; readout.len() * rows.len()];
        for (place, &index) in rows.iter().enumerate() {
            self.x.read_row(index, &mut self.row);
            for (fields, neuron) in fields.chunks_mut(rows.len()).zip(neurons.chunks(d)) {
                fields[place] = dot(&self.row, neuron);
            }
        }

        self.gradient.fill(0.0);
        let (of_neurons, of_readout) = network.layers_mut(&mut self.gradient);
        let labels: Vec<f64> = rows.iter().map(|&index| self.labels[index]).collect();
        network.weigh(&mut fields, &labels, readout, of_readout, &mut Workspace::default());

        let share = (rows.len() as f64).recip();
        scale(share, of_readout);
        for (place, &index) in rows.iter().enumerate() {
            self.x.read_row(index, &mut self.row);
            for (weights, gradient) in fields.chunks(rows.len()).zip(of_neurons.chunks_mut(d)) {
                axpy(share * weights[place], &self.row, gradient);
            }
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
        let repeat = schedule.repeat;
        positive("repeat", repeat as f64)?;
        let mut theta = self.start(trial, x.n(), x.d(), rule.geometry())?;

        let labels = trial.labels;
        let design = &mut *x.design();
        let mut loss_at = |theta: &[f64]| {
            let mut loss = [0.0];
            let evaluated = self.gradients(design, &[labels], theta, &mut loss, &mut vec![0.0; theta.len()]);
            evaluated.map(|()| loss[0])
        };
        let mut batches = Batches {
            schedule,
            order: (0..x.n()).collect(),
            position: 0,
        };
        let mut gradient = BatchGradient {
            objective: self.objective,
            network: self.network.map(|network| network.objective(self.objective)),
            x,
            labels,
            row: vec![0.0; x.d()],
            gradient: vec![0.0; theta.len()],
        };
        let mut learner = self.learner(0, rule, trial, x.precision(), repeat);

        let wants_overlaps = |step| self.criteria.wants_overlaps_of_sgd(step);
        let mut point = learner.point(0, &theta, wants_overlaps(0))?.with_loss(loss_at(&theta)?);
        let stop = loop {
            if let Some(stop) = learner.see(point, None, Some(&theta)) {
                break stop;
            }
            let rows = batches.next_rows();
            for _ in 0..repeat {
                let gradient = gradient.at(&theta, rows);
                learner.advance(&mut theta, gradient);
            }
            let step = point.step + 1;
            point = learner.point(step, &theta, wants_overlaps(step))?;
        };

        learner.judge.set_last_loss(loss_at(&theta)?);
        learner.conclude(stop, theta, Evidence::Data { design, labels })
    }
}
