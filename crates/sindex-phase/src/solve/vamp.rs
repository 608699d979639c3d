//! Generalised vector approximate message passing (Schniter, Rangan and Fletcher), damped.
//!
//! Two halves take turns: one reads the labels, row by row, and the other knows that z = Uc. Each sends the other its
//! posterior less what it was sent, as a field (mean × precision) for each row and one precision for all.

use sindex_model::Stream;

use crate::error::PhaseError;
use crate::observation::amplitudes::{Amplitudes, Knowledge};
use crate::observation::posterior::Belief;
use crate::operator::products::{Prior, Products};
use crate::vector::{Complex, modulus, norm, scale, update, zeros};

/// The root mean square of the first field: a weak hint, in a random direction.
pub(crate) const FIRST_FIELD: f64 = 0.3;
/// The labels' half says at least this much, which keeps the linear half defined.
pub(crate) const LEAST_PRECISION: f64 = 1e-3;
/// From this variance on, descent is faster.
const HANDOVER: f64 = 1e-3;
/// With outliers it goes on to this one, by which even slight ones stand out.
const ROBUST_HANDOVER: f64 = 1e-12;
/// Below this variance the signal has been found, so a stall is the noise and not the plateau of the start.
pub(super) const PAST_PLATEAU: f64 = 0.05;
/// It has stalled if this many steps have not lowered the variance below this share of its least.
const STALL_STEPS: usize = 20;
const STALL_SHARE: f64 = 0.98;

/// Whether the amplitudes are taken to be exact.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Noise {
    None,
    /// The noise is whatever scatter the variance does not explain.
    Learned,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Vamp {
    pub(crate) prior: Prior,
    /// The weight of each new message against the last.
    pub(crate) damping: f64,
    pub(crate) noise: Noise,
    pub(crate) most_steps: usize,
}

/// Where message passing ended.
pub(super) struct Estimate {
    pub(super) coordinates: Vec<Complex>,
    /// The variance of each z that is left, in its own opinion.
    pub(super) variance: f64,
    /// The rows that are more likely outliers than not, each with the probability that it is none.
    pub(super) suspects: Vec<(usize, f64)>,
}

impl Vamp {
    pub(super) fn run(
        self,
        products: &mut Products,
        amplitudes: &Amplitudes,
        allows_outliers: bool,
        stream: &mut Stream,
    ) -> Result<Estimate, PhaseError> {
        let (n, d) = (products.design.n(), products.design.d());
        let mut field = products.image(&products.design.random_coordinates(stream));
        scale(FIRST_FIELD * (n as f64).sqrt() / norm(&field), &mut field);
        let mut belief = Belief {
            variance: (1.0 + FIRST_FIELD * FIRST_FIELD).recip(),
            noise: 0.0,
            allows_outliers,
        };

        let (mut message, mut z, mut coordinates) = (zeros(n), zeros(n), zeros(d));
        let mut watch = Watch::new(if allows_outliers { ROBUST_HANDOVER } else { HANDOVER });
        for _ in 0..self.most_steps {
            let precision = belief.variance.recip();
            let labelled = belief.posterior(amplitudes, &field, &mut message);
            let gained = (labelled.variance.recip() - precision).max(LEAST_PRECISION);
            update(&mut message, |row, mean| mean * (gained + precision) - field[row]);

            let linear_precision = products
                .posterior(&message, gained, self.prior, &mut coordinates)?
                .recip();
            products.forward(&coordinates, &mut z);
            update(&mut field, |row, old| {
                old + (z[row] * linear_precision - message[row] - old) * self.damping
            });

            if self.noise == Noise::Learned || allows_outliers {
                belief.noise = (labelled.scatter - belief.variance).max(0.0);
            }
            belief.variance = (precision + self.damping * (linear_precision - gained - precision)).recip();
            if watch.ends_at(belief.variance) {
                break;
            }
        }

        let trust = |row: usize| {
            let size = modulus(field[row]) * belief.variance;
            (row, belief.trust(amplitudes.allowed(row, size), size))
        };
        let used = (0..n).filter(|&row| allows_outliers && amplitudes.knowledge[row] != Knowledge::Nothing);
        Ok(Estimate {
            coordinates,
            variance: belief.variance,
            suspects: used.map(trust).filter(|&(_, trust)| trust < 0.5).collect(),
        })
    }
}

/// Says when more steps are of no use.
struct Watch {
    handover: f64,
    least: f64,
    steps_since_least: usize,
}

impl Watch {
    fn new(handover: f64) -> Self {
        Self {
            handover,
            least: f64::INFINITY,
            steps_since_least: 0,
        }
    }

    fn ends_at(&mut self, variance: f64) -> bool {
        self.steps_since_least += 1;
        if variance < STALL_SHARE * self.least {
            self.least = variance;
            self.steps_since_least = 0;
        }

        let has_stalled = variance < PAST_PLATEAU && self.steps_since_least >= STALL_STEPS;
        variance < self.handover || has_stalled || !variance.is_finite()
    }
}
