//! State evolution of Bayes-optimal message passing, for a Gaussian θ* and noiseless labels (Barbier, Krzakala,
//! Macris, Miolane and Zdeborová).
//!
//! At overlap² q the algorithm believes z ~ N(ω, 1 − q), where ω ~ N(0, q). With e(q) the mean variance of z once its
//! label is known too, q is a fixed point at δ(q) = q / (1 − e(q)/(1 − q)), and grows wherever δ is larger.

use std::f64::consts::{SQRT_2, TAU};

use sindex_links::Link;

use crate::error::check_delta;
use crate::solve::bisect;
use crate::{LabelLaw, Quadrature, TheoryError};

const REACH: f64 = 8.0;
/// Points at which δ(q) is tabulated, to find the first fixed point.
const GRID: u32 = 48;
/// How near q comes to 0 and to 1.
const MARGIN: f64 = 1e-6;

/// A z with its weight, and each z that has the same label with the log of 1/|σ′| there.
#[derive(Debug)]
struct Preimages {
    z: f64,
    weight: f64,
    points: Vec<(f64, f64)>,
}

/// Where message passing ends as d → ∞, from an arbitrarily weak hint of θ*.
#[derive(Debug)]
pub struct StateEvolution {
    preimages: Vec<Preimages>,
    /// For each value that σ takes on a plateau, the intervals where it does.
    plateaus: Vec<(f64, Vec<(f64, f64)>)>,
    /// q and δ(q).
    curve: Vec<(f64, f64)>,
}

/// The pieces of the line on which σ rises, falls or is flat, each with the sign of σ′.
fn pieces(link: &dyn Link) -> Vec<(f64, f64, i8)> {
    let direction = |z: f64| link.at(z)[1].partial_cmp(&0.0).map_or(0, |order| order as i8);
    // The offset keeps the probes off isolated zeros of σ′.
    let (first, mut start) = if link.is_even() {
        (0, 0.0)
    } else {
        (-1600, f64::NEG_INFINITY)
    };
    let probes: Vec<f64> = (first..1600)
        .map(|index| (f64::from(index) + 0.37) * REACH / 800.0)
        .collect();
    let mut pieces = Vec::new();
    for pair in probes
        .windows(2)
        .filter(|pair| direction(pair[0]) != direction(pair[1]))
    {
        let end = bisect(pair[0], pair[1], 50, |z| direction(z) == direction(pair[0]));
        pieces.push((start, end, direction(pair[0])));
        start = end;
    }
    pieces.push((start, f64::INFINITY, direction(probes[probes.len() - 1])));
    if link.is_even() {
        // The least asymmetry would be read as a hint of z's sign.
        pieces.extend(
            pieces
                .clone()
                .into_iter()
                .map(|(low, high, direction)| (-high, -low, -direction)),
        );
    }
    pieces
}

/// E f(u) for a standard normal u and a smooth f, by the trapezoid rule.
fn normal_mean(f: impl Fn(f64) -> f64) -> f64 {
    const STEP: f64 = 0.25;
    (-26..=26)
        .map(|index| f64::from(index) * STEP)
        .map(|u| (-0.5 * u * u).exp() * f(u))
        .sum::<f64>()
        * STEP
        / TAU.sqrt()
}

impl StateEvolution {
    /// Tabulates the fixed points for this link.
    pub fn new(link: &dyn Link) -> Result<Self, TheoryError> {
        LabelLaw::new(link)?;
        let (pieces, rule) = (pieces(link), Quadrature::with_density(8, 2.0, REACH));
        let (mut preimages, mut plateaus) = (Vec::new(), Vec::<(f64, Vec<_>)>::new());
        let within = |z: f64| z.clamp(-2.0 * REACH, 2.0 * REACH);
        let solve = |y: f64, &(low, high, direction): &(f64, f64, i8)| {
            let (low, high, is_below) = (within(low), within(high), |z: f64| {
                (link.at(z)[0] < y) == (direction > 0)
            });
            let z = (direction != 0 && is_below(low) != is_below(high)).then(|| bisect(low, high, 60, is_below))?;
            Some((z, -link.at(z)[1].abs().max(1e-150).ln()))
        };
        for piece @ &(low, high, direction) in &pieces {
            if direction == 0 {
                let value = link.at((within(low) + within(high)) / 2.0)[0];
                match plateaus.iter_mut().find(|plateau| plateau.0 == value) {
                    Some(plateau) => plateau.1.push((low, high)),
                    None => plateaus.push((value, vec![(low, high)])),
                }
            } else if low < REACH && high > -REACH {
                rule.visit(
                    low.max(-REACH),
                    high.min(REACH),
                    link.kinks().iter().copied(),
                    |z, weight| {
                        let ([y, slope, _], others) = (link.at(z), pieces.iter().filter(|&other| other != piece));
                        let own = -slope.abs().max(1e-150).ln();
                        // A mirror image is exact, also where σ is too flat to be inverted.
                        let other = |other: &(f64, f64, i8)| match link.is_even() && (other.0..other.1).contains(&-z) {
                            true => Some((-z, own)),
                            false => solve(y, other),
                        };
                        preimages.push(Preimages {
                            z,
                            weight,
                            points: others.filter_map(other).chain([(z, own)]).collect(),
                        });
                    },
                );
            }
        }
        let mut evolution = Self {
            preimages,
            plateaus,
            curve: Vec::new(),
        };
        let grid = (0..=GRID).map(|index| (f64::from(index) / f64::from(GRID)).clamp(MARGIN, 1.0 - MARGIN));
        evolution.curve = grid.map(|q| (q, evolution.delta_at(q))).collect();
        evolution.insert_summit();
        Ok(evolution)
    }

