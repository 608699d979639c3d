//! X with its labels, and the candidates that solvers hand to the verdict.

use sindex_fit::StopReason;
use sindex_fit::common::exactness::{EXACT_MISFIT, misfit};

use crate::observation::amplitudes::Amplitudes;
use crate::observation::model::{Model, Response};
use crate::observation::readings::Readings;
use crate::operator::design::Design;
use crate::operator::products::Products;
use crate::progress::Progress;
use crate::rows::labels::Labels;
use crate::rows::pool::Pool;
use crate::vector::{Complex, conjugate, modulus, relative_error};

/// Labels that differ by less than this share of their size are equal but for rounding.
const CONSTANT_LABELS: f64 = 1e-12;

#[derive(Clone, Copy)]
pub(crate) struct Problem<'a> {
    pub(crate) design: &'a Design<'a>,
    pub(crate) labels: &'a Labels<'a>,
    pub(crate) readings: &'a Readings,
    pub(crate) pool: &'a Pool<'a>,
    /// Those of the pool, with 0 for any rows that are left out.
    pub(crate) weights: &'a [f64],
    pub(crate) progress: &'a Progress<'a>,
    pub(crate) seed: u64,
}

/// A θ that a solver has ended at.
#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    pub(crate) coordinates: Vec<Complex>,
    pub(crate) response: Response,
    /// The rows that it leaves out, from 0 and in order.
    pub(crate) outliers: Vec<usize>,
    /// Of the other rows.
    pub(crate) misfit: f64,
    pub(crate) stop: StopReason,
}

impl Candidate {
    /// One that has not been measured yet.
    pub(crate) fn at(coordinates: Vec<Complex>, response: Response) -> Self {
        Self {
            coordinates,
            response,
            outliers: Vec::new(),
            misfit: f64::INFINITY,
            stop: StopReason::Steps,
        }
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.misfit <= EXACT_MISFIT
    }
}

impl<'a> Problem<'a> {
    pub(crate) fn products(&self) -> Products<'a> {
        Products::new(self.design, self.progress)
    }

    /// The same labels, as another model reads them.
    pub(crate) fn readings_under(&self, model: Model) -> Readings {
        Readings::new(model, self.labels, self.pool, &self.design.gains)
    }

    /// The same with other readings, if there are any.
    pub(crate) fn read_as(&self, readings: Option<&'a Readings>) -> Self {
        let readings = readings.unwrap_or(self.readings);
        Self { readings, ..*self }
    }

    /// The weights, with 0 for these rows.
    pub(crate) fn weights_without(&self, rows: &[usize]) -> Vec<f64> {
        let mut weights = self.weights.to_vec();
        rows.iter().for_each(|&row| weights[row] = 0.0);
        weights
    }

    pub(crate) fn used_rows(&self) -> impl Iterator<Item = usize> + Clone + use<'a> {
        let weights = self.weights;
        (0..weights.len()).filter(move |&row| weights[row] > 0.0)
    }

    /// Message passing takes all rows to be alike, so a copy is measured as the row that stands for it is.
    pub(crate) fn amplitudes(&self, response: Response) -> Amplitudes {
        Amplitudes::new(self.readings, response, |row| {
            self.weights[self.pool.copies.of(row)] > 0.0 && self.design.gains[row] > 0.0
        })
    }

    /// A row's residual over its typical signal.
    pub(crate) fn relative_residual(&self, row: usize, z: &[Complex], response: Response) -> f64 {
        self.readings.residual(row, modulus(z[row]), response) / self.readings.units[row]
    }

    /// The [`misfit`] of the rows that are used.
    pub(crate) fn misfit(&self, z: &[Complex], response: Response) -> f64 {
        let Readings { labels, units, .. } = self.readings;
        let count = self.used_rows().count() as f64;
        let mean = self.used_rows().map(|row| labels[row]).sum::<f64>() / count;

        let [mut relative, mut unexplained, mut variation] = [0.0; 3];
        for row in self.used_rows() {
            let residual = self.readings.residual(row, modulus(z[row]), response);
            relative += (residual / units[row]).powi(2);
            unexplained += residual.powi(2);
            variation += (labels[row] - mean).powi(2);
        }

        // A single pixel gives the same label everywhere, which leaves nothing to explain.
        let is_constant = (variation / count).sqrt() <= CONSTANT_LABELS * mean.abs();
        let share = if is_constant { 0.0 } else { unexplained / variation };
        misfit((relative / count).sqrt(), share.sqrt())
    }

    /// The predictions of these rows less their labels.
    pub(crate) fn residuals(&self, rows: &[usize], z: &[Complex], response: Response) -> Vec<f64> {
        let residual = |&row: &usize| self.readings.residual(row, modulus(z[row]), response);
        rows.iter().map(residual).collect()
    }

    /// The share of the weighted variance of these rows' labels that is not in their `residuals`.
    pub(crate) fn r_squared(&self, rows: &[usize], residuals: &[f64]) -> f64 {
        let labels: Vec<f64> = rows.iter().map(|&row| self.readings.labels[row]).collect();
        self.r_squared_of(rows, &labels, residuals)
    }

    /// The same for other `labels`, one for each of the rows.
    pub(crate) fn r_squared_of(&self, rows: &[usize], labels: &[f64], residuals: &[f64]) -> f64 {
        let weighted_sum = |term: &dyn Fn(usize) -> f64| -> f64 {
            rows.iter()
                .enumerate()
                .map(|(place, &row)| self.weights[row] * term(place))
                .sum()
        };
        let label = |place: usize| labels[place];

        let mean = weighted_sum(&label) / weighted_sum(&|_| 1.0);
        1.0 - weighted_sum(&|place| residuals[place].powi(2)) / weighted_sum(&|place| (label(place) - mean).powi(2))
    }

    /// The relative distance of two solutions' coordinates, up to what no label shows.
    pub(crate) fn distance(&self, one: &[Complex], other: &[Complex]) -> f64 {
        let direct = relative_error(one, other);
        if self.design.has_twin {
            return direct.min(relative_error(&conjugate(one), other));
        }
        direct
    }
}
