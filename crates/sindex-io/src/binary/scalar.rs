//! How one number is stored.

use half::f16;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    pub(super) fn word(self, bytes: [u8; 4]) -> u32 {
        match self {
            Self::Little => u32::from_le_bytes(bytes),
            Self::Big => u32::from_be_bytes(bytes),
        }
    }

    /// As many whole words as `bytes` holds.
    pub(crate) fn words(self, bytes: &[u8]) -> Vec<u32> {
        let (words, _) = bytes.as_chunks();
        words.iter().map(|&word| self.word(word)).collect()
    }
}

/// The type of a number in a file.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Scalar {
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

/// The type of a number in memory.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Precision {
    Single,
    Double,
}

impl Scalar {
    pub(super) fn bytes(self) -> usize {
        match self {
            Self::F64 | Self::I64 | Self::U64 => 8,
            Self::F32 | Self::I32 | Self::U32 => 4,
            Self::F16 | Self::I16 | Self::U16 => 2,
            Self::I8 | Self::U8 => 1,
        }
    }

    /// Single, if that holds every value of this type exactly.
    pub(super) fn precision(self) -> Precision {
        match self {
            Self::F32 | Self::F16 | Self::I16 | Self::U16 | Self::I8 | Self::U8 => Precision::Single,
            Self::F64 | Self::I64 | Self::U64 | Self::I32 | Self::U32 => Precision::Double,
        }
    }
}

/// A type and a byte order: NumPy's dtype.
#[derive(Debug, Clone, Copy)]
pub(super) struct Encoding {
    pub(super) scalar: Scalar,
    pub(super) order: ByteOrder,
}

impl Encoding {
    /// Fills `slots` with the numbers in `bytes`, which it may reorder.
    pub(super) fn decode<T>(self, bytes: &mut [u8], slots: &mut [T], narrow: impl Fn(f64) -> T) {
        if self.order == ByteOrder::Big {
            bytes.chunks_exact_mut(self.scalar.bytes()).for_each(<[u8]>::reverse);
        }

        // The type is matched outside the loop, so that each loop can be vectorised.
        match self.scalar {
            Scalar::F64 => convert(bytes, slots, |stored| narrow(f64::from_le_bytes(stored))),
            Scalar::F32 => convert(bytes, slots, |stored| narrow(f32::from_le_bytes(stored).into())),
            Scalar::F16 => convert(bytes, slots, |stored| narrow(f16::from_le_bytes(stored).into())),
            Scalar::I64 => convert(bytes, slots, |stored| narrow(i64::from_le_bytes(stored) as f64)),
            Scalar::I32 => convert(bytes, slots, |stored| narrow(i32::from_le_bytes(stored).into())),
            Scalar::I16 => convert(bytes, slots, |stored| narrow(i16::from_le_bytes(stored).into())),
            Scalar::I8 => convert(bytes, slots, |stored| narrow(i8::from_le_bytes(stored).into())),
            Scalar::U64 => convert(bytes, slots, |stored| narrow(u64::from_le_bytes(stored) as f64)),
            Scalar::U32 => convert(bytes, slots, |stored| narrow(u32::from_le_bytes(stored).into())),
            Scalar::U16 => convert(bytes, slots, |stored| narrow(u16::from_le_bytes(stored).into())),
            Scalar::U8 => convert(bytes, slots, |stored| narrow(u8::from_le_bytes(stored).into())),
        }
    }
}

fn convert<const BYTES: usize, T>(bytes: &[u8], slots: &mut [T], value_of: impl Fn([u8; BYTES]) -> T) {
    let (numbers, _) = bytes.as_chunks();
    for (slot, &stored) in slots.iter_mut().zip(numbers) {
        *slot = value_of(stored);
    }
}
