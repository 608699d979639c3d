//! Dense complex algebra, on one thread so that its rounding does not depend on the machine's cores.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::{Mat, MatRef, Par};

use crate::error::PhaseError;
use crate::vector::Complex;

/// The eigenvalues of a Hermitian matrix in increasing order, and its eigenvectors as columns.
pub(super) struct Eigen {
    pub(super) values: Vec<f64>,
    pub(super) vectors: Mat<Complex>,
}

impl Eigen {
    /// Reads the lower triangle. A real matrix gets real eigenvectors.
    pub(super) fn of(matrix: MatRef<Complex>) -> Result<Self, PhaseError> {
        let size = matrix.nrows();
        let needed = self_adjoint_evd_scratch::<Complex>(size, ComputeEigenvectors::Yes, Par::Seq, Default::default());
        let mut scratch = MemBuffer::new(needed);

        let mut values = Diag::<Complex>::zeros(size);
        let mut vectors = Mat::<Complex>::zeros(size, size);
        let stack = MemStack::new(&mut scratch);
        self_adjoint_evd(
            matrix,
            values.as_mut(),
            Some(vectors.as_mut()),
            Par::Seq,
            stack,
            Default::default(),
        )
        .or(Err(PhaseError::Factorisation))?;

        Ok(Self {
            values: (0..size).map(|index| values[index].re).collect(),
            vectors,
        })
    }
}
