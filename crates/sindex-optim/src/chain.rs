//! The `chain` engine: one-pass SGD on fresh Gaussian samples, at a cost that does not depend on d.
//!
//! A fresh sample meets the plane of θ and θ* in two normals, and the rest of space only through its squared length
//! there, a χ² with d − 2 degrees. So θ's norm and angle to θ* form a Markov chain of their own.

use sindex_links::Link;
use sindex_losses::Geometry;
use sindex_model::{Precision, Stream};

use crate::monitor::Monitor;
use crate::optimizer::positive;
use crate::{GradientStep, OptimError, Optimizer, Outcome, Point, Step, StopRule};

const LANES: usize = 16;
/// The observer sees one step in this many.
const OBSERVE_EVERY: u64 = 64;

/// The stream of samples that [`Optimizer::chain`] learns from, and where it starts.
#[derive(Clone, Copy)]
pub struct FreshSamples<'a> {
    teacher_link: &'a dyn Link,
    d: usize,
    n: u64,
    batch: u64,
    noise: f64,
    radius: f64,
    overlap_sq: Option<f64>,
}

impl<'a> FreshSamples<'a> {
    /// `n` noiseless samples in dimension `d`, one to a step, and a uniform start of this `radius`.
    pub fn new(teacher_link: &'a dyn Link, n: u64, d: usize, radius: f64) -> Self {
        Self {
            teacher_link,
            d,
            n,
            batch: 1,
            noise: 0.0,
            radius,
            overlap_sq: None,
        }
    }

    /// Averages `batch` samples in each step.
    pub fn with_batch(self, batch: u64) -> Self {
        Self { batch, ..self }
    }

    /// Adds Gaussian noise of this standard deviation to the labels.
    pub fn with_noise(self, noise: f64) -> Self {
        Self { noise, ..self }
    }

    /// Starts at exactly this squared overlap.
    pub fn with_start_overlap_sq(self, overlap_sq: f64) -> Self {
        Self {
            overlap_sq: Some(overlap_sq.clamp(0.0, 1.0)),
            ..self
        }
    }

    fn start_cosine(&self, stream: &mut Stream) -> f64 {
        let along = stream.normal();
        self.overlap_sq.map_or(
            along / (along * along + stream.chi_squared(self.d as f64 - 1.0)).sqrt(),
            f64::sqrt,
        )
    }
}

/// θ = norm·(cos·θ* + sin·e) for a unit e ⊥ θ*, for each of some trials.
struct Lanes {
    norm: [f64; LANES],
    cos: [f64; LANES],
    sin: [f64; LANES],
}

impl Lanes {
    fn point(&self, lane: usize, step: u64, up_to_sign: bool) -> Point {
        let (norm, cos) = (
            self.norm[lane],
            if up_to_sign {
                self.cos[lane].abs()
            } else {
                self.cos[lane]
            },
        );
        let error_sq = (norm * cos - 1.0).powi(2) + (norm * self.sin[lane]).powi(2);
        Point {
            step,
            norm,
            overlap_sq: Some((cos * cos).min(1.0)),
            error_sq: Some(error_sq),
            ..Point::default()
        }
    }

    /// One gradient step. The gradient's parts are along θ*, along e, and (squared) outside their plane; each is
    /// already divided by the norm, so that a tiny θ does not underflow.
    #[inline(always)]
    fn advance(&mut self, eta: f64, on_sphere: bool, [along, across, outside_sq]: [[f64; LANES]; 3]) {
        for lane in 0..LANES {
            let (cos, sin) = (self.cos[lane], self.sin[lane]);
            let kept = if on_sphere {
                1.0 + eta * (cos * along[lane] + sin * across[lane])
            } else {
                1.0
            };
            let first = kept * cos - eta * along[lane];
            let rest_sq = (kept * sin - eta * across[lane]).powi(2) + eta * eta * outside_sq[lane];
            let growth = (first * first + rest_sq).sqrt();
            (self.cos[lane], self.sin[lane]) = (first / growth, rest_sq.sqrt() / growth);
            self.norm[lane] *= if on_sphere && growth.is_finite() { 1.0 } else { growth };
        }
    }
}