    /// The highest point of δ(q) decides exact recovery, so it joins the grid.
    fn insert_summit(&mut self) {
        let highest = (0..self.curve.len())
            .max_by(|&a, &b| self.curve[a].1.total_cmp(&self.curve[b].1))
            .unwrap_or(0);
        if (1..self.curve.len() - 1).contains(&highest) {
            let (low, high) = (self.curve[highest - 1].0, self.curve[highest + 1].0);
            let q = bisect(low, high, 12, |q| self.delta_at(q - 1e-4) < self.delta_at(q + 1e-4));
            self.curve
                .insert(self.curve.partition_point(|point| point.0 < q), (q, self.delta_at(q)));
        }
    }

    /// δ(q).
    fn delta_at(&self, q: f64) -> f64 {
        let (variance, deviation) = (1.0 - q, (1.0 - q).sqrt());
        // 1 − e(q)/(1 − q) is the mean square of the posterior's shift in standard units, which has no cancellation.
        let shift_sq = |Preimages { z, points, .. }: &Preimages, u: f64| {
            let belief = q * z + (q * variance).sqrt() * u;
            let log_mass = |&(z, log_density): &(f64, f64)| log_density - 0.5 * (z - belief).powi(2) / variance;
            let (top, mut mass, mut shift) = (points.iter().map(log_mass).fold(f64::MIN, f64::max), 0.0, 0.0);
            for point in points {
                let share = (log_mass(point) - top).exp();
                (mass, shift) = (mass + share, shift + share * (point.0 - belief));
            }
            (shift / mass).powi(2) / variance
        };
        let sloped: f64 = self
            .preimages
            .iter()
            .map(|node| node.weight * normal_mean(|u| shift_sq(node, u)))
            .sum();
        let flat = |intervals: &[(f64, f64)]| {
            let edges = intervals
                .iter()
                .flat_map(|&(low, high)| [low / q.sqrt(), high / q.sqrt()]);
            Quadrature::fine().line(&edges.collect::<Vec<_>>(), |u| {
                let (mut mass, mut shift) = (0.0, 0.0);
                for &(low, high) in intervals {
                    let [low, high] = [low, high].map(|edge| (edge - q.sqrt() * u) / deviation);
                    let (near, far) = if low > -high { (low, high) } else { (-high, -low) };
                    mass += 0.5 * (libm::erfc(near / SQRT_2) - libm::erfc(far / SQRT_2));
                    shift += ((-0.5 * low * low).exp() - (-0.5 * high * high).exp()) / TAU.sqrt();
                }
                if mass > 1e-200 { shift * shift / mass } else { 0.0 }
            })
        };
        q / (sloped + self.plateaus.iter().map(|(_, intervals)| flat(intervals)).sum::<f64>())
    }

    /// The overlap² that is reached. The mean squared error of θ is 1 minus this.
    pub fn overlap_sq(&self, delta: f64) -> Result<f64, TheoryError> {
        check_delta(delta)?;
        Ok(match self.curve.iter().position(|&(_, needed)| needed >= delta) {
            None => 1.0,
            Some(0) => 0.0,
            Some(stuck) => bisect(self.curve[stuck - 1].0, self.curve[stuck].0, 24, |q| {
                self.delta_at(q) < delta
            }),
        })
    }

    /// The δ above which the overlap leaves 0, to about 1e-5. None if it never does.
    pub fn weak_threshold(&self) -> Option<f64> {
        Some(self.curve[0].1)
            .filter(|&delta| delta < 0.1 / MARGIN)
            .map(|delta| (delta * 1e5).round() / 1e5)
    }

    /// The δ above which θ* is recovered exactly. None if it never is.
    pub fn exact_threshold(&self) -> Option<f64> {
        self.weak_threshold()?;
        Some(self.curve.iter().map(|point| point.1).fold(0.0, f64::max)).filter(|_| !self.preimages.is_empty())
    }
}
