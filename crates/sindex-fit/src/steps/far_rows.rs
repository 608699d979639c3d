//! Rows far out in X that do not follow the others' link, as after a misplaced decimal point. A learned link would
//! bend all the way to such a row, and θ would turn to bring it nearer.
//!
//! Such a row is set apart by a wide gap, in a column or in Mahalanobis distance. It stays if its label lies beyond the
//! others', the way that the link is heading.

use crate::common::outliers::OUTLIER_DEVIATIONS;
use crate::error::FitError;
use crate::learned::white::White;
use crate::observation::family::Family;
use crate::operator::bulk::Bulk;
use crate::problem::trained::{Train, Trained};
use crate::samples::pooled::Pooled;
use crate::steps::outliers::distances;
use crate::vector::{extremes, gathered};

/// A label is no ordinary one if it lies this many deviations of the noise beyond all others.
const LEAST_NEW_DEVIATIONS: f64 = 1.0;

/// Whether each row is one to keep.
pub(super) fn sound_rows(samples: Pooled, family: Family, train: Train) -> Result<Vec<bool>, FitError> {
    let all = vec![true; samples.n()];
    if samples.n() <= 2 * samples.x.d() {
        return Ok(all);
    }
    let white = White::new(samples)?;
    let (remoteness, rank) = (white.remoteness(samples), white.rank());
    drop(white);
    let is_near = near_rows(samples, &remoteness);
    let near_count = is_near.iter().filter(|&&is_near| is_near).count();
    // Where most rows are far in one column or another, X has heavy tails and no row stands out.
    if near_count == samples.n() || 2 * near_count < samples.n() {
        return Ok(all);
    }

    let near = samples.subset(|row| is_near[row])?;
    let Trained {
        predictor,
        rank: near_rank,
        unknowns,
    } = train(near.samples())?;
    let z = predictor.apply(samples.x)?.z;
    let (low, high) = extremes(&gathered(&z, &near.rows));

    // Beyond the near rows, the link either stays level or goes on along its tangent.
    let ends: Vec<f64> = z.iter().map(|z| z.max(low).min(high)).collect();
    let distances_at = |z: &[f64]| distances(samples, family, &predictor.response.labels(z, predictor.extras));
    let (from_level, from_tangent) = (distances_at(&ends), distances_at(&z));

    let (least, greatest) = extremes(near.samples().labels);
    let nearest_labels: Vec<f64> = samples
        .labels
        .iter()
        .map(|label| label.max(least).min(greatest))
        .collect();
    let from_labels = distances(samples, family, &nearest_labels);

    // The fit has hidden some of the noise of its own rows.
    let noise = from_tangent.noise * (near_count as f64 / (near_count as f64 - unknowns).max(1.0)).sqrt();
    let slopes = predictor.response.slopes(&z, predictor.extras);
    let is_sound = |row: usize| {
        let (off_tangent, off_level) = (from_tangent.sizes[row], from_level.sizes[row]);
        // A curve is flat where its tangent has left the labels behind.
        let stays_level = slopes[row] != 0.0 && off_tangent.max(off_level) <= OUTLIER_DEVIATIONS * noise;
        // A true row of a link that keeps rising may be far from the tangent too, but its label is no ordinary one.
        let keeps_rising = off_tangent < off_level && from_labels.sizes[row] > LEAST_NEW_DEVIATIONS * noise;
        // The near rows cannot predict a rare level that none of them has.
        let may_be_unseen = near_rank < rank && (z[row] - ends[row]).abs() <= (high - low) / 2.0;
        is_near[row] || stays_level || keeps_rising || may_be_unseen
    };
    Ok((0..samples.n()).map(is_sound).collect())
}

/// Those that no wide gap sets apart, in a column or in their `remoteness` from the others.
fn near_rows(samples: Pooled, remoteness: &[f64]) -> Vec<bool> {
    let mut is_near = vec![true; samples.n()];
    let mut keep_connected = |values: &[f64], bulk: Option<Bulk>| {
        let Some(connected) = bulk.map(|bulk| bulk.connected()) else {
            return;
        };
        for (is_near, value) in is_near.iter_mut().zip(values) {
            *is_near &= connected.contains(value);
        }
    };

    keep_connected(remoteness, Bulk::of(remoteness).map(Bulk::mirrored));
    for column in 0..samples.x.d() {
        let values: Vec<f64> = (0..samples.n()).map(|row| samples.x.entry(row, column)).collect();
        keep_connected(&values, Bulk::of(&values));
    }
    is_near
}
