//! `risk`: the population risk of one neuron, where it takes θ itself or is too costly to be found unasked.

use std::sync::Arc;

use sindex_links::Link;
use sindex_model::vector::{norm, normalize, project_out};
use sindex_network::NeuronRisk;

use super::observable::{Observable, View};
use crate::error::LabError;

#[derive(Clone)]
pub(crate) struct PopulationRisk {
    pub(crate) link: Arc<dyn Link>,
    pub(crate) student: Arc<dyn Link>,
    /// Of a row's entries; empty if all are 1.
    pub(crate) variances: Vec<f64>,
}

impl PopulationRisk {
    pub(crate) fn at(&self, teacher: &[f64], theta: &[f64]) -> f64 {
        let [mut teacher, mut theta] = [teacher, theta].map(|vector| whitened(vector, &self.variances));
        let deviation = match normalize(&mut teacher) {
            // A hidden teacher is a unit vector at right angles to θ.
            0.0 => 1.0,
            length => length,
        };
        let along = project_out(&teacher, &mut theta);
        NeuronRisk::fine(&*self.link, &*self.student, deviation).at(along, norm(&theta))
    }
}

impl Observable for PopulationRisk {
    fn measure(&mut self, view: &mut View) -> Result<Vec<Option<f64>>, LabError> {
        Ok(vec![view.teacher.map(|teacher| self.at(teacher, view.iterate.theta))])
    }
}

/// `vector` in coordinates in which rows of these `variances` are isotropic. Those that are missing are 1.
pub(super) fn whitened(vector: &[f64], variances: &[f64]) -> Vec<f64> {
    let mut whitened = vector.to_vec();
    for (entry, variance) in whitened.iter_mut().zip(variances) {
        *entry *= variance.sqrt();
    }
    whitened
}
