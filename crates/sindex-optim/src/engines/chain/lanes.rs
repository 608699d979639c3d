//! The chain of one neuron that uses each sample once, for several trials at a time.
//!
//! A fresh sample meets the plane of θ and θ* in two normals, and the rest of space only through its squared length
//! there, a χ² with d − 2 degrees. So θ's norm and angle to θ* form a Markov chain of their own.

use sindex_links::Link;
use sindex_losses::Geometry;
use sindex_model::{Precision, Stream};

use super::samples::{FreshSamples, OBSERVE_EVERY, UNIT_ROWS};
use crate::engines::optimizer::Optimizer;
use crate::error::OptimError;
use crate::rules::{Pace, Step};
use crate::watch::{Evidence, FreshRows, Judge, Outcome, Parts, Point};

/// Trials that advance together, in the lanes of vector instructions.
const LANES: usize = 16;
/// A gradient is measured in ‖θ‖, but in no less than this, lest its square overflow.
const LEAST_UNIT: f64 = 1e-140;

/// Samples whose teacher has one index.
pub(super) struct OfLink<'a> {
    pub(super) link: &'a dyn Link,
    pub(super) source: FreshSamples<'a>,
}

impl OfLink<'_> {
    fn start_cosine(&self, stream: &mut Stream) -> f64 {
        let along = stream.normal();
        let uniform = along / (along * along + stream.chi_squared(self.source.d as f64 - 1.0)).sqrt();
        self.source.overlap.unwrap_or(uniform)
    }

    fn rows(&self, count: usize, thetas: [Parts; 2], stream: &mut Stream) -> FreshRows {
        FreshRows::draw(self.link, self.source.noise, count, thetas, stream)
    }
}

/// A mean gradient for each lane, divided by [`Lanes::unit`] so that a tiny θ does not underflow.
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
    fn start(samples: &OfLink, geometry: Geometry, streams: &mut [Stream]) -> Self {
        let on_sphere = geometry == Geometry::Sphere;
        let mut lanes = Self {
            norm: [if on_sphere { 1.0 } else { samples.source.radius }; LANES],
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

    fn theta(&self, lane: usize) -> Parts {
        Parts {
            along: self.norm[lane] * self.cos[lane],
            across: self.norm[lane] * self.sin[lane],
        }
    }

    #[inline(always)]
    fn unit(&self, lane: usize) -> f64 {
        self.norm[lane].max(LEAST_UNIT)
    }

    fn point(&self, lane: usize, step: u64, up_to_sign: bool) -> Point {
        let (norm, cos, sin) = (self.norm[lane], self.cos[lane], self.sin[lane]);
        let towards = if up_to_sign { cos.abs() } else { cos };
        let point = Point {
            step,
            norm,
            error_sq: Some((norm * towards - 1.0).powi(2) + (norm * sin).powi(2)),
            ..Point::default()
        };
        point.with_cosine(cos, 1.0)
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

            let unit = self.unit(lane);
            let kept = kept * (self.norm[lane] / unit);
            let first = kept * cos - eta * along;
            let rest_sq = (kept * sin - eta * across).powi(2) + eta * eta * gradient.outside_sq[lane];
            let length = (first * first + rest_sq).sqrt();

            // A θ that has shrunk to nothing keeps its last direction.
            self.cos[lane] = if length == 0.0 { cos } else { first / length };
            self.sin[lane] = if length == 0.0 { sin } else { rest_sq.sqrt() / length };
            // An overflow is kept on the sphere too, where it shows as divergence.
            self.norm[lane] = if self.on_sphere && length.is_finite() {
                1.0
            } else {
                unit * length
            };
        }
    }
}

