//! Symmetric matrices known by their products. Those of the paper all have the form Xᵀ·diag(w)·X.

use sindex_links::Link;
use sindex_losses::{Geometry, Objective};
use sindex_model::vector::{axpy, dot, project_out};
use sindex_model::{Design, ModelError, Precision};

/// Why a spectrum could not be found.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum SpectralError {
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error("the matrix has entries that are not finite; rescale the data, or if θ has diverged lower the step")]
    NotFinite,
}

/// A symmetric matrix, known by its products.
pub trait SymmetricOperator {
    /// Its order.
    fn dim(&self) -> usize;

    /// Multiplies each of the vectors that lie one after another in `v`.
    fn apply(&mut self, v: &[f64], product: &mut [f64]) -> Result<(), ModelError>;

    /// The precision of the products.
    fn precision(&self) -> Precision {
        Precision::F64
    }

    /// Removes from `v` its part outside the space that the matrix is about: for a Hessian on the sphere, that along θ.
    fn restrict(&self, _v: &mut [f64]) {}
}

/// (1/n) Σ wᵢxᵢxᵢᵀ, applied in one pass over X.
pub struct WeightedGram<'a> {
    design: &'a mut dyn Design,
    weights: Vec<f64>,
    /// For a spherical Hessian: θ, and ⟨∇L̂, θ⟩.
    sphere: Option<(Vec<f64>, f64)>,
}

impl std::fmt::Debug for WeightedGram<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("WeightedGram")
            .field("n", &self.design.n())
            .field("d", &self.design.d())
            .finish_non_exhaustive()
    }
}

fn projections(design: &mut dyn Design, theta: &[f64]) -> Result<Vec<f64>, ModelError> {
    let mut z = vec![0.0; design.n()];
    design.mul(theta, &mut z).map(|()| z)
}

/// σ′(z)/z at z = Xθ, which is 2 wherever the link is quadratic.
fn slope_ratios(design: &mut dyn Design, link: &dyn Link, theta: &[f64]) -> Result<Vec<f64>, ModelError> {
    let z = projections(design, theta)?;
    let ratio = |(&z, [_, slope, second_derivative]): (&f64, [f64; 3])| {
        if z == 0.0 { second_derivative } else { slope / z }
    };
    Ok(z.iter().zip(link.at_each(&z)).map(ratio).collect())
}

impl<'a> WeightedGram<'a> {
    /// The matrix with a weight for each row.
    pub fn new(design: &'a mut dyn Design, weights: impl IntoIterator<Item = f64>) -> Result<Self, ModelError> {
        let n = design.n();
        let weights: Vec<f64> = weights.into_iter().map(|weight| weight / n as f64).collect();
        ModelError::check_length("the list of row weights", weights.len(), n)?;
        Ok(Self {
            design,
            weights,
            sphere: None,
        })
    }

    /// A*, with w = 2y: the paper's (3.4).
    pub fn a_star(design: &'a mut dyn Design, labels: &[f64]) -> Result<Self, ModelError> {
        Self::new(design, labels.iter().map(|y| 2.0 * y))
    }

    /// A(θ), with w = y·σ′(z)/z at z = ⟨x, θ⟩: the paper's (3.7).
    pub fn a_theta(
        design: &'a mut dyn Design,
        link: &dyn Link,
        labels: &[f64],
        theta: &[f64],
    ) -> Result<Self, ModelError> {
        ModelError::check_length("y", labels.len(), design.n())?;
        let ratios = slope_ratios(design, link, theta)?;
        Self::new(design, labels.iter().zip(ratios).map(|(y, ratio)| y * ratio))
    }

    /// B(θ) = A* − A(θ), the part that truncation removes.
    pub fn b_theta(
        design: &'a mut dyn Design,
        link: &dyn Link,
        labels: &[f64],
        theta: &[f64],
    ) -> Result<Self, ModelError> {
        ModelError::check_length("y", labels.len(), design.n())?;
        let ratios = slope_ratios(design, link, theta)?;
        Self::new(design, labels.iter().zip(ratios).map(|(y, ratio)| y * (2.0 - ratio)))
    }

    /// The Hessian at θ. On the sphere it is (B.24), for a unit θ, and has the extra eigenvalue 0 along θ.
    pub fn hessian(
        design: &'a mut dyn Design,
        objective: Objective,
        labels: &[f64],
        theta: &[f64],
        geometry: Geometry,
    ) -> Result<Self, ModelError> {
        let (_, gradient) = objective.gradient(design, labels, theta, Geometry::Euclidean)?;
        let sphere = (geometry == Geometry::Sphere).then(|| (theta.to_vec(), dot(&gradient, theta)));

        let derivatives = objective.at_each(&projections(design, theta)?, labels);
        let weights = derivatives
            .into_iter()
            .map(|[_, _, second_derivative]| second_derivative);
        Ok(Self {
            sphere,
            ..Self::new(design, weights)?
        })
    }

    /// The Gram matrix (4.9), with w = σ′(⟨x, θ⟩)·σ′(⟨x, θ̃⟩).
    pub fn gram(design: &'a mut dyn Design, link: &dyn Link, theta: &[f64], other: &[f64]) -> Result<Self, ModelError> {
        let at_other = link.at_each(&projections(design, other)?);
        let at_theta = link.at_each(&projections(design, theta)?);
        let rows = at_theta.into_iter().zip(at_other);
        Self::new(
            design,
            rows.map(|([_, slope, _], [_, other_slope, _])| slope * other_slope),
        )
    }
}

impl SymmetricOperator for WeightedGram<'_> {
    fn dim(&self) -> usize {
        self.design.d()
    }

    fn apply(&mut self, v: &[f64], product: &mut [f64]) -> Result<(), ModelError> {
        let (d, weights) = (self.dim().max(1), &self.weights);
        let weigh = |_: usize, first: usize, z: &mut [f64]| {
            z.iter_mut().zip(&weights[first..]).for_each(|(z, weight)| *z *= weight);
            0.0
        };
        let sums = &mut vec![0.0; v.len() / d];
        let Some((theta, radial)) = &self.sphere else {
            return self.design.pass(v, &weigh, product, sums);
        };
        let mut tangents = v.to_vec();
        tangents.chunks_mut(d).for_each(|v| _ = project_out(theta, v));
        self.design.pass(&tangents, &weigh, product, sums)?;
        product
            .chunks_mut(d)
            .for_each(|product| _ = project_out(theta, product));
        axpy(-radial, &tangents, product);
        Ok(())
    }

    fn precision(&self) -> Precision {
        self.design.precision()
    }

    fn restrict(&self, v: &mut [f64]) {
        if let Some((theta, _)) = &self.sphere {
            project_out(theta, v);
        }
    }
}
