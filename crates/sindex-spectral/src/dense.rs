//! Dense symmetric matrices, solved by faer on one thread so that threads change no bit.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::{Mat, MatRef, Par};
use sindex_model::ModelError;
use sindex_model::vector::{axpy, dot, norm};

use crate::{Eigenpair, SpectralError, SymmetricOperator};

/// A dense symmetric matrix.
#[derive(Debug, Clone, PartialEq)]
pub struct Symmetric {
    dim: usize,
    entries: Vec<f64>,
}

impl Symmetric {
    /// The matrix whose lower triangle is `entry(row, column)`.
    pub fn from_fn(dim: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let entries = (0..dim).flat_map(|row| (0..dim).map(move |column| (row.max(column), row.min(column))));
        Self {
            dim,
            entries: entries.map(|(row, column)| entry(row, column)).collect(),
        }
    }

    /// The entries of an operator.
    pub fn of(operator: &mut dyn SymmetricOperator) -> Result<Self, ModelError> {
        const TOGETHER: usize = 16;
        let (dim, mut entries) = (operator.dim(), Vec::new());
        entries
            .try_reserve_exact(dim.saturating_mul(dim))
            .or(Err(ModelError::OutOfMemory {
                rows: dim,
                columns: dim,
            }))?;
        entries.resize(dim * dim, 0.0);
        for (group, columns) in entries.chunks_mut(TOGETHER * dim.max(1)).enumerate() {
            let mut axes = vec![0.0; columns.len()];
            axes.chunks_mut(dim)
                .enumerate()
                .for_each(|(index, axis)| axis[group * TOGETHER + index] = 1.0);
            operator.apply(&axes, columns)?;
        }
        Ok(Self { dim, entries })
    }

    /// The entries, row by row.
    pub fn entries(&self) -> &[f64] {
        &self.entries
    }

    /// This matrix times `v`.
    pub fn times(&self, v: &[f64]) -> Vec<f64> {
        self.entries.chunks(self.dim.max(1)).map(|row| dot(row, v)).collect()
    }

    /// Eigenvalues from the largest, and if asked their vectors.
    pub(crate) fn decompose(&self, with_vectors: bool) -> Result<(Vec<f64>, Vec<Vec<f64>>), SpectralError> {
        let dim = self.dim;
        if !self.entries.iter().all(|entry| entry.is_finite()) {
            return Err(SpectralError::NotFinite);
        }
        let wanted = if with_vectors {
            ComputeEigenvectors::Yes
        } else {
            ComputeEigenvectors::No
        };
        let mut scratch = MemBuffer::new(self_adjoint_evd_scratch::<f64>(
            dim,
            wanted,
            Par::Seq,
            Default::default(),
        ));
        let (mut values, mut vectors) = (
            Diag::<f64>::zeros(dim),
            with_vectors.then(|| Mat::<f64>::zeros(dim, dim)),
        );
        let matrix = MatRef::from_column_major_slice(&self.entries, dim, dim);
        let stack = MemStack::new(&mut scratch);
        self_adjoint_evd(
            matrix,
            values.as_mut(),
            vectors.as_mut().map(Mat::as_mut),
            Par::Seq,
            stack,
            Default::default(),
        )
        .or(Err(SpectralError::NotFinite))?;
        let vectors = vectors.map(|vectors| {
            (0..dim)
                .rev()
                .map(|column| vectors.col_as_slice(column).to_vec())
                .collect()
        });
        Ok((
            (0..dim).rev().map(|index| values[index]).collect(),
            vectors.unwrap_or_default(),
        ))
    }

    /// The whole spectrum, from the largest.
    pub fn eigenvalues(&self) -> Result<Vec<f64>, SpectralError> {
        Ok(self.decompose(false)?.0)
    }

    /// The same, each with its vector.
    pub fn values_with_vectors(&self) -> Result<Vec<(f64, Vec<f64>)>, SpectralError> {
        let (values, vectors) = self.decompose(true)?;
        Ok(values.into_iter().zip(vectors).collect())
    }

    /// The same with their residuals, which cost a product each.
    pub fn eigenpairs(&self) -> Result<Vec<Eigenpair>, SpectralError> {
        let pair = |(value, vector): (f64, Vec<f64>)| {
            let mut product = self.times(&vector);
            axpy(-value, &vector, &mut product);
            Eigenpair {
                value,
                vector,
                residual: norm(&product),
            }
        };
        Ok(self.values_with_vectors()?.into_iter().map(pair).collect())
    }
}

impl SymmetricOperator for Symmetric {
    fn dim(&self) -> usize {
        self.dim
    }

    fn apply(&mut self, v: &[f64], product: &mut [f64]) -> Result<(), ModelError> {
        let length = self.dim.max(1);
        ModelError::check_length("the input", v.len(), v.len().next_multiple_of(length))?;
        ModelError::check_length("the output", product.len(), v.len())?;
        product
            .iter_mut()
            .zip(v.chunks(length).flat_map(|v| self.times(v)))
            .for_each(|(slot, value)| *slot = value);
        Ok(())
    }
}
