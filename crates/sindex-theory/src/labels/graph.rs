//! The graph of a link, cut into pieces on which it is smooth and rises, falls or is flat.

use sindex_links::{Link, normal_density};

use super::panels::Interval;
use super::piece::{
    Direction, PROBE_STEP, Piece, Probe, ROUNDING, SHORTEST_PIECE, monotone_pieces, with_ends_on_plateaus,
};
use crate::TheoryError;

/// A piece ends this far from a kink, so that the value at its end is that of its own side.
const CLEARANCE: f64 = 1e-12;
/// Plateaus whose values agree to this share give the same label.
const SAME_LEVEL: f64 = 1e-10;
/// A link whose spread is a smaller share of its size is mostly rounding.
const LEAST_SPREAD: f64 = 1e-9;
/// A z beyond this has probability 1e-10, so what the link does there needs no care.
const LIKELY_REACH: f64 = 6.5;

/// All the stretches on which the link has one value.
#[derive(Debug, Clone)]
pub(super) struct Plateau {
    pub(super) level: f64,
    pub(super) spans: Vec<Interval>,
}

#[derive(Debug, Clone)]
pub(crate) struct Graph {
    /// In increasing z.
    pub(super) sloped: Vec<Piece>,
    pub(super) plateaus: Vec<Plateau>,
    /// Whether the link is even. Only z > 0 is then held, since the least asymmetry would be a hint of z's sign.
    pub(crate) is_even: bool,
    /// E|y − Ey|, the unit in which labels are large or small.
    pub(super) spread: f64,
}

impl Graph {
    /// The graph for |z| < `reach`. Jumps and kinks that the link does not declare are searched for.
    pub(crate) fn new(link: &dyn Link, reach: f64) -> Result<Self, TheoryError> {
        // The offset keeps the probes off the round numbers at which links have kinks and isolated zeros of σ′.
        let indices = 0..=(reach / PROBE_STEP) as u32;
        let right: Vec<f64> = indices.map(|index| (f64::from(index) + 0.37) * PROBE_STEP).collect();
        let points: Vec<f64> = right.iter().rev().map(|z| -z).chain(right.iter().copied()).collect();
        let probes = Probe::each(link, &points);

        let spread = spread(&probes)?;
        let is_mirrored = |(left, right): (&Probe, &Probe)| {
            (left.value - right.value).abs() <= ROUNDING * spread + 4.0 * f64::EPSILON * right.value.abs()
        };
        let is_even = probes.iter().zip(probes.iter().rev()).all(is_mirrored);
        let held = Interval::between(if is_even { 0.0 } else { points[0] }, -points[0]);

        let found = probes
            .windows(2)
            .filter_map(|pair| rupture(link, pair[0], pair[1], spread));
        let mut cuts: Vec<f64> = found.chain(link.kinks().iter().copied()).collect();
        cuts.retain(|&cut| held.distance(cut) == 0.0);
        cuts.extend([held.low, held.high]);
        cuts.sort_by(f64::total_cmp);

        let mut graph = Self {
            sloped: Vec::new(),
            plateaus: Vec::new(),
            is_even,
            spread,
        };
        let stretches = cuts.windows(2).filter(|pair| pair[1] - pair[0] > SHORTEST_PIECE);
        let smooth = stretches.map(|pair| Interval::between(pair[0] + CLEARANCE, pair[1] - CLEARANCE));
        let pieces: Vec<Piece> = smooth.flat_map(|smooth| monotone_pieces(link, smooth)).collect();
        for piece in with_ends_on_plateaus(link, pieces) {
            graph.add(piece.with_inner_values(link))?;
        }
        Ok(graph)
    }

