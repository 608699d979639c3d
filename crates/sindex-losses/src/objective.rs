//! A link and a row loss, averaged over a data set.

use sindex_links::Link;
use sindex_model::vector::{axpy, dot, project_out, scale, sum};
use sindex_model::{Design, ModelError};

use crate::RowLoss;

/// Rows weighed at a time, so that their values and slopes stay on the stack.
const BLOCK: usize = 192;
/// A wide X comes in fewer rows at a time than this, and clearing a whole block would cost more than weighing them.
const SHORT_BLOCK: usize = 96;

/// Scratch space that starts on a cache line, so that no vector load or store straddles two.
#[repr(align(64))]
struct Aligned<const N: usize>([f64; N]);

/// Where θ lives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Geometry {
    /// All of ℝᵈ.
    Euclidean,
    /// The unit sphere. Derivatives are projected on its tangent space.
    Sphere,
}

/// The function z ↦ ℓ(σ(z), y), and its average over rows.
#[derive(Debug, Clone, Copy)]
pub struct Objective<'a> {
    link: &'a dyn Link,
    loss: &'a dyn RowLoss,
    /// The same function through the log odds, if both the link and the loss offer that.
    through_log_odds: Option<(&'a dyn Link, &'a dyn RowLoss)>,
}

impl<'a> Objective<'a> {
    /// The student's link and the loss of a row.
    pub fn new(link: &'a dyn Link, loss: &'a dyn RowLoss) -> Self {
        Self {
            link,
            loss,
            through_log_odds: link.log_odds().zip(loss.of_log_odds()),
        }
    }

