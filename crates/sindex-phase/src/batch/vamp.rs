//! The message passing of `solve/vamp.rs` and `observation/posterior.rs`, without outliers.

use std::ops::ControlFlow;

use sindex_model::Stream;

use super::lanes::{ComplexLanes, Image, Lanes};
use super::products::{Iteration, blend, dot};
use crate::observation::amplitudes::{Amplitudes, Knowledge};
use crate::operator::design::Design;
use crate::operator::products::Shrinkage;
use crate::solve::vamp::{FIRST_FIELD, LEAST_PRECISION, Noise, Vamp};
use crate::vector::{Complex, vectorized};

/// When it ends, short of its most steps.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Patience {
    /// From this variance on, descent takes over.
    handover: f64,
    /// It has settled when a step moves the coordinates by less than this share of their length, for each unit of damping.
    settled: f64,
}

impl Patience {
    pub(crate) const SHORT: Self = Self {
        handover: 0.02,
        settled: 0.02,
    };
    /// For a z that is nearly all in one direction, as the mean of patterns of 0 and 1 can make it.
    pub(crate) const LONG: Self = Self {
        handover: 1e-3,
        settled: 1e-3,
    };
}

#[derive(Clone, Copy)]
struct Rows {
    amplitudes: Lanes,
    /// 1 for a row whose amplitude is measured, and 0 for any other.
    is_measured: Lanes,
    is_saturated: Lanes,
    field: ComplexLanes,
    message: ComplexLanes,
}

pub(crate) struct Passing<'a> {
    plan: Vamp,
    patience: Patience,
    rows: Vec<Rows>,
    n: usize,
    shrinkage: Shrinkage<'a>,
    pub(crate) coordinates: Vec<Complex>,
    /// τ and ν.
    variance: f64,
    noise: f64,
    /// The precision that the labels' half has added, and that of the linear half's answer.
    gained: f64,
    linear_precision: f64,
    steps: usize,
}

impl<'a> Passing<'a> {
    pub(crate) fn new(
        known: &Amplitudes,
        design: &'a Design<'a>,
        (plan, patience): (Vamp, Patience),
        stream: &mut Stream,
    ) -> Self {
        let n = design.n();
        let flags = |kind: Knowledge| Lanes::of_rows(n, |row| f64::from(known.knowledge[row] == kind));
        let (measured, saturated) = (flags(Knowledge::Measured), flags(Knowledge::AtLeast));
        let amplitudes = Lanes::of_rows(n, |row| match known.knowledge[row] {
            Knowledge::Nothing => 0.0,
            _ => known.values[row],
        });
        let rows = (0..amplitudes.len()).map(|place| Rows {
            amplitudes: amplitudes[place],
            is_measured: measured[place],
            is_saturated: saturated[place],
            field: ComplexLanes::default(),
            message: ComplexLanes::default(),
        });

        // The first step then makes the field a weak hint in this direction.
        let coordinates = design.random_coordinates(stream);
        let linear_precision = FIRST_FIELD * (n as f64 / dot(&coordinates, &coordinates)).sqrt() / plan.damping;
        Self {
            plan,
            patience,
            rows: rows.collect(),
            n,
            shrinkage: Shrinkage::new(design, plan.prior),
            coordinates,
            variance: (1.0 + FIRST_FIELD * FIRST_FIELD).recip(),
            noise: 0.0,
            gained: 0.0,
            linear_precision,
            steps: 0,
        }
    }

    /// Damps the linear half's answer into the field, and leaves each z's mean in `message`. Returns the mean variance of
    /// z, and the mean of E|z + e − μ|² over the measured rows.
    #[inline(always)]
    fn read_labels(&mut self, image: &Image) -> (f64, f64) {
        let (damping, linear_precision) = (self.plan.damping as f32, self.linear_precision as f32);
        let (variance, total) = (self.variance as f32, (self.variance + self.noise) as f32);
        let share = variance / total;

        let [mut explained, mut scatter, mut measured] = [Lanes::default(); 3];
        for (place, rows) in self.rows.iter_mut().enumerate() {
            let answer = image
                .get(place)
                .times(Lanes::all(linear_precision))
                .plus(-1.0, rows.message);
            rows.field = rows.field.plus(damping, answer.plus(-1.0, rows.field));
            let prior = rows.field.times(Lanes::all(variance));
            let size_sq = prior.dot(prior);

            // A saturated row tells something only if it is expected to be darker than its bound.
            let is_raised = rows.is_saturated * (size_sq + total).is_below(rows.amplitudes * rows.amplitudes);
            let trust = rows.is_measured + is_raised;
            let pull = rows.amplitudes * (2.0 / total);
            let stretch = rows.amplitudes * pull * ratio_over_argument(pull * size_sq.sqrt());

            let distance_sq = rows.amplitudes * rows.amplitudes + size_sq - stretch * size_sq * 2.0;
            let shift = trust * share * (stretch - 1.0);
            rows.message = prior.times(shift + 1.0);
            explained += trust * share * (Lanes::all(variance) - distance_sq * share) + shift * shift * size_sq;
            scatter += rows.is_measured * distance_sq;
            measured += rows.is_measured;
        }
        (
            self.variance - explained.sum() / self.n as f64,
            scatter.sum() / measured.sum().max(1.0),
        )
    }
}

/// I₁(x)/(x·I₀(x)) as 1/(a + √(x² + (2 − a)²)), which are Amos's bounds at a = 0 and ½. Moving from one to the other
/// leaves the ratio, and 1 less it, within 6%.
#[inline(always)]
fn ratio_over_argument(x: Lanes) -> Lanes {
    const HALFWAY: f32 = 2.5;
    let a = x * 0.5 / (x + HALFWAY);
    Lanes::all(1.0) / (a + (x * x + (a - 2.0) * (a - 2.0)).sqrt())
}

impl Iteration for Passing<'_> {
    fn input(&self) -> &[Complex] {
        &self.coordinates
    }

    fn map(&mut self, image: &mut Image) {
        vectorized(
            #[inline(always)]
            || {
                let (variance, scatter) = self.read_labels(image);
                let precision = self.variance.recip();
                self.gained = (variance.recip() - precision).max(LEAST_PRECISION);
                if self.plan.noise == Noise::Learned {
                    self.noise = (scatter - self.variance).max(0.0);
                }

                let weight = Lanes::all((self.gained + precision) as f32);
                for (place, rows) in self.rows.iter_mut().enumerate() {
                    rows.message = rows.message.times(weight).plus(-1.0, rows.field);
                    image.set(place, rows.message);
                }
            },
        );
    }

    fn advance(&mut self, pulled: &[Complex]) -> ControlFlow<()> {
        let mut moved = std::mem::replace(&mut self.coordinates, pulled.to_vec());
        self.linear_precision = self.shrinkage.apply(self.gained, &mut self.coordinates).recip();
        let precision = self.variance.recip();
        self.variance = (precision + self.plan.damping * (self.linear_precision - self.gained - precision)).recip();
        self.steps += 1;

        blend(&mut moved, 1.0, -1.0, &self.coordinates);
        let least_motion =
            (self.patience.settled * self.plan.damping).powi(2) * dot(&self.coordinates, &self.coordinates);
        // A NaN ends it too.
        let is_going = self.variance > self.patience.handover && dot(&moved, &moved) > least_motion;
        match is_going && self.steps < self.plan.most_steps {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        }
    }
}
