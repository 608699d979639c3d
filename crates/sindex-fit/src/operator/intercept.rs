//! X with a column of ones, so that an intercept is one more entry of θ.

use sindex_model::vector::axpy;
use sindex_model::{Matrix, Precision};

use crate::error::FitError;
use crate::operator::moments::Moments;

/// A column is centred if its mean is more than this many deviations from 0. One that is mostly zeros never is, and
/// stays sparse.
const FAR_FROM_ZERO: f64 = 1.0;

pub(crate) struct WithIntercept {
    pub(crate) x: Matrix<'static>,
    /// What was subtracted from each column, so that it is not nearly a multiple of the ones.
    pub(crate) centres: Vec<f64>,
}

impl WithIntercept {
    pub(crate) fn new(x: &Matrix) -> Result<Self, FitError> {
        let Moments { means, deviations } = Moments::of(x, &vec![1.0; x.n()])?;
        let centre = |(mean, deviation): (f64, f64)| {
            if mean.abs() > FAR_FROM_ZERO * deviation {
                mean
            } else {
                0.0
            }
        };
        let centres: Vec<f64> = means.into_iter().zip(deviations).map(centre).collect();

        let fill = |index: usize, row: &mut [f64]| {
            let (given, one) = row.split_at_mut(x.d());
            x.read_row(index, given);
            axpy(-1.0, &centres, given);
            one.fill(1.0);
        };
        Ok(Self {
            x: Matrix::from_fn(x.n(), x.d() + 1, Precision::F64, fill)?,
            centres,
        })
    }
}
