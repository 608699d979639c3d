//! Conjugate gradients for Ax = b, where A is positive semidefinite over the real numbers.

use crate::error::PhaseError;
use crate::vector::{Complex, axpy, dot, xpay, zeros};

/// Writes Av into its second argument.
pub(crate) type Apply<'a> = &'a mut dyn FnMut(&[Complex], &mut [Complex]) -> Result<(), PhaseError>;

pub(crate) struct ConjugateGradient {
    pub(crate) solution: Vec<Complex>,
    /// b − Ax.
    pub(crate) residual: Vec<Complex>,
    residual_sq: f64,
    direction: Vec<Complex>,
    image: Vec<Complex>,
}

impl ConjugateGradient {
    /// Starts at `solution`, whose b − Ax is `residual`.
    pub(crate) fn new(solution: Vec<Complex>, residual: Vec<Complex>) -> Self {
        Self {
            residual_sq: dot(&residual, &residual),
            direction: residual.clone(),
            image: zeros(residual.len()),
            solution,
            residual,
        }
    }

    /// Takes one step. False if there is no direction left to take.
    pub(crate) fn step(&mut self, apply: Apply) -> Result<bool, PhaseError> {
        apply(&self.direction, &mut self.image)?;
        let length = self.residual_sq / dot(&self.direction, &self.image);
        if !(length.is_finite() && length > 0.0) {
            return Ok(false);
        }

        axpy(length, &self.direction, &mut self.solution);
        axpy(-length, &self.image, &mut self.residual);

        let residual_sq = dot(&self.residual, &self.residual);
        xpay(&self.residual, residual_sq / self.residual_sq, &mut self.direction);
        self.residual_sq = residual_sq;
        Ok(true)
    }

    /// Steps until the residual has fallen to the share `reduction` of what it is now. False if it did not.
    pub(crate) fn reduce(&mut self, apply: Apply, reduction: f64, most_steps: usize) -> Result<bool, PhaseError> {
        let goal = reduction * reduction * self.residual_sq;
        for _ in 0..most_steps {
            if self.residual_sq <= goal || !self.step(apply)? {
                break;
            }
        }
        Ok(self.residual_sq <= goal)
    }
}