impl Optimizer<'_> {
    pub(super) fn chain_in_lanes(
        &self,
        samples: &OfLink,
        rule: &impl Step,
        streams: &[Stream],
    ) -> Result<Vec<Outcome>, OptimError> {
        // The same for every trial, so that a trial does not depend on which others run beside it.
        let origin = Parts {
            along: 0.0,
            across: 0.0,
        };
        let unit_rows = samples.rows(UNIT_ROWS, [origin; 2], &mut Stream::new("units", &[]));

        let mut outcomes = Vec::new();
        for streams in streams.chunks(LANES) {
            let first_trial = outcomes.len();
            let judge = |lane: usize| self.judge(first_trial + lane, rule, Precision::F64, &unit_rows.labels);
            let judges = (0..streams.len()).map(judge).collect();
            outcomes.extend(self.run_lanes(samples, rule, &mut streams.to_vec(), judges)?);
        }
        Ok(outcomes)
    }

    fn run_lanes(
        &self,
        samples: &OfLink,
        rule: &impl Step,
        streams: &mut [Stream],
        mut judges: Vec<Judge>,
    ) -> Result<Vec<Outcome>, OptimError> {
        let criteria = &self.criteria;
        let mut lanes = Lanes::start(samples, rule.geometry(), streams);
        let mut live: Vec<usize> = (0..streams.len()).collect();
        let starts: Vec<Parts> = live.iter().map(|&lane| lanes.theta(lane)).collect();
        let mut stops = vec![None; streams.len()];

        let mut step = 0;
        loop {
            // Showing a step costs more than taking it, so the judge sees only those that could matter.
            let is_due = Judge::is_due(criteria, step) || step % OBSERVE_EVERY == OBSERVE_EVERY - 1;
            live.retain(|&lane| {
                if !is_due && Judge::is_calm(criteria, lanes.cos[lane].powi(2), lanes.norm[lane]) {
                    return true;
                }
                let stop = judges[lane].see(rule, lanes.point(lane, step, criteria.up_to_sign), None, None);
                stops[lane] = stop.map(|stop| (stop, lanes.theta(lane)));
                stop.is_none()
            });
            if live.is_empty() {
                break;
            }

            let count = samples.source.batch.min(samples.source.n - step * samples.source.batch);
            let gradient = self.draw_gradient(samples, count, &lanes, &live, streams);
            let pace = Pace::of(rule, step);
            pulp::Arch::new().dispatch(
                #[inline(always)]
                || lanes.advance(pace, &gradient),
            );
            step += 1;
        }

        let judged_rows = samples.source.judged_rows(rule.geometry());
        let ends = judges.into_iter().zip(stops.into_iter().flatten()).enumerate();
        ends.map(|(lane, (judge, (stop, theta)))| {
            let count = if stop.is_quiet() { judged_rows } else { 0 };
            let rows = samples.rows(count, [starts[lane], theta], &mut streams[lane]);
            judge.conclude(stop, vec![theta.along, theta.across], Evidence::Fresh(rows))
        })
        .collect()
    }

    /// The mean gradient of `count` fresh samples. A sample is u·θ* + v·e, and a rest outside their plane.
    fn draw_gradient(
        &self,
        samples: &OfLink,
        count: u64,
        lanes: &Lanes,
        live: &[usize],
        streams: &mut [Stream],
    ) -> Gradient {
        let mut gradient = Gradient::default();
        let [mut u, mut v, mut labels, mut values, mut slopes] = [[0.0; LANES]; 5];
        let share: [f64; LANES] = std::array::from_fn(|lane| (lanes.unit(lane) * count as f64).recip());

        for _ in 0..count {
            for &lane in live {
                u[lane] = streams[lane].normal();
                v[lane] = if samples.source.d > 1 {
                    streams[lane].normal()
                } else {
                    0.0
                };
            }
            samples.link.block(&u, &mut labels, &mut slopes);
            if samples.source.noise != 0.0 {
                for &lane in live {
                    labels[lane] += samples.source.noise * streams[lane].normal();
                }
            }

            // The fields, until they are weighed.
            let mut weights: [f64; LANES] =
                std::array::from_fn(|lane| lanes.norm[lane] * (lanes.cos[lane] * u[lane] + lanes.sin[lane] * v[lane]));
            self.objective
                .differentiate(&mut weights, &labels, &mut values, &mut slopes);

            for lane in 0..LANES {
                let weight = weights[lane] * share[lane];
                gradient.along[lane] += weight * u[lane];
                gradient.across[lane] += weight * v[lane];
                gradient.outside_sq[lane] += weight * weight;
            }
        }

        for &lane in live {
            gradient.outside_sq[lane] *= streams[lane].chi_squared(samples.source.d as f64 - 2.0);
        }
        gradient
    }
}