    fn add(&mut self, piece: Piece) -> Result<(), TheoryError> {
        if piece.direction != Direction::Flat && piece.values.length() > 0.0 {
            self.sloped.push(piece);
            return Ok(());
        }

        let level = piece.values.at(0.5);
        if piece.values.length() > SAME_LEVEL * level.abs().max(self.spread) {
            return Err(TheoryError::Unresolved {
                problem: "changes where its derivative is zero; correct the derivative, or declare each jump as a kink",
            });
        }
        let is_same = |plateau: &&mut Plateau| (plateau.level - level).abs() <= SAME_LEVEL * level.abs();
        match self.plateaus.iter_mut().find(is_same) {
            Some(plateau) => plateau.spans.push(piece.span),
            None => self.plateaus.push(Plateau {
                level,
                spans: vec![piece.span],
            }),
        }
        Ok(())
    }

    /// The labels at which a likely sloped piece ends, in increasing order. What a label tells changes abruptly there.
    pub(super) fn critical_values(&self) -> Vec<f64> {
        let mut values = Vec::new();
        for Piece {
            span,
            values: ends,
            direction,
            ..
        } in &self.sloped
        {
            let (first, last) = match direction {
                Direction::Falling => (ends.high, ends.low),
                _ => (ends.low, ends.high),
            };
            values.extend((span.low.abs() < LIKELY_REACH).then_some(first));
            values.extend((span.high.abs() < LIKELY_REACH).then_some(last));
        }
        values.sort_by(f64::total_cmp);
        values.dedup_by(|value, kept| *value - *kept <= SAME_LEVEL * kept.abs());
        values
    }

    /// The probability that z lies where the link has a slope.
    pub(crate) fn sloped_mass(&self) -> f64 {
        let tail = |z: f64| 0.5 * libm::erfc(z / std::f64::consts::SQRT_2);
        let held: f64 = (self
            .sloped
            .iter()
            .map(|piece| tail(piece.span.low) - tail(piece.span.high)))
        .sum();
        if self.is_even { 2.0 * held } else { held }
    }
}

/// E|y − Ey|, if the labels are finite and differ by more than rounding.
fn spread(probes: &[Probe]) -> Result<f64, TheoryError> {
    let weights: Vec<f64> = probes.iter().map(|probe| normal_density(probe.z)).collect();
    let total: f64 = weights.iter().sum();
    let mean_of = |f: &dyn Fn(f64) -> f64| {
        let terms = probes.iter().zip(&weights);
        terms
            .map(|(probe, weight)| weight / total * f(probe.value))
            .sum::<f64>()
    };

    let mean = mean_of(&|y| y);
    let spread = mean_of(&|y| (y - mean).abs());
    if !spread.is_finite() {
        Err(TheoryError::NotIntegrable)
    } else if spread <= LEAST_SPREAD * mean.abs() {
        Err(TheoryError::Unresolved {
            problem: "varies by less than 1e-9 of its size, so its labels are mostly rounding; subtract the constant",
        })
    } else {
        Ok(spread)
    }
}

/// The jump or kink between two neighbouring probes, if there is one.
fn rupture(link: &dyn Link, mut left: Probe, mut right: Probe, spread: f64) -> Option<f64> {
    /// Roughness below this share of the rise between two probes is taken for curvature.
    const CURVATURE_SHARE: f64 = 0.05;
    /// Curvature falls below this share of itself within a few halvings, and a rupture never does.
    const LASTING_SHARE: f64 = 0.2;

    let roughness = left.roughness(right);
    let rise = PROBE_STEP * left.slope.abs().max(right.slope.abs());
    let is_rough = roughness > CURVATURE_SHARE * rise + SAME_LEVEL * left.value.abs().max(spread);
    if !is_rough {
        return None;
    }

    while right.z - left.z > CLEARANCE / 10.0 {
        let middle = Probe::at(link, (left.z + right.z) / 2.0);
        if left.roughness(middle) > middle.roughness(right) {
            right = middle;
        } else {
            left = middle;
        }
        if left.roughness(right) < LASTING_SHARE * roughness {
            return None;
        }
    }
    Some(left.z)
}