    /// The student's link.
    pub fn link(&self) -> &'a dyn Link {
        self.link
    }

    /// The loss of a row.
    pub fn loss(&self) -> &'a dyn RowLoss {
        self.loss
    }

    /// Whether it is evaluated through the log odds of the link's value.
    pub fn uses_log_odds(&self) -> bool {
        self.through_log_odds.is_some()
    }

    /// The two functions that are evaluated, one after the other.
    fn stages(&self) -> (&'a dyn Link, &'a dyn RowLoss) {
        self.through_log_odds.unwrap_or((self.link, self.loss))
    }

    /// Whether the link or the loss should be asked for all rows in one call.
    pub fn is_costly_to_call(&self) -> bool {
        self.link.is_costly_to_call() || self.loss.is_costly_to_call()
    }

    /// ℓ(σ(z), y) and its first two derivatives in z.
    pub fn at(&self, z: f64, label: f64) -> [f64; 3] {
        let (link, loss) = self.stages();
        let link = link.at(z);
        chain_rule(link, loss.at(link[0], label))
    }

    /// [`Objective::at`] of each `z` and its label, with one call to the link and one to the loss.
    pub fn at_each(&self, z: &[f64], labels: &[f64]) -> Vec<[f64; 3]> {
        let (link, loss) = self.stages();
        let links = link.at_each(z);
        let predictions: Vec<f64> = links.iter().map(|&[value, ..]| value).collect();
        let losses = loss.at_each(&predictions, labels);

        let rows = links.into_iter().zip(losses);
        rows.map(|(link, loss)| chain_rule(link, loss)).collect()
    }

    /// Replaces each z by the loss's derivative in it, which is its row's weight in the gradient, and returns the
    /// summed loss.
    pub fn weigh(&self, z: &mut [f64], labels: &[f64]) -> f64 {
        if self.is_costly_to_call() {
            let rows = z.len();
            return self.weigh_block(z, labels, &mut vec![0.0; rows], &mut vec![0.0; rows]);
        }

        if z.len() <= SHORT_BLOCK {
            let (mut values, mut slopes) = (Aligned([0.0; SHORT_BLOCK]), Aligned([0.0; SHORT_BLOCK]));
            return self.weigh_block(z, labels, &mut values.0, &mut slopes.0);
        }

        let (mut values, mut slopes) = (Aligned([0.0; BLOCK]), Aligned([0.0; BLOCK]));
        let blocks = z.chunks_mut(BLOCK).zip(labels.chunks(BLOCK));
        blocks
            .map(|(z, labels)| self.weigh_block(z, labels, &mut values.0, &mut slopes.0))
            .sum()
    }

    fn weigh_block(&self, z: &mut [f64], labels: &[f64], values: &mut [f64], slopes: &mut [f64]) -> f64 {
        let values = &mut values[..z.len().min(labels.len())];
        self.differentiate(z, labels, values, slopes);
        sum(values)
    }

    /// Replaces each z by the loss's derivative in it, and writes the `losses`. `scratch` must be as long as they are.
    #[inline]
    pub fn differentiate(&self, z: &mut [f64], labels: &[f64], losses: &mut [f64], scratch: &mut [f64]) {
        let (link, loss) = self.stages();
        link.block(z, losses, scratch);
        loss.block(losses, scratch, labels, z);
    }

    /// The losses and Euclidean gradients of several θ, each with its own labels, in one pass over X.
    pub fn gradients(
        &self,
        design: &mut dyn Design,
        labels: &[&[f64]],
        thetas: &[f64],
        losses: &mut [f64],
        gradients: &mut [f64],
    ) -> Result<(), ModelError> {
        ModelError::check_length("θ", thetas.len(), labels.len() * design.d())?;
        labels
            .iter()
            .try_for_each(|labels| ModelError::check_length("y", labels.len(), design.n()))?;

        let weigh = |trial: usize, first: usize, z: &mut [f64]| self.weigh(z, &labels[trial][first..]);
        if self.is_costly_to_call() {
            ModelError::check_length("the list of losses", losses.len(), labels.len())?;
            design.pass_whole(thetas, &weigh, gradients, losses)?;
        } else {
            design.pass(thetas, &weigh, gradients, losses)?;
        }

        let share = (design.n() as f64).recip();
        scale(share, gradients);
        scale(share, losses);
        Ok(())
    }

    /// The loss and its gradient; on the sphere (3.2), for a unit θ.
    pub fn gradient(
        &self,
        design: &mut dyn Design,
        labels: &[f64],
        theta: &[f64],
        geometry: Geometry,
    ) -> Result<(f64, Vec<f64>), ModelError> {
        let (mut loss, mut gradient) = ([0.0], vec![0.0; theta.len()]);
        self.gradients(design, &[labels], theta, &mut loss, &mut gradient)?;
        if geometry == Geometry::Sphere {
            project_out(theta, &mut gradient);
        }
        Ok((loss[0], gradient))
    }

    /// The Hessian at θ times `v`. On the sphere it is P·H·P − ⟨∇L̂, θ⟩·P with P = I − θθᵀ, the paper's (B.24).
    pub fn hessian_product(
        &self,
        design: &mut dyn Design,
        labels: &[f64],
        theta: &[f64],
        v: &[f64],
        geometry: Geometry,
    ) -> Result<Vec<f64>, ModelError> {
        ModelError::check_length("y", labels.len(), design.n())?;
        let share = (design.n() as f64).recip();
        let (mut z, mut v, mut product) = (vec![0.0; design.n()], v.to_vec(), vec![0.0; design.d()]);
        design.mul(theta, &mut z)?;
        if geometry == Geometry::Sphere {
            project_out(theta, &mut v);
        }

        let derivatives = self.at_each(&z, labels);
        let weigh = |_: usize, first: usize, u: &mut [f64]| {
            for (u, [_, _, second_derivative]) in u.iter_mut().zip(&derivatives[first..]) {
                *u *= share * second_derivative;
            }
            0.0
        };
        design.pass(&v, &weigh, &mut product, &mut [0.0])?;

        if geometry == Geometry::Sphere {
            let mut weights = z.clone();
            self.weigh(&mut weights, labels);
            project_out(theta, &mut product);
            axpy(-share * dot(&weights, &z), &v, &mut product);
        }
        Ok(product)
    }
}

/// ℓ(σ(z)) and its two derivatives in z, from those of σ in z and of ℓ in σ.
fn chain_rule([_, slope, curvature]: [f64; 3], [loss, first, second]: [f64; 3]) -> [f64; 3] {
    [loss, first * slope, second * slope * slope + first * curvature]
}
