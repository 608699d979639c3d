//! One draw of X, θ* and a start, with the paper's quantities on it.

use sindex_lab::LabError;
use sindex_links::Link;
use sindex_losses::{Correlation, Geometry, Objective, Squared};
use sindex_model::{Matrix, Precision, Stream};
use sindex_spectral::{Symmetric, WeightedGram};

use super::setup::Setup;

pub(crate) struct Sample<'a> {
    pub(crate) setup: &'a Setup<'a>,
    pub(crate) x: Matrix<'static>,
    pub(crate) labels: Vec<f64>,
    pub(crate) teacher: Vec<f64>,
    /// A unit vector.
    pub(crate) start: Vec<f64>,
    /// For searches on this sample.
    pub(super) stream: Stream,
}

/// The correlation loss at a point of the sphere.
pub(crate) struct OnSphere {
    pub(crate) loss: f64,
    /// Tangent to the sphere.
    pub(crate) gradient: Vec<f64>,
}

impl<'a> Sample<'a> {
    /// Samples with different indices are independent.
    pub(crate) fn draw(setup: &'a Setup<'a>, index: usize) -> Result<Self, LabError> {
        setup.control.check()?;

        let model = setup.model()?;
        let mut sample = Self {
            setup,
            x: model.matrix(index, Precision::F64)?,
            labels: Vec::new(),
            teacher: model.teacher(index),
            start: model.start(index),
            stream: model.stream("search", index),
        };

        let link_values = setup.link.at_each(&sample.projections(&sample.teacher)?);
        sample.labels = link_values.into_iter().map(|[value, ..]| value).collect();
        Ok(sample)
    }

    pub(crate) fn link(&self) -> &dyn Link {
        &*self.setup.link
    }

    pub(crate) fn row(&self, index: usize) -> Vec<f64> {
        let mut row = vec![0.0; self.x.d()];
        self.x.read_row(index, &mut row);
        row
    }

    /// Xθ.
    pub(crate) fn projections(&self, theta: &[f64]) -> Result<Vec<f64>, LabError> {
        self.setup.control.check()?;

        let mut z = vec![0.0; self.x.n()];
        self.x.design().mul(theta, &mut z)?;
        Ok(z)
    }

    /// Ĝ(θ), the squared loss's gradient.
    pub(crate) fn gradient(&self, theta: &[f64]) -> Result<Vec<f64>, LabError> {
        self.setup.control.check()?;

        let objective = Objective::new(self.link(), &Squared);
        let (_, gradient) = objective.gradient(&mut *self.x.design(), &self.labels, theta, Geometry::Euclidean)?;
        Ok(gradient)
    }

    pub(crate) fn correlation(&self, theta: &[f64]) -> Result<OnSphere, LabError> {
        let objective = Objective::new(self.link(), &Correlation);
        let (loss, gradient) = objective.gradient(&mut *self.x.design(), &self.labels, theta, Geometry::Sphere)?;
        Ok(OnSphere { loss, gradient })
    }

    /// The spherical Hessian of the correlation loss.
    pub(crate) fn correlation_hessian(&self, theta: &[f64]) -> Result<Symmetric, LabError> {
        let mut design = self.x.design();
        let objective = Objective::new(self.link(), &Correlation);
        let mut operator = WeightedGram::hessian(&mut *design, objective, &self.labels, theta, Geometry::Sphere)?;
        Ok(Symmetric::of(&mut operator)?)
    }

    /// A*.
    pub(crate) fn a_star(&self) -> Result<Symmetric, LabError> {
        let mut design = self.x.design();
        let mut operator = WeightedGram::a_star(&mut *design, &self.labels)?;
        Ok(Symmetric::of(&mut operator)?)
    }

    /// A(θ).
    pub(crate) fn a_theta(&self, theta: &[f64]) -> Result<Symmetric, LabError> {
        let mut design = self.x.design();
        let mut operator = WeightedGram::a_theta(&mut *design, self.link(), &self.labels, theta)?;
        Ok(Symmetric::of(&mut operator)?)
    }

    /// B(θ) = A* − A(θ).
    pub(crate) fn b_theta(&self, theta: &[f64]) -> Result<Symmetric, LabError> {
        let mut design = self.x.design();
        let mut operator = WeightedGram::b_theta(&mut *design, self.link(), &self.labels, theta)?;
        Ok(Symmetric::of(&mut operator)?)
    }

    /// Ĥ, the Gram matrix of the rows weighted by the link's slopes at two points.
    pub(crate) fn gram(&self, theta: &[f64], other: &[f64]) -> Result<Symmetric, LabError> {
        let mut design = self.x.design();
        let mut operator = WeightedGram::gram(&mut *design, self.link(), theta, other)?;
        Ok(Symmetric::of(&mut operator)?)
    }
}
