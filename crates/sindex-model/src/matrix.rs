//! A design matrix that has rows.

use std::ops::Range;

use rayon::prelude::*;

use crate::buffer::{Buffer, stride};
use crate::kernels::Rows;
use crate::real::Real;
use crate::{ModelError, Precision};

/// An n × d matrix, owned, borrowed or made on demand. Its products are the same bytes however it lies in memory, and fastest if it
/// lies row by row in their precision.
pub struct Matrix<'a> {
    n: usize,
    d: usize,
    entries: Entries<'a>,
    is_column_major: bool,
    precision: Precision,
}

enum Entries<'a> {
    F64(Store<'a, f64>),
    F32(Store<'a, f32>),
    OnDemand(Box<FillRow<'a>>),
}

type FillRow<'a> = dyn Fn(usize, &mut [f64]) + Send + Sync + 'a;

enum Store<'a, T: Real> {
    Padded(Buffer<T>),
    Packed(Box<dyn AsRef<[T]> + Send + Sync + 'a>),
}

impl<T: Real> Store<'_, T> {
    fn filled(n: usize, d: usize, fill: impl Fn(usize, &mut [f64]) + Sync) -> Result<Self, ModelError> {
        let mut buffer = Buffer::<T>::new(n, d)?;
        let rows = buffer
            .entries_mut()
            .par_chunks_mut(stride::<T>(d))
            .enumerate()
            .with_min_len((1 << 16) / d + 1);
        rows.for_each_init(
            || vec![0.0; d],
            |wide, (index, row)| {
                fill(index, wide);
                row.iter_mut()
                    .zip(wide)
                    .for_each(|(entry, value)| *entry = T::narrow(*value));
            },
        );
        Ok(Self::Padded(buffer))
    }

    /// The entries as `count` runs of `length`.
    #[inline(always)]
    fn runs(&self, count: usize, length: usize) -> Rows<'_, T> {
        match self {
            Self::Padded(buffer) => Rows::new(buffer.entries(), count, length, stride::<T>(length)),
            Self::Packed(entries) => Rows::new((**entries).as_ref(), count, length, length),
        }
    }

    #[inline(always)]
    fn copy<U: Real>(&self, x: &Matrix, rows: Range<usize>, to: &mut [U], stride: usize) {
        if x.is_column_major {
            let columns = self.runs(x.d, x.n);
            for column in 0..x.d.min(to.len()) {
                let slots = to[column..].iter_mut().step_by(stride);
                slots
                    .zip(&columns.row(column)[rows.clone()])
                    .for_each(|(to, from)| *to = U::narrow(from.widen()));
            }
        } else {
            let all = self.runs(x.n, x.d);
            for (to, row) in to.chunks_mut(stride).zip(rows) {
                to.iter_mut()
                    .zip(all.row(row))
                    .for_each(|(to, from)| *to = U::narrow(from.widen()));
            }
        }
    }
}

pub(crate) fn check_shape(n: usize, d: usize) -> Result<(), ModelError> {
    match (n, d) {
        (_, 0) => Err(ModelError::Empty {
            what: "the dimension d",
        }),
        (0, _) => Err(ModelError::Empty {
            what: "the number of samples n",
        }),
        _ => Ok(()),
    }
}

impl<'a> Matrix<'a> {
    /// Holds `rows`, one after another, without a copy: a `Vec`, a slice, or any other owner of one.
    pub fn from_f64(n: usize, d: usize, rows: impl AsRef<[f64]> + Send + Sync + 'a) -> Result<Self, ModelError> {
        ModelError::check_length("X", rows.as_ref().len(), n.saturating_mul(d))?;
        Self::new(n, d, Entries::F64(Store::Packed(Box::new(rows))))
    }

    /// The same in single precision.
    pub fn from_f32(n: usize, d: usize, rows: impl AsRef<[f32]> + Send + Sync + 'a) -> Result<Self, ModelError> {
        ModelError::check_length("X", rows.as_ref().len(), n.saturating_mul(d))?;
        Self::new(n, d, Entries::F32(Store::Packed(Box::new(rows))))
    }

    fn new(n: usize, d: usize, entries: Entries<'a>) -> Result<Self, ModelError> {
        let precision = if matches!(entries, Entries::F64(_)) {
            Precision::F64
        } else {
            Precision::F32
        };
        check_shape(n, d).map(|()| Self {
            n,
            d,
            entries,
            is_column_major: false,
            precision,
        })
    }

    /// The matrix whose rows `fill(index, row)` writes, in parallel.
    pub fn from_fn(
        n: usize,
        d: usize,
        precision: Precision,
        fill: impl Fn(usize, &mut [f64]) + Sync,
    ) -> Result<Self, ModelError> {
        check_shape(n, d)?;
        match precision {
            Precision::F64 => Self::new(n, d, Entries::F64(Store::filled(n, d, fill)?)),
            Precision::F32 => Self::new(n, d, Entries::F32(Store::filled(n, d, fill)?)),
        }
    }

