//! What one run starts from.

use sindex_losses::Geometry;
use sindex_model::ModelError;
use sindex_model::vector::normalize;

use crate::error::{OptimError, positive};

/// The labels and start of one run, and the teacher to measure it against.
#[derive(Debug, Clone, Copy)]
pub struct Trial<'a> {
    pub(crate) labels: &'a [f64],
    pub(crate) start: &'a [f64],
    pub(crate) teacher: Option<&'a [f64]>,
    pub(crate) seed: u64,
}

impl<'a> Trial<'a> {
    /// A trial without a teacher. On the sphere only the start's direction counts.
    pub fn new(labels: &'a [f64], start: &'a [f64]) -> Self {
        Self {
            labels,
            start,
            teacher: None,
            seed: 0,
        }
    }

    /// The same, measured against `teacher`.
    pub fn with_teacher(self, teacher: &'a [f64]) -> Self {
        Self {
            teacher: Some(teacher),
            ..self
        }
    }

    /// The same with its own random numbers, for a rule that draws any.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// θ₀ of a network with this `readout`, once the shapes are known to agree.
    pub(crate) fn checked_network_start(
        &self,
        n: usize,
        d: usize,
        geometry: Geometry,
        readout: &[f64],
    ) -> Result<Vec<f64>, OptimError> {
        positive("the width", readout.len() as f64)?;
        ModelError::check_length("the start", self.start.len(), readout.len() * d)?;
        let entries = self.teacher.map_or(0, <[f64]>::len);
        ModelError::check_length("the teacher", entries, entries.next_multiple_of(d))?;

        let mut theta = Vec::with_capacity(self.start.len() + readout.len());
        for neuron in self.start.chunks(d) {
            theta.extend(Trial::new(self.labels, neuron).checked_start(n, d, geometry)?);
        }
        theta.extend(readout);
        Ok(theta)
    }

    /// θ₀, once the shapes are known to agree.
    pub(crate) fn checked_start(&self, n: usize, d: usize, geometry: Geometry) -> Result<Vec<f64>, OptimError> {
        ModelError::check_length("y", self.labels.len(), n)?;
        ModelError::check_length("the start", self.start.len(), d)?;
        ModelError::check_length("the teacher", self.teacher.map_or(d, <[f64]>::len), d)?;
        let mut start = self.start.to_vec();
        if geometry == Geometry::Sphere {
            positive("the norm of a start on the sphere", normalize(&mut start))?;
        }
        Ok(start)
    }
}
