//! X with what its labels say, scaled for message passing.

use std::sync::Arc;

use sindex_model::vector::sum;

use super::messages::Reading;
use super::sensors::{Parts, Sensors, Stored, equalise_columns, equalise_rows, has_ties};
use crate::common::exactness::EXACT_MISFIT;
use crate::error::FitError;
use crate::operator::dense::Dense;
use crate::progress::{Progress, ProgressObserver};
use crate::vector::{LEAST_SCALE, positive_rms, sorted};

const DEFAULT_STARTS: usize = 24;
/// An exact fit counts only if chance would give one less often than once in 2 to this power.
const SAFETY_BITS: f64 = 30.0;
/// Readings within this share of their size differ by rounding alone.
const TIE: f64 = 1e-7;

/// X and what the labels say about Xθ, in units that give both θ and z parts of mean square 1.
pub struct Sparse<'a> {
    pub(super) x: Arc<dyn Sensors + 'a>,
    /// The same, if it is a matrix.
    pub(super) stored: Option<Arc<Stored>>,
    /// What A is multiplied by.
    pub(super) gain: f64,
    pub(super) readings: Vec<Reading>,
    pub(super) parts: Parts,
    pub(super) d: usize,
    pub(super) seed: u64,
    pub(super) progress: Progress<'a>,
    pub(super) starts: usize,
    pub(super) has_ties: bool,
    /// The chance that two labels are the same.
    chance_of_tie: f64,
}

impl<'a> Sparse<'a> {
    /// For a θ of `d` entries, and an X that may have ties.
    pub fn new(x: Arc<dyn Sensors + 'a>, d: usize, parts: Parts, readings: &[Reading]) -> Self {
        let numbers: Vec<f64> = readings.iter().map(|reading| reading.number()).collect();
        let unit = positive_rms(&numbers) / (parts.of_row as f64).sqrt();
        Self {
            gain: ((readings.len() * parts.of_row) as f64 / sum(x.spectrum()).max(LEAST_SCALE)).sqrt(),
            readings: readings.iter().map(|reading| reading.times(unit.recip())).collect(),
            x,
            stored: None,
            parts,
            d,
            seed: 0,
            progress: Progress::new(None),
            starts: DEFAULT_STARTS,
            has_ties: true,
            chance_of_tie: chance_of_tie(readings),
        }
    }

    /// For a matrix that is stored. `fill(index, row)` writes a row of A, of which each reading has one for each part.
    pub fn stored(
        d: usize,
        parts: Parts,
        readings: &[Reading],
        fill: impl FnMut(usize, &mut [f64]),
    ) -> Result<Self, FitError> {
        let mut a = Dense::from_fn(readings.len() * parts.of_row, d * parts.of_entry, fill)?;
        let had_ties = has_ties(&a, parts);
        equalise_columns(&mut a, parts);
        let has_ties = had_ties || has_ties(&a, parts);
        let chance_of_tie = chance_of_tie(readings);

        // Values come with even noise, which a scale would make uneven.
        let mut readings = readings.to_vec();
        if are_signs_lost(&readings) {
            let scales = readings.iter_mut().zip(equalise_rows(&mut a, parts));
            scales.for_each(|(reading, scale)| *reading = reading.times(scale));
        }
        let stored = Arc::new(Stored::new(a)?);
        Ok(Self {
            has_ties,
            chance_of_tie,
            stored: Some(stored.clone()),
            ..Self::new(stored, d, parts, &readings)
        })
    }

    /// Sets the seed of the starts, the most that are tried, and who may cancel.
    pub fn searched(self, seed: u64, starts: Option<usize>, observer: Option<ProgressObserver<'a>>) -> Self {
        Self {
            seed,
            starts: starts.unwrap_or(DEFAULT_STARTS),
            progress: Progress::new(observer),
            ..self
        }
    }

    /// The rows it takes for an exact fit of so many real `unknowns`, on so many `nonzeros`, to be no accident.
    ///
    /// Each support and each pattern of signs is another try. Each spare row is met with the chance of the misfit, or
    /// that of a tie if the labels take few values.
    pub fn rows_needed(&self, nonzeros: usize, unknowns: usize) -> usize {
        let bits_of_row = -(2.0 * EXACT_MISFIT).max(self.chance_of_tie).log2();
        let tries = unknowns as f64 + log_supports(nonzeros, self.d) / std::f64::consts::LN_2;
        unknowns.saturating_add(((tries + SAFETY_BITS) / bits_of_row.abs()).ceil() as usize)
    }

    pub(super) fn are_signs_lost(&self) -> bool {
        are_signs_lost(&self.readings)
    }
}

/// Among the rows that are not saturated.
fn chance_of_tie(readings: &[Reading]) -> f64 {
    let known = readings
        .iter()
        .filter(|reading| !matches!(reading, Reading::AtLeast(_)));
    let numbers = sorted(known.map(|reading| reading.number()).collect());
    let tolerance = TIE * positive_rms(&numbers);
    let pairs = |count: usize| count as f64 * (count as f64 - 1.0);
    let runs = numbers.chunk_by(|a, b| b - a <= tolerance);
    runs.map(|run| pairs(run.len())).sum::<f64>() / pairs(numbers.len()).max(1.0)
}

/// The logarithm of the number of ways to choose `nonzeros` of `d` entries.
pub(super) fn log_supports(nonzeros: usize, d: usize) -> f64 {
    let factor = |chosen: usize| (d.saturating_sub(chosen) as f64 / (chosen + 1) as f64).ln();
    (0..nonzeros).map(factor).sum()
}

fn are_signs_lost(readings: &[Reading]) -> bool {
    !matches!(readings.first(), Some(Reading::Value(_)))
}

/// Shows the shape in place of the numbers.
impl std::fmt::Debug for Sparse<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut shape = out.debug_struct("Sparse");
        shape.field("n", &self.readings.len()).field("d", &self.d);
        shape.finish_non_exhaustive()
    }
}
