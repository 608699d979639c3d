//! What can be asked of a matrix's spectrum, and the answer.

use serde::Serialize;

use crate::error::LabError;
use crate::settings::{Choice, MatrixKind};

/// Which spectra to compute.
#[derive(Debug, Clone, Copy, Default)]
pub struct SpectrumRequest {
    matrix: Option<MatrixKind>,
    pub(super) along: Option<u64>,
    pub(super) wants_all: bool,
    pub(super) tolerance: Option<f64>,
}

impl SpectrumRequest {
    /// The top two eigenpairs of A*.
    pub fn new() -> Self {
        Self::default()
    }

    /// Another matrix, by name. All but `a-star` are taken where training ends.
    pub fn with_matrix(self, name: &str) -> Result<Self, LabError> {
        Ok(Self {
            matrix: Some(MatrixKind::parse("matrix", &name.replace('_', "-"), &[])?),
            ..self
        })
    }

    /// Also every `steps` steps along the run. The matrix is then A(θ) by default.
    pub fn with_along(self, steps: u64) -> Self {
        Self {
            along: Some(steps.max(1)),
            ..self
        }
    }

    /// Sets whether every eigenvalue is found too, by a dense solver.
    pub fn with_all(self, all: bool) -> Self {
        Self { wants_all: all, ..self }
    }

    /// Sets the residual sought, relative to the matrix's norm.
    pub fn with_tolerance(self, tolerance: f64) -> Result<Self, LabError> {
        if !(1e-15..1.0).contains(&tolerance) {
            return Err(LabError::setting(
                "tolerance",
                format!("must be from 1e-15 to below 1, not {tolerance}"),
            ));
        }
        Ok(Self {
            tolerance: Some(tolerance),
            ..self
        })
    }

    /// The matrix that is meant.
    pub fn matrix(&self) -> MatrixKind {
        match (self.matrix, self.along) {
            (Some(matrix), _) => matrix,
            (None, Some(_)) => MatrixKind::ATheta,
            (None, None) => MatrixKind::AStar,
        }
    }
}

/// The top of one matrix's spectrum.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spectrum {
    /// The trial's index.
    pub trial: usize,
    /// The step of the iterate, for a matrix that depends on it.
    pub step: Option<u64>,
    /// The largest eigenvalue.
    pub lambda1: f64,
    /// The second largest, if d > 1.
    pub lambda2: Option<f64>,
    /// λ₁ − λ₂.
    pub gap: Option<f64>,
    /// The squared overlap of the top eigenvector with θ*.
    pub overlap_sq: Option<f64>,
    /// ‖Av₁ − λ₁v₁‖.
    pub residual1: f64,
    /// ‖Av₂ − λ₂v₂‖.
    pub residual2: Option<f64>,
    /// The squared overlap of the iterate with θ*.
    pub theta_overlap_sq: Option<f64>,
    /// Every eigenvalue from the largest, if asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub eigenvalues: Vec<f64>,
    /// The spectra along the run, if asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<Spectrum>,
    /// The top eigenvector; empty along the run.
    #[serde(skip)]
    pub vector: Vec<f64>,
}
