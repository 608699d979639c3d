//! An increasing curve through noisy points, and where it reaches a level.

use super::estimate::{Estimate, Variance, bootstrap};

/// Halvings that locate a crossing to 1e-12 of the distance between two knots.
const BISECTIONS: usize = 40;
/// The straight pieces of a band between two points.
const BAND_PIECES: usize = 16;
/// Stands for the half width of an open interval.
const OPEN_END: f64 = 1e100;

#[derive(Debug, Clone, Copy, PartialEq)]
struct Knot {
    x: f64,
    y: f64,
    slope: f64,
}

/// An increasing cubic spline: neighbours that are out of order are pooled, then joined without overshoot.
#[derive(Debug, Clone, PartialEq)]
pub struct MonotoneSpline {
    knots: Vec<Knot>,
}

impl MonotoneSpline {
    /// The spline through points in increasing order of x.
    pub fn fit(points: &[(f64, f64)]) -> Self {
        let levels = pool_adjacent_violators(points.iter().map(|&(_, y)| y));
        let knot = |(&(x, _), y): (&(f64, f64), f64)| Knot { x, y, slope: 0.0 };
        let mut knots: Vec<Knot> = points.iter().zip(levels).map(knot).collect();

        let chord = |pair: &[Knot]| (pair[1].y - pair[0].y) / (pair[1].x - pair[0].x);
        let chords: Vec<f64> = knots.windows(2).map(chord).collect();
        let Some(last_chord) = chords.len().checked_sub(1) else {
            return Self { knots };
        };

        // The harmonic mean of the chords on each side is never steep enough to overshoot.
        for (index, knot) in knots.iter_mut().enumerate() {
            let (before, after) = (chords[index.saturating_sub(1)], chords[index.min(last_chord)]);
            if before * after > 0.0 {
                knot.slope = 2.0 * before * after / (before + after);
            }
        }
        Self { knots }
    }

    /// The value at `x`; constant beyond the ends.
    pub fn at(&self, x: f64) -> f64 {
        let (before, after) = self.knots.split_at(self.knots.partition_point(|knot| knot.x <= x));
        match (before.last(), after.first()) {
            (Some(left), Some(right)) => {
                let t = (x - left.x) / (right.x - left.x);
                let rise = (right.y - left.y) * t * t * (3.0 - 2.0 * t);
                let tilt = (right.x - left.x) * t * (1.0 - t) * (left.slope * (1.0 - t) - right.slope * t);
                left.y + rise + tilt
            }
            (Some(end), None) | (None, Some(end)) => end.y,
            (None, None) => f64::NAN,
        }
    }

    /// Where the spline reaches `level`: −∞ if it starts there or above, +∞ if it never does.
    pub fn crossing(&self, level: f64) -> f64 {
        let (mut low, mut high) = match self.knots.iter().position(|knot| knot.y >= level) {
            None => return f64::INFINITY,
            Some(0) => return f64::NEG_INFINITY,
            Some(index) => (self.knots[index - 1].x, self.knots[index].x),
        };
        for _ in 0..BISECTIONS {
            let middle = (low + high) / 2.0;
            if self.at(middle) < level {
                low = middle;
            } else {
                high = middle;
            }
        }
        high
    }
}

/// The increasing sequence nearest to `values` in least squares.
fn pool_adjacent_violators(values: impl Iterator<Item = f64>) -> Vec<f64> {
    struct Pool {
        mean: f64,
        size: usize,
    }

    let mut pools: Vec<Pool> = Vec::new();
    for value in values {
        let mut pool = Pool { mean: value, size: 1 };
        while let Some(higher) = pools.pop_if(|last| last.mean > pool.mean) {
            let total = higher.mean * higher.size as f64 + pool.mean * pool.size as f64;
            pool.size += higher.size;
            pool.mean = total / pool.size as f64;
        }
        pools.push(pool);
    }
    pools
        .iter()
        .flat_map(|pool| std::iter::repeat_n(pool.mean, pool.size))
        .collect()
}

/// Where estimates in increasing order of x, as a [`MonotoneSpline`], reach `level`; ±∞ if they do not bracket it.
///
/// The interval runs from the first x at which the curve is within its error of `level` to the last, as Fieller's does.
/// It is that of the interpolated curve, to which a coarse grid adds an error of its own.
pub fn crossing_of_band(points: &[(f64, Estimate)], level: f64) -> Estimate {
    let values: Vec<(f64, f64)> = points.iter().map(|(x, y)| (*x, y.value)).collect();
    let spline = MonotoneSpline::fit(&values);

    // Between two points the curve rests on both, and so has less error than either.
    let mut band = Vec::new();
    for pair in points.windows(2) {
        let [(left, of_left), (right, of_right)] = [pair[0], pair[1]];
        for piece in usize::from(!band.is_empty())..=BAND_PIECES {
            let share = piece as f64 / BAND_PIECES as f64;
            let variances = [of_left.variance().times(1.0 - share), of_right.variance().times(share)];
            let half_width = variances.into_iter().sum::<Variance>().half_width().min(OPEN_END);
            let x = left + share * (right - left);
            band.push((x, spline.at(x) - level, half_width));
        }
    }

    let low = first_zero(band.iter().map(|&(x, excess, half_width)| (x, excess + half_width)));
    let high = first_zero(
        band.iter()
            .rev()
            .map(|&(x, excess, half_width)| (-x, half_width - excess)),
    );
    let value = spline.crossing(level);
    if band.is_empty() {
        Estimate::new(value, f64::NEG_INFINITY, f64::INFINITY)
    } else {
        Estimate::new(value, low, -high)
    }
}

/// Where points in increasing x, joined by lines, first reach 0: −∞ if they start there or above, +∞ if they never do.
fn first_zero(points: impl Iterator<Item = (f64, f64)>) -> f64 {
    let mut before = None;
    for (x, y) in points {
        if y >= 0.0 {
            return before.map_or(f64::NEG_INFINITY, |(left, below): (f64, f64)| {
                left + (x - left) * below / (below - y)
            });
        }
        before = Some((x, y));
    }
    f64::INFINITY
}

/// Where the means of groups of independent values, as a [`MonotoneSpline`] in `xs`, reach `level`; ±∞ if they do
/// not bracket it. The interval is from resampling, and needs some dozens of values in each group.
pub fn crossing(xs: &[f64], groups: &[Vec<f64>], level: f64) -> Estimate {
    bootstrap(groups, |groups| {
        let filled = xs.iter().zip(groups).filter(|(_, group)| !group.is_empty());
        let means: Vec<_> = filled
            .map(|(&x, group)| (x, group.iter().sum::<f64>() / group.len() as f64))
            .collect();
        MonotoneSpline::fit(&means).crossing(level)
    })
}
