//! Moments of several indices given the label, as sums over Sobol points whose labels lie in one bin.

use sindex_network::{Cubature, Dense, Teacher};

/// The quantiles of y that part the bins.
const EDGES: usize = 512;
/// The Sobol sequences behind each estimate.
const SEQUENCES_PER_ESTIMATE: u32 = 6;

#[derive(Clone, Copy)]
pub(crate) struct Labelled<'a> {
    pub(crate) teacher: &'a Teacher,
    pub(crate) noise: f64,
}

/// Weighted sums over the points whose label lies in one bin.
#[derive(Clone)]
pub(crate) struct Bin {
    pub(crate) mass: f64,
    /// Of z.
    pub(crate) first: Vec<f64>,
    /// Of z·zᵀ − I.
    pub(crate) second: Dense,
}

impl Labelled<'_> {
    /// The points of one sequence, with their labels. The noise is one more coordinate.
    fn points(self, seed: u32) -> (Cubature, Vec<f64>) {
        let (indices, has_noise) = (self.teacher.indices(), self.noise > 0.0);
        let rule = Cubature::sobol(indices + usize::from(has_noise), Cubature::MOST_POINTS, seed);

        let mut labels = self.teacher.labels_at(&rule.nodes);
        if has_noise {
            let normals = rule.nodes.row(indices);
            labels
                .iter_mut()
                .zip(normals)
                .for_each(|(label, normal)| *label += self.noise * normal);
        }
        (rule, labels)
    }

    pub(crate) fn edges(self) -> Vec<f64> {
        let (_, mut labels) = self.points(u32::MAX);
        labels.sort_by(f64::total_cmp);

        let spacing = labels.len() / EDGES;
        let mut edges: Vec<f64> = labels.into_iter().skip(spacing / 2).step_by(spacing).collect();
        edges.dedup();
        edges
    }

    /// There is a bin between each two edges, and one on each edge, where the labels may have an atom.
    pub(crate) fn bins(self, edges: &[f64], estimate: u32) -> Vec<Bin> {
        let indices = self.teacher.indices();
        let empty = Bin {
            mass: 0.0,
            first: vec![0.0; indices],
            second: Dense::zeros(indices, indices),
        };
        let mut bins = vec![empty; 2 * edges.len() + 1];

        for sequence in 0..SEQUENCES_PER_ESTIMATE {
            let (rule, labels) = self.points(estimate * SEQUENCES_PER_ESTIMATE + sequence);
            let points = rule.nodes.transposed();
            for (node, (&label, &weight)) in labels.iter().zip(&rule.weights).enumerate() {
                bins[bin_of(edges, label)]
                    .add(&points.row(node)[..indices], weight / f64::from(SEQUENCES_PER_ESTIMATE));
            }
        }
        bins
    }
}

/// The place of a label's bin.
pub(crate) fn bin_of(edges: &[f64], label: f64) -> usize {
    let below = edges.partition_point(|&edge| edge < label);
    2 * below + usize::from(edges.get(below) == Some(&label))
}

impl Bin {
    fn add(&mut self, z: &[f64], weight: f64) {
        self.mass += weight;
        for (row, &along) in z.iter().enumerate() {
            self.first[row] += weight * along;
            for (sum, other) in self.second.row_mut(row).iter_mut().zip(z) {
                *sum += weight * along * other;
            }
            self.second[(row, row)] -= weight;
        }
    }
}
