//! A stretch of a link on which it is smooth and rises, falls or is flat.

use sindex_links::Link;

use super::panels::Interval;
use crate::solve::bisect;

/// The distance between two probes of the link. Turns or undeclared jumps that are closer are not told apart.
pub(super) const PROBE_STEP: f64 = 1.0 / 256.0;
/// Shorter pieces hold no probability to speak of.
pub(super) const SHORTEST_PIECE: f64 = 1e-10;
/// Values that differ by this share of their size differ only by rounding.
pub(super) const ROUNDING: f64 = 1e-12;
/// Labels keep this many of their own steps away from the end of a piece, and at most this share of its rise.
const TURN_CLEARANCE: f64 = 500.0;
const MOST_TURN_CLEARANCE: f64 = 1e-6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Rising,
    Falling,
    Flat,
}

/// σ and σ′ at z.
#[derive(Debug, Clone, Copy)]
pub(super) struct Probe {
    pub(super) z: f64,
    pub(super) value: f64,
    pub(super) slope: f64,
}

impl Probe {
    pub(super) fn at(link: &dyn Link, z: f64) -> Self {
        let [value, slope, _] = link.at(z);
        Self { z, value, slope }
    }

    pub(super) fn each(link: &dyn Link, points: &[f64]) -> Vec<Self> {
        let probed = points.iter().zip(link.at_each(points));
        probed.map(|(&z, [value, slope, _])| Self { z, value, slope }).collect()
    }

    /// Evenly spaced probes of `span`, with both its ends.
    pub(super) fn across(link: &dyn Link, span: Interval, step: f64) -> Vec<Self> {
        let points: Vec<f64> = span.divided(step).map(|cell| cell.low).chain([span.high]).collect();
        Self::each(link, &points)
    }

    /// A link that saturates is flat from where its labels round to one value, though its slope is not yet zero.
    fn direction(self, (infimum, supremum): (f64, f64)) -> Direction {
        if self.slope.abs() <= ROUNDING * self.value.abs() || self.value == infimum || self.value == supremum {
            Direction::Flat
        } else if self.slope > 0.0 {
            Direction::Rising
        } else {
            Direction::Falling
        }
    }

