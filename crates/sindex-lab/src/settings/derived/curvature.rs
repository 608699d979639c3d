//! How curved the loss is on the way from the start to a fit.
//!
//! The Hessian is (1/n)·Σ hᵢxᵢxᵢᵀ, where hᵢ is the second derivative of row i's loss in its field. For a field of size
//! r·u, with u standard normal, its largest eigenvalue is at most about
//!
//! ```text
//! max(E h, E h·u²) + 2·√(E h²·d/n) + max hᵢ·‖xᵢ‖²/n,
//! ```
//!
//! which for a constant h is the edge of the Marchenko–Pastur law. This is taken at the start and half way, where the
//! field knows nothing of the label, and at a fit, where the prediction is the label.

use sindex_losses::Geometry;
use sindex_model::Stream;

use super::normal::Normal;
use super::task::{SAMPLES, Task};

/// The edges of the groups of sorted labels, each of which its median stands for. They crowd towards the tails.
const LABEL_GROUPS: [f64; 11] = [0.0, 0.002, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 0.998, 1.0];
/// A kind of row that n rows hold fewer of than this, on average, is taken not to occur.
const RAREST: f64 = 0.01;

/// What bounds a step, for entries of X of size 1.
#[derive(Debug, Clone, Copy)]
pub(super) struct Curvature {
    /// Of the whole loss, along its steepest direction.
    pub(super) largest: f64,
    /// Along an average direction, at a fit.
    pub(super) typical: f64,
    /// Of one row, for each of its entries, where rows count by their curvature: E h²/E h.
    pub(super) of_row: f64,
    /// The root mean square of a row's slope half way, over the size of a field.
    pub(super) of_slope: f64,
}

/// Sums over the kinds of row at one θ.
#[derive(Default)]
struct Moments {
    mean: f64,
    mean_sq: f64,
    along_theta: f64,
    /// The largest h·‖x‖².
    largest_row: f64,
    slope_sq: f64,
    /// The product of the gradient with θ.
    radial: f64,
}

/// A label, and the share of rows that have it.
type Label = (f64, f64);

impl Task<'_> {
    /// On `n` rows, from a start of this `radius`.
    pub(super) fn curvature(&self, n: usize, radius: f64) -> Curvature {
        let (size, labels) = (self.field_size(), self.typical_labels());
        let is_on_sphere = self.geometry == Geometry::Sphere;
        let start = self.moments(n, radius * self.entry_size(), Some(&labels));
        let half_way = self.moments(n, if is_on_sphere { size } else { size / 2.0 }, Some(&labels));
        let fit = self.moments(n, size, None);

        let (anisotropy, rows) = (self.anisotropy(), n as f64);
        let top_eigenvalue = |at: &Moments| {
            let of_sphere = if is_on_sphere {
                at.radial.abs() / (size * size)
            } else {
                0.0
            };
            let of_bulk = 2.0 * (anisotropy * at.mean_sq * self.d as f64 / rows).sqrt();
            anisotropy * at.mean.max(at.along_theta) + of_bulk + at.largest_row / rows + of_sphere
        };
        let most = |of: &dyn Fn(&Moments) -> f64| [&start, &half_way, &fit].map(of).into_iter().fold(0.0, f64::max);
        Curvature {
            largest: most(&top_eigenvalue),
            typical: if is_on_sphere {
                fit.mean.max(fit.radial.abs() / (size * size))
            } else {
                fit.mean
            },
            of_row: most(&|at| at.mean_sq / at.mean),
            of_slope: half_way.slope_sq.sqrt() / size,
        }
    }

    fn typical_labels(&self) -> Vec<Label> {
        let (noise, mut stream) = (self.label_noise(), Stream::new("noise of defaults", &[]));
        let spaced = self
            .labels()
            .iter()
            .step_by(self.labels().len().div_ceil(SAMPLES).max(1));
        let mut labels: Vec<f64> = spaced.map(|label| label + noise * stream.normal()).collect();
        labels.sort_by(f64::total_cmp);

        let group = |edges: &[f64]| {
            let median = labels.get((labels.len() as f64 * (edges[0] + edges[1]) / 2.0) as usize)?;
            Some((*median, edges[1] - edges[0]))
        };
        LABEL_GROUPS.windows(2).filter_map(group).collect()
    }

    /// For fields of this `size`, and `labels` that are independent of them or else equal to the predictions.
    fn moments(&self, n: usize, size: f64, labels: Option<&[Label]>) -> Moments {
        let normal = Normal::get();
        let links = normal.through(self.student, size);

        // A network's prediction is taken to vary as one neuron's does, with the mean and the variance of a sum.
        let (gain, mean_value) = (self.gain(), normal.mean(links.iter().map(|&[value, ..]| value)));
        let offset = mean_value * (self.readout.iter().sum::<f64>() - gain);
        let predictions: Vec<f64> = links.iter().map(|[value, ..]| offset + gain * value).collect();
        let largest_weight = self
            .readout
            .iter()
            .fold(0.0, |most: f64, weight| most.max(weight.abs()));

        let mut moments = Moments::default();
        let mut add = |labels: &[f64], share: f64| {
            let losses = self.loss.rows.at_each(&predictions, labels);
            for (row, (&[_, slope, second_derivative], &[_, pull, stiffness])) in links.iter().zip(&losses).enumerate()
            {
                let (u, weight) = (normal.points[row], share * normal.weights[row]);
                let h = (stiffness * (gain * slope).powi(2) + pull * largest_weight * second_derivative).abs();
                let row_slope = pull * gain * slope;
                if normal.weights[row] * n as f64 >= RAREST && h.is_finite() && row_slope.is_finite() {
                    moments.mean += weight * h;
                    moments.mean_sq += weight * h * h;
                    moments.along_theta += weight * h * u * u;
                    moments.slope_sq += weight * row_slope * row_slope;
                    moments.radial += weight * row_slope * size * u;
                    if weight * n as f64 >= RAREST {
                        moments.largest_row = moments.largest_row.max(h * (self.d as f64 + u * u));
                    }
                }
            }
        };
        match labels {
            Some(labels) => labels
                .iter()
                .for_each(|&(label, share)| add(&vec![label; links.len()], share)),
            None => add(&predictions, 1.0),
        }
        moments
    }
}
