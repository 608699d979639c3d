//! A link and a row loss, averaged over a data set.

use sindex_links::Link;
use sindex_model::vector::{axpy, dot, project_out, scale, sum};
use sindex_model::{Design, ModelError};

use crate::RowLoss;

/// Where θ lives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Geometry {
    /// All of ℝᵈ.
    Euclidean,
    /// The unit sphere. Derivatives are projected on its tangent space.
    Sphere,
}

impl std::fmt::Display for Geometry {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(match self {
            Self::Euclidean => "euclidean",
            Self::Sphere => "sphere",
        })
    }
}

/// The function z ↦ ℓ(σ(z), y), and its average over rows.
#[derive(Clone, Copy)]
pub struct Objective<'a> {
    link: &'a dyn Link,
    loss: &'a dyn RowLoss,
}

impl<'a> Objective<'a> {
    /// The student's link and the loss of a row.
    pub fn new(link: &'a dyn Link, loss: &'a dyn RowLoss) -> Self {
        Self { link, loss }
    }

    /// The student's link.
    pub fn link(&self) -> &'a dyn Link {
        self.link
    }

    /// The loss of a row.
    pub fn loss(&self) -> &'a dyn RowLoss {
        self.loss
    }

    /// ℓ(σ(z), y) and its first two derivatives in z.
    pub fn at(&self, z: f64, label: f64) -> [f64; 3] {
        let [value, slope, bend] = self.link.at(z);
        let [loss, first, second] = self.loss.at(value, label);
        [loss, first * slope, second * slope * slope + first * bend]
    }

    /// Replaces each z by the loss's derivative in it, and returns the summed loss.
    #[doc(hidden)]
    pub fn weigh(&self, z: &mut [f64], labels: &[f64]) -> f64 {
        const BLOCK: usize = 192;
        let (mut values, mut slopes) = ([0.0; BLOCK], [0.0; BLOCK]);
        let weigh_block = |(z, labels): (&mut [f64], &[f64])| {
            let values = &mut values[..z.len().min(labels.len())];
            self.link.block(z, values, &mut slopes);
            self.loss.block(values, &slopes, labels, z);
            sum(values)
        };
        z.chunks_mut(BLOCK).zip(labels.chunks(BLOCK)).map(weigh_block).sum()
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
        design.pass(thetas, &weigh, gradients, losses)?;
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
        let bend = |_: usize, first: usize, u: &mut [f64]| {
            for ((u, &z), &label) in u.iter_mut().zip(&z[first..]).zip(&labels[first..]) {
                *u *= share * self.at(z, label)[2];
            }
            0.0
        };
        design.pass(&v, &bend, &mut product, &mut [0.0])?;
        if geometry == Geometry::Sphere {
            let mut weights = z.clone();
            self.weigh(&mut weights, labels);
            project_out(theta, &mut product);
            axpy(-share * dot(&weights, &z), &v, &mut product);
        }
        Ok(product)
    }
}
