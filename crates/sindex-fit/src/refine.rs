//! Weighted least squares on the labels: L-BFGS, preconditioned by the Gauss-Newton matrix.

use sindex_model::vector::{axpy, dot, norm};

use crate::FitError;
use crate::gram::Gram;
use crate::inverse::Inverse;
use crate::problem::{Candidate, Problem};
use crate::scaled::{Products, times};

/// Each round forms the Gauss-Newton matrix once.
const ROUNDS: usize = 6;
const STEPS_IN_A_ROUND: usize = 30;
const MOST_HALVINGS: i32 = 24;
/// The fit has converged when a Newton step would remove no more than this share of the loss.
const NEGLIGIBLE: f64 = 1e-12;

/// Least squares on the residuals times `weights`.
pub(crate) struct LeastSquares<'a> {
    pub(crate) problem: &'a Problem<'a>,
    pub(crate) labels: &'a [f64],
    pub(crate) weights: &'a [f64],
}

impl LeastSquares<'_> {
    /// The weighted Jacobian: each scaled row's factor, and the columns of the extras.
    fn jacobian(&self, at: &Candidate) -> (Vec<f64>, Vec<Vec<f64>>) {
        let Problem { response, x, .. } = self.problem;
        let factor = |(index, &z): (usize, &f64)| self.weights[index] * response.at(z, at.extras).1 * x.gain(index);
        let columns = response.extra_columns(&at.z, at.extras);
        (
            at.z.iter().enumerate().map(factor).collect(),
            columns.iter().map(|column| times(column, self.weights)).collect(),
        )
    }

    /// The Gauss-Newton matrix.
    pub(crate) fn information(&self, at: &Candidate) -> Result<Gram, FitError> {
        let (factors, columns) = self.jacobian(at);
        Gram::new(&self.problem.x, &factors, &columns, &self.problem.watch)
    }

    /// The sum of the squared weighted residuals.
    pub(crate) fn loss(&self, at: &Candidate) -> f64 {
        norm(&times(&at.residuals, self.weights)).powi(2)
    }

    /// The gradient of half the loss.
    fn gradient(&self, at: &Candidate) -> Result<Vec<f64>, FitError> {
        let ((factors, columns), residuals) = (self.jacobian(at), times(&at.residuals, self.weights));
        let mut gradient = self.problem.x.design().backward(&times(&factors, &residuals))?;
        gradient.extend(columns.iter().map(|column| dot(column, &residuals)));
        Ok(gradient)
    }

    /// The first of the steps −`newton`, −`newton`/2, … that lowers the loss by a fair share of `gain`, and its end.
    fn line_search(
        &self,
        from: &Candidate,
        newton: &[f64],
        gain: f64,
    ) -> Result<Option<(Vec<f64>, Candidate)>, FitError> {
        let loss = self.loss(from);
        for share in (0..MOST_HALVINGS).map(|halvings| 0.5f64.powi(halvings)) {
            let (step, mut theta) = (times(newton, &[-share]), from.theta.clone());
            axpy(1.0, &step, &mut theta);
            let extras = self.problem.response.moved(from.extras, &step[theta.len()..]);
            let end = self.problem.evaluate(self.labels, theta, extras)?;
            if self.loss(&end) < loss - 1e-4 * share * gain {
                return Ok(Some((step, end)));
            }
        }
        Ok(None)
    }

    /// The local minimum below `at`.
    pub(crate) fn minimize(&self, mut at: Candidate) -> Result<Candidate, FitError> {
        let mut gradient = self.gradient(&at)?;
        for _ in 0..ROUNDS {
            let Some(inverse) = self.information(&at)?.ridged_inverse() else {
                break;
            };
            let (mut history, before) = (Vec::new(), self.loss(&at));
            for _ in 0..STEPS_IN_A_ROUND {
                let newton = newton_step(&inverse, &history, &gradient);
                let gain = dot(&newton, &gradient);
                if gain <= NEGLIGIBLE * self.loss(&at) {
                    return Ok(Candidate {
                        stop: "converged",
                        ..at
                    });
                }
                let Some((step, end)) = self.line_search(&at, &newton, gain)? else {
                    break;
                };
                let mut change = times(&gradient, &[-1.0]);
                (gradient, at) = (self.gradient(&end)?, end);
                axpy(1.0, &gradient, &mut change);
                if dot(&step, &change) > 0.0 {
                    history.push((step, change));
                }
            }
            // Rounding, or a row that sits on a kink, keeps the gradient from vanishing.
            if self.loss(&at) >= (1.0 - 1e-5) * before {
                return Ok(Candidate {
                    stop: "converged",
                    ..at
                });
            }
        }
        Ok(Candidate { stop: "steps", ..at })
    }
}

/// L-BFGS's two loops, over earlier steps and the changes of gradient that they made.
fn newton_step(inverse: &Inverse, history: &[(Vec<f64>, Vec<f64>)], gradient: &[f64]) -> Vec<f64> {
    let (mut rest, mut shares) = (gradient.to_vec(), Vec::new());
    for (step, change) in history.iter().rev() {
        let share = dot(step, &rest) / dot(step, change);
        axpy(-share, change, &mut rest);
        shares.push(share);
    }
    let mut newton = inverse.solve(&rest);
    for ((step, change), share) in history.iter().zip(shares.into_iter().rev()) {
        axpy(share - dot(change, &newton) / dot(step, change), step, &mut newton);
    }
    newton
}
