//! The stress matrix Ω = Xᵀdiag(ω/z)X, for a random ω that is orthogonal to the Jacobian of the amplitudes.
//!
//! Ωθ = 0, and if θ is generic then Ωθ′ = 0 for every other solution θ′. So a null space of one dimension certifies θ,
//! and a larger one is where its rivals are. Without an offset that dimension is the number of groups that
//! `connected_rows` finds, for far less work.

use sindex_model::Stream;
use sindex_model::vector::{axpy, normalize, project_out};

use crate::error::FitError;
use crate::operator::dense::Dense;
use crate::vector::{gathered, rms};
use crate::verdict::uniqueness::rival::Solution;

/// One stress can have a small eigenvalue by chance, so a null space must show in this many.
const STRESSES: u64 = 2;
/// A second pass of a projection removes what rounding left of the first.
const PROJECTION_PASSES: usize = 2;

/// Rows whose sign seems free, unless the stress certifies θ. With a `subspace`, whose rows span one that holds the
/// scaled θ, the offset is held and only rivals in there count.
pub(super) fn find_freedom(solution: &Solution, subspace: Option<&Dense>) -> Result<Option<Vec<bool>>, FitError> {
    if let Some(sample) = solution.rows.sample() {
        let framework = Framework::new(solution, sample, subspace)?;
        let sees_all = framework.x.d() == subspace.map_or(solution.rows.problem.x.d(), Dense::n);
        if sees_all && framework.lasting_null_space(solution)?.is_none() {
            return Ok(None);
        }
    }

    let framework = Framework::new(solution, solution.rows.indices().collect(), subspace)?;
    let Some(null_space) = framework.lasting_null_space(solution)? else {
        return Ok(None);
    };

    let mut is_flipped = vec![false; solution.z.len()];
    for (&row, is_in_group) in framework.rows.iter().zip(framework.one_group(&null_space)) {
        is_flipped[row] = is_in_group;
    }
    Ok(Some(is_flipped))
}

/// Some informative rows, in a basis that makes their columns orthonormal.
struct Framework {
    rows: Vec<usize>,
    x: Dense,
    z: Vec<f64>,
    /// The part of the amplitudes' derivative in a fitted offset that X does not span, at unit length.
    offset_direction: Option<Vec<f64>>,
    tolerance: f64,
    /// The root mean square of z.
    unit: f64,
}

impl Framework {
    fn new(solution: &Solution, rows: Vec<usize>, subspace: Option<&Dense>) -> Result<Self, FitError> {
        let mut x = solution.rows.dense(&rows)?;
        if let Some(subspace) = subspace {
            x = x.in_basis(subspace);
        }
        let whitening = Dense::whitening(x.d(), &x.weighted_gram(&vec![1.0; x.n()]))?;
        let x = x.in_basis(&whitening);

        // The fitted θ lies in the subspace only to within its error, and Ωθ must vanish exactly.
        let z = x.forward(&x.backward(&gathered(&solution.z, &rows)));
        let mut framework = Self {
            rows,
            x,
            unit: rms(&z),
            z,
            offset_direction: None,
            tolerance: solution.tolerance,
        };
        if subspace.is_none() && solution.rows.problem.response.fits_offset {
            framework.offset_direction = Some(framework.offset_direction(solution));
        }
        Ok(framework)
    }

    fn offset_direction(&self, solution: &Solution) -> Vec<f64> {
        let problem = solution.rows.problem;
        let slopes = problem.response.slopes(&solution.fit.z, solution.fit.extras);
        let derivative = |&row: &usize| match solution.has_sign(row) {
            true => problem.x.scaled.row_scales()[row] / slopes[row],
            false => 0.0,
        };

        let mut direction: Vec<f64> = self.rows.iter().map(derivative).collect();
        self.remove_jacobian(&mut direction);
        normalize(&mut direction);
        direction
    }

    fn remove_jacobian(&self, v: &mut [f64]) {
        for _ in 0..PROJECTION_PASSES {
            axpy(-1.0, &self.x.forward(&self.x.backward(v)), v);
            if let Some(direction) = &self.offset_direction {
                project_out(direction, v);
            }
        }
    }

    /// The null space, if it has more than one dimension under every stress.
    fn lasting_null_space(&self, solution: &Solution) -> Result<Option<Vec<Vec<f64>>>, FitError> {
        let mut null_space = Vec::new();
        for index in 0..STRESSES {
            solution.rows.problem.progress.check()?;
            null_space = self.null_space(&mut Stream::new("stress", &[index]))?;
            if null_space.len() <= 1 {
                return Ok(None);
            }
        }
        Ok(Some(null_space))
    }

    fn null_space(&self, stream: &mut Stream) -> Result<Vec<Vec<f64>>, FitError> {
        let mut omega = vec![0.0; self.z.len()];
        stream.fill_normal(&mut omega);
        self.remove_jacobian(&mut omega);

        // Every solution has z = 0 where this one has, so any weight there is right.
        let weight = |(omega, &z): (&f64, &f64)| {
            if self.has_sign(z) {
                omega * self.unit / z
            } else {
                *omega
            }
        };
        let weights: Vec<f64> = omega.iter().zip(&self.z).map(weight).collect();

        let pairs = self.x.weighted_gram(&weights).eigenpairs()?;
        let null = pairs.into_iter().filter(|pair| pair.value.abs() <= self.tolerance);
        Ok(null.map(|pair| pair.vector).collect())
    }

    fn has_sign(&self, z: f64) -> bool {
        z.abs() > self.tolerance * self.unit
    }

    /// Along a null vector, each group of rows that can change sign together has its z scaled by one factor. This marks
    /// the group of the largest z.
    fn one_group(&self, null_space: &[Vec<f64>]) -> Vec<bool> {
        let mut stream = Stream::new("null vector", &[]);
        let mut direction = vec![0.0; self.x.d()];
        for vector in null_space {
            axpy(stream.normal(), vector, &mut direction);
        }
        let moved = self.x.forward(&direction);

        let largest = (0..self.z.len()).max_by(|&a, &b| self.z[a].abs().total_cmp(&self.z[b].abs()));
        let factor = largest.map_or(0.0, |row| moved[row] / self.z[row]);
        // Eigenvectors hold about half the digits of the matrix.
        let slack = self.tolerance.sqrt() * rms(&moved);
        let is_in_group = |(moved, z): (&f64, &f64)| (moved - factor * z).abs() <= slack * (z / self.unit).abs();
        moved.iter().zip(&self.z).map(is_in_group).collect()
    }
}
