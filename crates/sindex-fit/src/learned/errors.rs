//! Sandwich errors of θ with the link profiled out: Cov(u) = A⁻¹·Pᵀdiag(w²r²)P·A⁻¹, for P = (I − S)J and A = JᵀW·P.

use sindex_model::vector::{axpy, dot, project_out};

use crate::error::FitError;
use crate::learned::index::Linearised;
use crate::learned::search::Learned;
use crate::learned::white::White;
use crate::observation::noise::RowVariance;
use crate::operator::dense::Dense;

pub(crate) struct Uncertainty {
    /// The standard error of each entry of the unit θ.
    pub(crate) of_theta: Vec<f64>,
    /// For each row, the variance of its weight times its target.
    pub(super) of_rows: Vec<f64>,
    /// The variance of a target of weight 1, over all rows.
    pub(super) pooled: f64,
}

impl Uncertainty {
    pub(crate) fn new(white: &White, learned: &Learned) -> Result<Self, FitError> {
        let (x, index, weights) = (&white.rows, &learned.index, &learned.working.weights);
        let linearised = Linearised::new(x, &learned.working, index)?;

        // The rows of P, whitened by A.
        let mut spline_leverages = Vec::new();
        let profiled = Dense::from_fn(x.n(), x.d(), |row, profiled| {
            let basis = index.smooth.whitened_basis(index.z[row]);
            axpy(linearised.slopes[row], x.row(row), profiled);
            project_out(&index.direction, profiled);
            axpy(-1.0, &linearised.absorbed.backward(&basis), profiled);
            spline_leverages.push(dot(&basis, &basis));
        })?;
        let profiled = profiled.in_basis(&linearised.whitening);

        let weighted = |(residual, weight): (f64, &f64)| residual * weight.sqrt();
        let residuals: Vec<f64> = index
            .residuals(&learned.working)
            .into_iter()
            .zip(weights)
            .map(weighted)
            .collect();
        let noise = RowVariance::new(&residuals, index.unknowns());
        let variance = |row: usize| {
            let leverage = weights[row] * (spline_leverages[row] + dot(profiled.row(row), profiled.row(row)));
            weights[row] * noise.of_row(residuals[row], leverage)
        };
        let of_rows: Vec<f64> = (0..x.n()).map(variance).collect();

        let meat = profiled.weighted_gram(&of_rows);
        let turns = turns_of_theta(white, learned, &linearised.whitening)?;
        let error = |column: usize| {
            let reading: Vec<f64> = turns.rows().map(|turn| turn[column]).collect();
            dot(&reading, &meat.times(&reading)).max(0.0).sqrt()
        };
        Ok(Self {
            of_theta: (0..turns.d()).map(error).collect(),
            of_rows,
            pooled: noise.pooled,
        })
    }
}

/// How the unit θ moves as u does along each row of `whitening`: the delta method.
fn turns_of_theta(white: &White, learned: &Learned, whitening: &Dense) -> Result<Dense, FitError> {
    let axis = white.axis(&learned.index.direction);
    Dense::from_fn(whitening.n(), axis.theta.len(), |mode, turn| {
        axpy(
            axis.length.recip(),
            &white.combinations.backward(whitening.row(mode)),
            turn,
        );
        project_out(&axis.theta, turn);
    })
}
