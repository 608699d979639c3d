//! The products and solves of one fit.

use super::conjugate_gradient::ConjugateGradient;
use super::design::{Design, Gram, Kernel, RowMap};
use crate::error::PhaseError;
use crate::progress::Progress;
use crate::vector::{Complex, axpy, scale, zeros};

/// A solve starts from the last solution, and the solver's next step mends what it leaves.
const SOLVE_REDUCTION: f64 = 0.03;
const MOST_SOLVE_STEPS: usize = 200;

/// What message passing assumes of θ.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Prior {
    /// Independent entries of equal variance.
    Isotropic,
    /// Equal signal in every direction of X, for a θ that lies in the weak ones.
    Whitened,
}

/// The linear half of message passing where UᴴU is the identity; see [`Products::posterior`].
pub(crate) struct Shrinkage<'a> {
    /// The prior variance of each coordinate is `unit` times this; or without them, `unit` if it is measured.
    variances: Option<&'a [f64]>,
    unit: f64,
    design: &'a Design<'a>,
}

impl<'a> Shrinkage<'a> {
    pub(crate) fn new(design: &'a Design<'a>, prior: Prior) -> Self {
        let variances = match (&design.gram, prior) {
            (Gram::Identity { variances }, Prior::Isotropic) => Some(&variances[..]),
            _ => None,
        };
        let total = variances.map_or_else(|| design.rank() as f64, |variances| variances.iter().sum());
        Self {
            variances,
            unit: design.n() as f64 / total,
            design,
        }
    }

    /// Turns Uᴴh into the coordinates' mean, and returns the mean variance of z's rows.
    pub(crate) fn apply(&self, precision: f64, pulled: &mut [Complex]) -> f64 {
        let freedom = self.design.field.parts() as f64 / 2.0;
        let mut total = 0.0;
        for (place, (coordinate, &is_measured)) in pulled.iter_mut().zip(&self.design.is_measured).enumerate() {
            let variance = self.unit * self.variances.map_or(is_measured.into(), |variances| variances[place]);
            let factor = variance / (precision * variance + freedom);
            *coordinate *= factor;
            total += factor;
        }
        freedom * total / self.design.n() as f64
    }
}

/// A design with working space. Each adjoint product counts as a step, and fails if the fit is cancelled.
pub(crate) struct Products<'a> {
    pub(crate) design: &'a Design<'a>,
    kernel: Box<dyn Kernel + 'a>,
    progress: &'a Progress<'a>,
}

impl<'a> Products<'a> {
    pub(crate) fn new(design: &'a Design<'a>, progress: &'a Progress<'a>) -> Self {
        Self {
            design,
            kernel: design.factors.kernel(),
            progress,
        }
    }

    /// z = Uc.
    pub(crate) fn forward(&mut self, coordinates: &[Complex], z: &mut [Complex]) {
        self.kernel.forward(coordinates, z);
    }

    /// Uc, in a new vector.
    pub(crate) fn image(&mut self, coordinates: &[Complex]) -> Vec<Complex> {
        let mut z = zeros(self.design.n());
        self.forward(coordinates, &mut z);
        z
    }

    /// `pulled` = Uᴴz, or for a real θ its real part.
    pub(crate) fn adjoint(&mut self, z: &[Complex], pulled: &mut [Complex]) -> Result<(), PhaseError> {
        self.kernel.adjoint(z, pulled);
        self.design.field.confine(pulled);
        self.progress.step()
    }

    /// `pulled` = Uᴴ·map(Uc), likewise. Returns the sum of what `map` returns.
    pub(crate) fn pass(
        &mut self,
        coordinates: &[Complex],
        map: RowMap,
        pulled: &mut [Complex],
    ) -> Result<f64, PhaseError> {
        let sum = self.kernel.pass(coordinates, map, pulled);
        self.design.field.confine(pulled);
        self.progress.step()?;
        Ok(sum)
    }

    /// Moves `coordinates` to the c for which Uc is nearest to `z`.
    pub(crate) fn project(&mut self, z: &[Complex], coordinates: &mut Vec<Complex>) -> Result<(), PhaseError> {
        self.solve(z, 1.0, 0.0, coordinates)
    }

    /// The linear half of message passing. Given the message exp(2 Re⟨h, z⟩ − g‖z‖²) and the prior, it moves
    /// `coordinates` to their mean (gUᴴU + f/λ)⁻¹Uᴴh, and returns the mean variance of z's rows, f·Σ1/(g + f/λ)/n.
    ///
    /// f is 1 for a complex θ and ½ for a real one, and the prior variances λ add up to n.
    pub(crate) fn posterior(
        &mut self,
        message: &[Complex],
        precision: f64,
        prior: Prior,
        coordinates: &mut Vec<Complex>,
    ) -> Result<f64, PhaseError> {
        let design = self.design;
        let n = design.n() as f64;
        let freedom = design.field.parts() as f64 / 2.0;
        let shrinkage = |variance: f64| variance / (precision * variance + freedom);
        let mean_variance = n / design.rank() as f64;

        let total = match (&design.gram, prior) {
            (_, Prior::Whitened) => {
                self.solve(message, shrinkage(mean_variance).recip(), 0.0, coordinates)?;
                shrinkage(mean_variance) * design.rank() as f64
            }
            (Gram::Identity { .. }, Prior::Isotropic) => {
                self.adjoint(message, coordinates)?;
                return Ok(Shrinkage::new(design, prior).apply(precision, coordinates));
            }
            (Gram::Estimated { nodes, counts }, Prior::Isotropic) => {
                self.solve(message, precision, freedom / mean_variance, coordinates)?;
                let of_node = |(node, count): (&f64, &f64)| count * shrinkage(node * mean_variance);
                nodes.iter().zip(counts).map(of_node).sum()
            }
        };
        Ok(freedom * total / n)
    }

    /// Moves `coordinates` to (weight·UᴴU + shift)⁻¹Uᴴz.
    fn solve(
        &mut self,
        z: &[Complex],
        weight: f64,
        shift: f64,
        coordinates: &mut Vec<Complex>,
    ) -> Result<(), PhaseError> {
        if matches!(self.design.gram, Gram::Identity { .. }) {
            self.adjoint(z, coordinates)?;
            scale((weight + shift).recip(), coordinates);
            return Ok(());
        }

        let leave_residual = |first: usize, rows: &mut [Complex]| {
            for (row, wanted) in rows.iter_mut().zip(&z[first..]) {
                *row = wanted - *row * weight;
            }
            0.0
        };
        let mut residual = zeros(coordinates.len());
        self.pass(coordinates, &leave_residual, &mut residual)?;
        axpy(-shift, coordinates, &mut residual);

        let mut apply = |direction: &[Complex], image: &mut [Complex]| {
            self.pass(direction, &|_, _| 0.0, image)?;
            scale(weight, image);
            axpy(shift, direction, image);
            Ok(())
        };
        let mut solver = ConjugateGradient::new(std::mem::take(coordinates), residual);
        solver.reduce(&mut apply, SOLVE_REDUCTION, MOST_SOLVE_STEPS)?;
        *coordinates = solver.solution;
        Ok(())
    }
}
