//! L-BFGS's estimate of the inverse Hessian: a preconditioner, corrected by the steps taken since it was formed.

use sindex_model::vector::{axpy, dot};

use crate::operator::inverse::Preconditioner;

/// A step s, and the change y of the gradient along it.
struct Secant {
    step: Vec<f64>,
    gradient_change: Vec<f64>,
    /// ⟨s, y⟩.
    curvature: f64,
}

pub(super) struct InverseHessian {
    preconditioner: Preconditioner,
    secants: Vec<Secant>,
}

impl InverseHessian {
    pub(super) fn new(preconditioner: Preconditioner) -> Self {
        Self {
            preconditioner,
            secants: Vec::new(),
        }
    }

    /// Learns from a step, unless the loss curves down along it: the estimate must stay positive definite.
    pub(super) fn update(&mut self, step: Vec<f64>, gradient_before: &[f64], gradient_after: &[f64]) {
        let gradients = gradient_after.iter().zip(gradient_before);
        let gradient_change: Vec<f64> = gradients.map(|(after, before)| after - before).collect();
        let curvature = dot(&step, &gradient_change);
        if curvature > 0.0 {
            self.secants.push(Secant {
                step,
                gradient_change,
                curvature,
            });
        }
    }

    /// The product with `gradient`, by the two-loop recursion.
    pub(super) fn apply(&self, gradient: &[f64]) -> Vec<f64> {
        let mut remainder = gradient.to_vec();
        let mut coefficients = vec![0.0; self.secants.len()];
        for (secant, coefficient) in self.secants.iter().zip(&mut coefficients).rev() {
            *coefficient = dot(&secant.step, &remainder) / secant.curvature;
            axpy(-*coefficient, &secant.gradient_change, &mut remainder);
        }

        let mut product = self.preconditioner.solve(&remainder);
        for (secant, coefficient) in self.secants.iter().zip(coefficients) {
            let present = dot(&secant.gradient_change, &product) / secant.curvature;
            axpy(coefficient - present, &secant.step, &mut product);
        }
        product
    }
}
