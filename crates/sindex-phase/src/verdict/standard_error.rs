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

impl Errors {
    /// `None` if any is.
    pub(crate) fn largest(all: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        let larger = |one: Self, other: Self| Self {
            of_theta: one.of_theta.max(other.of_theta),
            of_coordinates: one.of_coordinates.max(other.of_coordinates),
        };
        all.into_iter().reduce(|one, other| Some(larger(one?, other?)))?
    }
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
    let bootstrap = Bootstrap::new(problem, solution, response, precisions);
    let products = &mut problem.products();

    let mut all = Vec::new();
    for units in bootstrap.partitions() {
        let solve = |target: Vec<f64>| bootstrap.jacobian.least_squares(products, &target, REDUCTION);
        let changes: Option<Vec<_>> = bootstrap
            .targets(units, ENTRIES_DRAWN)
            .map(solve)
            .collect::<Result<_, _>>()?;
        all.push(changes.and_then(|changes| bootstrap.errors(units, &changes)));
    }
    Ok(Errors::largest(all))
}

pub(crate) struct Bootstrap<'a> {
    problem: &'a Problem<'a>,
    solution: &'a Solution<'a>,
    jacobian: Jacobian,
    /// In the Jacobian's units.
    residuals: Vec<f64>,
    is_noisy: bool,
}

impl<'a> Bootstrap<'a> {
    /// See [`relative`].
    pub(crate) fn new(
        problem: &'a Problem<'a>,
        solution: &'a Solution<'a>,
        response: Response,
        precisions: Option<&[f64]>,
    ) -> Self {
        let z = solution.z();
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

        let residual =
            |row: usize| weights[row] * slope(row) * problem.readings.residual(row, modulus(z[row]), response);
        Self {
            problem,
            solution,
            jacobian: Jacobian::new(z, &weights, &solution.offset_slopes),
            residuals: (0..z.len()).map(residual).collect(),
            is_noisy: precisions.is_some(),
        }
    }

    /// The ways in which rows may share their noise.
    pub(crate) fn partitions(&self) -> impl Iterator<Item = &'a Partition> + use<'a> {
        let pool = self.problem.pool;
        let groups = (self.is_noisy && pool.groups.joins_rows()).then_some(pool.groups);
        [pool.points].into_iter().chain(groups)
    }

    /// The sᵢzᵢ and sᵢkᵢ of [`Jacobian`].
    pub(crate) fn jacobian_rows(&self) -> (&[Complex], &[f64]) {
        (&self.jacobian.directions, &self.jacobian.offset_column)
    }

    /// The residuals with one random sign for each of `units`, often enough for so many `entries` of θ in all.
    pub(crate) fn targets(&self, units: &'a Partition, entries: usize) -> impl Iterator<Item = Vec<f64>> {
        let design = self.problem.design;
        let mut stream = Stream::new("phase signs", &[self.problem.seed]);
        let draw = move |_| {
            let mut signs = vec![0.0; design.n()];
            for unit in units.among(self.solution.informative_rows()) {
                signs[unit] = (stream.uniform() - 0.5).signum();
            }
            (0..design.n())
                .map(|row| signs[units.of(row)] * self.residuals[row])
                .collect()
        };
        (0..entries.div_ceil(design.d()).min(MOST_DRAWS)).map(draw)
    }

    /// From the `changes` of the coordinates that fit those targets.
    pub(crate) fn errors(&self, units: &Partition, changes: &[Vec<Complex>]) -> Option<Errors> {
        let (design, solution) = (self.problem.design, self.solution);

        // The fit has taken a share of each residual's variance: its leverage, or among like groups one of them.
        let inflation = |count: usize, taken: usize| count as f64 / count.saturating_sub(taken).max(1) as f64;
        let inflation = inflation(solution.informative_points(self.problem), design.unknowns())
            .max(inflation(units.among(solution.informative_rows()).len(), 1));

        let theta = design.factors.theta(solution.coordinates);
        let mut squares = [0.0; 2];
        for change in changes {
            let change = &change[..design.d()];
            squares[0] += share_beside_phase(design.factors.theta(change), &theta).powi(2);
            squares[1] += share_beside_phase(change.to_vec(), solution.coordinates).powi(2);
        }

        let [of_theta, of_coordinates] = squares.map(|squares| (inflation * squares / changes.len() as f64).sqrt());
        of_theta.is_finite().then_some(Errors {
            of_theta,
            of_coordinates,
        })
    }
}

/// ‖change‖/‖θ‖, without the part that only turns the global phase.
fn share_beside_phase(mut change: Vec<Complex>, theta: &[Complex]) -> f64 {
    let length = norm(theta);
    let turn: Vec<Complex> = theta.iter().map(|entry| entry * Complex::I / length).collect();
    axpy(-dot(&turn, &change), &turn, &mut change);
    norm(&change) / length
}
