//! Listing and loading the variables of a MAT file.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};

use flate2::bufread::ZlibDecoder;

use super::class::Class;
use super::elements::{COMPRESSED, Elements, FORMAT, MATRIX, TAG_BYTES, damaged};
use crate::binary::layout::{BEST_COMPRESSION, BUFFER_BYTES, Layout, Limits, Major};
use crate::binary::scalar::{ByteOrder, Precision};
use crate::binary::variable::{MOST_VARIABLES, TOO_MANY_VARIABLES, Variable};
use crate::error::{Fault, excerpt};
use crate::memory::array::Array;
use crate::refusal::Refusal;

/// The banner, the version and the byte order come before the first variable.
const FILE_HEADER_BYTES: u64 = 128;
/// How the banner opens.
const BANNER: &[u8] = b"MATLAB";

pub(crate) fn list(file: &File, order: ByteOrder) -> Result<Vec<Variable>, Fault> {
    let file_bytes = file.metadata()?.len();

    let mut variables = Vec::new();
    let mut place = FILE_HEADER_BYTES;
    while place < file_bytes {
        if variables.len() == MOST_VARIABLES {
            return Err(TOO_MANY_VARIABLES.of_file());
        }
        // What is appended to a file may bring a header of its own.
        if is_banner_at(file, place)? {
            place += FILE_HEADER_BYTES;
            continue;
        }

        let Opened { header, end, .. } = Opened::at(file, order, place)?;
        variables.push(Variable {
            name: header.name,
            shape: header.shape,
            is_real: header.precision.is_ok(),
            place,
        });
        place = end;
    }

    // MATLAB keeps the insides of objects in a nameless array of bytes.
    variables.retain(|variable| !variable.name.is_empty());
    Ok(last_of_each_name(variables))
}

fn is_banner_at(mut file: &File, place: u64) -> Result<bool, Fault> {
    let mut start = Vec::new();
    file.seek(SeekFrom::Start(place))?;
    file.take(BANNER.len() as u64).read_to_end(&mut start)?;
    Ok(start == BANNER)
}

/// Octave's `save -append` adds a variable without removing its namesake, and `load` then gives the later one.
fn last_of_each_name(mut variables: Vec<Variable>) -> Vec<Variable> {
    let mut seen = HashSet::new();
    variables.reverse();
    variables.retain(|variable| seen.insert(variable.name.clone()));
    variables.reverse();
    variables
}

pub(crate) fn load(file: &File, order: ByteOrder, variable: &Variable, memory: u64) -> Result<Array, Fault> {
    Opened::at(file, order, variable.place)?
        .read_numbers(memory)
        .map_err(|fault| fault.read_error_as_damage(FORMAT))
}

/// The elements of a variable that come before its numbers.
struct Header {
    name: String,
    shape: Vec<usize>,
    /// The precision to load it in, or why it cannot be loaded.
    precision: Result<Precision, Refusal>,
}

impl Header {
    fn read(elements: &mut Elements) -> Result<Self, Fault> {
        let [flags, ..] = elements.words()?[..] else {
            return Err(damaged("a variable has no class"));
        };
        let class = Class::of(flags);

        let dimensions = match class {
            Class::Opaque => Vec::new(),
            _ => elements.words()?,
        };
        let shape = if class.is_numeric() {
            dimensions.iter().map(|&size| size as usize).collect()
        } else {
            Vec::new()
        };

        Ok(Self {
            name: String::from_utf8_lossy(&elements.field()?).into_owned(),
            precision: class.precision(&shape),
            shape,
        })
    }
}

/// A variable, read as far as its numbers.
struct Opened<'a> {
    header: Header,
    rest: Elements<'a>,
    /// The most bytes that it can hold once it is unpacked.
    most_bytes: u64,
    /// Where in the file the next variable starts.
    end: u64,
}

impl<'a> Opened<'a> {
    fn at(mut file: &'a File, order: ByteOrder, start: u64) -> Result<Self, Fault> {
        file.seek(SeekFrom::Start(start))?;
        let tag = Elements::new(file, order).tag()?;
        let promised = u64::from(tag.bytes);
        let held = file.metadata()?.len().saturating_sub(start + TAG_BYTES);

        let stream = BufReader::with_capacity(BUFFER_BYTES, file.take(promised));
        let (mut elements, most_bytes) = match tag.data_type {
            MATRIX => (Elements::new(stream, order), promised),
            COMPRESSED => {
                let mut elements = Elements::new(ZlibDecoder::new(stream), order);
                let unpacked = u64::from(elements.tag()?.bytes);
                (elements, unpacked.min(promised * BEST_COMPRESSION))
            }
            _ => return Err(damaged(format!("there is no variable at byte {start}"))),
        };

        // The header comes first, so that a file that was cut short can say in which variable.
        let header = Header::read(&mut elements)?;
        if promised > held {
            return Err(Fault::Truncated {
                name: excerpt(&header.name),
                promised: promised.into(),
                held,
            });
        }

        Ok(Self {
            header,
            rest: elements,
            most_bytes,
            end: start + TAG_BYTES + promised,
        })
    }

    fn read_numbers(mut self, memory: u64) -> Result<Array, Fault> {
        let Header { name, shape, precision } = self.header;
        let precision = precision.map_err(|refusal| refusal.of_variable(&name))?;

        let tag = self.rest.tag()?;
        let layout = Layout {
            shape,
            encoding: self.rest.encoding(&tag)?,
            major: Major::Column,
            precision,
        };
        if layout.stored_bytes() < tag.bytes.into() {
            return Err(damaged("a variable has more numbers than its shape"));
        }

        let stored = self.most_bytes.min(tag.bytes.into());
        let array = layout.read(&name, &mut self.rest.stream, Limits { stored, memory })?;
        self.rest.finish()?;
        Ok(array)
    }
}
