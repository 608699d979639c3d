//! The right side of the equations.

use sindex_network::{Cubature, Dense, Eigensystem, Overlaps};

use super::problem::SaadSolla;

/// Before each is mirrored.
const SOBOL_POINTS: usize = 1 << 13;

/// The equations, with the nodes that they are averaged over. Each matrix has a column for each node.
pub(super) struct Drift<'a> {
    problem: SaadSolla<'a>,
    /// Whether the rule is a product, under which the drift is smooth.
    pub(super) is_smooth: bool,
    rule: Cubature,
    /// z.
    indices: Dense,
    /// The normals behind v.
    normals: Dense,
    clean_labels: Vec<f64>,
    labels: Vec<f64>,
}

/// What one sample does in all its repeats.
struct Effect {
    /// A row for each neuron, which moves by this times x/d, averaged over the batch.
    moves: Dense,
    /// The mean change of the readout, times d.
    readout: Vec<f64>,
}

impl<'a> Drift<'a> {
    pub(super) fn new(problem: SaadSolla<'a>, width: usize) -> Self {
        let (count, has_noise) = (problem.teacher.indices(), problem.noise > 0.0);
        let dimension = count + width + usize::from(has_noise);

        // A product rule treats all neurons alike, so it does not push a student off a plateau.
        let has_no_kinks = problem.teacher.is_smooth() && problem.student.kinks().is_empty();
        let product = has_no_kinks.then(|| Cubature::product(dimension)).flatten();
        let is_smooth = product.is_some();
        let rule = product.unwrap_or_else(|| Cubature::sobol(dimension, SOBOL_POINTS, 0).mirrored());

        let clean_labels = problem.teacher.labels_at(&rule.nodes);
        let mut labels = clean_labels.clone();
        if has_noise {
            let normals = rule.nodes.row(dimension - 1);
            labels
                .iter_mut()
                .zip(normals)
                .for_each(|(label, normal)| *label += problem.noise * normal);
        }

        let rows =
            |first: usize, count| Dense::from_fn(count, labels.len(), |row, node| rule.nodes[(first + row, node)]);
        Self {
            problem,
            is_smooth,
            indices: rows(0, count),
            normals: rows(count, width),
            rule,
            clean_labels,
            labels,
        }
    }

    /// The derivative of each of M, S and a.
    pub(super) fn at(&self, state: &Overlaps) -> Overlaps {
        let (outside, fields) = self.fields(state);
        let Effect { moves, mut readout } = self.effect(&fields, state.readout());

        let mut weighted = moves.clone();
        weighted.scale_columns(&self.rule.weights);
        let pull = weighted.times_transposed(&outside);
        let jitter = weighted.times_transposed(&moves);

        // The samples of a batch are orthogonal, so their squares add.
        let batch = self.problem.batch as f64;
        let width = state.width();
        let mut dm = weighted.times_transposed(&self.indices);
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

    /// ½·E(f − g)².
    pub(super) fn risk(&self, state: &Overlaps) -> f64 {
        let (_, fields) = self.fields(state);
        let (activations, _) = self.activations(&fields);

        let misses = activations
            .weighted_sum(state.readout())
            .into_iter()
            .zip(&self.clean_labels);
        let squares: Vec<f64> = misses.map(|(prediction, label)| (prediction - label).powi(2)).collect();
        0.5 * self.rule.mean(&squares)
    }

    /// v and h. The symmetric root of S exists, and is continuous, where S is singular.
    fn fields(&self, state: &Overlaps) -> (Dense, Dense) {
        let (m, s) = state.parts();
        let root = Eigensystem::of(s).map(|value| value.max(0.0).sqrt());

        let outside = root.times(&self.normals);
        let mut fields = outside.clone();
        fields.add_product(1.0, m, &self.indices);
        (outside, fields)
    }

    /// σ and σ′.
    fn activations(&self, fields: &Dense) -> (Dense, Dense) {
        let (mut values, mut slopes) = (fields.clone(), fields.clone());
        let student = self.problem.student;
        student.block(fields.entries(), values.entries_mut(), slopes.entries_mut());
        (values, slopes)
    }

    fn effect(&self, fields: &Dense, readout: &[f64]) -> Effect {
        let problem = &self.problem;
        let mut effect = Effect {
            moves: Dense::zeros(fields.rows(), fields.columns()),
            readout: vec![0.0; readout.len()],
        };

        for _ in 0..problem.repeat {
            // As ‖x‖² = d, a sample's earlier moves show in its own fields.
            let mut moved = fields.clone();
            moved.add((problem.batch as f64).recip(), &effect.moves);
            let (mut values, mut slopes) = self.activations(&moved);

            let predictions = values.weighted_sum(readout).into_iter().zip(&self.labels);
            let loss_slope = |(prediction, &label)| (problem.loss_slope)(prediction, label);
            let loss_slopes: Vec<f64> = predictions.map(loss_slope).collect();
            slopes.scale_columns(&loss_slopes);
            values.scale_columns(&loss_slopes);

            for (neuron, &a) in readout.iter().enumerate() {
                let moves = effect.moves.row_mut(neuron).iter_mut().zip(slopes.row(neuron));
                moves.for_each(|(moved, slope)| *moved -= problem.rate * a * slope);
                effect.readout[neuron] -= problem.readout_rate * self.rule.mean(values.row(neuron));
            }
        }
        effect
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
