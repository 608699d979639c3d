//! What can be asked of a matrix's spectrum, and the answer.

use serde::Serialize;

use crate::error::LabError;
use crate::observe::HessianLaw;
use crate::settings::{Choice, MatrixKind};

/// The lowest pairs of a Hessian that are found unasked.
const USUAL_LOWEST: usize = 2;
/// Lanczos holds a fixed number of vectors for up to this many pairs.
const MOST_LOWEST: usize = 50;

/// Which spectra to compute.
#[derive(Debug, Clone, Copy, Default)]
pub struct SpectrumQuery {
    matrix: Option<MatrixKind>,
    pub(super) along: Option<u64>,
    pub(super) wants_all: bool,
    pub(super) tolerance: Option<f64>,
    pub(super) lowest: Option<usize>,
}

impl SpectrumQuery {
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

    /// Also finds the `count` lowest pairs. By default a Hessian gets two.
    pub fn with_lowest(self, count: usize) -> Result<Self, LabError> {
        if count > MOST_LOWEST {
            let problem = format!("must be at most {MOST_LOWEST}; `all` finds every eigenvalue");
            return Err(LabError::setting("lowest", problem));
        }
        Ok(Self {
            lowest: Some(count),
            ..self
        })
    }

    pub(super) fn lowest_count(&self) -> usize {
        let is_usual = self.matrix() == MatrixKind::Hessian;
        self.lowest.unwrap_or(if is_usual { USUAL_LOWEST } else { 0 })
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

/// One of a matrix's lowest eigenpairs.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LowPair {
    /// The eigenvalue.
    pub value: f64,
    /// The share of the eigenvector that lies along the teacher's directions.
    pub overlap_sq: Option<f64>,
    /// ‖Av − λv‖.
    pub residual: f64,
    /// The eigenvector; empty along the run.
    #[serde(skip)]
    pub vector: Vec<f64>,
}

/// The ends of one matrix's spectrum.
#[derive(Debug, Clone, Serialize)]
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
    /// The lowest pairs, from the lowest. On the sphere they are those of its tangent space.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lowest: Vec<LowPair>,
    /// Every eigenvalue from the largest, if asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub eigenvalues: Vec<f64>,
    /// The spectra along the run, if asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<Spectrum>,
    /// The law of those of a Hessian at d = ∞, in the first trial.
    #[serde(skip)]
    pub law: Option<HessianLaw>,
    /// The top eigenvector; empty along the run.
    #[serde(skip)]
    pub vector: Vec<f64>,
}
