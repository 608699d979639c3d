//! What is to be learned, and the sizes of its inputs, labels and fields.

use std::cell::OnceCell;

use sindex_links::Link;
use sindex_losses::Geometry;
use sindex_model::vector::{norm, normalize};
use sindex_model::{Inputs, Matrix, Stream};
use sindex_network::Teacher;

use super::normal::Normal;
use crate::settings::choices::Loss;
use crate::settings::laws::Laws;
use crate::settings::losses::FoundLoss;
use sindex_data::Dataset;

/// The samples that stand for all of a problem's.
pub(super) const SAMPLES: usize = 2048;
/// Enough to find the largest variance to within the margin of a step.
const POWER_ITERATIONS: usize = 12;
/// The rows of a sample are isotropic if their largest variance is within this factor of what chance gives.
const ISOTROPIC: f64 = 1.5;
/// The ratio of successive sizes that are tried for a field, and how many are: from 1e-19 to 1e19.
const SIZE_RATIO: f64 = 1.189_207_115_002_721;
const MOST_SIZES: usize = 256;
/// A bounded link has all the spread that it will get once a larger field adds less than this share.
const LEAST_GROWTH: f64 = 0.02;

/// A problem and its student.
pub(in crate::settings) struct Task<'a> {
    pub(in crate::settings) teacher: &'a Teacher,
    pub(in crate::settings) student: &'a dyn Link,
    pub(in crate::settings) loss: &'a FoundLoss,
    pub(in crate::settings) data: Option<&'a Dataset>,
    pub(in crate::settings) inputs_file: Option<&'a Dataset>,
    pub(in crate::settings) laws: Laws,
    pub(in crate::settings) noise: f64,
    pub(in crate::settings) geometry: Geometry,
    pub(in crate::settings) d: usize,
    /// Whether d only stands in for ∞.
    pub(in crate::settings) is_limit: bool,
    pub(in crate::settings) indices: usize,
    /// The output weights.
    pub(in crate::settings) readout: Vec<f64>,
    pub(in crate::settings) is_network: bool,
    pub(in crate::settings) known: Known,
}

/// What has been worked out of a task.
#[derive(Default)]
pub(in crate::settings) struct Known {
    samples: OnceCell<Samples>,
    entry_size: OnceCell<f64>,
    anisotropy: OnceCell<f64>,
    field_size: OnceCell<f64>,
}

/// Draws of the teacher's indices, one index after another, and their labels without noise.
pub(super) struct Samples {
    pub(super) indices: Vec<f64>,
    pub(super) labels: Vec<f64>,
}

