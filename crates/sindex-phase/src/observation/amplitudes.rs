//! What each label says about |z|.

use super::model::Response;
use super::readings::Readings;
use crate::vector::{Complex, modulus, phase};

/// A label this close to the ceiling, as a share of the level, is on it.
const AT_CEILING: f64 = 1e-6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Knowledge {
    Measured,
    /// The row is saturated.
    AtLeast,
    /// The row is left out.
    Nothing,
}

pub(crate) struct Amplitudes {
    pub(crate) values: Vec<f64>,
    pub(crate) knowledge: Vec<Knowledge>,
}

impl Amplitudes {
    pub(crate) fn new(readings: &Readings, response: Response, is_used: impl Fn(usize) -> bool) -> Self {
        // Noise that comes after the clipping lifts some labels above the ceiling, and lowers as many below it.
        let rows = 0..readings.labels.len();
        let top = rows
            .clone()
            .filter(|&row| is_used(row))
            .map(|row| readings.labels[row] + readings.dark(row))
            .fold(f64::MIN, f64::max);
        let overshoot = if readings.model.is_robust {
            0.0
        } else {
            (top - response.ceiling).max(0.0)
        };

        let of_row = |row: usize| {
            let level = readings.level(row, response);
            let lowest_clipped = level * (1.0 - AT_CEILING) - overshoot.min(level.max(0.0) / 2.0);
            let signal = readings.labels[row] - response.offset;
            let knowledge = match is_used(row) {
                false => Knowledge::Nothing,
                true if signal >= lowest_clipped => Knowledge::AtLeast,
                true => Knowledge::Measured,
            };
            (
                readings.detector().modulus(signal.min(level) / readings.units[row]),
                knowledge,
            )
        };
        let (values, knowledge) = rows.map(of_row).unzip();
        Self { values, knowledge }
    }

    /// The |z| nearest to `modulus` that the row's label allows.
    #[inline]
    pub(crate) fn allowed(&self, row: usize, modulus: f64) -> f64 {
        match self.knowledge[row] {
            Knowledge::Measured => self.values[row],
            Knowledge::AtLeast => self.values[row].max(modulus),
            Knowledge::Nothing => modulus,
        }
    }

    /// The point nearest to `z` that the row's label allows.
    #[inline]
    pub(crate) fn nearest(&self, row: usize, z: Complex) -> Complex {
        phase(z) * self.allowed(row, modulus(z))
    }
}
