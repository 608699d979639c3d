//! W in a frame that turns with the samples.
//!
//! W = [M | L | F]. The first k axes are the teacher's, and the next K span the rest of W, so that L is a lower
//! triangle with L·Lᵀ = S. A fresh sample has k + K normal coordinates on them, and a χ² for its squared length beyond.
//! The frame is turned until all of the sample outside the teacher's span lies along one more axis, whose column joins
//! F. A step changes only M and F. After it, more turns empty F into L. Each turn is exact, also where S is singular.

use sindex_model::Stream;
use sindex_network::Dense;

use super::samples::FreshSamples;
use crate::rules::Pace;

/// The square of a shorter length may have underflowed.
const LEAST_PLAIN_LENGTH: f64 = 1e-140;

/// Compiles `$body` apart for each small width, whose loops would otherwise cost more than their arithmetic.
macro_rules! unrolled {
    ($value:expr, |$width:ident| $body:expr) => {
        unrolled!($value, $width, $body, 1 2 3 4)
    };
    ($value:expr, $width:ident, $body:expr, $($small:literal)*) => {
        match $value {
            $($small => {
                let $width = $small;
                $body
            })*
            $width => $body,
        }
    };
}

pub(super) struct Coordinates {
    indices: usize,
    width: usize,
    /// The columns of M, L and F, one after another.
    columns: Vec<f64>,
    /// The dimensions outside M and L.
    spare_dimensions: f64,
    /// For each sample of the batch: its k indices, and its coordinates on the axes of F up to its own.
    samples: Vec<f64>,
    count: usize,
    /// A factor for each neuron.
    factors: Vec<f64>,
}

impl Coordinates {
    /// Independent neurons, as in [`FreshSamples`], of length `radius`.
    pub(super) fn start(samples: &FreshSamples, width: usize, radius: f64, stream: &mut Stream) -> Self {
        let indices = samples.indices();
        let mut rows = Dense::zeros(width, indices + width);

        for neuron in 0..width {
            // Bartlett's decomposition: normals on the axes so far, and the length that is left on a new one.
            let row = rows.row_mut(neuron);
            stream.fill_normal(&mut row[..indices + neuron]);
            row[indices + neuron] = stream.chi_squared((samples.d - indices - neuron) as f64).sqrt();

            let mut length = 1.0;
            if let Some(cosine) = samples.overlap {
                row[..indices].fill(0.0);
                length = (1.0 - cosine * cosine).sqrt();
            }
            sindex_model::vector::normalize(row);
            sindex_model::vector::scale(radius * length, row);
            if let Some(cosine) = samples.overlap {
                row[neuron % indices] = radius * cosine;
            }
        }

        Self {
            indices,
            width,
            columns: rows.transposed().entries().to_vec(),
            spare_dimensions: (samples.d - indices - width) as f64,
            samples: Vec::new(),
            count: 0,
            factors: vec![0.0; width],
        }
    }

    /// [M | L], between two batches.
    pub(super) fn weights(&self) -> Dense {
        Dense::from_slice(self.indices + self.width, self.width, &self.columns).transposed()
    }

    /// Whether a single neuron's overlap² is at `target` to rounding, or cannot be told from the squares.
    pub(super) fn may_have_reached(&self, target: f64) -> bool {
        let (along_sq, across_sq) = (self.columns[0].powi(2), self.columns[1].powi(2));
        let length_sq = along_sq + across_sq;
        !length_sq.is_normal() || along_sq >= (target - f64::EPSILON.sqrt()) * length_sq
    }

    /// Adds a fresh sample with these indices to the batch.
    #[inline(always)]
    pub(super) fn admit(&mut self, indices: &[f64], stream: &mut Stream) {
        unrolled!(self.width, |width| self.admit_at(width, indices, stream));
    }

    #[inline(always)]
    fn admit_at(&mut self, width: usize, indices: &[f64], stream: &mut Stream) {
        let earlier = self.count;
        self.samples.extend_from_slice(indices);
        self.samples.extend((0..earlier).map(|_| stream.normal()));
        self.count += 1;

        let held = self.columns.len();
        self.columns.resize(held + width, 0.0);
        let (held, own) = self.columns.split_at_mut(held);
        let triangle = &mut held[self.indices * width..][..width * width];

        // From the last axis to the first, which keeps L a triangle.
        let mut length_sq = stream.chi_squared(self.spare_dimensions - earlier as f64);
        let mut length = length_sq.sqrt();
        for axis in (0..width).rev() {
            let normal = stream.normal();
            length_sq += normal * normal;
            let longer = length_sq.sqrt();

            let column = &mut triangle[axis * width..][axis..width];
            turn(&mut own[axis..], column, length / longer, normal / longer);
            length = longer;
        }
        self.samples.push(length);
    }