impl Task<'_> {
    /// Only then is the risk known.
    pub(in crate::settings) fn has_gaussian_rows(&self) -> bool {
        !self.has_fixed_rows() && self.laws.inputs == Inputs::Gaussian
    }

    /// Whether they are a user's, so that no more can be drawn.
    pub(in crate::settings) fn has_fixed_rows(&self) -> bool {
        self.data.or(self.inputs_file).is_some()
    }

    pub(super) fn student_values(&self, fields: &[f64]) -> Vec<f64> {
        self.student.at_each(fields).iter().map(|&[value, ..]| value).collect()
    }

    pub(super) fn samples(&self) -> &Samples {
        self.known.samples.get_or_init(|| {
            let mut indices = vec![0.0; self.teacher.indices() * SAMPLES];
            Stream::new("defaults", &[]).fill_normal(&mut indices);
            let labels = self.teacher.labels(&indices);
            Samples { indices, labels }
        })
    }

    /// Those of foreign data, or else of some samples without noise.
    pub(super) fn labels(&self) -> &[f64] {
        self.foreign_data()
            .map_or_else(|| &self.samples().labels[..], Dataset::labels)
    }

    /// The least and the largest label, before any noise is added.
    pub(in crate::settings) fn label_range(&self) -> (f64, f64) {
        let widened = |(least, most): (f64, f64), &label: &f64| (least.min(label), most.max(label));
        self.labels().iter().fold((f64::INFINITY, f64::NEG_INFINITY), widened)
    }

    /// The data, unless it is a sample of this very problem, which gets the defaults of the run that it was drawn from.
    pub(super) fn foreign_data(&self) -> Option<&Dataset> {
        self.data.filter(|data| {
            let edge_of_bulk = (1.0 + (self.d as f64 / data.x().n() as f64).sqrt()).powi(2);
            data.link() != Some(&self.teacher.name()) || self.anisotropy_of(data) > ISOTROPIC * edge_of_bulk
        })
    }

    /// The noise that [`Task::labels`] lack.
    pub(super) fn label_noise(&self) -> f64 {
        let sample = self.data.filter(|_| self.foreign_data().is_none());
        sample
            .and_then(Dataset::provenance)
            .map_or(self.noise, |drawn| drawn.noise)
    }

    /// The root mean square of X's entries.
    pub(super) fn entry_size(&self) -> f64 {
        self.foreign_data().map_or(1.0, |data| self.entry_size_of(data))
    }

    /// The largest variance of x along any direction, over that of an average direction.
    pub(super) fn anisotropy(&self) -> f64 {
        if let Some(file) = self.inputs_file {
            return *self
                .known
                .anisotropy
                .get_or_init(|| largest_variance_among_some(file.x()));
        }
        match (self.foreign_data(), self.laws.covariance) {
            (Some(data), _) => self.anisotropy_of(data),
            (None, Some(covariance)) => covariance.variances(self.d).into_iter().fold(1.0, f64::max),
            (None, None) => 1.0,
        }
    }

    fn entry_size_of(&self, data: &Dataset) -> f64 {
        let measured = || {
            Some(entry_size(data.x()))
                .filter(|size| size.is_normal())
                .unwrap_or(1.0)
        };
        *self.known.entry_size.get_or_init(measured)
    }

    fn anisotropy_of(&self, data: &Dataset) -> f64 {
        let measured = || {
            (largest_deviation(data.x()) / self.entry_size_of(data))
                .powi(2)
                .max(1.0)
        };
        *self.known.anisotropy.get_or_init(measured)
    }

    /// The length of the readout.
    pub(super) fn gain(&self) -> f64 {
        // A readout that starts at 0 is trained, and as a rule grows to about 1.
        Some(norm(&self.readout)).filter(|&gain| gain > 0.0).unwrap_or(1.0)
    }

    /// The standard deviation of a neuron's field ⟨x, θ⟩ once it has learned: the predictions then vary as the labels do.
    pub(super) fn field_size(&self) -> f64 {
        let has_teachers_link = || {
            self.teacher
                .link()
                .is_some_and(|link| link.name() == self.student.name())
        };
        if self.geometry == Geometry::Sphere || self.loss.kind == Loss::Correlation {
            return self.entry_size();
        }
        if self.foreign_data().is_none() && !self.is_network && has_teachers_link() {
            return 1.0;
        }
        *self
            .known
            .field_size
            .get_or_init(|| self.field_size_for(deviation(self.labels()) / self.gain()))
    }

    /// The length of a neuron that has learned.
    pub(super) fn length(&self) -> f64 {
        self.field_size() / self.entry_size()
    }

    fn field_size_for(&self, wanted_spread: f64) -> f64 {
        let normal = Normal::get();
        let spread = |size: f64| {
            let values = normal.values(self.student, size);
            normal.covariance(&values, &values).sqrt()
        };

        let (mut size, mut present) = (1.0, spread(1.0));
        let is_too_small = present < wanted_spread;
        let ratio = if is_too_small { SIZE_RATIO } else { SIZE_RATIO.recip() };
        for _ in 0..MOST_SIZES {
            let next = spread(size * ratio);
            let change = if is_too_small { next / present } else { present / next };
            let is_nearer = (next / wanted_spread).ln().abs() < (present / wanted_spread).ln().abs();
            if !(is_nearer && change > 1.0 + LEAST_GROWTH) {
                break;
            }
            (size, present) = (size * ratio, next);
        }
        size
    }
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub(super) fn centred(values: &[f64]) -> Vec<f64> {
    let mean = mean(values);
    values.iter().map(|value| value - mean).collect()
}

fn deviation(values: &[f64]) -> f64 {
    norm(&centred(values)) / (values.len() as f64).sqrt()
}

/// From evenly spaced rows.
fn entry_size(x: &Matrix) -> f64 {
    let mut row = vec![0.0; x.d()];
    let length = |index: usize| {
        x.read_row(index, &mut row);
        norm(&row)
    };
    let lengths: Vec<f64> = (0..x.n()).step_by(x.n().div_ceil(SAMPLES).max(1)).map(length).collect();
    norm(&lengths) / (lengths.len() as f64 * x.d() as f64).sqrt()
}

/// From evenly spaced rows, since a sweep asks for each of its cells.
fn largest_variance_among_some(x: &Matrix) -> f64 {
    let spacing = x.n().div_ceil(SAMPLES);
    let some = Matrix::from_fn(x.n() / spacing, x.d(), x.precision(), |index, row| {
        x.read_row(index * spacing, row)
    });
    some.map_or(1.0, |some| largest_deviation(&some).powi(2).max(1.0))
}

/// X's largest singular value over √n, by power iteration.
fn largest_deviation(x: &Matrix) -> f64 {
    let mut design = x.design();
    let (mut direction, mut fields) = (Stream::new("defaults", &[]).direction(x.d()), vec![0.0; x.n()]);
    let mut iterate = || {
        design.mul(&direction, &mut fields).ok()?;
        normalize(&mut fields);
        design.mul_t(&fields, &mut direction).ok()?;
        Some(normalize(&mut direction))
    };
    let largest = (0..POWER_ITERATIONS).filter_map(|_| iterate()).fold(0.0, f64::max);
    largest / (x.n() as f64).sqrt()
}
