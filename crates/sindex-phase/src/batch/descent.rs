//! The nonlinear conjugate gradients of `solve/descent.rs`, for weighted least squares on the labels.

use std::ops::ControlFlow;

use sindex_fit::StopReason;

use super::lanes::{ComplexLanes, Image, Lanes};
use super::products::{Iteration, blend, dot};
use crate::observation::model::Detector;
use crate::problem::{Candidate, Problem};
use crate::solve::background::Least;
use crate::solve::descent::LEAST_CURVATURE;
use crate::vector::{Complex, vectorized, zeros};

const MOST_STEPS: usize = 300;
/// The gain is judged over this many steps.
const WINDOW: usize = 3;
const MOST_HALVINGS: usize = 8;
/// An |z|² below this has no direction in single precision.
const LEAST_INTENSITY: f32 = 1e-12;

/// Each row's numbers are over its typical signal, and its labels are less the offset of the start.
#[derive(Clone, Copy)]
struct Rows {
    labels: Lanes,
    /// The label at which it saturates.
    tops: Lanes,
    /// The change of its label with the offset; 0 if that is not fitted.
    along_offset: Lanes,
    precisions: Lanes,
    z: ComplexLanes,
    motion: ComplexLanes,
}

/// The rows at one point.
struct Terms {
    residuals: Lanes,
    /// With 0 for those that are saturated.
    precisions: Lanes,
    /// The signal's derivative in |z|, over |z|.
    slopes: Lanes,
    intensities: Lanes,
}

impl Rows {
    #[inline(always)]
    fn terms(&self, detector: Detector, offset: f32) -> Terms {
        let intensities = self.z.dot(self.z).max(Lanes::all(LEAST_INTENSITY));
        let (signals, slopes) = match detector {
            Detector::Intensity => (intensities, Lanes::all(2.0)),
            Detector::Amplitude => (intensities.sqrt(), Lanes::all(1.0) / intensities.sqrt()),
        };
        let unclipped = signals + self.along_offset * offset;
        Terms {
            residuals: unclipped.min(self.tops) - self.labels,
            precisions: self.precisions * unclipped.is_below(self.tops),
            slopes,
            intensities,
        }
    }
}

pub(crate) struct Descent {
    rows: Vec<Rows>,
    detector: Detector,
    candidate: Candidate,
    /// How far the offset has moved, and the label that a move of 1 is.
    offset: f64,
    offset_unit: f64,
    /// The loss after each step, in units of `precision_unit`.
    losses: Vec<f64>,
    precision_unit: f64,
    tolerance: f64,
    /// Each of these has one more entry, whose real part is for the offset. The direction points uphill.
    gradient: Vec<Complex>,
    direction: Vec<Complex>,
    offset_gradient: f64,
}

/// Where a descent has ended.
pub(crate) struct Bottom {
    pub(crate) candidate: Candidate,
    pub(crate) z: Vec<Complex>,
}

impl Descent {
    /// It ends when three steps gain less than the share `tolerance` of the loss.
    pub(crate) fn new(problem: &Problem, start: Candidate, precisions: &[f64], tolerance: f64) -> Self {
        let (readings, n, d) = (problem.readings, problem.design.n(), problem.design.d());
        let (units, response) = (&readings.units, start.response);
        let precision_unit = (0..n).map(|row| precisions[row] * units[row].powi(2)).sum::<f64>() / n as f64;

        // The offset then curves the loss about as much as one coordinate does.
        let offset_unit = match readings.model.fits_offset {
            true => (precision_unit / precisions.iter().sum::<f64>()).sqrt(),
            false => 0.0,
        };
        let labels = Lanes::of_rows(n, |row| readings.labels[row] - response.offset);
        let tops = Lanes::of_rows(n, |row| readings.level(row, response));
        let scale = precision_unit.recip();
        let precisions = Lanes::of_rows(n, |row| precisions[row] * units[row].powi(2) * scale);
        let inverse_units = Lanes::of_rows(n, |row| units[row].recip());
        let rows = inverse_units.iter().enumerate().map(|(place, &inverse_unit)| Rows {
            labels: labels[place] * inverse_unit,
            tops: tops[place] * inverse_unit,
            along_offset: inverse_unit * offset_unit as f32,
            precisions: precisions[place],
            z: ComplexLanes::default(),
            motion: ComplexLanes::default(),
        });

        Self {
            rows: rows.collect(),
            detector: readings.detector(),
            candidate: Candidate {
                stop: StopReason::Steps,
                ..start
            },
            offset: 0.0,
            offset_unit,
            losses: Vec::new(),
            precision_unit,
            tolerance,
            gradient: zeros(d + 1),
            direction: zeros(d + 1),
            offset_gradient: 0.0,
        }
    }

