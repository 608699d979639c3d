//! What sort of value a variable is, from the word of flags that opens it or the name of its class.

use crate::binary::scalar::Precision;
use crate::binary::variable::Numbers;
use crate::refusal::Refusal;

const CLASS_BITS: u32 = 0xff;
const COMPLEX_BIT: u32 = 0x800;

const CELLS: Refusal = Refusal::new("a cell array", "save cell2mat of it");
const STRUCT: Refusal = Refusal::new(
    "a struct",
    "save its fields as variables, with save('data.mat', '-struct', 'name')",
);
const TEXT: Refusal = Refusal::new("text", "save numbers instead");
const SPARSE: Refusal = Refusal::new("sparse", "only dense data is supported; save full() of it");
const OBJECT: Refusal = Refusal::new("an object, such as a table", "save a plain matrix, as from table2array");

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    /// Numbers, with the precision that holds them.
    Dense(Numbers, Precision),
    Sparse,
    Cells,
    Struct,
    Text,
    /// A table, a string or the like. It alone is stored without dimensions.
    Opaque,
    OtherObject,
}

impl Class {
    pub(super) fn of(flags: u32) -> Self {
        let dense = |precision| match flags & COMPLEX_BIT {
            0 => Self::Dense(Numbers::Real, precision),
            _ => Self::Dense(Numbers::Complex, precision),
        };

        match flags & CLASS_BITS {
            1 => Self::Cells,
            2 => Self::Struct,
            4 => Self::Text,
            5 => Self::Sparse,
            // single, and the integers of 8 and 16 bits.
            7..=11 => dense(Precision::Single),
            // double, and the integers of 32 and 64 bits.
            6 | 12..=15 => dense(Precision::Double),
            17 => Self::Opaque,
            _ => Self::OtherObject,
        }
    }

    /// Whether its dimensions are those of an array of numbers.
    pub(super) fn is_numeric(self) -> bool {
        matches!(self, Self::Dense(..) | Self::Sparse)
    }

    /// The class that a MAT 7.3 file names.
    pub(super) fn named(name: &str, numbers: Numbers) -> Self {
        match name {
            "single" | "logical" | "int8" | "uint8" | "int16" | "uint16" => Self::Dense(numbers, Precision::Single),
            "double" | "int32" | "uint32" | "int64" | "uint64" => Self::Dense(numbers, Precision::Double),
            "cell" => Self::Cells,
            "struct" => Self::Struct,
            "char" => Self::Text,
            _ => Self::OtherObject,
        }
    }

    /// The numbers of a variable of this class and the precision in which to load them, or why it cannot be loaded.
    pub(super) fn dense(self) -> Result<(Numbers, Precision), Refusal> {
        match self {
            Self::Dense(numbers, precision) => Ok((numbers, precision)),
            Self::Sparse => Err(SPARSE),
            Self::Cells => Err(CELLS),
            Self::Struct => Err(STRUCT),
            Self::Text => Err(TEXT),
            Self::Opaque | Self::OtherObject => Err(OBJECT),
        }
    }
}