impl Optimizer<'_> {
    /// One-pass SGD, equal in law to [`Optimizer::sgd`] on Gaussian data, with one trial for each stream. There is
    /// no empirical loss, and each outcome's θ has two entries: its parts along θ* and across it.
    pub fn chain(
        &self,
        samples: &FreshSamples,
        rule: &GradientStep,
        streams: &[Stream],
    ) -> Result<Vec<Outcome>, OptimError> {
        let sizes = [
            ("d", samples.d as f64),
            ("the batch size", samples.batch as f64),
            ("the start's radius", samples.radius),
            ("the step size", rule.eta()),
        ];
        sizes.into_iter().try_for_each(|(what, value)| positive(what, value))?;
        let optimizer = Self {
            steps: self.steps.min(samples.n.div_ceil(samples.batch)),
            ..*self
        };
        Ok(streams
            .chunks(LANES)
            .enumerate()
            .flat_map(|(group, streams)| optimizer.run_lanes(samples, rule, streams.to_vec(), group * LANES))
            .collect())
    }

    fn run_lanes(
        &self,
        samples: &FreshSamples,
        rule: &GradientStep,
        mut streams: Vec<Stream>,
        first: usize,
    ) -> Vec<Outcome> {
        let on_sphere = rule.geometry() == Geometry::Sphere;
        let mut lanes = Lanes {
            norm: [if on_sphere { 1.0 } else { samples.radius }; LANES],
            cos: [1.0; LANES],
            sin: [0.0; LANES],
        };
        for (lane, stream) in streams.iter_mut().enumerate() {
            lanes.cos[lane] = samples.start_cosine(stream);
            lanes.sin[lane] = (1.0 - lanes.cos[lane].powi(2)).max(0.0).sqrt();
        }
        let monitor = |lane: usize| {
            Some(Monitor::new(
                *self,
                first + lane,
                rule.eta(),
                rule.geometry(),
                Precision::F64,
            ))
        };
        let mut monitors: Vec<Option<Monitor>> = (0..streams.len()).map(monitor).collect();
        let (mut outcomes, mut live): (_, Vec<usize>) = (vec![None; streams.len()], (0..streams.len()).collect());
        let (target, mut step) = (self.target.unwrap_or(f64::INFINITY), 0);
        loop {
            let is_due = step == 0
                || step == self.steps
                || step % OBSERVE_EVERY == OBSERVE_EVERY - 1
                || self.rule == StopRule::Settled;
            let is_due = is_due || (self.record_every > 0 && step.is_multiple_of(self.record_every));
            live.retain(|&lane| {
                let is_calm = lanes.cos[lane].powi(2) < target && lanes.norm[lane] < crate::monitor::BLOW_UP;
                let Some(monitor) = monitors[lane].as_mut().filter(|_| is_due || !is_calm) else {
                    return true;
                };
                let Some(stop) = monitor.see(lanes.point(lane, step, self.up_to_sign), None, None) else {
                    return true;
                };
                let theta = vec![lanes.norm[lane] * lanes.cos[lane], lanes.norm[lane] * lanes.sin[lane]];
                outcomes[lane] = monitors[lane]
                    .take()
                    .map(|monitor| monitor.judge_fresh(stop, theta, samples.teacher_link, &mut streams[lane]));
                false
            });
            if live.is_empty() {
                return outcomes.into_iter().flatten().collect();
            }
            let gradient = self.draw_gradient(
                samples,
                samples.batch.min(samples.n - step * samples.batch),
                &lanes,
                &live,
                &mut streams,
            );
            pulp::Arch::new().dispatch(
                #[inline(always)]
                || lanes.advance(rule.eta(), on_sphere, gradient),
            );
            step += 1;
        }
    }

    /// The parts of the mean gradient of `count` fresh samples, as [`Lanes::advance`] takes them.
    fn draw_gradient(
        &self,
        samples: &FreshSamples,
        count: u64,
        lanes: &Lanes,
        live: &[usize],
        streams: &mut [Stream],
    ) -> [[f64; LANES]; 3] {
        let [mut along, mut across, mut outside_sq] = [[0.0; LANES]; 3];
        let [mut u, mut v, mut labels, mut values, mut slopes, mut weights] = [[0.0; LANES]; 6];
        let share = lanes.norm.map(|norm| (norm * count as f64).recip());
        for _ in 0..count {
            for &lane in live {
                (u[lane], v[lane]) = (
                    streams[lane].normal(),
                    if samples.d > 1 { streams[lane].normal() } else { 0.0 },
                );
            }
            samples.teacher_link.block(&u, &mut labels, &mut slopes);
            for &lane in live.iter().filter(|_| samples.noise != 0.0) {
                labels[lane] += samples.noise * streams[lane].normal();
            }
            let z: [f64; LANES] =
                std::array::from_fn(|lane| lanes.norm[lane] * (lanes.cos[lane] * u[lane] + lanes.sin[lane] * v[lane]));
            self.objective.link().block(&z, &mut values, &mut slopes);
            self.objective.loss().block(&mut values, &slopes, &labels, &mut weights);
            for lane in 0..LANES {
                let weight = weights[lane] * share[lane];
                along[lane] += weight * u[lane];
                across[lane] += weight * v[lane];
                outside_sq[lane] += weight * weight;
            }
        }
        for &lane in live {
            outside_sq[lane] *= streams[lane].chi_squared(samples.d as f64 - 2.0);
        }
        [along, across, outside_sq]
    }
}