    /// The candidate's misfit is that of the rows of `problem`.
    pub(crate) fn finish(self, problem: &Problem) -> Bottom {
        let z: Vec<ComplexLanes> = self.rows.iter().map(|rows| rows.z).collect();
        let z = ComplexLanes::rows(&z, problem.design.n());
        let mut candidate = self.candidate;
        candidate.response.offset += self.offset * self.offset_unit;
        candidate.misfit = problem.misfit(&z, candidate.response);
        Bottom { candidate, z }
    }

    pub(crate) fn least(&self) -> Least {
        Least {
            squares: 2.0 * self.precision_unit * self.losses.last().unwrap_or(&f64::NAN),
            offset: self.candidate.response.offset + self.offset * self.offset_unit,
        }
    }

    /// Moves z by `length` times the motion, writes the loss's gradient in each z, and returns the loss.
    #[inline(always)]
    fn evaluate(&mut self, length: f64, pull: &mut Image) -> f64 {
        let [mut squares, mut offset_gradient] = [Lanes::default(); 2];
        for (place, rows) in self.rows.iter_mut().enumerate() {
            rows.z = rows.z.plus(length as f32, rows.motion);
            let terms = rows.terms(self.detector, self.offset as f32);
            let weighted = terms.precisions * terms.residuals;
            pull.set(place, rows.z.times(weighted * terms.slopes));
            squares += rows.precisions * terms.residuals * terms.residuals;
            offset_gradient += weighted * rows.along_offset;
        }
        self.offset_gradient = offset_gradient.sum();
        0.5 * squares.sum()
    }

    /// The loss's second derivative along the motion.
    #[inline(always)]
    fn curvature(&self, offset_motion: f64) -> f64 {
        let [mut radial, mut turning] = [Lanes::default(); 2];
        for rows in &self.rows {
            let terms = rows.terms(self.detector, self.offset as f32);
            let outward = rows.z.dot(rows.motion);
            let change = terms.slopes * outward + rows.along_offset * offset_motion as f32;
            let sideways_sq = rows.motion.dot(rows.motion) - outward * outward / terms.intensities;
            radial += terms.precisions * change * change;
            turning += terms.precisions * terms.residuals * terms.slopes * sideways_sq;
        }
        (radial.sum() + turning.sum()).max(LEAST_CURVATURE * radial.sum())
    }

    /// Takes Newton's step against the direction, halved until the loss falls below `loss`; or if it never does, none.
    #[inline(always)]
    fn step(&mut self, loss: f64, pull: &mut Image) -> f64 {
        let d = self.candidate.coordinates.len();
        let offset_motion = self.direction[d].re;
        let mut length = dot(&self.gradient, &self.direction) / self.curvature(offset_motion);
        if !length.is_finite() {
            return loss;
        }

        let mut taken = 0.0;
        for halving in 0..=MOST_HALVINGS {
            length *= f64::from(halving < MOST_HALVINGS);
            self.offset += (taken - length) * offset_motion;
            let next = self.evaluate(taken - length, pull);
            if next < loss {
                blend(&mut self.candidate.coordinates, 1.0, -length, &self.direction);
                return next;
            }
            taken = length;
            length /= 2.0;
        }
        loss
    }

    fn has_converged(&self) -> bool {
        let is_gaining = match self.losses[..] {
            [.., last, now] if now >= last => false,
            [.., now] => match self.losses.len().checked_sub(WINDOW + 1) {
                Some(earlier) => self.losses[earlier] - now >= self.tolerance * now,
                None => now.is_finite(),
            },
            [] => true,
        };
        !is_gaining
    }
}

impl Iteration for Descent {
    /// The first product finds z.
    fn input(&self) -> &[Complex] {
        match self.losses.is_empty() {
            true => &self.candidate.coordinates,
            false => &self.direction[..self.candidate.coordinates.len()],
        }
    }

    fn map(&mut self, image: &mut Image) {
        vectorized(
            #[inline(always)]
            || {
                for (place, rows) in self.rows.iter_mut().enumerate() {
                    rows.motion = image.get(place);
                }
                let loss = match self.losses.last() {
                    None => self.evaluate(1.0, image),
                    Some(&loss) => self.step(loss, image),
                };
                self.losses.push(loss);
            },
        );
    }

    fn advance(&mut self, pulled: &[Complex]) -> ControlFlow<()> {
        if self.has_converged() {
            self.candidate.stop = StopReason::Converged;
            return ControlFlow::Break(());
        }
        if self.losses.len() > MOST_STEPS {
            return ControlFlow::Break(());
        }

        // Polak and Ribière's rule.
        let gradient = [pulled, &[self.offset_gradient.into()]].concat();
        let square = dot(&gradient, &gradient);
        let memory = (square - dot(&gradient, &self.gradient)) / dot(&self.gradient, &self.gradient);
        let is_uphill = square + memory * dot(&gradient, &self.direction) > 0.0;
        let memory = if memory.is_finite() && is_uphill {
            memory.max(0.0)
        } else {
            0.0
        };
        blend(&mut self.direction, memory, 1.0, &gradient);
        self.gradient = gradient;
        ControlFlow::Continue(())
    }
}
