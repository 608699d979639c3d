//! Sandwich errors of θ with the link profiled out: Cov(u) = A⁻¹·Pᵀdiag(w²r²)P·A⁻¹, for P = (I − S)J and A = JᵀW·P.
//!
//! θ's length is fixed, so an entry that dominates has a small error whether or not the labels depend on it. Its test
//! therefore also allows for the error in the link's height. Under a straight link that is the test of least squares.

use rayon::prelude::*;
use sindex_model::vector::{axpy, dot, norm, project_out, sum};

use crate::error::FitError;
use crate::learned::index::Linearised;
use crate::learned::search::Learned;
use crate::learned::white::{Axis, White};
use crate::operator::dense::Dense;
use crate::operator::terms::Terms;
use crate::problem::sandwich::Sandwich;
use crate::samples::pooled::Pooled;
use crate::vector::{LEAST_SCALE, entrywise, minus, times, weighted_mean};

/// Besides the turns of u, the unknowns are the link's height and its level.
const OTHER_UNKNOWNS: usize = 2;

pub(crate) struct Uncertainty {
    /// The standard error of each entry of θ.
    pub(crate) of_theta: Vec<f64>,
    /// For each column, against its having no effect.
    pub(crate) p_values: Vec<f64>,
    /// For each row, the variance of its weight times its target.
    pub(super) of_rows: Vec<f64>,
    /// The variance of a target of weight 1, over all rows.
    pub(super) pooled: f64,
}

impl Uncertainty {
    pub(crate) fn new(samples: Pooled, white: &White, learned: &Learned) -> Result<Self, FitError> {
        let (index, weights) = (&learned.index, &learned.working.weights);
        let jacobian = WhiteJacobian::new(white, learned)?;
        let rows = &jacobian.rows;

        let roots: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
        let residuals = entrywise(&index.residuals(&learned.working), &roots);
        let noise = Sandwich::new(samples, &residuals, index.unknowns());
        let variance = |row: usize| weights[row] * noise.of_row(row, weights[row] * jacobian.leverages[row]);
        let of_rows: Vec<f64> = (0..rows.n()).map(variance).collect();

        let read_row = |row: usize, entries: &mut [f64]| entries.copy_from_slice(&times(rows.row(row), roots[row]));
        let groups = noise.of_groups(rows.d(), read_row, <[f64]>::to_vec)?;
        let of_independent_rows = |reading: &[f64]| {
            let mut terms = Terms::default();
            for (row, influence) in rows.forward(reading).into_iter().enumerate() {
                terms.add(of_rows[row] * influence * influence, samples.count_of(row));
            }
            noise.variance(terms, dot(reading, reading))
        };
        let variance_of = |reading: &[f64]| {
            let of_rows = of_independent_rows(reading);
            groups
                .as_ref()
                .map_or(of_rows, |groups| groups.variance_of(reading, of_rows))
        };

        let axis = white.axis(&index.direction);
        let (free, on_sphere) = turns_of_theta(white, &axis, &jacobian.whitening)?;
        let reading = |turns: &Dense, column: usize, height: f64| -> Vec<f64> {
            turns.rows().map(|turn| turn[column]).chain([height, 0.0]).collect()
        };
        let of_column = |column: usize| {
            let entry = axis.theta[column];
            let error = variance_of(&reading(&on_sphere, column, 0.0)).value.sqrt();
            (
                error,
                variance_of(&reading(&free, column, entry / jacobian.height)).p_value(entry),
            )
        };
        let (of_theta, p_values) = (0..free.d()).into_par_iter().map(of_column).unzip();

        // Rows that share noise widen the link's band as they do the errors of its height and level.
        let widenings = (rows.d() - OTHER_UNKNOWNS..rows.d()).map(|place| {
            let axis: Vec<f64> = (0..rows.d()).map(|at| f64::from(at == place)).collect();
            variance_of(&axis).value / of_independent_rows(&axis).value
        });
        Ok(Self {
            of_theta,
            p_values,
            of_rows: times(&of_rows, widenings.fold(1.0, f64::max)),
            pooled: noise.pooled,
        })
    }
}

/// The derivatives of each row's target, in coordinates that are orthonormal under the weights.
struct WhiteJacobian {
    /// The rows of P whitened by A, and then the [`OTHER_UNKNOWNS`].
    rows: Dense,
    /// Of a row of weight 1, with the whole spline.
    leverages: Vec<f64>,
    /// That of A.
    whitening: Dense,
    /// The weighted norm of the spline about its mean.
    height: f64,
}

impl WhiteJacobian {
    fn new(white: &White, learned: &Learned) -> Result<Self, FitError> {
        let (x, index, weights) = (&white.rows, &learned.index, &learned.working.weights);
        let linearised = Linearised::new(x, &learned.working, index)?;

        let values: Vec<f64> = index.z.iter().map(|&z| index.smooth.value(z)).collect();
        let shape = minus(&values, weighted_mean(&values, weights));
        let height = dot(&entrywise(&shape, &shape), weights).sqrt().max(LEAST_SCALE);
        let level = sum(weights).sqrt().recip();

        let mut leverages = Vec::new();
        let profiled = Dense::from_fn(x.n(), x.d() + OTHER_UNKNOWNS, |row, entries| {
            let (turning, others) = entries.split_at_mut(x.d());
            let basis = index.smooth.whitened_basis(index.z[row]);
            axpy(linearised.slopes[row], x.row(row), turning);
            project_out(&index.direction, turning);
            axpy(-1.0, &linearised.absorbed.backward(&basis), turning);
            others.copy_from_slice(&[shape[row] / height, level]);
            leverages.push(dot(&basis, &basis));
        })?;

        let (whitening, modes) = (&linearised.whitening, linearised.whitening.n());
        let basis = Dense::from_fn(modes + OTHER_UNKNOWNS, profiled.d(), |mode, entries| {
            match mode.checked_sub(modes) {
                None => entries[..x.d()].copy_from_slice(whitening.row(mode)),
                Some(other) => entries[x.d() + other] = 1.0,
            }
        })?;
        let rows = profiled.in_basis(&basis);
        for (leverage, row) in leverages.iter_mut().zip(rows.rows()) {
            *leverage += norm(&row[..modes]).powi(2);
        }

        Ok(Self {
            rows,
            leverages,
            whitening: linearised.whitening,
            height,
        })
    }
}

/// How θ moves as u does along each row of `whitening`: freely, and with its length held. This is the delta method.
fn turns_of_theta(white: &White, axis: &Axis, whitening: &Dense) -> Result<(Dense, Dense), FitError> {
    let (modes, d) = (whitening.n(), axis.theta.len());
    let free = Dense::from_fn(modes, d, |mode, turn| {
        axpy(
            axis.length.recip(),
            &white.combinations.backward(whitening.row(mode)),
            turn,
        );
    })?;

    let normal = white.standardised(&white.standardised(&axis.theta));
    let on_sphere = Dense::from_fn(modes, d, |mode, turn| {
        turn.copy_from_slice(free.row(mode));
        axpy(-dot(&normal, free.row(mode)), &axis.theta, turn);
    })?;
    Ok((free, on_sphere))
}
