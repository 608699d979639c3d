//! MATLAB's MAT 5 format, and MAT 7, which is the same with each variable compressed.
//!
//! After a header of 128 bytes, each variable is a tagged element that holds further ones: flags, dimensions, a name
//! and the numbers, column by column. Cells and structs are stepped over and never entered.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use flate2::bufread::ZlibDecoder;

use crate::archive::{MOST_VARIABLES, TOO_MANY};
use crate::binary::{BEST_COMPRESSION, ByteOrder, Layout, Scalar};
use crate::error::{Obstacle, excerpt};
use crate::{Array, Fault, Variable};

const HEADER_BYTES: u64 = 128;
const TAG_BYTES: u64 = 8;
/// For flags, dimensions and names.
const LONGEST_FIELD: u32 = 4096;

const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;
const OPAQUE_CLASS: u32 = 17;
const COMPLEX_FLAG: u32 = 0x800;

fn damaged(detail: impl ToString) -> Fault {
    Fault::damaged("MAT", detail)
}

/// A variable, read as far as its numbers.
struct Opened<'a> {
    elements: Elements<'a>,
    name: String,
    shape: Vec<usize>,
    /// Whether single precision holds its class.
    single: Result<bool, Obstacle>,
    /// The most bytes that it can hold.
    held: u64,
    end: u64,
}

struct Elements<'a> {
    stream: Box<dyn Read + 'a>,
    order: ByteOrder,
}

struct Tag {
    kind: u32,
    bytes: u32,
    /// Up to four bytes of data share their tag's eight.
    is_small: bool,
}

impl Elements<'_> {
    fn word(&mut self) -> Result<u32, Fault> {
        let mut bytes = [0; 4];
        self.stream.read_exact(&mut bytes).map_err(damaged)?;
        Ok(self.order.word(bytes))
    }

    fn tag(&mut self) -> Result<Tag, Fault> {
        Ok(match self.word()? {
            kind @ ..=0xffff => Tag {
                kind,
                bytes: self.word()?,
                is_small: false,
            },
            both => Tag {
                kind: both & 0xffff,
                bytes: both >> 16,
                is_small: true,
            },
        })
    }

    fn field(&mut self) -> Result<Vec<u8>, Fault> {
        let Tag { bytes, is_small, .. } = self.tag()?;
        if bytes > LONGEST_FIELD {
            return Err(damaged("a variable's name or shape is longer than 4096 bytes"));
        }
        let mut field = vec![
            0;
            if is_small {
                4
            } else {
                bytes.next_multiple_of(8) as usize
            }
        ];
        self.stream.read_exact(&mut field).map_err(damaged)?;
        field.truncate(bytes as usize);
        Ok(field)
    }

    fn words(&mut self) -> Result<Vec<u32>, Fault> {
        Ok(self
            .field()?
            .as_chunks()
            .0
            .iter()
            .map(|&word| self.order.word(word))
            .collect())
    }
}

fn open(mut file: &File, order: ByteOrder, start: u64) -> Result<Opened<'_>, Fault> {
    file.seek(SeekFrom::Start(start))?;
    let outer = Elements {
        stream: Box::new(file),
        order,
    }
    .tag()?;
    let (promised, left) = (
        u64::from(outer.bytes),
        file.metadata()?.len().saturating_sub(start + TAG_BYTES),
    );
    let stored = BufReader::with_capacity(1 << 16, file.take(promised));
    let (elements, held) = match outer.kind {
        MATRIX => (
            Elements {
                stream: Box::new(stored),
                order,
            },
            promised,
        ),
        COMPRESSED => {
            let mut elements = Elements {
                stream: Box::new(ZlibDecoder::new(stored)),
                order,
            };
            let inner = elements.tag()?;
            (elements, u64::from(inner.bytes).min(promised * BEST_COMPRESSION))
        }
        _ => return Err(damaged(format!("there is no variable at byte {start}"))),
    };
    let opened = describe(elements, held, start + TAG_BYTES + promised)?;
    if promised > left {
        return Err(Fault::Truncated {
            name: excerpt(&opened.name),
            promised: promised.into(),
            held: left,
        });
    }
    Ok(opened)
}

fn describe(mut elements: Elements, held: u64, end: u64) -> Result<Opened, Fault> {
    let flags = elements
        .words()?
        .first()
        .copied()
        .ok_or_else(|| damaged("a variable has no class"))?;
    let class = flags & 0xff;
    let sizes = if class == OPAQUE_CLASS {
        Vec::new()
    } else {
        elements.words()?
    };
    let name = String::from_utf8_lossy(&elements.field()?).into_owned();
    let refuse = |kind, remedy| Err(Obstacle { kind, remedy });
    let single = match class {
        1 => refuse("a cell array", "save cell2mat of it"),
        2 => refuse(
            "a struct",
            "save its fields as variables, with save('data.mat', '-struct', 'name')",
        ),
        4 => refuse("text", "save numbers instead"),
        5 => refuse("sparse", "only dense data is supported; save full() of it"),
        6..=15 if flags & COMPLEX_FLAG != 0 => refuse(
            "complex",
            "only real data is supported; if the imaginary part is zero, save real() of it",
        ),
        6..=15 if sizes.len() > 2 => Err(Obstacle::DIMENSIONS),
        // Single, and the integers of 8 and 16 bits.
        7..=11 => Ok(true),
        6 | 12..=15 => Ok(false),
        _ => refuse("an object, such as a table", "save a plain matrix, as from table2array"),
    };
    let shape = if (5..=15).contains(&class) {
        sizes.iter().map(|&size| size as usize).collect()
    } else {
        Vec::new()
    };
    Ok(Opened {
        elements,
        name,
        shape,
        single,
        held,
        end,
    })
}

pub(crate) fn list(file: &File, order: ByteOrder) -> Result<Vec<Variable>, Fault> {
    let (mut variables, mut place, length) = (Vec::new(), HEADER_BYTES, file.metadata()?.len());
    while place < length {
        if variables.len() == MOST_VARIABLES {
            return Err(TOO_MANY);
        }
        let Opened {
            name,
            shape,
            single,
            end,
            ..
        } = open(file, order, place)?;
        variables.push(Variable {
            name,
            shape,
            is_real: single.is_ok(),
            place,
        });
        place = end;
    }
    // MATLAB keeps the insides of objects in a nameless array of bytes.
    variables.retain(|variable| !variable.name.is_empty());
    Ok(variables)
}

pub(crate) fn load(file: &File, order: ByteOrder, variable: &Variable, memory: u64) -> Result<Array, Fault> {
    let Opened {
        mut elements,
        name,
        shape,
        single,
        held,
        ..
    } = open(file, order, variable.place)?;
    let single = single.map_err(|obstacle| obstacle.of(&name))?;
    // Whole numbers may be stored in a narrower type than their class.
    let tag = elements.tag()?;
    let scalar = match tag.kind {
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
    let layout = Layout {
        shape,
        scalar,
        order,
        column_major: true,
        single,
    };
    if layout.count().saturating_mul(scalar.bytes() as u128) < tag.bytes.into() {
        return Err(damaged("a variable has more numbers than its shape"));
    }
    let mut read = |layout: Layout| {
        let array = layout.read(&name, &mut elements.stream, held.min(tag.bytes.into()), memory)?;
        // Only padding is left, and reaching its end verifies the checksum.
        io::copy(&mut elements.stream.by_ref().take(2 * TAG_BYTES), &mut io::sink())?;
        Ok(array)
    };
    read(layout).map_err(|fault| {
        if let Fault::System(error) = fault {
            damaged(error)
        } else {
            fault
        }
    })
}
