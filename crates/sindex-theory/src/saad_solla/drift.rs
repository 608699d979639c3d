//! The right side of the equations.

use sindex_network::{Dense, Overlaps};

use super::joint::Joint;
use super::pairs::Pairs;
use super::problem::SaadSolla;
use super::rules::Grain;

/// A smaller overlap moves too few nodes of the joint rule across a kink.
const LEAST_RESOLVED: f64 = 0.01;

/// The equations, with the rules that they are averaged by.
pub(super) struct Drift<'a> {
    problem: SaadSolla<'a>,
    /// The mean step where it is a sum over pairs. The joint rule then gives only its variance.
    pairs: Option<Pairs<'a>>,
    joint: Joint,
}

/// What one sample does in all its repeats.
struct Effect {
    /// A row for each neuron, which moves by this times x/d, averaged over the batch.
    moves: Dense,
    /// The mean change of the readout, times d.
    readout: Vec<f64>,
}

/// The parts of the drift that are linear in the step.
struct MeanStep {
    /// E[c·zᵀ].
    inside: Dense,
    /// E[c·vᵀ].
    outside: Dense,
    readout: Vec<f64>,
}

impl<'a> Drift<'a> {
    pub(super) fn new(problem: SaadSolla<'a>, width: usize, grain: Grain) -> Self {
        let indices = problem.teacher.indices();
        let dimension = indices + width + usize::from(problem.noise > 0.0);

        let pairs = Pairs::new(&problem, grain);
        let rule = match pairs {
            Some(_) => grain.for_variance(dimension, problem.is_smooth()),
            None => grain.for_whole_step(dimension, problem.is_smooth(), indices, width),
        };
        Self {
            problem,
            pairs,
            joint: Joint::new(&problem, width, rule),
        }
    }

    /// `start`, with M raised to the size at which these rules see it grow. Where that matters, the path is not known.
    pub(super) fn resolved(&self, start: &Overlaps) -> Overlaps {
        let (m, s) = start.parts();
        let largest = m.entries().iter().fold(0.0, |largest, entry| entry.abs().max(largest));
        let is_blind = self.pairs.is_none() && !self.problem.student.kinks().is_empty() && largest > 0.0;
        let factor = if is_blind {
            (LEAST_RESOLVED * start.norm() / largest).max(1.0)
        } else {
            1.0
        };

        let raised = Dense::from_fn(m.rows(), m.columns(), |j, index| factor * m[(j, index)]);
        Overlaps::from_parts(raised, s.clone(), start.readout().to_vec())
    }

    /// The risk, with any noise, over the labels' mean square. It is infinite if they are all 0.
    pub(super) fn risk_share(&self, state: &Overlaps) -> f64 {
        let squares: Vec<f64> = self.joint.labels.iter().map(|label| label * label).collect();
        (self.joint.risk(&self.problem, state) / self.joint.rule.mean(&squares)).min(f64::INFINITY)
    }

    /// The derivative of each of M, S and a.
    pub(super) fn at(&self, state: &Overlaps) -> Overlaps {
        let (root, fields) = self.joint.fields(state);
        let Effect { moves, readout } = self.effect(&fields, state.readout());

        let mut weighted = moves.clone();
        weighted.scale_columns(&self.joint.rule.weights);
        let jitter = weighted.times_transposed(&moves);
        let MeanStep {
            inside: mut dm,
            outside: pull,
            mut readout,
        } = match &self.pairs {
            Some(pairs) => self.mean_step(pairs, state),
            None => MeanStep {
                inside: weighted.times_transposed(&self.joint.indices),
                outside: weighted.times_transposed(&self.joint.normals).times(&root),
                readout,
            },
        };

        // The samples of a batch are orthogonal, so their squares add.
        let batch = self.problem.batch as f64;
        let width = state.width();
        let mut ds = Dense::from_fn(width, width, |i, j| {
            pull[(i, j)] + pull[(j, i)] + jitter[(i, j)] / batch
        });

        let (m, s) = state.parts();
        let shrinking = self.shrinking(m, &dm, &ds);
        dm.add(
            -1.0,
            &Dense::from_fn(width, m.columns(), |j, index| shrinking[j] * m[(j, index)]),
        );
        ds.add(
            -1.0,
            &Dense::from_fn(width, width, |i, j| (shrinking[i] + shrinking[j]) * s[(i, j)]),
        );

        let decay = self.decay(self.problem.readout_rate);
        readout
            .iter_mut()
            .zip(state.readout())
            .for_each(|(change, a)| *change -= decay * a);
        Overlaps::from_parts(dm, ds, readout)
    }

    fn mean_step(&self, pairs: &Pairs, state: &Overlaps) -> MeanStep {
        let ((m, s), gradient) = (state.parts(), pairs.mean_gradient(state));
        let mut inside = gradient.along_indices;
        inside.add_product(1.0, &gradient.along_neurons, m);

        let step = |gradient: Dense| {
            let entry = |j: usize, column| -self.problem.rate * state.readout()[j] * gradient[(j, column)];
            Dense::from_fn(gradient.rows(), gradient.columns(), entry)
        };
        let readout = gradient
            .of_readout
            .iter()
            .map(|slope| -self.problem.readout_rate * slope);
        MeanStep {
            inside: step(inside),
            outside: step(gradient.along_neurons.times(s)),
            readout: readout.collect(),
        }
    }

    fn effect(&self, fields: &Dense, readout: &[f64]) -> Effect {
        let mut effect = self.effect_of_one_update(fields, readout);
        for _ in 1..self.problem.repeat {
            // As ‖x‖² = d, a sample's earlier moves show in its own fields.
            let mut moved = fields.clone();
            moved.add((self.problem.batch as f64).recip(), &effect.moves);

            let more = self.effect_of_one_update(&moved, readout);
            effect.moves.add(1.0, &more.moves);
            (effect.readout.iter_mut().zip(more.readout)).for_each(|(change, more)| *change += more);
        }
        effect
    }

    fn effect_of_one_update(&self, fields: &Dense, readout: &[f64]) -> Effect {
        let problem = &self.problem;
        let (mut values, mut moves) = problem.activations(fields);
        let predictions = values.weighted_sum(readout).into_iter().zip(&self.joint.labels);
        let loss_slope = |(prediction, &label)| (problem.loss_slope)(prediction, label);
        let loss_slopes: Vec<f64> = predictions.map(loss_slope).collect();

        for (neuron, &a) in readout.iter().enumerate() {
            let slopes = moves.row_mut(neuron).iter_mut().zip(&loss_slopes);
            slopes.for_each(|(slope, loss_slope)| *slope *= -problem.rate * a * loss_slope);
        }

        let mut changes = vec![0.0; readout.len()];
        if problem.readout_rate > 0.0 {
            values.scale_columns(&loss_slopes);
            for (neuron, change) in changes.iter_mut().enumerate() {
                *change = -problem.readout_rate * self.joint.rule.mean(values.row(neuron));
            }
        }
        Effect {
            moves,
            readout: changes,
        }
    }

    /// The rate at which each neuron is scaled down: by weight decay, or back to its sphere.
    fn shrinking(&self, m: &Dense, dm: &Dense, ds: &Dense) -> Vec<f64> {
        if !self.problem.is_on_spheres {
            return vec![self.decay(self.problem.rate); m.rows()];
        }
        let inside = m.times_transposed(dm);
        (0..m.rows()).map(|j| inside[(j, j)] + ds[(j, j)] / 2.0).collect()
    }

    fn decay(&self, rate: f64) -> f64 {
        rate * self.problem.weight_decay * self.problem.repeat as f64
    }
}
