//! A link's sloped pieces as a table of cubics, which is quick to ask and outlives the link.

use sindex_links::Link;

use super::graph::Graph;
use super::panels::Interval;
use super::piece::{Piece, Probe};
use crate::TheoryError;
use crate::solve::bisect;

const FIRST_STEP: f64 = 1.0 / 32.0;
/// A cell is halved until the cubic's error is this share of the cell's rise, and of the noise.
const TOLERANCE: f64 = 1e-7;
/// Errors below this share of the labels' size are the link's own rounding.
const ROUNDING: f64 = 1e-13;
/// Where the slope is infinite no cubic fits, however short the cell.
const SHORTEST_CELL: f64 = 1e-10;
const MOST_KNOTS: usize = 500_000;

#[derive(Debug)]
pub(super) struct Curve {
    /// In increasing z.
    knots: Vec<Probe>,
}

impl Curve {
    /// A table whose errors are far below `noise`.
    pub(super) fn new(link: &dyn Link, graph: &Graph, noise: f64) -> Result<Self, TheoryError> {
        let (mut knots, mut cells) = (Vec::new(), Vec::new());
        for piece in &graph.sloped {
            let probes = Probe::across(link, piece.span, FIRST_STEP);
            cells.extend(probes.windows(2).map(|pair| (pair[0], pair[1])));
            knots.extend(probes);
        }

        let floor = TOLERANCE * noise.min(graph.spread) + ROUNDING * graph.spread;
        while !cells.is_empty() {
            let centres: Vec<f64> = cells.iter().map(|(left, right)| (left.z + right.z) / 2.0).collect();
            let mut halves = Vec::new();
            for ((left, right), middle) in cells.into_iter().zip(Probe::each(link, &centres)) {
                let allowed = TOLERANCE * (right.value - left.value).abs() + ROUNDING * middle.value.abs() + floor;
                let error = (cubic(left, right, middle.z) - middle.value).abs();
                if error > allowed && right.z - left.z > SHORTEST_CELL {
                    halves.extend([(left, middle), (middle, right)]);
                }
                knots.push(middle);
            }
            if knots.len() > MOST_KNOTS {
                return Err(TheoryError::Unresolved {
                    problem: "varies too quickly, or disagrees with its derivative; check the derivative",
                });
            }
            cells = halves;
        }

        knots.sort_by(|a, b| a.z.total_cmp(&b.z));
        knots.dedup_by_key(|knot| knot.z);
        Ok(Self { knots })
    }

    /// The knots on either side of a z of a sloped piece.
    fn cell(&self, z: f64) -> (Probe, Probe) {
        let next = self.knots.partition_point(|knot| knot.z < z);
        let next = next.clamp(1, self.knots.len() - 1);
        (self.knots[next - 1], self.knots[next])
    }

    pub(super) fn value(&self, z: f64) -> f64 {
        let (left, right) = self.cell(z);
        cubic(left, right, z)
    }

    /// |σ′|.
    pub(super) fn steepness(&self, z: f64) -> f64 {
        let (left, right) = self.cell(z);
        let share = (z - left.z) / (right.z - left.z);
        let [linear, quadratic, cubic] = coefficients(left, right);
        (linear + share * (2.0 * quadratic + 3.0 * share * cubic)).abs() / (right.z - left.z)
    }

    /// The least and the largest |σ′| over `span`.
    pub(super) fn steepness_over(&self, span: Interval) -> Interval {
        let [first, end] = [span.low, span.high].map(|z| self.knots.partition_point(|knot| knot.z < z));
        let at_ends = Interval::between(self.steepness(span.low), self.steepness(span.high));
        self.knots[first..end].iter().fold(at_ends, |range, knot| {
            Interval::between(range.low.min(knot.slope.abs()), range.high.max(knot.slope.abs()))
        })
    }

    /// The part of `piece` whose values lie in `labels`.
    pub(super) fn preimage(&self, piece: &Piece, labels: Interval) -> Option<Interval> {
        let reached = piece.values.overlap(labels)?;
        let solve = |label: f64| {
            bisect(piece.span.low, piece.span.high, 54, |z| {
                piece.is_short_of(self.value(z), label)
            })
        };
        Some(Interval::between(solve(reached.low), solve(reached.high)))
    }
}

/// Of t, t² and t³ in the cubic that has both knots' values and slopes, for t from 0 to 1.
fn coefficients(left: Probe, right: Probe) -> [f64; 3] {
    let (width, rise) = (right.z - left.z, right.value - left.value);

    // End slopes within three times the mean slope keep the cubic monotone (Fritsch and Carlson).
    let allowed = Interval::between(0.0, 3.0 * rise);
    let [first, last] = [left, right].map(|knot| (width * knot.slope).max(allowed.low).min(allowed.high));
    [first, 3.0 * rise - 2.0 * first - last, first + last - 2.0 * rise]
}

fn cubic(left: Probe, right: Probe, z: f64) -> f64 {
    let share = (z - left.z) / (right.z - left.z);
    let [linear, quadratic, cubic] = coefficients(left, right);
    left.value + share * (linear + share * (quadratic + share * cubic))
}
