//! `hessian`: the lowest eigenvalue, and the overlap² of its vector.

use sindex_model::vector::dot;
use sindex_model::{orthonormal_basis, overlap_sq};
use sindex_spectral::{Eigenpair, Lanczos, SpectralError};

use super::observable::{Needs, Observable, View};
use crate::error::LabError;

/// The residual sought, relative to the Hessian's norm. The eigenvalue's error is at most that, and as a rule far less.
const TOLERANCE: f64 = 1e-4;

#[derive(Clone, Default)]
pub(crate) struct Hessian {
    /// The last vector found, from which the next search starts.
    pub(super) guess: Vec<f64>,
}

impl Hessian {
    /// `None` once θ has overflowed.
    pub(super) fn lowest(&mut self, view: &mut View, lanczos: Lanczos) -> Result<Option<Eigenpair>, LabError> {
        let (loss, labels, theta) = (view.loss, view.labels, view.parameters);
        let matrix = &mut *loss.hessian(view.design()?, labels, theta)?;
        let pair = match lanczos.with_tolerance(TOLERANCE).lowest_near(matrix, &self.guess) {
            Err(SpectralError::NotFinite) => None,
            pair => pair?,
        };
        self.guess = pair.as_ref().map(|pair| pair.vector.clone()).unwrap_or_default();
        Ok(pair)
    }
}

impl Observable for Hessian {
    fn measure(&mut self, view: &mut View) -> Result<Vec<Option<f64>>, LabError> {
        let Some(pair) = self.lowest(view, Lanczos::new(1))? else {
            return Ok(Vec::new());
        };
        let share = |teacher| {
            share_along(
                teacher,
                &pair.vector,
                view.iterate.theta.len(),
                view.iterate.readout.len(),
            )
        };
        Ok(vec![Some(pair.value), view.teacher.map(share)])
    }

    fn results(&self, _name: &str) -> Vec<String> {
        vec!["hessian_lowest".into(), "hessian_overlap_sq".into()]
    }

    fn needs(&self) -> Needs {
        Needs::Rows
    }
}

/// The share of a unit `vector` that lies along the `teacher`'s directions. A network of this `width` has so many `weights`,
/// and the vector may have a part for each of its neurons. The single-index model has the width 0.
pub(crate) fn share_along(teacher: &[f64], vector: &[f64], weights: usize, width: usize) -> f64 {
    let Some(d) = weights.checked_div(width) else {
        return overlap_sq(vector, teacher);
    };
    let teacher = &orthonormal_basis(teacher, d);
    let neurons = vector.chunks(d).take(width);
    let products = neurons.flat_map(|neuron| teacher.chunks(d).map(move |direction| dot(neuron, direction)));
    products.map(|product| product * product).sum()
}
