//! Dense complex algebra, on one thread so that its rounding does not depend on the machine's cores.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};

use super::design::reciprocal;
use crate::error::PhaseError;
use crate::vector::Complex;

/// The eigenvalues of a Hermitian matrix in increasing order, and its eigenvectors as columns.
pub(super) struct Eigen {
    pub(super) values: Vec<f64>,
    pub(super) vectors: Mat<Complex>,
}

impl Eigen {
    /// Those of AᴴA that need not be 0, from the smaller AAᴴ. A vector is 0 if its value is.
    pub(super) fn of_wide(a: MatRef<Complex>) -> Result<Self, PhaseError> {
        let mut gram = Mat::<Complex>::zeros(a.nrows(), a.nrows());
        matmul(&mut gram, Accum::Replace, a, a.adjoint(), Complex::ONE, Par::Seq);
        let Self { values, vectors: left } = Self::of(gram.as_ref())?;

        let mut vectors = Mat::<Complex>::zeros(a.ncols(), a.nrows());
        matmul(&mut vectors, Accum::Replace, a.adjoint(), &left, Complex::ONE, Par::Seq);
        for (axis, value) in values.iter().enumerate() {
            let factor = reciprocal(value.max(0.0).sqrt());
            vectors
                .col_as_slice_mut(axis)
                .iter_mut()
                .for_each(|entry| *entry *= factor);
        }
        Ok(Self { values, vectors })
    }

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
