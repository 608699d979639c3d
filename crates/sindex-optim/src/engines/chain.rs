//! The `chain` engine: one-pass SGD on fresh Gaussian samples, at a cost that does not depend on d.
//!
//! A fresh sample meets the plane of θ and θ* in two normals, and the rest of space only through its squared length
//! there, a χ² with d − 2 degrees. So θ's norm and angle to θ* form a Markov chain of their own.

use sindex_links::Link;
use sindex_losses::Geometry;
use sindex_model::{Precision, Stream};

use super::optimizer::{Optimizer, allows_shortcuts};
use crate::error::{OptimError, positive};
use crate::rules::{GradientStep, Pace, Step};
use crate::watch::{Evidence, Judge, Outcome, Point};

/// Trials that advance together, in the lanes of vector instructions.
const LANES: usize = 16;
/// The observer sees one step in this many.
const OBSERVE_EVERY: u64 = 64;

/// The stream of samples that [`Optimizer::chain`] learns from, and where it starts.
#[derive(Debug, Clone, Copy)]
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

/// A mean gradient for each lane, divided by ‖θ‖ so that a tiny θ does not underflow.
#[derive(Default)]
struct Gradient {
    /// The part along θ*.
    along: [f64; LANES],
    /// The part along e.
    across: [f64; LANES],
    /// The squared length outside their plane.
    outside_sq: [f64; LANES],
}

/// θ = norm·(cos·θ* + sin·e) for a unit e ⊥ θ*, for each of some trials.
struct Lanes {
    norm: [f64; LANES],
    cos: [f64; LANES],
    sin: [f64; LANES],
    on_sphere: bool,
}

impl Lanes {
    fn start(samples: &FreshSamples, geometry: Geometry, streams: &mut [Stream]) -> Self {
        let on_sphere = geometry == Geometry::Sphere;
        let mut lanes = Self {
            norm: [if on_sphere { 1.0 } else { samples.radius }; LANES],
            cos: [1.0; LANES],
            sin: [0.0; LANES],
            on_sphere,
        };
        for (lane, stream) in streams.iter_mut().enumerate() {
            lanes.cos[lane] = samples.start_cosine(stream);
            lanes.sin[lane] = (1.0 - lanes.cos[lane].powi(2)).max(0.0).sqrt();
        }
        lanes
    }

    /// θ's parts along θ* and across it.
    fn theta(&self, lane: usize) -> Vec<f64> {
        vec![self.norm[lane] * self.cos[lane], self.norm[lane] * self.sin[lane]]
    }

    fn point(&self, lane: usize, step: u64, up_to_sign: bool) -> Point {
        let (norm, cos, sin) = (self.norm[lane], self.cos[lane], self.sin[lane]);
        let cos = if up_to_sign { cos.abs() } else { cos };
        Point {
            step,
            norm,
            overlap_sq: Some((cos * cos).min(1.0)),
            error_sq: Some((norm * cos - 1.0).powi(2) + (norm * sin).powi(2)),
            ..Point::default()
        }
    }

