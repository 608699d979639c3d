//! Turning a stream of stored numbers into rows, once the header's promises are found to be possible.

use std::io::{self, Read};

use num_complex::Complex64;

use super::scalar::{Encoding, Precision};
use super::transpose::{fill_by_columns, into_row_major};
use super::variable::Numbers;
use crate::error::{Fault, excerpt};
use crate::memory::array::{Array, Values};
use crate::memory::tensor::{Entries, Tensor};

/// Numbers decoded at a time: 128 kB at most, which stays in the cache.
const CHUNK: usize = 1 << 14;
/// Bytes read from an archive at a time, so that system calls are few.
pub(super) const BUFFER_BYTES: usize = 1 << 16;
/// Deflate cannot shrink anything by more than this factor.
pub(super) const BEST_COMPRESSION: u64 = 1032;

/// The most bytes that an array can take.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// In its stream.
    pub(crate) stored: u64,
    /// Once it is loaded.
    pub(crate) memory: u64,
}

/// The order in which a matrix's entries are stored.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Major {
    /// Row by row, as in C.
    Row,
    /// Column by column, as in Fortran and MATLAB.
    Column,
}

/// What a header says about the numbers that follow it.
pub(super) struct Layout {
    pub(super) shape: Vec<usize>,
    pub(super) encoding: Encoding,
    pub(super) major: Major,
    pub(super) precision: Precision,
}

impl Layout {
    fn count(&self) -> u128 {
        self.shape
            .iter()
            .map(|&size| size as u128)
            .fold(1, u128::saturating_mul)
    }

    pub(super) fn stored_bytes(&self) -> u128 {
        self.count().saturating_mul(self.encoding.scalar.bytes() as u128)
    }

    /// Reads the array, which faults call `name`.
    pub(super) fn read(self, name: &str, stream: &mut dyn Read, limits: Limits) -> Result<Array, Fault> {
        if self.stored_bytes() > limits.stored.into() {
            return Err(Fault::Truncated {
                name: excerpt(name),
                promised: self.stored_bytes(),
                held: limits.stored,
            });
        }

        let values = match self.precision {
            Precision::Single => {
                let mut values = self.allocate(name, limits.memory)?;
                self.fill(&mut values, stream, |value| value as f32)?;
                Values::F32(values)
            }
            Precision::Double => {
                let mut values = self.allocate(name, limits.memory)?;
                self.fill(&mut values, stream, |value| value)?;
                Values::F64(values)
            }
        };
        Array::new(self.shape, values)
    }

    /// Reads numbers in the order of the stream and in double precision. A complex one is two, side by side.
    pub(super) fn read_flat(
        &self,
        name: &str,
        stream: &mut dyn Read,
        limits: Limits,
        numbers: Numbers,
    ) -> Result<Vec<f64>, Fault> {
        let parts = if numbers == Numbers::Complex { 2 } else { 1 };
        let flat = Self {
            shape: [&self.shape[..], &[parts]].concat(),
            encoding: self.encoding,
            major: Major::Row,
            precision: Precision::Double,
        };

        // Pairing the parts, or turning the order, takes a second copy.
        let memory = limits.memory / 2;
        Ok(flat
            .read(name, stream, Limits { memory, ..limits })?
            .into_values()
            .into_f64())
    }

    /// Reads the array, whatever its numbers and its axes.
    pub(super) fn read_tensor(
        self,
        name: &str,
        stream: &mut dyn Read,
        limits: Limits,
        numbers: Numbers,
    ) -> Result<Tensor, Fault> {
        let entries = match (numbers, self.read_flat(name, stream, limits, numbers)?) {
            (Numbers::Real, values) => Entries::Real(values),
            (Numbers::Complex, parts) => Entries::Complex(
                parts
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&[re, im]| Complex64::new(re, im))
                    .collect(),
            ),
        };
        self.into_tensor(entries)
    }

    /// The tensor of `entries`, which are in the order of the stream.
    pub(super) fn into_tensor(self, entries: Entries) -> Result<Tensor, Fault> {
        let entries = match (self.major, entries) {
            (Major::Row, entries) => entries,
            (Major::Column, Entries::Real(values)) => Entries::Real(into_row_major(values, &self.shape)),
            (Major::Column, Entries::Complex(values)) => Entries::Complex(into_row_major(values, &self.shape)),
        };
        Tensor::new(self.shape, entries)
    }

    fn allocate<T: Copy + Default>(&self, name: &str, memory: u64) -> Result<Vec<T>, Fault> {
        let needed = self.count().saturating_mul(size_of::<T>() as u128);
        let count = usize::try_from(self.count()).unwrap_or(usize::MAX);

        let mut values = Vec::new();
        if needed > memory.into() || values.try_reserve_exact(count).is_err() {
            return Err(Fault::TooLarge {
                name: excerpt(name),
                needed,
                available: memory,
            });
        }
        values.resize(count, T::default());
        Ok(values)
    }

    fn fill<T: Copy + Default>(
        &self,
        values: &mut [T],
        stream: &mut dyn Read,
        narrow: impl Fn(f64) -> T + Copy,
    ) -> io::Result<()> {
        let bytes_each = self.encoding.scalar.bytes();
        let mut buffer = vec![0; CHUNK * bytes_each];
        let mut read_next = |slots: &mut [T]| {
            for chunk in slots.chunks_mut(CHUNK) {
                let bytes = &mut buffer[..chunk.len() * bytes_each];
                stream.read_exact(bytes)?;
                self.encoding.decode(bytes, chunk, narrow);
            }
            Ok(())
        };

        match (self.major, &self.shape[..]) {
            // A single row or column is the same in both orders.
            (Major::Column, &[rows, columns]) if rows > 1 && columns > 1 => fill_by_columns(values, columns, read_next),
            _ => read_next(values),
        }
    }
}
