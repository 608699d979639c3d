//! Whether a student has run onto the flat part of a bounded link.

use sindex_links::Link;
use sindex_losses::Objective;

/// A value this near the link's bound, relative to its top, lies on the plateau.
const MARGIN: f64 = 1e-6;
/// Within this |z| a low value is the bottom of a bowl, as of z², and no plateau.
const BOWL_RADIUS: f64 = 1.0;
/// A z at which a probability has rounded to 0 or 1.
const FAR: f64 = 50.0;
/// The share of a class that a student must get right to have learned it. Chance gets half.
const MOST_OF_CLASS: f64 = 0.75;
/// Where a link is asked for a slope: from −4 to 4, off the round numbers where kinks lie.
const PROBES: std::ops::RangeInclusive<i32> = -32..=32;
const PROBE_SPACING: f64 = 0.123;

/// Whether the link is bounded above and has a slope elsewhere. A staircase is flat wherever θ is.
pub(super) fn has_plateau(link: &dyn Link) -> bool {
    let (_, high) = link.range();
    let has_slope = || {
        let z: Vec<f64> = PROBES.map(|place| PROBE_SPACING * f64::from(place)).collect();
        link.at_each(&z).iter().any(|&[_, slope, _]| slope != 0.0)
    };
    high.is_finite() && has_slope()
}

/// Whether the loss pulls a row that lies on the wrong plateau back, as cross-entropy does.
pub(super) fn pulls_off_plateau(objective: Objective) -> bool {
    let pull = |z: f64, label: f64| objective.at(z, label)[1].abs();
    let pulls = |z: f64| pull(z, 0.0).max(pull(z, 1.0)) > MARGIN * pull(0.0, 1.0);
    objective.uses_log_odds() && pulls(FAR) && pulls(-FAR)
}

/// Whether the student, at `z` = Xθ, has under half as many rows off the plateau as the labels have. A student that
/// tells two classes apart has most of its rows on two plateaus, and is right to.
pub(super) fn is_saturated(link: &dyn Link, z: &[f64], labels: &[f64]) -> bool {
    let (low, high) = link.range();
    let margin = MARGIN * high.abs();
    let is_live = |label: &&f64| **label < high - margin;
    let live_labels = labels.iter().filter(is_live).count();
    if 2 * count_off_plateau(link, z) >= live_labels {
        return false;
    }

    let rows = link.at_each(z).into_iter().zip(labels);
    let is_rightly_low = |([value, ..], label): &([f64; 3], &f64)| value.max(**label) <= low + margin;
    (rows.filter(is_rightly_low).count() as f64) < MOST_OF_CLASS * live_labels as f64
}

pub(super) fn count_off_plateau(link: &dyn Link, z: &[f64]) -> usize {
    let (low, high) = link.range();
    let margin = MARGIN * high.abs();
    let is_flat = |z: f64, value: f64| value >= high - margin || (value <= low + margin && z.abs() > BOWL_RADIUS);

    let predictions = z.iter().zip(link.at_each(z));
    predictions.filter(|&(&z, [value, ..])| !is_flat(z, value)).count()
}
