//! The standard error of θ as a whole, from a wild bootstrap of the linearised fit.

use sindex_model::Stream;

use super::jacobian::Jacobian;
use super::uniqueness::{Solution, label_slope};
use crate::error::PhaseError;
use crate::observation::model::Response;
use crate::problem::Problem;
use crate::rows::partition::Partition;
use crate::vector::{Complex, axpy, dot, modulus, norm};

/// Each draw averages over θ's entries. There are enough draws for about this many entries in all, within a bound.
const ENTRIES_DRAWN: usize = 400;
const MOST_DRAWS: usize = 20;
/// How far each draw is solved. The last of the error lies in the weakest directions.
const REDUCTION: f64 = 1e-3;

/// √(E‖δθ‖²)/‖θ‖.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Errors {
    /// In the user's units.
    pub(crate) of_theta: f64,
    /// In the solvers' coordinates, which have none.
    pub(crate) of_coordinates: f64,
}

/// The errors if the residuals were drawn again with random signs. `None` if the fit could not be solved for them.
///
/// Rows with the same x share their sign. So do those of a group, if that gives the larger error.
/// `precisions` are those with which the labels were fitted. Without them, the amplitudes were.
pub(crate) fn relative(
    problem: &Problem,
    solution: &Solution,
    response: Response,
    precisions: Option<&[f64]>,
) -> Result<Option<Errors>, PhaseError> {
    let (pool, z) = (problem.pool, solution.z());
    let slope = |row: usize| label_slope(problem, row, z[row]);
    let weight =
        |(row, precision): (usize, &f64)| f64::from(solution.is_informative[row]) * precision.sqrt() / slope(row);
    let mut weights = match precisions {
        Some(precisions) => precisions.iter().enumerate().map(weight).collect(),
        None => solution.amplitude_weights(),
    };
    // The offset's column has length 1, and must not drown the others however small the signal is beside the labels.
    let squares: f64 = weights
        .iter()
        .zip(z)
        .map(|(weight, z)| weight * weight * z.norm_sqr())
        .sum();
    sindex_model::vector::scale((z.len() as f64 / squares).sqrt(), &mut weights);

    let residual = |row: usize| weights[row] * slope(row) * problem.readings.residual(row, modulus(z[row]), response);
    let bootstrap = Bootstrap {
        problem,
        solution,
        jacobian: Jacobian::new(z, &weights, &solution.offset_slopes),
        residuals: (0..z.len()).map(residual).collect(),
    };

    let of_points = bootstrap.error(pool.points)?;
    if !pool.groups.joins_rows() || precisions.is_none() {
        return Ok(of_points);
    }
    let of_groups = bootstrap.error(pool.groups)?;
    Ok(of_points.zip(of_groups).map(|(one, other)| Errors {
        of_theta: one.of_theta.max(other.of_theta),
        of_coordinates: one.of_coordinates.max(other.of_coordinates),
    }))
}

struct Bootstrap<'a> {
    problem: &'a Problem<'a>,
    solution: &'a Solution<'a>,
    jacobian: Jacobian,
    /// In the Jacobian's units.
    residuals: Vec<f64>,
}

impl Bootstrap<'_> {
    /// With one sign for each of `units`.
    fn error(&self, units: &Partition) -> Result<Option<Errors>, PhaseError> {
        let (design, solution) = (self.problem.design, self.solution);
        let drawn_units = units.among(solution.informative_rows());

        // The fit has taken a share of each residual's variance: its leverage, or among like groups one of them.
        let inflation = |count: usize, taken: usize| count as f64 / count.saturating_sub(taken).max(1) as f64;
        let inflation = inflation(solution.informative_points(self.problem), design.unknowns())
            .max(inflation(drawn_units.len(), 1));

        let theta = design.factors.theta(solution.coordinates);
        let products = &mut self.problem.products();
        let stream = &mut Stream::new("phase signs", &[self.problem.seed]);
        let draws = ENTRIES_DRAWN.div_ceil(design.d()).min(MOST_DRAWS);
        let mut squares = [0.0; 2];
        for _ in 0..draws {
            let mut signs = vec![0.0; design.n()];
            for &unit in &drawn_units {
                signs[unit] = (stream.uniform() - 0.5).signum();
            }
            let drawn: Vec<f64> = (0..design.n())
                .map(|row| signs[units.of(row)] * self.residuals[row])
                .collect();
            drop(signs);

            let Some(change) = self.jacobian.least_squares(products, &drawn, REDUCTION)? else {
                return Ok(None);
            };
            let change = &change[..design.d()];
            squares[0] += share_beside_phase(design.factors.theta(change), &theta).powi(2);
            squares[1] += share_beside_phase(change.to_vec(), solution.coordinates).powi(2);
        }

        let [of_theta, of_coordinates] = squares.map(|squares| (inflation * squares / draws as f64).sqrt());
        Ok(of_theta.is_finite().then_some(Errors {
            of_theta,
            of_coordinates,
        }))
    }
}

/// ‖change‖/‖θ‖, without the part that only turns the global phase.
fn share_beside_phase(mut change: Vec<Complex>, theta: &[Complex]) -> f64 {
    let length = norm(theta);
    let turn: Vec<Complex> = theta.iter().map(|entry| entry * Complex::I / length).collect();
    axpy(-dot(&turn, &change), &turn, &mut change);
    norm(&change) / length
}
