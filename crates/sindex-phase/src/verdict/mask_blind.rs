//! Whether the masks tell anything about the frames.
//!
//! Masks of 0 and 1 all pass half of the specimen's own spectrum, so a fit predicts its bright pixels under any such
//! masks. So does the mean of the other frames. Only the right masks also predict how a frame differs from that mean,
//! and wrong ones add a speckle of their own, which doubles the squared error.

use crate::observation::model::Response;
use crate::problem::Problem;
use crate::vector::{Complex, modulus};

/// A frame with fewer rows in the fit is taken to be like the others.
const FEWEST_CALIBRATING_ROWS: usize = 8;

/// For each frame with held-out rows, by how much the fit lowers the squared error of their amplitudes.
pub(super) struct Advantages(Vec<Option<f64>>);

impl Advantages {
    pub(super) fn new(problem: &Problem) -> Self {
        Self(vec![None; problem.design.n() / problem.design.rows_of_frame()])
    }

    /// Adds the rows that were `held` out of a fit. `training` has only the rows that it was made from.
    pub(super) fn add(&mut self, training: &Problem, held: &[usize], z: &[Complex], response: Response) {
        let (frames, pixels) = (Frames::new(training, z, response), training.design.rows_of_frame());

        for rows in held.chunk_by(|a, b| a / pixels == b / pixels) {
            let frame = rows[0] / pixels;
            let seen = (frame * pixels..(frame + 1) * pixels).filter(|&row| frames.is_seen(row));
            let seen: Vec<Amplitude> = seen.filter_map(|row| frames.at(row)).collect();
            let calibration = Calibration::of(&seen);

            let advantage = |&row: &usize| Some(training.pool.weights[row] * calibration.advantage(frames.at(row)?));
            for advantage in rows.iter().filter_map(advantage) {
                *self.0[frame].get_or_insert(0.0) += advantage;
            }
        }
    }

    /// Whether half of the frames or more show none. Wrong masks often begin with a right one, which is all open.
    pub(super) fn are_lacking(&self) -> bool {
        let compared: Vec<f64> = self.0.iter().flatten().copied().collect();
        let won = compared.iter().filter(|&&advantage| advantage > 0.0).count();
        !compared.is_empty() && 2 * won <= compared.len()
    }
}

/// Of one row.
#[derive(Clone, Copy)]
struct Amplitude {
    measured: f64,
    fitted: f64,
    /// The mean at the same pixel of the other frames.
    of_others: f64,
}

/// The frames under a fit.
struct Frames<'a> {
    training: &'a Problem<'a>,
    z: &'a [Complex],
    response: Response,
    /// For each pixel, the sum and the number of the amplitudes that the fit has seen.
    totals: Vec<(f64, u32)>,
}

impl<'a> Frames<'a> {
    fn new(training: &'a Problem<'a>, z: &'a [Complex], response: Response) -> Self {
        let pixels = training.design.rows_of_frame();
        let mut frames = Self {
            training,
            z,
            response,
            totals: Vec::new(),
        };

        let mut totals = vec![(0.0, 0); pixels];
        for row in (0..z.len()).filter(|&row| frames.is_seen(row)) {
            totals[row % pixels].0 += frames.amplitude_of(row, training.readings.labels[row]);
            totals[row % pixels].1 += 1;
        }
        frames.totals = totals;
        frames
    }

    fn is_seen(&self, row: usize) -> bool {
        self.training.weights[row] > 0.0 && self.training.design.gains[row] > 0.0
    }

    fn amplitude_of(&self, row: usize, label: f64) -> f64 {
        let readings = self.training.readings;
        readings
            .detector()
            .modulus((label - self.response.offset) / readings.units[row])
    }

    /// `None` if no other frame shows this pixel.
    fn at(&self, row: usize) -> Option<Amplitude> {
        let readings = self.training.readings;
        let measured = self.amplitude_of(row, readings.labels[row]);
        let predicted = readings.prediction(row, modulus(self.z[row]), self.response);

        let (sum, count) = self.totals[row % self.totals.len()];
        let own = u32::from(self.is_seen(row));
        (count > own).then(|| Amplitude {
            measured,
            fitted: self.amplitude_of(row, predicted),
            of_others: (sum - f64::from(own) * measured) / f64::from(count - own),
        })
    }
}

/// What the seen rows of a frame teach each of its two predictions.
struct Calibration {
    /// The least-squares line of the frame against the mean of the others.
    intercept: f64,
    slope: f64,
    /// The root of a low count lies below the root of its mean.
    bias: f64,
}

impl Calibration {
    fn of(seen: &[Amplitude]) -> Self {
        if seen.len() < FEWEST_CALIBRATING_ROWS {
            return Self {
                intercept: 0.0,
                slope: 1.0,
                bias: 0.0,
            };
        }

        let mean = |term: &dyn Fn(&Amplitude) -> f64| seen.iter().map(term).sum::<f64>() / seen.len() as f64;
        let (measured, of_others) = (mean(&|row| row.measured), mean(&|row| row.of_others));
        let covariance = mean(&|row| (row.measured - measured) * (row.of_others - of_others));
        let variance = mean(&|row| (row.of_others - of_others).powi(2));
        let slope = if variance > 0.0 { covariance / variance } else { 0.0 };
        Self {
            intercept: measured - slope * of_others,
            slope,
            bias: measured - mean(&|row| row.fitted),
        }
    }

    fn advantage(&self, row: Amplitude) -> f64 {
        let (blind, fitted) = (self.intercept + self.slope * row.of_others, row.fitted + self.bias);
        (blind - row.measured).powi(2) - (fitted - row.measured).powi(2)
    }
}
