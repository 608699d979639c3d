//! Rows far out in X that do not follow the others' link, as after a misplaced decimal point. A learned link would bend
//! all the way to such a row, and θ would turn to bring it nearer.

use crate::common::outliers::OUTLIER_DEVIATIONS;
use crate::error::FitError;
use crate::observation::family::Family;
use crate::operator::bulk::Bulk;
use crate::problem::trained::Train;
use crate::samples::pooled::Pooled;
use crate::steps::outliers::distances;
use crate::vector::{extremes, gathered};

/// Whether each row is one to keep.
pub(super) fn sound_rows(samples: Pooled, family: Family, train: Train) -> Result<Vec<bool>, FitError> {
    let is_near = near_rows(samples);
    let near_count = is_near.iter().filter(|&&is_near| is_near).count();
    // Where most rows are far in one column or another, X has heavy tails and no row stands out.
    if near_count == samples.n() || 2 * near_count < samples.n() || near_count <= samples.x.d() {
        return Ok(vec![true; samples.n()]);
    }

    let near = samples.subset(|row| is_near[row])?;
    let predictor = train(near.samples())?.predictor;
    let continued = predictor.apply(samples.x)?;
    let (low, high) = extremes(&gathered(&continued.z, &near.rows));
    let levelled: Vec<f64> = continued
        .z
        .iter()
        .map(|z| predictor.label_at(z.max(low).min(high)))
        .collect();

    // A true row of a link that keeps rising may be far from its tangent too, but is farther from a level.
    let from_tangent = distances(samples, family, &continued.y);
    let from_level = distances(samples, family, &levelled).sizes;
    let limit = OUTLIER_DEVIATIONS * from_tangent.noise;
    let is_sound = |(row, &size): (usize, &f64)| is_near[row] || size <= limit || size < from_level[row];
    Ok(from_tangent.sizes.iter().enumerate().map(is_sound).collect())
}

fn near_rows(samples: Pooled) -> Vec<bool> {
    let mut is_near = vec![true; samples.n()];
    for column in 0..samples.x.d() {
        let values: Vec<f64> = (0..samples.n()).map(|row| samples.x.entry(row, column)).collect();
        let Some(reach) = Bulk::of(&values).map(Bulk::reach) else {
            continue;
        };
        for (is_near, value) in is_near.iter_mut().zip(&values) {
            *is_near &= reach.contains(value);
        }
    }
    is_near
}
