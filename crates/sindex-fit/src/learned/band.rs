//! The learned link on a grid, with a pointwise 95% band.
//!
//! At one z the spline is aᵀBᵀWy, for a = (BᵀWB + λDᵀD)⁻¹b(z). Its variance is that of the noise, row by row, plus
//! φλ‖Da‖² for the bias of smoothing. θ is taken as it was fitted.

use serde::Serialize;
use sindex_links::Link;
use sindex_model::vector::dot;

use crate::common::chance::NORMAL_QUANTILE;
use crate::learned::errors::Uncertainty;
use crate::learned::search::Learned;
use crate::learned::smoother::{Banded, roughness};
use crate::learned::white::White;
use crate::observation::spline::Spline;

const POINTS: u32 = 101;

/// A learned link across the range of the data. Each field has an entry for each point.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LinkCurve {
    /// ⟨x, θ⟩, evenly spaced.
    pub z: Vec<f64>,
    /// The mean label there.
    pub value: Vec<f64>,
    /// The lower end of its 95% interval, with θ as it was fitted. Under a penalty there is none, and this is empty.
    pub low: Vec<f64>,
    /// The upper end.
    pub high: Vec<f64>,
}

impl LinkCurve {
    pub(crate) fn without_band(spline: &Spline, (low, high): (f64, f64)) -> Self {
        let at = |point: u32| low + (high - low) * f64::from(point) / f64::from(POINTS - 1);
        let z: Vec<f64> = (0..POINTS).map(at).collect();
        Self {
            value: z.iter().map(|&z| spline.at(z)[0]).collect(),
            z,
            ..Self::default()
        }
    }

    pub(crate) fn drop_band(&mut self) {
        (self.low, self.high) = (Vec::new(), Vec::new());
    }

    pub(crate) fn new(white: &White, learned: &Learned, uncertainty: &Uncertainty) -> Self {
        let (index, working) = (&learned.index, &learned.working);
        let (smooth, knots) = (&index.smooth, index.smooth.knots);
        let axis = white.axis(&index.direction);

        let mut meat = Banded::new(knots.size);
        for (&z, &variance) in index.z.iter().zip(&uncertainty.of_rows) {
            meat.add(knots.values(z), variance);
        }
        let meat = meat.symmetric();

        let (least, greatest) = learned.bounds.unwrap_or((f64::MIN, f64::MAX));
        let mut curve = Self::default();
        for point in 0..POINTS {
            let z = knots.low + (knots.high - knots.low) * f64::from(point) / f64::from(POINTS - 1);
            let reading = smooth.whitening.backward(&smooth.whitened_basis(z));
            let of_bias = uncertainty.pooled * smooth.penalty * roughness(&reading);
            let half_width = NORMAL_QUANTILE * (dot(&reading, &meat.times(&reading)) + of_bias).sqrt();

            let mean = |shift: f64| {
                working
                    .outer
                    .at(working.eta(smooth.value(z) + shift).max(least).min(greatest))[0]
            };
            curve.z.push(axis.given_z(z));
            curve.value.push(mean(0.0));
            curve.low.push(mean(-half_width));
            curve.high.push(mean(half_width));
        }
        curve
    }
}
