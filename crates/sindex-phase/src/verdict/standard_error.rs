//! The standard error of θ as a whole, from a wild bootstrap of the linearised fit.

use sindex_model::Stream;

use super::jacobian::Jacobian;
use super::uniqueness::{Solution, label_slope};
use crate::error::PhaseError;
use crate::observation::model::Response;
use crate::problem::Problem;
use crate::vector::{Complex, axpy, dot, modulus, norm};

/// Each draw averages over θ's entries. There are enough draws for about this many entries in all, within a bound.
const ENTRIES_DRAWN: usize = 400;
const MOST_DRAWS: usize = 20;
/// How far each draw is solved. The last of the error lies in the weakest directions.
const REDUCTION: f64 = 1e-3;

/// √(E‖δθ‖²)/‖θ‖, if the residuals were drawn again with random signs. `None` if the fit could not be solved for them.
///
/// `precisions` are those with which the labels were fitted. Without them, the amplitudes were.
pub(crate) fn relative(
    problem: &Problem,
    solution: &Solution,
    response: Response,
    precisions: Option<&[f64]>,
    stream: &mut Stream,
) -> Result<Option<f64>, PhaseError> {
    let (design, z) = (problem.design, solution.z());
    let slope = |row: usize| label_slope(problem, row, z[row]);
    let weight =
        |(row, precision): (usize, &f64)| f64::from(solution.is_informative[row]) * precision.sqrt() / slope(row);
    let weights = match precisions {
        Some(precisions) => precisions.iter().enumerate().map(weight).collect(),
        None => solution.amplitude_weights(),
    };
    let jacobian = Jacobian::new(z, &weights, &solution.offset_slopes);

    // The fit has taken the share h of each residual's variance, which is its row's leverage.
    let rows = solution.informative_rows();
    let inflation = (rows as f64 / rows.saturating_sub(design.unknowns()).max(1) as f64).sqrt();
    let residual =
        |row: usize| inflation * weights[row] * slope(row) * problem.readings.residual(row, modulus(z[row]), response);

    let theta = design.factors.theta(solution.coordinates);
    let products = &mut problem.products();
    let draws = ENTRIES_DRAWN.div_ceil(design.d()).min(MOST_DRAWS);
    let mut squares = 0.0;
    for _ in 0..draws {
        let drawn: Vec<f64> = (0..z.len())
            .map(|row| residual(row).copysign(stream.uniform() - 0.5))
            .collect();
        let Some(change) = jacobian.least_squares(products, &drawn, REDUCTION)? else {
            return Ok(None);
        };
        squares += share_beside_phase(design.factors.theta(&change[..design.d()]), &theta).powi(2);
    }
    Ok(Some((squares / draws as f64).sqrt()).filter(|error| error.is_finite()))
}

/// ‖change‖/‖θ‖, without the part that only turns the global phase.
fn share_beside_phase(mut change: Vec<Complex>, theta: &[Complex]) -> f64 {
    let length = norm(theta);
    let turn: Vec<Complex> = theta.iter().map(|entry| entry * Complex::I / length).collect();
    axpy(-dot(&turn, &change), &turn, &mut change);
    norm(&change) / length
}
