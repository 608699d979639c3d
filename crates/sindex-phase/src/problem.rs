//! X with its labels, and the candidates that solvers hand to the verdict.

use sindex_fit::StopReason;

use crate::observation::amplitudes::Amplitudes;
use crate::observation::model::Response;
use crate::observation::readings::Readings;
use crate::operator::design::Design;
use crate::operator::products::Products;
use crate::progress::Progress;
use crate::vector::{Complex, conjugate, modulus, relative_error};

/// A fit is exact below this root mean square of its residuals, each relative to its row's typical signal. Data stored
/// in single precision can meet it.
pub(crate) const EXACT: f64 = 1e-6;

#[derive(Clone, Copy)]
pub(crate) struct Problem<'a> {
    pub(crate) design: &'a Design<'a>,
    pub(crate) readings: &'a Readings,
    /// How many times each row counts. One of weight 0 is left out.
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
    /// The root mean square of the other rows' relative residuals.
    pub(crate) misfit: f64,
    pub(crate) stop: StopReason,
}

impl Candidate {
    pub(crate) fn is_exact(&self) -> bool {
        self.misfit < EXACT
    }
}

impl<'a> Problem<'a> {
    pub(crate) fn products(&self) -> Products<'a> {
        Products::new(self.design, self.progress)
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

    pub(crate) fn amplitudes(&self, response: Response) -> Amplitudes {
        Amplitudes::new(self.readings, response, |row| {
            self.weights[row] > 0.0 && self.design.gains[row] > 0.0
        })
    }

    /// A row's residual over its typical signal.
    pub(crate) fn relative_residual(&self, row: usize, z: &[Complex], response: Response) -> f64 {
        self.readings.residual(row, modulus(z[row]), response) / self.readings.units[row]
    }

    /// The root mean square of those. It is infinite if one is NaN, so that such a fit loses to any other.
    pub(crate) fn misfit(&self, z: &[Complex], response: Response) -> f64 {
        let squares = self
            .used_rows()
            .map(|row| self.relative_residual(row, z, response).powi(2));
        let misfit = (squares.sum::<f64>() / self.used_rows().count() as f64).sqrt();
        if misfit.is_nan() { f64::INFINITY } else { misfit }
    }

    /// The share of the weighted variance of these rows' labels that is not in their `residuals`.
    pub(crate) fn r_squared(&self, rows: &[usize], residuals: &[f64]) -> f64 {
        let weighted_sum = |term: &dyn Fn(usize) -> f64| -> f64 {
            rows.iter()
                .enumerate()
                .map(|(place, &row)| self.weights[row] * term(place))
                .sum()
        };
        let label = |place: usize| self.readings.labels[rows[place]];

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