    /// Shows `visit` each coordinate of each sample, after the sample's place and the column of that axis.
    #[inline(always)]
    fn for_each_coordinate(&mut self, width: usize, mut visit: impl FnMut(usize, &mut [f64], f64)) {
        let indices = self.indices;
        let mut coordinates = self.samples.iter();
        for sample in 0..self.count {
            for axes in [0..indices, indices + width..indices + width + sample + 1] {
                for (axis, &coordinate) in axes.zip(&mut coordinates) {
                    visit(sample, &mut self.columns[axis * width..][..width], coordinate);
                }
            }
        }
    }

    /// ⟨wⱼ, x⟩ of the batch, neuron by neuron.
    #[inline(always)]
    pub(super) fn write_fields(&mut self, fields: &mut Vec<f64>) {
        let count = self.count;
        fields.clear();
        fields.resize(self.width * count, 0.0);
        unrolled!(self.width, |width| {
            self.for_each_coordinate(width, |sample, column, coordinate| {
                for (neuron, entry) in column.iter().enumerate() {
                    fields[neuron * count + sample] += coordinate * entry;
                }
            })
        });
    }

    /// A step on the mean loss of the batch, whose derivatives in the fields are `weights`.
    #[inline(always)]
    pub(super) fn advance(&mut self, pace: Pace, weights: &[f64]) {
        if pace.kept != 1.0 {
            self.factors.fill(pace.kept);
            self.scale_neurons();
        }
        self.descend(pace.eta, weights);
    }

    /// The same on the unit spheres, from where the batch has these `fields`.
    #[inline(always)]
    pub(super) fn advance_on_spheres(&mut self, pace: Pace, weights: &[f64], fields: &[f64]) {
        let neurons = weights.chunks(self.count).zip(fields.chunks(self.count));
        for (factor, (weights, fields)) in self.factors.iter_mut().zip(neurons) {
            let radial: f64 = weights.iter().zip(fields).map(|(weight, field)| weight * field).sum();
            *factor = pace.kept + pace.eta * radial / self.count as f64;
        }
        self.scale_neurons();
        self.descend(pace.eta, weights);

        self.factors.fill(0.0);
        for column in self.columns.chunks(self.width) {
            self.factors
                .iter_mut()
                .zip(column)
                .for_each(|(sum, entry)| *sum += entry * entry);
        }
        for factor in &mut self.factors {
            // An overflow is kept, where it shows as divergence.
            *factor = if factor.is_finite() {
                factor.sqrt().recip()
            } else {
                f64::NAN
            };
        }
        self.scale_neurons();
    }

    #[inline(always)]
    fn descend(&mut self, eta: f64, weights: &[f64]) {
        let (count, share) = (self.count, eta / self.count as f64);
        unrolled!(self.width, |width| {
            self.for_each_coordinate(width, |sample, column, coordinate| {
                for (neuron, entry) in column.iter_mut().enumerate() {
                    *entry -= share * coordinate * weights[neuron * count + sample];
                }
            })
        });
    }

    #[inline(always)]
    fn scale_neurons(&mut self) {
        for column in self.columns.chunks_mut(self.width) {
            column
                .iter_mut()
                .zip(&self.factors)
                .for_each(|(entry, factor)| *entry *= factor);
        }
    }

    /// Forgets the batch, and empties F into L.
    #[inline(always)]
    pub(super) fn close_batch(&mut self) {
        unrolled!(self.width, |width| self.close_batch_at(width));
    }

    #[inline(always)]
    fn close_batch_at(&mut self, width: usize) {
        let kept = (self.indices + width) * width;
        let (held, fresh) = self.columns.split_at_mut(kept);
        let triangle = &mut held[self.indices * width..];

        for fresh in fresh.chunks_mut(width) {
            for axis in 0..width {
                let column = &mut triangle[axis * width..][axis..width];
                let length = hypotenuse(column[0], fresh[axis]);
                if length != 0.0 {
                    let (cos, sin) = (column[0] / length, fresh[axis] / length);
                    turn(column, &mut fresh[axis..], cos, sin);
                }
            }
        }

        self.columns.truncate(kept);
        self.samples.clear();
        self.count = 0;
    }
}

/// Turns the plane of two axes, so that the first points along (cos, sin).
#[inline(always)]
fn turn(first: &mut [f64], second: &mut [f64], cos: f64, sin: f64) {
    for (a, b) in first.iter_mut().zip(second) {
        (*a, *b) = (cos * *a + sin * *b, cos * *b - sin * *a);
    }
}

/// [`f64::hypot`], which is too slow for every call.
#[inline(always)]
fn hypotenuse(a: f64, b: f64) -> f64 {
    let plain = (a * a + b * b).sqrt();
    if plain > LEAST_PLAIN_LENGTH && plain.is_finite() {
        plain
    } else {
        a.hypot(b)
    }
}
