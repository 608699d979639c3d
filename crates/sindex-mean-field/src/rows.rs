//! The rows that stand in for the law of the teacher's field z and its label.

use std::f64::consts::SQRT_2;
use std::sync::atomic::{AtomicU64, Ordering};

use sindex_losses::Objective;
use sindex_model::vector::dot;
use sindex_model::{ModelError, RowMap, Stream};

use crate::limit::MeanField;

/// The standard deviation with which z is drawn for the gain. Its estimator weighs rows by z² − 1 and by their labels,
/// so rows far out matter more than their number.
const WIDENING: f64 = 2.0;

/// Rows with z ≥ 0, drawn from a wider law than the true one and weighted back to it.
pub(crate) struct WeightedRows {
    pub(crate) fields: Vec<f64>,
    pub(crate) labels: Vec<f64>,
    /// The root of each row's weight. The weights have mean 1.
    pub(crate) scales: Vec<f64>,
}

impl WeightedRows {
    pub(crate) fn draw(limit: &MeanField, stream: &mut Stream) -> Result<Self, ModelError> {
        let sizes = stratified_sizes(limit.rows, stream)?;
        let fields: Vec<f64> = sizes.iter().map(|size| WIDENING * size).collect();
        let density_ratio = |(z, size): (&f64, &f64)| WIDENING * ((size * size - z * z) / 2.0).exp();
        let scales = fields.iter().zip(&sizes).map(density_ratio).map(f64::sqrt).collect();

        let mut labels = clean_labels(limit, &fields);
        labels.iter_mut().for_each(|y| *y += limit.noise * stream.normal());
        Ok(Self { fields, labels, scales })
    }
}

/// The weights of one gradient, for rows that are stored times their scales. It sums to their squared length.
pub(crate) struct Weighing<'a> {
    objective: Objective<'a>,
    rows: &'a WeightedRows,
    /// The bits of the largest size so far. Those of sizes are ordered as the sizes are.
    largest: AtomicU64,
}

impl<'a> Weighing<'a> {
    pub(crate) fn new(objective: Objective<'a>, rows: &'a WeightedRows) -> Self {
        Self {
            objective,
            rows,
            largest: AtomicU64::new(0),
        }
    }

    pub(crate) fn largest_square(&self) -> f64 {
        f64::from_bits(self.largest.load(Ordering::Relaxed)).powi(2)
    }
}

impl RowMap for Weighing<'_> {
    fn apply(&self, _vector: usize, first_row: usize, z: &mut [f64]) -> f64 {
        let scales = &self.rows.scales[first_row..];
        z.iter_mut().zip(scales).for_each(|(field, scale)| *field /= scale);
        self.objective.weigh(z, &self.rows.labels[first_row..]);
        z.iter_mut().zip(scales).for_each(|(weight, scale)| *weight *= scale);

        let largest = z.iter().map(|weight| weight.abs().to_bits()).max();
        self.largest.fetch_max(largest.unwrap_or(0), Ordering::Relaxed);
        dot(z, z)
    }
}

/// `count` standard normal numbers in random order, whose sizes have far less scatter than independent ones.
pub fn stratified_normals(count: usize, stream: &mut Stream) -> Result<Vec<f64>, ModelError> {
    let mut normals = stratified_sizes(count, stream)?;
    normals.iter_mut().step_by(2).for_each(|normal| *normal = -*normal);
    stream.shuffle(&mut normals);
    Ok(normals)
}

/// The size of a standard normal number, once from each of `count` equally likely intervals, largest first.
pub(crate) fn stratified_sizes(count: usize, stream: &mut Stream) -> Result<Vec<f64>, ModelError> {
    let mut sizes = Vec::new();
    let refused = ModelError::OutOfMemory {
        rows: count,
        columns: 1,
    };
    sizes.try_reserve_exact(count).map_err(|_| refused)?;

    sizes.extend((1..=count).map(|interval| {
        let tail = (interval as f64 - stream.uniform()) / count as f64;
        SQRT_2 * puruspe::inverfc(tail)
    }));
    Ok(sizes)
}

fn clean_labels(limit: &MeanField, fields: &[f64]) -> Vec<f64> {
    let mut labels = vec![0.0; fields.len()];
    limit.link.block(fields, &mut labels, &mut vec![0.0; fields.len()]);
    labels
}