    /// How far the link is from a straight line between two probes. At a jump or kink it stays as they close in.
    pub(super) fn roughness(self, next: Self) -> f64 {
        let expected_rise = (next.z - self.z) * (self.slope + next.slope) / 2.0;
        (next.value - self.value - expected_rise).abs() + PROBE_STEP * (next.slope - self.slope).abs()
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Piece {
    pub(super) span: Interval,
    pub(super) values: Interval,
    /// A label beyond these is moved to the nearest of them.
    pub(super) inner_values: Interval,
    pub(super) direction: Direction,
}

impl Piece {
    fn between(first: Probe, last: Probe, direction: Direction) -> Self {
        let values = Interval::between(first.value, last.value);
        Self {
            span: Interval::between(first.z, last.z),
            values,
            inner_values: values,
            direction,
        }
    }

    /// The piece, after the stretch at one of its ends whose labels lie `within` those of a plateau, if it has one.
    fn parted(self, link: &dyn Link, within: Interval) -> Vec<Self> {
        let shared = self.values.overlap(within).filter(|shared| shared.length() > 0.0);
        let edge = match shared.map(|shared| (shared.low > self.values.low, shared.high < self.values.high)) {
            Some((false, true)) if self.direction != Direction::Flat => within.high,
            Some((true, false)) if self.direction != Direction::Flat => within.low,
            _ => return vec![self],
        };

        let Interval { low, high } = self.span;
        let cut = bisect(low, high, 54, |z| self.is_short_of(link.at(z)[0], edge));
        let [first, cut, last] = [low, cut, high].map(|z| Probe::at(link, z));
        let (flat_end, far_end) = if within.distance(first.value) == 0.0 {
            (first, last)
        } else {
            (last, first)
        };
        vec![
            Self::between(flat_end, cut, Direction::Flat),
            Self::between(cut, far_end, self.direction),
        ]
    }

    /// The least steps that its labels take from their lowest and from their highest value. Where the link is a
    /// difference, as 1 − cos z is at 0, they are far coarser than the size of the labels suggests.
    fn label_steps(&self, link: &dyn Link) -> [f64; 2] {
        let step_from = |end: f64, inward: f64| {
            let distances = (0..f64::MANTISSA_DIGITS).map(|halvings| inward * 0.5f64.powi(halvings as i32));
            let points: Vec<f64> = [0.0]
                .into_iter()
                .chain(distances)
                .map(|distance| end + distance)
                .collect();
            let values = link.at_each(&points);
            let steps = values.iter().map(|[value, ..]| (value - values[0][0]).abs());
            steps.filter(|&step| step > 0.0).fold(self.values.length(), f64::min)
        };

        let Interval { low, high } = self.span;
        let [left, right] = [step_from(low, high - low), step_from(high, low - high)];
        if self.direction == Direction::Falling {
            [right, left]
        } else {
            [left, right]
        }
    }

    /// Those leave out the labels so near an end that σ′ at their preimages is rounding.
    pub(super) fn with_inner_values(self, link: &dyn Link) -> Self {
        let (Interval { low, high }, [low_step, high_step]) = (self.values, self.label_steps(link));
        let clearance = |end: f64, step: f64| {
            let step = step.max(f64::EPSILON * end.abs());
            (TURN_CLEARANCE * step).min(MOST_TURN_CLEARANCE * (high - low))
        };
        Self {
            inner_values: Interval::between(low + clearance(low, low_step), high - clearance(high, high_step)),
            ..self
        }
    }

    pub(super) fn reaches(&self, value: f64) -> bool {
        self.values.distance(value) == 0.0
    }

    /// Whether the z at which the link has `value` lies below the z that gives `label`.
    pub(super) fn is_short_of(&self, value: f64, label: f64) -> bool {
        (value < label) == (self.direction == Direction::Rising)
    }
}

/// A link that saturates is flat over a narrow range of labels, all of which count as one. So the stretch of any other
/// piece that gives such labels belongs to that plateau too.
pub(super) fn with_ends_on_plateaus(link: &dyn Link, mut pieces: Vec<Piece>) -> Vec<Piece> {
    let flat = pieces.iter().filter(|piece| piece.direction == Direction::Flat);
    for labels in Vec::from_iter(flat.map(|piece| piece.values)) {
        pieces = pieces
            .into_iter()
            .flat_map(|piece| piece.parted(link, labels))
            .collect();
    }
    pieces.sort_by(|a, b| a.span.low.total_cmp(&b.span.low));
    pieces
}

/// Cuts an interval on which the link is smooth wherever its direction changes.
pub(super) fn monotone_pieces(link: &dyn Link, smooth: Interval) -> Vec<Piece> {
    let range = link.range();
    let probes = Probe::across(link, smooth, PROBE_STEP);

    let (mut first, mut pieces) = (probes[0], Vec::new());
    for pair in probes.windows(2) {
        let direction = pair[0].direction(range);
        if direction != pair[1].direction(range) {
            let is_before = |z: f64| Probe::at(link, z).direction(range) == direction;
            let turn = Probe::at(link, bisect(pair[0].z, pair[1].z, 48, is_before));
            pieces.push(Piece::between(first, turn, direction));
            first = turn;
        }
    }

    let last = probes[probes.len() - 1];
    pieces.push(Piece::between(first, last, last.direction(range)));
    pieces.retain(|piece| piece.span.length() > SHORTEST_PIECE);

    // Around a turn the labels round to one value. A probe meets that sliver only by chance, as at z = 0, and as a
    // plateau it would give a label that tells this turn from all others of its height.
    let is_sliver = |piece: &Piece| piece.direction == Direction::Flat && piece.span.length() < PROBE_STEP;
    pieces.dedup_by(|later, earlier| {
        let are_one = is_sliver(earlier) || is_sliver(later);
        if are_one {
            let sloped = if is_sliver(earlier) { *later } else { *earlier };
            let span = Interval::between(earlier.span.low, later.span.high);
            *earlier = Piece { span, ..sloped };
        }
        are_one
    });
    pieces
}
