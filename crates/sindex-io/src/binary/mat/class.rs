//! What sort of value a variable is, from the word of flags that opens it.

use crate::binary::layout::MOST_AXES;
use crate::binary::scalar::Precision;
use crate::refusal::{Refusal, TOO_MANY_AXES};

const CLASS_BITS: u32 = 0xff;
const COMPLEX_BIT: u32 = 0x800;

const CELLS: Refusal = Refusal::new("a cell array", "save cell2mat of it");
const STRUCT: Refusal = Refusal::new(
    "a struct",
    "save its fields as variables, with save('data.mat', '-struct', 'name')",
);
const TEXT: Refusal = Refusal::new("text", "save numbers instead");
const SPARSE: Refusal = Refusal::new("sparse", "only dense data is supported; save full() of it");
const COMPLEX: Refusal = Refusal::new(
    "complex",
    "only real data is supported; if the imaginary part is zero, save real() of it",
);
const OBJECT: Refusal = Refusal::new("an object, such as a table", "save a plain matrix, as from table2array");

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    /// Dense real numbers, with the precision that holds them.
    Real(Precision),
    Complex,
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
            0 => Self::Real(precision),
            _ => Self::Complex,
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
        matches!(self, Self::Real(_) | Self::Complex | Self::Sparse)
    }

    /// The precision in which to load a variable of this class and shape, or why it cannot be loaded.
    pub(super) fn precision(self, shape: &[usize]) -> Result<Precision, Refusal> {
        match self {
            Self::Real(_) if shape.len() > MOST_AXES => Err(TOO_MANY_AXES),
            Self::Real(precision) => Ok(precision),
            Self::Complex => Err(COMPLEX),
            Self::Sparse => Err(SPARSE),
            Self::Cells => Err(CELLS),
            Self::Struct => Err(STRUCT),
            Self::Text => Err(TEXT),
            Self::Opaque | Self::OtherObject => Err(OBJECT),
        }
    }
}
