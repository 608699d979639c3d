//! A stored design matrix.

use std::borrow::Cow;

use rayon::prelude::*;

use crate::buffer::{Buffer, stride};
use crate::kernels::Rows;
use crate::real::{Real, widen_into};
use crate::stored::Stored;
use crate::{Design, ModelError, Precision};

/// An n × d matrix held row by row, owned or borrowed.
pub struct Matrix<'a> {
    n: usize,
    d: usize,
    entries: Entries<'a>,
}

enum Entries<'a> {
    F64(Store<'a, f64>),
    F32(Store<'a, f32>),
}

enum Store<'a, T: Real> {
    Padded(Buffer<T>),
    Packed(Cow<'a, [T]>),
}

impl<T: Real> Store<'_, T> {
    fn filled(n: usize, d: usize, fill: impl Fn(usize, &mut [f64]) + Sync) -> Result<Self, ModelError> {
        let mut buffer = Buffer::<T>::new(n, d)?;
        let rows = buffer.entries_mut().par_chunks_mut(stride::<T>(d)).enumerate().with_min_len((1 << 16) / d + 1);
        rows.for_each_init(
            || vec![0.0; d],
            |wide, (index, row)| {
                fill(index, wide);
                row.iter_mut().zip(wide).for_each(|(entry, value)| *entry = T::narrow(*value));
            },
        );
        Ok(Self::Padded(buffer))
    }

    fn rows(&self, n: usize, d: usize) -> Rows<'_, T> {
        match self {
            Self::Padded(buffer) => Rows::new(buffer.entries(), n, d, stride::<T>(d)),
            Self::Packed(entries) => Rows::new(entries, n, d, d),
        }
    }
}

pub(crate) fn check_shape(n: usize, d: usize) -> Result<(), ModelError> {
    match (n, d) {
        (_, 0) => Err(ModelError::Empty { what: "the dimension d" }),
        (0, _) => Err(ModelError::Empty { what: "the number of samples n" }),
        _ => Ok(()),
    }
}

impl<'a> Matrix<'a> {
    /// Takes a `Vec`, or borrows a slice, of rows.
    pub fn from_f64(n: usize, d: usize, rows: impl Into<Cow<'a, [f64]>>) -> Result<Self, ModelError> {
        let rows = rows.into();
        Self::packed(n, d, rows.len(), Entries::F64(Store::Packed(rows)))
    }

    /// Takes a `Vec`, or borrows a slice, of single-precision rows.
    pub fn from_f32(n: usize, d: usize, rows: impl Into<Cow<'a, [f32]>>) -> Result<Self, ModelError> {
        let rows = rows.into();
        Self::packed(n, d, rows.len(), Entries::F32(Store::Packed(rows)))
    }

    fn packed(n: usize, d: usize, length: usize, entries: Entries<'a>) -> Result<Self, ModelError> {
        check_shape(n, d)?;
        ModelError::check_length("X", length, n.saturating_mul(d))?;
        Ok(Self { n, d, entries })
    }

    /// The matrix whose rows `fill(index, row)` writes, in parallel.
    pub fn from_fn(
        n: usize,
        d: usize,
        precision: Precision,
        fill: impl Fn(usize, &mut [f64]) + Sync,
    ) -> Result<Self, ModelError> {
        check_shape(n, d)?;
        let entries = match precision {
            Precision::F64 => Entries::F64(Store::filled(n, d, fill)?),
            Precision::F32 => Entries::F32(Store::filled(n, d, fill)?),
        };
        Ok(Self { n, d, entries })
    }

    /// The number of rows.
    pub fn n(&self) -> usize {
        self.n
    }

    /// The number of columns.
    pub fn d(&self) -> usize {
        self.d
    }

    /// How the entries are stored.
    pub fn precision(&self) -> Precision {
        match self.entries {
            Entries::F64(_) => Precision::F64,
            Entries::F32(_) => Precision::F32,
        }
    }

    /// Copies row `index` into `row`, as far as it fits. Rows past the last read as zeros.
    pub fn read_row(&self, index: usize, row: &mut [f64]) {
        match &self.entries {
            _ if index >= self.n => row.fill(0.0),
            Entries::F64(store) => widen_into(store.rows(self.n, self.d).row(index), 1.0, row),
            Entries::F32(store) => widen_into(store.rows(self.n, self.d).row(index), 1.0, row),
        }
    }

    /// Products with this matrix. Each design has its own working space, so threads can share the matrix.
    pub fn design(&self) -> Box<dyn Design + '_> {
        match &self.entries {
            Entries::F64(store) => Box::new(Stored::new(store.rows(self.n, self.d))),
            Entries::F32(store) => Box::new(Stored::new(store.rows(self.n, self.d))),
        }
    }
}
