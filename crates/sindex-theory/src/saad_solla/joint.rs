//! The nodes of an average over the indices, the fields and the noise together. Each matrix has a column for each.

use sindex_network::{Cubature, Dense, Eigensystem, Overlaps};

use super::problem::SaadSolla;

pub(super) struct Joint {
    pub(super) rule: Cubature,
    /// z.
    pub(super) indices: Dense,
    /// The normals behind v.
    pub(super) normals: Dense,
    pub(super) labels: Vec<f64>,
}

impl Joint {
    /// The axes of `rule` are the indices, the neurons, and the noise if it has one more.
    pub(super) fn new(problem: &SaadSolla, width: usize, rule: Cubature) -> Self {
        let count = problem.teacher.indices();
        let mut labels = problem.teacher.labels_at(&rule.nodes);
        if rule.nodes.rows() > count + width {
            let noisy = labels.iter_mut().zip(rule.nodes.row(count + width));
            noisy.for_each(|(label, normal)| *label += problem.noise * normal);
        }

        let rows =
            |first: usize, count| Dense::from_fn(count, labels.len(), |row, node| rule.nodes[(first + row, node)]);
        Self {
            indices: rows(0, count),
            normals: rows(count, width),
            rule,
            labels,
        }
    }

    /// √S and h. That symmetric root exists, and is continuous, where S is singular.
    pub(super) fn fields(&self, state: &Overlaps) -> (Dense, Dense) {
        let (m, s) = state.parts();
        let root = Eigensystem::of(s).map(|value| value.max(0.0).sqrt());

        let mut fields = root.times(&self.normals);
        fields.add_product(1.0, m, &self.indices);
        (root, fields)
    }

    /// ½·E(f − y)².
    pub(super) fn risk(&self, problem: &SaadSolla, state: &Overlaps) -> f64 {
        let (activations, _) = problem.activations(&self.fields(state).1);
        let misses = activations.weighted_sum(state.readout()).into_iter().zip(&self.labels);
        let squares: Vec<f64> = misses.map(|(prediction, label)| (prediction - label).powi(2)).collect();
        0.5 * self.rule.mean(&squares)
    }
}
