//! A standard normal, as weighted points.

use std::sync::LazyLock;

use sindex_links::{Link, weighted_normal_density};
use sindex_model::vector::dot;

const SPACING: f64 = 0.1;
const POINTS_A_SIDE: i32 = 70;

/// Evenly spaced points that lie symmetrically about 0, and off it.
pub(in crate::settings) struct Normal {
    pub(super) points: Vec<f64>,
    pub(super) weights: Vec<f64>,
}

impl Normal {
    pub(in crate::settings) fn get() -> &'static Self {
        static NORMAL: LazyLock<Normal> = LazyLock::new(|| {
            let places = -POINTS_A_SIDE..POINTS_A_SIDE;
            let points: Vec<f64> = places.map(|place| SPACING * (f64::from(place) + 0.5)).collect();
            let weight = |u: &f64| weighted_normal_density(SPACING, *u);
            let weights = points.iter().map(weight).collect();
            Normal { points, weights }
        });
        &NORMAL
    }

    /// σ, σ′ and σ″ at `size` times each point.
    pub(super) fn through(&self, link: &dyn Link, size: f64) -> Vec<[f64; 3]> {
        link.at_each(&Vec::from_iter(self.points.iter().map(|u| size * u)))
    }

    /// σ alone.
    pub(in crate::settings) fn values(&self, link: &dyn Link, size: f64) -> Vec<f64> {
        self.through(link, size).iter().map(|&[value, ..]| value).collect()
    }

    pub(in crate::settings) fn mean(&self, values: impl IntoIterator<Item = f64>) -> f64 {
        dot(&self.weights, &Vec::from_iter(values))
    }

    pub(in crate::settings) fn covariance(&self, a: &[f64], b: &[f64]) -> f64 {
        let [mean_a, mean_b] = [a, b].map(|values| dot(&self.weights, values));
        self.mean(a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b)))
    }
}