    /// The same, but no row is kept: `fill` writes it whenever it is read, and must write the same each time.
    pub fn on_demand(
        n: usize,
        d: usize,
        precision: Precision,
        fill: impl Fn(usize, &mut [f64]) + Send + Sync + 'a,
    ) -> Result<Self, ModelError> {
        Ok(Self::new(n, d, Entries::OnDemand(Box::new(fill)))?.with_precision(precision))
    }

    /// Xᵀ, without a copy. This is how to hold an array that lies column by column.
    pub fn transposed(self) -> Self {
        if matches!(self.entries, Entries::OnDemand(_)) {
            let (n, d, precision) = (self.d, self.n, self.precision);
            let fill =
                move |column: usize, row: &mut [f64]| (0..d).for_each(|place| row[place] = self.entry(place, column));
            return Self {
                n,
                d,
                entries: Entries::OnDemand(Box::new(fill)),
                is_column_major: false,
                precision,
            };
        }
        Self {
            n: self.d,
            d: self.n,
            is_column_major: !self.is_column_major,
            ..self
        }
    }

    /// Sets the precision of the products, without a copy. By default it is that of the entries.
    pub fn with_precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// The number of rows.
    pub fn n(&self) -> usize {
        self.n
    }

    /// The number of columns.
    pub fn d(&self) -> usize {
        self.d
    }

    /// The precision of the products.
    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// Copies `rows` into `to`, at distances of `stride`.
    #[inline(always)]
    pub(crate) fn copy_rows<U: Real>(&self, rows: Range<usize>, to: &mut [U], stride: usize) {
        match &self.entries {
            Entries::F64(store) => store.copy(self, rows, to, stride),
            Entries::F32(store) => store.copy(self, rows, to, stride),
            Entries::OnDemand(fill) => {
                let mut wide = vec![0.0; self.d];
                for (to, row) in to.chunks_mut(stride).zip(rows) {
                    fill(row, &mut wide);
                    to.iter_mut().zip(&wide).for_each(|(to, from)| *to = U::narrow(*from));
                }
            }
        }
    }

    /// Copies row `index` into `row`, as far as it fits. Rows past the last read as zeros.
    pub fn read_row(&self, index: usize, row: &mut [f64]) {
        if index >= self.n {
            return row.fill(0.0);
        }
        match (&self.entries, self.f64_rows()) {
            (Entries::OnDemand(fill), _) if row.len() == self.d => fill(index, row),
            (_, Some(rows)) if row.len() == self.d => row.copy_from_slice(rows.row(index)),
            _ => self.copy_rows(index..index + 1, row, self.d),
        }
        if self.precision == Precision::F32 && !matches!(self.entries, Entries::F32(_)) {
            row.iter_mut()
                .take(self.d)
                .for_each(|entry| *entry = f32::narrow(*entry).widen());
        }
    }

    /// One entry, as [`Matrix::read_row`] gives it. Those outside the matrix read as zeros.
    pub fn entry(&self, row: usize, column: usize) -> f64 {
        if row >= self.n || column >= self.d {
            return 0.0;
        }
        let (count, length, run, place) = if self.is_column_major {
            (self.d, self.n, column, row)
        } else {
            (self.n, self.d, row, column)
        };
        let stored = match &self.entries {
            Entries::F64(store) => store.runs(count, length).row(run)[place],
            Entries::F32(store) => store.runs(count, length).row(run)[place].widen(),
            Entries::OnDemand(fill) => {
                let mut whole = vec![0.0; length];
                fill(run, &mut whole);
                whole[place]
            }
        };
        match self.precision {
            Precision::F64 => stored,
            Precision::F32 => f32::narrow(stored).widen(),
        }
    }

    /// The rows, if they lie one after another in double precision.
    #[inline(always)]
    pub(crate) fn f64_rows(&self) -> Option<Rows<'_, f64>> {
        match &self.entries {
            Entries::F64(store) if !self.is_column_major => Some(store.runs(self.n, self.d)),
            _ => None,
        }
    }

    /// The same in single precision.
    pub(crate) fn f32_rows(&self) -> Option<Rows<'_, f32>> {
        match &self.entries {
            Entries::F32(store) if !self.is_column_major => Some(store.runs(self.n, self.d)),
            _ => None,
        }
    }
}

impl std::fmt::Debug for Matrix<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Matrix")
            .field("n", &self.n)
            .field("d", &self.d)
            .field("precision", &self.precision)
            .finish_non_exhaustive()
    }
}
