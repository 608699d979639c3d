//! The loss of a two-layer network f(x) = Σⱼ aⱼ·σ(⟨wⱼ, x⟩).
//!
//! Its θ is the rows of W, one after another, and then the readout a. The fields ⟨wⱼ, xᵢ⟩ of some rows are laid out
//! likewise, neuron by neuron.

use std::borrow::Cow;

use sindex_model::vector::{scale, sum};
use sindex_model::{Design, GroupMap, ModelError};

use crate::Objective;

/// ℓ(f(x), y), and its average over rows.
#[derive(Debug, Clone, Copy)]
pub struct NetworkObjective<'a> {
    neuron: Objective<'a>,
    width: usize,
    trains_readout: bool,
}

/// Room for [`NetworkObjective::weigh`] to work in.
#[derive(Debug, Clone, Default)]
pub struct Workspace(Vec<f64>);

impl<'a> NetworkObjective<'a> {
    /// `width` neurons, at least one, with the link and the loss of `neuron`. The readout is fixed: its gradient is 0.
    pub fn new(neuron: Objective<'a>, width: usize) -> Self {
        Self {
            neuron,
            width: width.max(1),
            trains_readout: false,
        }
    }

    /// The same with a gradient in the readout too.
    pub fn with_trained_readout(self) -> Self {
        Self {
            trains_readout: true,
            ..self
        }
    }

    /// The link and the loss.
    pub fn neuron(&self) -> Objective<'a> {
        self.neuron
    }

    /// K.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Whether the readout has a gradient.
    pub fn trains_readout(&self) -> bool {
        self.trains_readout
    }

    /// W and a.
    pub fn layers<'b>(&self, theta: &'b [f64]) -> (&'b [f64], &'b [f64]) {
        theta.split_at(theta.len().saturating_sub(self.width))
    }

    /// The same, to be changed.
    pub fn layers_mut<'b>(&self, theta: &'b mut [f64]) -> (&'b mut [f64], &'b mut [f64]) {
        theta.split_at_mut(theta.len().saturating_sub(self.width))
    }

    /// Replaces each field by the loss's derivative in it, adds to the derivatives in the readout, and returns the
    /// summed loss. It takes the first of `labels`, and is NaN if they are too few.
    pub fn weigh(
        &self,
        fields: &mut [f64],
        labels: &[f64],
        readout: &[f64],
        readout_gradient: &mut [f64],
        workspace: &mut Workspace,
    ) -> f64 {
        let rows = fields.len() / self.width;
        if rows == 0 || labels.len() < rows {
            return if rows == 0 { 0.0 } else { f64::NAN };
        }

        if self.neuron.uses_log_odds() && readout == [1.0] && !self.trains_readout {
            return self.neuron.weigh(fields, labels);
        }

        workspace.0.resize(2 * fields.len() + 3 * rows, 0.0);
        let (values, rest) = workspace.0.split_at_mut(fields.len());
        let (slopes, rest) = rest.split_at_mut(fields.len());
        let (predictions, rest) = rest.split_at_mut(rows);
        let (ones, loss_slopes) = rest.split_at_mut(rows);

        self.neuron.link().block(fields, values, slopes);
        predictions.fill(0.0);
        for (values, a) in values.chunks(rows).zip(readout) {
            predictions
                .iter_mut()
                .zip(values)
                .for_each(|(sum, value)| *sum += a * value);
        }

        // With slopes of 1 the loss gives its own derivative, and leaves its value in the place of the prediction.
        ones.fill(1.0);
        self.neuron.loss().block(predictions, ones, labels, loss_slopes);

        for ((fields, slopes), a) in fields.chunks_mut(rows).zip(slopes.chunks(rows)).zip(readout) {
            for ((field, slope), loss_slope) in fields.iter_mut().zip(slopes).zip(&*loss_slopes) {
                *field = a * slope * loss_slope;
            }
        }
        if self.trains_readout {
            for (values, gradient) in values.chunks(rows).zip(readout_gradient) {
                *gradient += values.iter().zip(&*loss_slopes).map(|(a, b)| a * b).sum::<f64>();
            }
        }
        if rows == 1 { predictions[0] } else { sum(predictions) }
    }

    /// The losses and Euclidean gradients of several θ, each with its own labels, in one pass over X.
    pub fn gradients(
        &self,
        design: &mut dyn Design,
        labels: &[&[f64]],
        thetas: &[f64],
        losses: &mut [f64],
        gradients: &mut [f64],
    ) -> Result<(), ModelError> {
        let entries = self.width * design.d();
        let length = entries + self.width;
        ModelError::check_length("θ", thetas.len(), labels.len() * length)?;
        ModelError::check_length("the gradient", gradients.len(), thetas.len())?;
        ModelError::check_length("the list of losses", losses.len(), labels.len())?;
        for labels in labels {
            ModelError::check_length("y", labels.len(), design.n())?;
        }

        let (weights, readouts): (Vec<_>, Vec<_>) = thetas.chunks(length).map(|theta| self.layers(theta)).unzip();
        let weights = match weights[..] {
            [only] => Cow::Borrowed(only),
            _ => Cow::Owned(weights.concat()),
        };
        let map = Weighing {
            objective: *self,
            labels,
            readouts,
        };
        let (pulled, mut sums) = (
            &mut gradients[..weights.len()],
            vec![0.0; labels.len() * map.sum_count()],
        );
        if self.neuron.is_costly_to_call() {
            design.pass_groups_whole(&weights, &map, pulled, &mut sums)?;
        } else {
            design.pass_groups(&weights, &map, pulled, &mut sums)?;
        }

        // From the last trial on, each moves up to make room for the readouts before it.
        for (trial, sums) in sums.chunks(map.sum_count()).enumerate().rev() {
            gradients.copy_within(trial * entries..(trial + 1) * entries, trial * length);
            gradients[trial * length + entries..][..self.width].copy_from_slice(&sums[1..]);
            losses[trial] = sums[0];
        }

        let share = (design.n() as f64).recip();
        scale(share, gradients);
        scale(share, losses);
        Ok(())
    }
}

/// The row map of some trials. The sums of each are its loss, and then its readout's gradient.
struct Weighing<'a> {
    objective: NetworkObjective<'a>,
    labels: &'a [&'a [f64]],
    readouts: Vec<&'a [f64]>,
}

impl GroupMap for Weighing<'_> {
    fn width(&self) -> usize {
        self.objective.width
    }

    fn sum_count(&self) -> usize {
        1 + self.objective.width
    }

    fn apply(&self, trial: usize, first_row: usize, fields: &mut [f64], sums: &mut [f64]) {
        let (loss, readout_gradient) = sums.split_at_mut(1);
        let (labels, readout) = (&self.labels[trial][first_row..], self.readouts[trial]);
        loss[0] += self
            .objective
            .weigh(fields, labels, readout, readout_gradient, &mut Workspace::default());
    }
}
