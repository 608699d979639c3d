//! The tagged elements that a MAT file is made of.

use std::io::{self, Read};

use crate::binary::scalar::{ByteOrder, Encoding, Scalar};
use crate::error::Fault;

pub(super) const FORMAT: &str = "MAT";

/// A tag is two words: the element's type and its length.
pub(super) const TAG_BYTES: u64 = 8;
/// The type of an element that holds a variable.
pub(super) const MATRIX: u32 = 14;
/// The type of an element that holds another, compressed with zlib.
pub(super) const COMPRESSED: u32 = 15;

/// An element's data is padded to a multiple of this many bytes.
const ALIGNMENT: u32 = 8;
/// A small element packs its tag into one word, and up to this many bytes of data into the other.
const SMALL_ELEMENT_BYTES: u32 = 4;
/// In bytes, for flags, dimensions and names. MATLAB's names have at most 63.
const LONGEST_FIELD: u32 = 4096;

pub(super) fn damaged(detail: impl ToString) -> Fault {
    Fault::damaged(FORMAT, detail)
}

/// What the next element holds.
pub(super) struct Tag {
    pub(super) data_type: u32,
    /// The length of its data, without the padding.
    pub(super) bytes: u32,
    is_small: bool,
}

impl Tag {
    fn padded_bytes(&self) -> u64 {
        if self.is_small {
            return SMALL_ELEMENT_BYTES.into();
        }
        u64::from(self.bytes).next_multiple_of(ALIGNMENT.into())
    }
}

/// A stream of elements.
pub(super) struct Elements<'a> {
    pub(super) stream: Box<dyn Read + 'a>,
    order: ByteOrder,
}

impl<'a> Elements<'a> {
    pub(super) fn new(stream: impl Read + 'a, order: ByteOrder) -> Self {
        let stream = Box::new(stream);
        Self { stream, order }
    }

    fn word(&mut self) -> Result<u32, Fault> {
        let mut bytes = [0; size_of::<u32>()];
        self.stream.read_exact(&mut bytes).map_err(damaged)?;
        Ok(self.order.word(bytes))
    }

    pub(super) fn tag(&mut self) -> Result<Tag, Fault> {
        let first = self.word()?;
        // The upper half of the first word is the length of a small element, and otherwise zero.
        let small_bytes = first >> u16::BITS;
        let is_small = small_bytes > 0;

        Ok(Tag {
            data_type: first & u32::from(u16::MAX),
            bytes: if is_small { small_bytes } else { self.word()? },
            is_small,
        })
    }

    /// The data of a short element, such as a name.
    pub(super) fn field(&mut self) -> Result<Vec<u8>, Fault> {
        let tag = self.tag()?;
        if tag.bytes > LONGEST_FIELD {
            return Err(damaged("a variable's name or shape is longer than 4096 bytes"));
        }

        let mut field = vec![0; tag.padded_bytes() as usize];
        self.stream.read_exact(&mut field).map_err(damaged)?;

        field.truncate(tag.bytes as usize);
        Ok(field)
    }

    /// The data of a short element of words, such as the dimensions.
    pub(super) fn words(&mut self) -> Result<Vec<u32>, Fault> {
        let field = self.field()?;
        Ok(self.order.words(&field))
    }

    /// How the numbers after `tag` are stored. Whole numbers may have a narrower type than their variable's class.
    pub(super) fn encoding(&self, tag: &Tag) -> Result<Encoding, Fault> {
        let scalar = match tag.data_type {
            1 => Scalar::I8,
            2 => Scalar::U8,
            3 => Scalar::I16,
            4 => Scalar::U16,
            5 => Scalar::I32,
            6 => Scalar::U32,
            7 => Scalar::F32,
            9 => Scalar::F64,
            12 => Scalar::I64,
            13 => Scalar::U64,
            other => return Err(damaged(format!("{other} is not a type of number"))),
        };

        let order = self.order;
        Ok(Encoding { scalar, order })
    }

    /// Reads past the padding of an element whose data has been read.
    pub(super) fn skip_padding(&mut self, tag: &Tag) -> io::Result<()> {
        let padding = tag.padded_bytes().saturating_sub(tag.bytes.into());
        self.stream.read_exact(&mut vec![0; padding as usize])
    }

    /// Reads past the last element's padding. Reaching the end of a compressed stream verifies its checksum.
    pub(super) fn finish(self) -> io::Result<()> {
        let more_than_padding = 2 * u64::from(ALIGNMENT);
        io::copy(&mut self.stream.take(more_than_padding), &mut io::sink())?;
        Ok(())
    }
}
