//! How predictions move with the unknowns.
//!
//! Limits are found for an inner value, and passed through what is outside it, so that a probability stays below 1. That
//! value is a spline's own, or z + c under a monotone link without an offset, and otherwise the label.

use sindex_model::Matrix;

use crate::observation::shape::Shape;
use crate::observation::spline::Spline;
use crate::predictor::Predictor;
use crate::vector::minus;

/// Under a known link the unknowns besides θ are the intercept and the offset.
const KNOWN_LINK_UNKNOWNS: usize = 2;

enum Inner<'a> {
    Spline(&'a Spline),
    Index,
    Label,
}

pub(super) struct Tangents<'a> {
    predictor: &'a Predictor,
    inner: Inner<'a>,
    /// z + c for each row, and the link's slope there.
    z: Vec<f64>,
    slopes: Vec<f64>,
}

impl<'a> Tangents<'a> {
    pub(super) fn new(predictor: &'a Predictor, z: &[f64]) -> Self {
        let z = minus(z, -predictor.intercept);
        let inner = match &predictor.spline {
            Some(spline) => Inner::Spline(spline),
            None if predictor.response.shape == Shape::Monotone && predictor.extras.offset == 0.0 => Inner::Index,
            None => Inner::Label,
        };
        Self {
            slopes: predictor.response.slopes(&z, predictor.extras),
            predictor,
            inner,
            z,
        }
    }

    pub(super) fn unknowns_of_link(&self) -> usize {
        self.predictor
            .spline
            .as_ref()
            .map_or(KNOWN_LINK_UNKNOWNS, |spline| spline.knots().size)
    }

    /// Writes the derivatives of a row's inner value: by θ, for columns less their `centres`, and then by the link's unknowns.
    pub(super) fn read(&self, x: &Matrix, row: usize, centres: &[f64], gradient: &mut [f64]) {
        let (of_theta, of_link) = gradient.split_at_mut(x.d());
        of_link.fill(0.0);
        let slope = match self.inner {
            Inner::Spline(spline) => {
                let basis = spline.knots().values(self.z[row]);
                of_link[basis.first..][..basis.values.len()].copy_from_slice(&basis.values);
                spline.inner_at(self.z[row])[1]
            }
            Inner::Index => {
                of_link[0] = 1.0;
                1.0
            }
            Inner::Label => {
                of_link.copy_from_slice(&[self.slopes[row], 1.0]);
                self.slopes[row]
            }
        };
        x.read_row(row, of_theta);
        of_theta
            .iter_mut()
            .zip(centres)
            .for_each(|(entry, centre)| *entry = slope * (*entry - centre));
    }

    /// The derivative of a row's label by its inner value.
    pub(super) fn outer_slope(&self, row: usize) -> f64 {
        match self.inner {
            Inner::Spline(spline) => spline.outer().at(spline.inner_at(self.z[row])[0])[1],
            Inner::Index => self.slopes[row],
            Inner::Label => 1.0,
        }
    }

    /// Each row's label once its inner value has moved by its entry of `shifts`.
    pub(super) fn labels_after(&self, shifts: impl Iterator<Item = f64>) -> Vec<f64> {
        let labels_at = |z: &[f64]| self.predictor.response.labels(z, self.predictor.extras);
        match self.inner {
            Inner::Spline(spline) => {
                let moved = shifts.zip(&self.z).map(|(shift, &z)| spline.inner_at(z)[0] + shift);
                moved.map(|inner| spline.outer().at(inner)[0]).collect()
            }
            Inner::Index => labels_at(&shifts.zip(&self.z).map(|(shift, z)| z + shift).collect::<Vec<_>>()),
            Inner::Label => shifts
                .zip(labels_at(&self.z))
                .map(|(shift, label)| label + shift)
                .collect(),
        }
    }
}
