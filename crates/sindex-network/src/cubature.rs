//! Rules for averages over a standard normal vector.

use std::ops::Range;

use distrs::Normal;
use sobol_burley::{NUM_DIMENSION_SETS_4D, sample_4d};

use crate::dense::{Dense, dot};
use crate::symmetric::Eigensystem;

/// A node of a product rule with less weight is left out.
const LEAST_WEIGHT: f64 = 1e-14;
/// Sobol points have the variance 1 + this/dimension, and weights that make up for it. That samples the tails, where a
/// polynomial has its mass, and costs less than half of the points.
const WIDENING: f64 = 4.0;
/// Half of the spacing of Sobol's numbers, which keeps them off 0.
const HALF_SPACING: f64 = f32::EPSILON as f64 / 2.0;
/// The axes that `sample_4d` gives together.
const AXES_AT_ONCE: usize = 4;

/// Nodes, and weights that sum to 1.
#[derive(Debug, Clone)]
pub struct Cubature {
    /// A row for each coordinate, and a column for each node.
    pub nodes: Dense,
    /// One for each node.
    pub weights: Vec<f64>,
}

impl Cubature {
    /// The most points of one Sobol sequence.
    pub const MOST_POINTS: usize = 1 << 16;

    /// Gauss–Hermite with `order` nodes along each axis, for smooth functions. It treats all axes alike.
    pub fn product(dimension: usize, order: usize) -> Self {
        // Golub and Welsch: the nodes are the eigenvalues of the polynomials' recurrence.
        let recurrence = |row: usize, column: usize| match row.abs_diff(column) {
            1 => (row.max(column) as f64).sqrt(),
            _ => 0.0,
        };
        let line = Eigensystem::of(&Dense::from_fn(order, order, recurrence));

        let place = |node: usize, axis: usize| node / order.pow(axis as u32) % order;
        let weight = |node: usize| -> f64 {
            let along = |axis| line.vectors[(place(node, axis), 0)].powi(2);
            (0..dimension).map(along).product()
        };
        let all = 0..order.pow(dimension as u32);
        let kept: Vec<usize> = all.filter(|&node| weight(node) > LEAST_WEIGHT).collect();

        Self {
            nodes: Dense::from_fn(dimension, kept.len(), |axis, node| line.values[place(kept[node], axis)]),
            weights: kept.into_iter().map(weight).collect(),
        }
    }

    /// Scrambled Sobol points, best a power of 2 of them. Each `seed` gives an independent rule.
    pub fn sobol(dimension: usize, points: usize, seed: u32) -> Self {
        let points = points.min(Self::MOST_POINTS);
        let variance = 1.0 + WIDENING / dimension.max(1) as f64;

        let mut nodes = Dense::zeros(dimension, points);
        for first in (0..dimension).step_by(AXES_AT_ONCE) {
            // Axes past the last of a sequence take another scramble.
            let set = (first / AXES_AT_ONCE) as u32;
            let (round, set) = (set / NUM_DIMENSION_SETS_4D, set % NUM_DIMENSION_SETS_4D);
            for node in 0..points {
                let uniforms = sample_4d(node as u32, set, seed.wrapping_sub(round));
                for (axis, uniform) in (first..dimension).zip(uniforms) {
                    nodes[(axis, node)] = -Normal::ppf(f64::from(uniform) + HALF_SPACING, 0.0, variance.sqrt());
                }
            }
        }

        let mut lengths_sq = vec![0.0; points];
        for axis in 0..dimension {
            let entries = lengths_sq.iter_mut().zip(nodes.row(axis));
            entries.for_each(|(length_sq, entry)| *length_sq += entry * entry);
        }
        let weight = |length_sq: f64| (-0.5 * (1.0 - variance.recip()) * length_sq).exp();
        let mut weights: Vec<f64> = lengths_sq.into_iter().map(weight).collect();
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        Self { nodes, weights }
    }

    /// The same with each node reflected along these `axes` too, so that a function that is odd in them averages to 0.
    pub fn reflected(&self, axes: Range<usize>) -> Self {
        self.with_images(2, |image, axis, node| {
            let sign = if image == 1 && axes.contains(&axis) { -1.0 } else { 1.0 };
            sign * self.nodes[(axis, node)]
        })
    }

    /// The same with every cyclic shift of each node among these `axes`, so that none of them is special.
    pub fn turned(&self, axes: Range<usize>) -> Self {
        self.with_images(axes.len(), |shift, axis, node| {
            let shifted = || axes.start + (axis - axes.start + shift) % axes.len();
            self.nodes[(if axes.contains(&axis) { shifted() } else { axis }, node)]
        })
    }

    /// `count` images of each node share its weight. `coordinate` is of an image's number, an axis and a node.
    fn with_images(&self, count: usize, coordinate: impl Fn(usize, usize, usize) -> f64) -> Self {
        let nodes = self.weights.len();
        let entry = |axis, column: usize| coordinate(column / nodes, axis, column % nodes);
        let shares: Vec<f64> = self.weights.iter().map(|weight| weight / count as f64).collect();
        Self {
            nodes: Dense::from_fn(self.nodes.rows(), count * nodes, entry),
            weights: shares.repeat(count),
        }
    }

    /// The average of a function with these `values` at the nodes.
    pub fn mean(&self, values: &[f64]) -> f64 {
        dot(&self.weights, values)
    }
}
