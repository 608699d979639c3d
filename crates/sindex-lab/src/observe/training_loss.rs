//! What a trial lowers, whether it is one neuron or a network.

use sindex_losses::{Geometry, NetworkObjective, Objective};
use sindex_model::{Design, ModelError};
use sindex_spectral::{NetworkHessian, Shifted, SymmetricOperator, WeightedGram};

#[derive(Clone, Copy)]
pub(crate) struct TrainingLoss<'a> {
    pub(crate) objective: Objective<'a>,
    pub(crate) network: Option<NetworkObjective<'a>>,
    pub(crate) geometry: Geometry,
    /// The λ of a penalty λ‖θ‖²/2, which is what coupled weight decay lowers. On the sphere there is none.
    pub(crate) penalty: f64,
}

impl TrainingLoss<'_> {
    /// The mean over the rows, without the penalty.
    pub(crate) fn mean(&self, design: &mut dyn Design, labels: &[f64], theta: &[f64]) -> Result<f64, ModelError> {
        let (mut loss, gradient) = ([0.0], &mut vec![0.0; theta.len()]);
        match self.network {
            Some(network) => network.gradients(design, &[labels], theta, &mut loss, gradient)?,
            None => self
                .objective
                .gradients(design, &[labels], theta, &mut loss, gradient)?,
        }
        Ok(loss[0])
    }

    /// With the penalty, and in the geometry.
    pub(crate) fn hessian<'d>(
        &self,
        design: &'d mut dyn Design,
        labels: &[f64],
        theta: &[f64],
    ) -> Result<Box<dyn SymmetricOperator + 'd>, ModelError> {
        let of_rows: Box<dyn SymmetricOperator> = match self.network {
            Some(network) => Box::new(NetworkHessian::new(design, network, labels, theta, self.geometry)?),
            None => Box::new(WeightedGram::hessian(
                design,
                self.objective,
                labels,
                theta,
                self.geometry,
            )?),
        };
        Ok(match self.penalty {
            0.0 => of_rows,
            penalty => Box::new(Shifted::new(of_rows, penalty)),
        })
    }
}
