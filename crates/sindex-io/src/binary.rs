//! Turning a stream of stored numbers into rows, with no second copy of the array.

use std::io::{self, Read};

use half::f16;

use crate::error::excerpt;
use crate::{Array, Fault, Values};

/// Numbers decoded at a time.
const CHUNK: usize = 1 << 14;
/// Deflate cannot shrink anything by more than this factor.
pub(crate) const BEST_COMPRESSION: u64 = 1032;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    pub(crate) fn word(self, bytes: [u8; 4]) -> u32 {
        if self == Self::Little {
            u32::from_le_bytes(bytes)
        } else {
            u32::from_be_bytes(bytes)
        }
    }
}

/// How one number is stored.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Scalar {
    F64,
    F32,
    F16,
    I64,
    I32,
    I16,
    I8,
    U64,
    U32,
    U16,
    U8,
}

impl Scalar {
    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::F64 | Self::I64 | Self::U64 => 8,
            Self::F32 | Self::I32 | Self::U32 => 4,
            Self::F16 | Self::I16 | Self::U16 => 2,
            Self::I8 | Self::U8 => 1,
        }
    }

    pub(crate) fn fits_single(self) -> bool {
        self == Self::F32 || self.bytes() <= 2
    }
}

/// What a header says about the numbers that follow it.
pub(crate) struct Layout {
    pub(crate) shape: Vec<usize>,
    pub(crate) scalar: Scalar,
    pub(crate) order: ByteOrder,
    pub(crate) column_major: bool,
    /// Whether to hold them in single precision.
    pub(crate) single: bool,
}

impl Layout {
    pub(crate) fn count(&self) -> u128 {
        self.shape
            .iter()
            .fold(1, |count, &size| count.saturating_mul(size as u128))
    }

    /// Reads the array from a stream of at most `held` bytes, into at most `memory` bytes.
    pub(crate) fn read(self, name: &str, stream: &mut dyn Read, held: u64, memory: u64) -> Result<Array, Fault> {
        let promised = self.count().saturating_mul(self.scalar.bytes() as u128);
        if promised > held.into() {
            return Err(Fault::Truncated {
                name: excerpt(name),
                promised,
                held,
            });
        }
        let values = if self.single {
            Values::F32(self.values(name, stream, memory, |value| value as f32)?)
        } else {
            Values::F64(self.values(name, stream, memory, |value| value)?)
        };
        Array::new(self.shape, values)
    }

    fn values<T: Copy + Default>(
        &self,
        name: &str,
        stream: &mut dyn Read,
        memory: u64,
        narrow: impl Fn(f64) -> T + Copy,
    ) -> Result<Vec<T>, Fault> {
        let (needed, mut values) = (self.count() * size_of::<T>() as u128, Vec::new());
        let count = usize::try_from(self.count()).unwrap_or(usize::MAX);
        if needed > memory.into() || values.try_reserve_exact(count).is_err() {
            return Err(Fault::TooLarge {
                name: excerpt(name),
                needed,
                available: memory,
            });
        }
        values.resize(count, T::default());
        let mut bytes = vec![0; CHUNK * self.scalar.bytes()];
        let mut fill = |slots: &mut [T]| {
            slots.chunks_mut(CHUNK).try_for_each(|slots| {
                let bytes = &mut bytes[..slots.len() * self.scalar.bytes()];
                stream.read_exact(bytes).map(|()| self.decode(bytes, slots, narrow))
            })
        };
        match self.shape[..] {
            [rows, columns] if self.column_major && rows > 1 && columns > 1 => {
                place_columns(&mut values, rows, columns, fill)?
            }
            _ => fill(&mut values)?,
        }
        Ok(values)
    }

    fn decode<T>(&self, bytes: &mut [u8], slots: &mut [T], narrow: impl Fn(f64) -> T) {
        fn each<const N: usize, T>(bytes: &[u8], slots: &mut [T], convert: impl Fn([u8; N]) -> T) {
            slots
                .iter_mut()
                .zip(bytes.as_chunks().0)
                .for_each(|(slot, &stored)| *slot = convert(stored));
        }
        if self.order == ByteOrder::Big {
            bytes.chunks_exact_mut(self.scalar.bytes()).for_each(<[u8]>::reverse);
        }
        match self.scalar {
            Scalar::F64 => each(bytes, slots, |stored| narrow(f64::from_le_bytes(stored))),
            Scalar::F32 => each(bytes, slots, |stored| narrow(f32::from_le_bytes(stored).into())),
            Scalar::F16 => each(bytes, slots, |stored| narrow(f16::from_le_bytes(stored).into())),
            Scalar::I64 => each(bytes, slots, |stored| narrow(i64::from_le_bytes(stored) as f64)),
            Scalar::I32 => each(bytes, slots, |stored| narrow(i32::from_le_bytes(stored).into())),
            Scalar::I16 => each(bytes, slots, |stored| narrow(i16::from_le_bytes(stored).into())),
            Scalar::I8 => each(bytes, slots, |stored| narrow(i8::from_le_bytes(stored).into())),
            Scalar::U64 => each(bytes, slots, |stored| narrow(u64::from_le_bytes(stored) as f64)),
            Scalar::U32 => each(bytes, slots, |stored| narrow(u32::from_le_bytes(stored).into())),
            Scalar::U16 => each(bytes, slots, |stored| narrow(u16::from_le_bytes(stored).into())),
            Scalar::U8 => each(bytes, slots, |stored| narrow(u8::from_le_bytes(stored).into())),
        }
    }
}

/// Lays columns down in rows, several at a time so that each visit to a row fills whole cache lines.
/// The block that waits is at most a sixteenth of a large array.
fn place_columns<T: Copy + Default>(
    values: &mut [T],
    rows: usize,
    columns: usize,
    mut fill: impl FnMut(&mut [T]) -> io::Result<()>,
) -> io::Result<()> {
    let together = (columns / 16).clamp(1, 32).max(CHUNK / rows);
    // A single column can come in pieces.
    let height = if together == 1 { rows.min(CHUNK) } else { rows };
    let mut block = vec![T::default(); together * height];
    for first in (0..columns).step_by(together) {
        let width = together.min(columns - first);
        for band in values.chunks_mut(height * columns) {
            let height = band.len() / columns;
            fill(&mut block[..width * height])?;
            for (index, row) in band.chunks_exact_mut(columns).enumerate() {
                let stored = block[index..].iter().step_by(height);
                row[first..first + width]
                    .iter_mut()
                    .zip(stored)
                    .for_each(|(slot, &value)| *slot = value);
            }
        }
    }
    Ok(())
}
