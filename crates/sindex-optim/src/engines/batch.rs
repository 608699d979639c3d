//! The gradient of the loss on some of the rows: from those rows, or from products with all of X.

use std::ops::Range;

use sindex_losses::{NetworkObjective, Objective, Workspace};
use sindex_model::vector::{axpy, dot, scale};
use sindex_model::{Design, Matrix, ModelError};

/// From this many rows on, a network's batch repays the set-up of the tiled products.
const LEAST_TILED_ROWS: usize = 16;
/// Such a batch goes to two threads. The products share out a larger one by themselves.
const HALVED_ROWS: Range<usize> = 64..768;
/// The rows times the weights that repay waking a thread.
const LEAST_HALVED_WORK: usize = 1 << 22;

/// The loss and the labels, and room for what a batch gives.
pub(super) struct BatchGradient<'a> {
    objective: Objective<'a>,
    network: Option<NetworkObjective<'a>>,
    labels: &'a [f64],
    /// A row of a stored X, or else X times each neuron.
    scratch: Vec<f64>,
    gradient: Vec<f64>,
    other_half: Vec<f64>,
}

impl<'a> BatchGradient<'a> {
    pub(super) fn new(objective: Objective<'a>, network: Option<NetworkObjective<'a>>, labels: &'a [f64]) -> Self {
        Self {
            objective,
            network,
            labels,
            scratch: Vec::new(),
            gradient: Vec::new(),
            other_half: Vec::new(),
        }
    }

    pub(super) fn of_stored(&mut self, x: &Matrix, theta: &[f64], rows: &[usize]) -> Result<&[f64], ModelError> {
        self.scratch.resize(x.d(), 0.0);
        self.gradient.resize(theta.len(), 0.0);
        if let Some(network) = self.network.filter(|_| rows.len() >= LEAST_TILED_ROWS) {
            return self.tiled(network, x, theta, rows);
        }
        self.gradient.fill(0.0);
        if self.network.is_some() || self.objective.is_costly_to_call() {
            return Ok(self.reading_twice(x, theta, rows));
        }

        for &index in rows {
            x.read_row(index, &mut self.scratch);
            let weight = self.objective.at(dot(&self.scratch, theta), self.labels[index])[1];
            axpy(weight / rows.len() as f64, &self.scratch, &mut self.gradient);
        }
        Ok(&self.gradient)
    }

    fn tiled(
        &mut self,
        network: NetworkObjective,
        x: &Matrix,
        theta: &[f64],
        rows: &[usize],
    ) -> Result<&[f64], ModelError> {
        let all_labels = self.labels;
        let of_rows = |rows: &[usize], gradient: &mut [f64]| {
            let read = |place: usize, row: &mut [f64]| x.read_row(rows[place], row);
            let batch = Matrix::on_demand(rows.len(), x.d(), x.precision(), read)?;
            let labels: Vec<f64> = rows.iter().map(|&index| all_labels[index]).collect();
            network.gradients(&mut *batch.design(), &[&labels], theta, &mut [0.0], gradient)
        };
        if !HALVED_ROWS.contains(&rows.len()) || rows.len() * theta.len() < LEAST_HALVED_WORK {
            of_rows(rows, &mut self.gradient)?;
            return Ok(&self.gradient);
        }

        self.other_half.resize(theta.len(), 0.0);
        let (first, second) = rows.split_at(rows.len() / 2);
        let (one, other) = rayon::join(
            || of_rows(first, &mut self.gradient),
            || of_rows(second, &mut self.other_half),
        );
        one.and(other)?;

        let [of_first, of_second] = [first, second].map(|half| half.len() as f64 / rows.len() as f64);
        for (entry, other) in self.gradient.iter_mut().zip(&self.other_half) {
            *entry = of_first * *entry + of_second * other;
        }
        Ok(&self.gradient)
    }

    /// All rows are weighed in one call, at the price of reading each a second time.
    fn reading_twice(&mut self, x: &Matrix, theta: &[f64], rows: &[usize]) -> &[f64] {
        let (neurons, d) = (self.neurons(theta), x.d());
        let mut fields = vec![0.0; neurons.len() / d * rows.len()];
        for (place, &index) in rows.iter().enumerate() {
            x.read_row(index, &mut self.scratch);
            for (fields, neuron) in fields.chunks_mut(rows.len()).zip(neurons.chunks(d)) {
                fields[place] = dot(&self.scratch, neuron);
            }
        }

        self.weigh(&mut fields, theta, rows);
        for (place, &index) in rows.iter().enumerate() {
            x.read_row(index, &mut self.scratch);
            for (weights, gradient) in fields.chunks(rows.len()).zip(self.gradient.chunks_mut(d)) {
                axpy(weights[place], &self.scratch, gradient);
            }
        }
        &self.gradient
    }

    /// The rows outside the batch get the weight 0.
    pub(super) fn of_products(
        &mut self,
        x: &mut dyn Design,
        theta: &[f64],
        rows: &[usize],
    ) -> Result<&[f64], ModelError> {
        let (neurons, n) = (self.neurons(theta), x.n());
        self.scratch.resize(neurons.len() / x.d() * n, 0.0);
        self.gradient.clear();
        self.gradient.resize(theta.len(), 0.0);

        x.mul(neurons, &mut self.scratch)?;
        let of_batch = self.scratch.chunks(n).flat_map(|z| rows.iter().map(|&index| z[index]));
        let mut fields: Vec<f64> = of_batch.collect();
        self.weigh(&mut fields, theta, rows);

        self.scratch.fill(0.0);
        for (all, weights) in self.scratch.chunks_mut(n).zip(fields.chunks(rows.len())) {
            rows.iter()
                .zip(weights)
                .for_each(|(&index, &weight)| all[index] = weight);
        }
        x.mul_t(&self.scratch, &mut self.gradient[..neurons.len()])?;
        Ok(&self.gradient)
    }

    fn neurons<'t>(&self, theta: &'t [f64]) -> &'t [f64] {
        self.network.map_or(theta, |network| network.layers(theta).0)
    }

    /// Replaces the `fields` of each neuron by the rows' shares in its gradient, and writes that of any readout.
    fn weigh(&mut self, fields: &mut [f64], theta: &[f64], rows: &[usize]) {
        let labels: Vec<f64> = rows.iter().map(|&index| self.labels[index]).collect();
        let size = rows.len() as f64;
        let Some(network) = self.network else {
            self.objective.weigh(fields, &labels);
            return fields.iter_mut().for_each(|weight| *weight /= size);
        };

        let of_readout = network.layers_mut(&mut self.gradient).1;
        network.weigh(
            fields,
            &labels,
            network.layers(theta).1,
            of_readout,
            &mut Workspace::default(),
        );
        scale(size.recip(), of_readout);
        scale(size.recip(), fields);
    }
}
