//! A path at d = ∞ from several draws of its rows: their mean and its band, as far as that is narrow.

use crate::point::{Field, PathPoint};
use crate::stats::{self, Estimate};

/// The path is known while its band reaches no further than this from overlap², nor this share from the norm.
const WIDEST_BAND: f64 = 0.05;
/// The share of the gap to the coarse draws that counts as error. A bias of order 1/rows would leave a third.
const LASTING_SHARE: f64 = 0.5;

/// Paths on independent rows.
#[derive(Default)]
pub(super) struct Draws {
    pub(super) fine: Vec<Vec<PathPoint>>,
    /// On fewer rows, which shows their bias.
    pub(super) coarse: Vec<Vec<PathPoint>>,
    /// Under unbounded labels, the first draw again without its tail. Rows beyond any draw's may matter as much.
    pub(super) clipped: Option<Vec<PathPoint>>,
}

/// The mean of the fine draws, and the ends of its 95% intervals.
#[derive(Default)]
pub(super) struct Band {
    pub(super) points: Vec<PathPoint>,
    pub(super) low: Vec<PathPoint>,
    pub(super) high: Vec<PathPoint>,
    /// Whether it ends because the draws disagree.
    pub(super) is_scattered: bool,
}

impl Draws {
    /// At the points of the first draw, as far as the first `whole` ones all go. Later ones count as far as each goes.
    pub(super) fn band(&self, whole: usize) -> Band {
        let mut band = Band::default();
        let end = common_end(self.fine.iter().take(whole));

        for point in self
            .fine
            .iter()
            .take(1)
            .flatten()
            .filter(|point| position(point) <= end)
        {
            let estimate = |field: Field<PathPoint>| self.estimate(position(point), whole, field);
            let (overlap_sq, norm) = (estimate(|point| point.overlap_sq), estimate(|point| point.norm));
            let is_narrow =
                |estimate: Estimate| estimate.high - estimate.value <= WIDEST_BAND * estimate.value.max(1.0);
            if ![overlap_sq, norm].into_iter().flatten().all(is_narrow) {
                band.is_scattered = true;
                break;
            }

            let (error_sq, loss) = (estimate(|point| point.error_sq), estimate(|point| point.loss));
            let risk = estimate(|point| point.risk);
            let at = |side: fn(Estimate) -> f64| PathPoint {
                overlap_sq: overlap_sq.map(|value| side(value).clamp(0.0, 1.0)),
                norm: norm.map(|value| side(value).max(0.0)),
                error_sq: error_sq.map(|value| side(value).max(0.0)),
                loss: loss.map(side),
                risk: risk.map(|value| side(value).max(0.0)),
                ..*point
            };
            band.points.push(at(|estimate| estimate.value));
            band.low.push(at(|estimate| estimate.low));
            band.high.push(at(|estimate| estimate.high));
        }
        band
    }

    fn estimate(&self, at: f64, whole: usize, field: Field<PathPoint>) -> Option<Estimate> {
        let mean = |paths: &[Vec<PathPoint>], at| {
            let values = paths.iter().filter_map(|path| value_at(path, at, field));
            stats::mean(&Vec::from_iter(values))
        };
        let fine = mean(&self.fine, at)?;

        // Other draws may end sooner. The gap then stays what it was.
        let gap = |paths: &[Vec<PathPoint>], others: &[Vec<PathPoint>]| {
            let latest = at.min(common_end(others.iter().take(whole)));
            let both = mean(paths, latest).zip(mean(others, latest));
            both.map_or(0.0, |(one, other)| one.value - other.value)
        };
        let of_rows = LASTING_SHARE * gap(&self.fine, &self.coarse);
        let of_tail = gap(self.fine.get(..1)?, self.clipped.as_slice());
        let half_width = (fine.high - fine.value).hypot(of_rows).hypot(of_tail);
        Some(Estimate::around(fine.value, half_width))
    }
}

fn common_end<'a>(paths: impl Iterator<Item = &'a Vec<PathPoint>>) -> f64 {
    let ends = paths.filter_map(|path| path.last().map(position));
    ends.fold(f64::INFINITY, f64::min)
}

/// A flow's steps are its solver's, so its draws share only the time.
fn position(point: &PathPoint) -> f64 {
    point.time.unwrap_or(point.step as f64)
}

/// On the line between the two nearest points.
fn value_at(path: &[PathPoint], at: f64, field: Field<PathPoint>) -> Option<f64> {
    let next = path.partition_point(|point| position(point) < at);
    let after = path.get(next)?;
    let Some(before) = path[..next].last().filter(|_| position(after) > at) else {
        return field(after);
    };
    let share = (at - position(before)) / (position(after) - position(before));
    Some((1.0 - share) * field(before)? + share * field(after)?)
}
