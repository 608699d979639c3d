//! How noisy each row is, as the residuals show it.

use sindex_fit::Family;
use sindex_fit::common::noise::{NoiseLaw, Residuals};

use crate::observation::model::Response;
use crate::problem::Problem;
use crate::vector::{Complex, modulus};

/// The z and the response of a fit.
pub(super) type Image<'a> = (&'a [Complex], Response);

fn signals(problem: &Problem, rows: &[usize], (z, response): Image) -> Vec<f64> {
    let readings = problem.readings;
    let signal = |&row: &usize| readings.signal(row, modulus(z[row])).min(readings.level(row, response));
    rows.iter().map(signal).collect()
}

/// The law that the residuals of these fits show. Labels on a ceiling have no noise to show.
pub(super) fn likeliest_law(kept: &Problem, fits: [Image; 2]) -> NoiseLaw {
    let readings = kept.readings;
    let rows: Vec<usize> = kept.used_rows().filter(|&row| !readings.is_on_ceiling(row)).collect();
    let labels: Vec<f64> = rows.iter().map(|&row| readings.labels[row]).collect();
    let counts: Vec<f64> = rows.iter().map(|&row| kept.pool.observations(row)).collect();

    let fits = fits.map(|fit| (signals(kept, &rows, fit), kept.residuals(&rows, fit.0, fit.1)));
    NoiseLaw::likeliest(&fits.each_ref().map(|(signals, residuals)| Residuals {
        signals,
        residuals,
        labels: &labels,
        counts: &counts,
    }))
}

/// Each row's weight over its variance, up to a factor. Counts have their own law, whatever `law` is.
pub(super) fn precisions(problem: &Problem, law: NoiseLaw, fit: Image) -> Vec<f64> {
    let readings = problem.readings;
    let rows: Vec<usize> = problem.used_rows().collect();
    let signals = signals(problem, &rows, fit);

    let inverse_variances: Vec<f64> = if readings.model.family == Family::Poisson {
        let mean = |(signal, &row): (&f64, &usize)| (signal + fit.1.offset).max(0.0) + readings.count_floor(row);
        signals.iter().zip(&rows).map(mean).map(f64::recip).collect()
    } else {
        law.weights(&signals).iter().map(|weight| weight * weight).collect()
    };

    let mut precisions = problem.weights.to_vec();
    for (row, inverse_variance) in rows.into_iter().zip(inverse_variances) {
        precisions[row] *= inverse_variance;
    }
    precisions
}