    #[inline(always)]
    fn advance(&mut self, pace: Pace, gradient: &Gradient) {
        let eta = pace.eta;
        for lane in 0..LANES {
            let (cos, sin) = (self.cos[lane], self.sin[lane]);
            let (along, across) = (gradient.along[lane], gradient.across[lane]);
            let kept = if self.on_sphere {
                pace.kept + eta * (cos * along + sin * across)
            } else {
                pace.kept
            };

            let first = kept * cos - eta * along;
            let rest_sq = (kept * sin - eta * across).powi(2) + eta * eta * gradient.outside_sq[lane];
            let growth = (first * first + rest_sq).sqrt();

            self.cos[lane] = first / growth;
            self.sin[lane] = rest_sq.sqrt() / growth;
            // An overflow is kept on the sphere too, where it shows as divergence.
            self.norm[lane] *= if self.on_sphere && growth.is_finite() {
                1.0
            } else {
                growth
            };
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
        self.chain_with(samples, rule, streams)
    }

    /// [`Optimizer::chain`] for any rule that steps along the gradient.
    pub fn chain_with<S: Step>(
        &self,
        samples: &FreshSamples,
        rule: &S,
        streams: &[Stream],
    ) -> Result<Vec<Outcome>, OptimError> {
        positive("d", samples.d as f64)?;
        positive("the batch size", samples.batch as f64)?;
        positive("the start's radius", samples.radius)?;
        positive("the step size", rule.eta())?;
        if !allows_shortcuts(rule) {
            return Err(OptimError::WrongClass);
        }

        let mut one_pass = *self;
        one_pass.criteria.steps = self.criteria.steps.min(samples.n.div_ceil(samples.batch));

        let mut outcomes = Vec::new();
        for streams in streams.chunks(LANES) {
            outcomes.extend(one_pass.run_lanes(samples, rule, &mut streams.to_vec(), outcomes.len())?);
        }
        Ok(outcomes)
    }

    fn run_lanes(
        &self,
        samples: &FreshSamples,
        rule: &impl Step,
        streams: &mut [Stream],
        first_trial: usize,
    ) -> Result<Vec<Outcome>, OptimError> {
        let criteria = &self.criteria;
        let mut lanes = Lanes::start(samples, rule.geometry(), streams);
        let mut live: Vec<usize> = (0..streams.len()).collect();
        let judge = |&lane: &usize| self.judge(first_trial + lane, rule, Precision::F64);
        let mut judges: Vec<Judge> = live.iter().map(judge).collect();
        let mut stops = vec![None; streams.len()];

        let mut step = 0;
        loop {
            // Showing a step costs more than taking it, so the judge sees only those that could matter.
            let is_due = Judge::is_due(criteria, step) || step % OBSERVE_EVERY == OBSERVE_EVERY - 1;
            live.retain(|&lane| {
                if !is_due && Judge::is_calm(criteria, lanes.cos[lane].powi(2), lanes.norm[lane]) {
                    return true;
                }
                let stop = judges[lane].see(lanes.point(lane, step, criteria.up_to_sign), None, None);
                stops[lane] = stop.map(|stop| (stop, lanes.theta(lane)));
                stop.is_none()
            });
            if live.is_empty() {
                break;
            }

            let count = samples.batch.min(samples.n - step * samples.batch);
            let gradient = self.draw_gradient(samples, count, &lanes, &live, streams);
            let pace = Pace::of(rule, step);
            pulp::Arch::new().dispatch(
                #[inline(always)]
                || lanes.advance(pace, &gradient),
            );
            step += 1;
        }

        let teacher_link = samples.teacher_link;
        let ends = judges.into_iter().zip(stops.into_iter().flatten()).zip(streams);
        ends.map(|((judge, (stop, theta)), stream)| {
            judge.conclude(stop, theta, Evidence::Fresh { teacher_link, stream })
        })
        .collect()
    }

    /// The mean gradient of `count` fresh samples. A sample is u·θ* + v·e, and a rest outside their plane.
    fn draw_gradient(
        &self,
        samples: &FreshSamples,
        count: u64,
        lanes: &Lanes,
        live: &[usize],
        streams: &mut [Stream],
    ) -> Gradient {
        let mut gradient = Gradient::default();
        let [mut u, mut v, mut labels, mut values, mut slopes, mut weights] = [[0.0; LANES]; 6];
        let share = lanes.norm.map(|norm| (norm * count as f64).recip());

        for _ in 0..count {
            for &lane in live {
                u[lane] = streams[lane].normal();
                v[lane] = if samples.d > 1 { streams[lane].normal() } else { 0.0 };
            }
            samples.teacher_link.block(&u, &mut labels, &mut slopes);
            if samples.noise != 0.0 {
                for &lane in live {
                    labels[lane] += samples.noise * streams[lane].normal();
                }
            }

            let z: [f64; LANES] =
                std::array::from_fn(|lane| lanes.norm[lane] * (lanes.cos[lane] * u[lane] + lanes.sin[lane] * v[lane]));
            self.objective.link().block(&z, &mut values, &mut slopes);
            self.objective.loss().block(&mut values, &slopes, &labels, &mut weights);

            for lane in 0..LANES {
                let weight = weights[lane] * share[lane];
                gradient.along[lane] += weight * u[lane];
                gradient.across[lane] += weight * v[lane];
                gradient.outside_sq[lane] += weight * weight;
            }
        }

        for &lane in live {
            gradient.outside_sq[lane] *= streams[lane].chi_squared(samples.d as f64 - 2.0);
        }
        gradient
    }
}
