//! How noisy each row is, as the residuals show it.

use sindex_fit::Family;
use sindex_fit::common::noise::{NoiseLaw, Residuals};

use crate::observation::model::Response;
use crate::problem::Problem;
use crate::vector::{Complex, modulus};

/// The z and the response of a fit.
pub(crate) type Image<'a> = (&'a [Complex], Response);

/// One list of labels with two fits: of its amplitudes, and of the labels themselves.
pub(crate) type Witness<'a> = (&'a Problem<'a>, [Image<'a>; 2]);

fn signals(problem: &Problem, rows: &[usize], (z, response): Image) -> Vec<f64> {
    let readings = problem.readings;
    let signal = |&row: &usize| readings.signal(row, modulus(z[row])).min(readings.level(row, response));
    rows.iter().map(signal).collect()
}

/// The law that the residuals of these fits show, each list's in its own units. Labels on a ceiling have no noise to show.
pub(crate) fn likeliest_law(witnesses: &[Witness]) -> NoiseLaw {
    let (mut labels, mut counts) = (Vec::new(), Vec::new());
    let mut pooled: [(Vec<f64>, Vec<f64>); 2] = Default::default();

    for &(kept, fits) in witnesses {
        let readings = kept.readings;
        let rows: Vec<usize> = kept.used_rows().filter(|&row| !readings.is_on_ceiling(row)).collect();
        let least = rows
            .iter()
            .map(|&row| readings.labels[row])
            .fold(f64::INFINITY, f64::min);
        labels.extend(rows.iter().map(|&row| readings.labels[row] - least));
        counts.extend(rows.iter().map(|&row| kept.pool.observations(row)));

        let fits = fits.map(|fit| (signals(kept, &rows, fit), kept.residuals(&rows, fit.0, fit.1)));
        let (signal_unit, residual_unit) = (unit_of(&fits[1].0), unit_of(&fits[1].1));
        for ((all_signals, all_residuals), (signals, residuals)) in pooled.iter_mut().zip(&fits) {
            all_signals.extend(signals.iter().map(|signal| signal / signal_unit));
            all_residuals.extend(residuals.iter().map(|residual| residual / residual_unit));
        }
    }

    NoiseLaw::likeliest(&pooled.each_ref().map(|(signals, residuals)| Residuals {
        signals,
        residuals,
        labels: &labels,
        counts: &counts,
    }))
}

/// Their root mean square, or 1 if that is 0.
fn unit_of(values: &[f64]) -> f64 {
    let size = sindex_model::vector::norm(values) / (values.len() as f64).sqrt();
    if size > 0.0 { size } else { 1.0 }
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
