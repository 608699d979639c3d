//! What a fit keeps of its errors, and the limits that it gives at new rows.

use serde::{Deserialize, Serialize};
use sindex_model::vector::dot;
use sindex_model::{Matrix, ModelError};

use super::basis::Basis;
use super::covariance::Linearised;
use super::scatter::Scatter;
use super::tangent::Tangents;
use crate::common::chance::t_quantile;
use crate::error::{FitError, VALUE_LIMIT};
use crate::predictor::{Prediction, Predictor};
use crate::vector::extremes;

/// A z counts as outside the fitted range once it is beyond it by this share of its width, which is rounding.
const RANGE_ROUNDING: f64 = 1e-9;

/// What a fit keeps in order to put limits on its predictions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// The least and the greatest z of the rows that were fitted.
    z_range: (f64, f64),
    /// None if the fit was not tested on other rows.
    errors: Option<Errors>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Errors {
    /// What is taken off each column before its product with a direction.
    centres: Vec<f64>,
    /// Independent changes of the unknowns by one standard error: θ, and then those of the link.
    directions: Vec<Vec<f64>>,
    /// How many standard errors 95% of the means lie within.
    quantile: f64,
    scatter: Scatter,
}

/// The 95% limits of one prediction. They are NaN where they are not known.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Band {
    /// Of a new label; for outcomes, of their probability.
    pub label: (f64, f64),
    /// Of its mean.
    pub mean: (f64, f64),
    /// Whether z lies outside the range that was fitted, where the link is a guess.
    pub is_outside: bool,
}

impl Band {
    /// That of a row without a prediction.
    pub const UNKNOWN: Self = Self {
        label: (f64::NAN, f64::NAN),
        mean: (f64::NAN, f64::NAN),
        is_outside: false,
    };
}

impl Limits {
    pub(crate) fn new(basis: &Basis) -> Result<Self, FitError> {
        let is_sound = basis.fitted.y.iter().all(|mean| mean.abs() < VALUE_LIMIT);
        let errors = match basis.unseen {
            _ if basis.is_exact => Some(Errors {
                centres: Vec::new(),
                directions: Vec::new(),
                quantile: 0.0,
                scatter: Scatter::NONE,
            }),
            // A link whose slope has overflowed leaves a fit without limits, and is no error.
            Some(unseen) if is_sound => match Errors::new(basis, unseen) {
                Err(FitError::Spectral(_)) => None,
                errors => errors?,
            },
            _ => None,
        };
        let (least, greatest) = extremes(&basis.fitted.z);
        Ok(Self {
            z_range: (least.max(f64::MIN), greatest.min(f64::MAX)),
            errors,
        })
    }

    /// The limits of the `predictor` that these were made for, at each row of `x`.
    ///
    /// Counts are those of each row's `exposure`, and so are the limits of their means. Without any, a row has the
    /// usual weight of those that were fitted, and its limits are in the units of the labels.
    pub fn at(&self, predictor: &Predictor, x: &Matrix, exposure: Option<&[f64]>) -> Result<Vec<Band>, FitError> {
        let Prediction { z, y } = predictor.predict(x)?;
        ModelError::check_length("the exposure", exposure.map_or(x.n(), <[f64]>::len), x.n())?;
        let (least, greatest) = self.z_range;
        let margin = RANGE_ROUNDING * (greatest - least);
        let unknown = |z: &f64| Band {
            is_outside: !(least - margin..=greatest + margin).contains(z),
            ..Band::UNKNOWN
        };
        let mut bands: Vec<Band> = z.iter().map(unknown).collect();
        let Some(errors) = &self.errors else {
            return Ok(bands);
        };

        let tangents = Tangents::new(predictor, &z);
        let deviations = errors.deviations(&tangents, x)?;
        let shifted = |sign: f64| tangents.labels_after(deviations.iter().map(|error| sign * errors.quantile * error));
        let ends = shifted(-1.0).into_iter().zip(shifted(1.0));
        for (row, (band, (one, other))) in bands.iter_mut().zip(ends).enumerate() {
            let (factor, mean) = (
                exposure.map_or(1.0, |exposure| exposure[row]),
                (one.min(other), one.max(other)),
            );
            band.mean = (factor * mean.0, factor * mean.1);

            let error = tangents.outer_slope(row).abs() * deviations[row];
            band.label = errors
                .scatter
                .around(y[row], error, exposure.map(|_| factor))
                .unwrap_or(band.mean);
        }
        Ok(bands)
    }
}

impl Errors {
    fn new(basis: &Basis, unseen: &[f64]) -> Result<Option<Self>, FitError> {
        let linearised = Linearised::new(basis)?;
        let noises = linearised.noises(unseen);
        let scatter = Scatter::new(basis, &noises);
        let (directions, freedom) = linearised.directions(&scatter, &noises)?;

        let is_known = scatter.is_finite() && directions.iter().flatten().all(|entry| entry.is_finite());
        Ok(is_known.then(|| Self {
            centres: linearised.centres(),
            quantile: t_quantile(scatter.freedom_of_mean(freedom)),
            directions,
            scatter,
        }))
    }

    /// The standard error of each row's inner value.
    fn deviations(&self, tangents: &Tangents, x: &Matrix) -> Result<Vec<f64>, FitError> {
        if self.directions.is_empty() {
            return Ok(vec![0.0; x.n()]);
        }
        let mut gradient = vec![0.0; x.d() + tangents.unknowns_of_link()];
        ModelError::check_length("the limits' centres", self.centres.len(), x.d())?;
        for direction in &self.directions {
            ModelError::check_length("a direction of the limits", direction.len(), gradient.len())?;
        }

        let deviation = |row: usize| {
            tangents.read(x, row, &self.centres, &mut gradient);
            let changes = self
                .directions
                .iter()
                .map(|direction| dot(direction, &gradient).powi(2));
            changes.sum::<f64>().sqrt()
        };
        Ok((0..x.n()).map(deviation).collect())
    }
}
