//! Whether a student has run onto the flat part of a bounded link.

use sindex_links::Link;

/// A value this near the link's bound, relative to its top, lies on the plateau.
const MARGIN: f64 = 1e-6;
/// Within this |z| a low value is the bottom of a bowl, as of z², and no plateau.
const BOWL_RADIUS: f64 = 1.0;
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

/// Whether the student, at `z` = Xθ, has under half as many rows off the plateau as the labels have.
pub(super) fn is_saturated(link: &dyn Link, z: &[f64], labels: &[f64]) -> bool {
    let (_, high) = link.range();
    let live_labels = labels
        .iter()
        .filter(|&&label| label < high - MARGIN * high.abs())
        .count();
    2 * count_off_plateau(link, z) < live_labels
}

pub(super) fn count_off_plateau(link: &dyn Link, z: &[f64]) -> usize {
    let (low, high) = link.range();
    let margin = MARGIN * high.abs();
    let is_flat = |z: f64, value: f64| value >= high - margin || (value <= low + margin && z.abs() > BOWL_RADIUS);

    let predictions = z.iter().zip(link.at_each(z));
    predictions.filter(|&(&z, [value, ..])| !is_flat(z, value)).count()
}
