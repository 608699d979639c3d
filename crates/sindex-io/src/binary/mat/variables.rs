//! Listing and loading the variables of a MAT file.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};

use flate2::bufread::ZlibDecoder;
use num_complex::Complex64;

use super::class::Class;
use super::elements::{COMPRESSED, Elements, FORMAT, MATRIX, TAG_BYTES, Tag, damaged};
use crate::binary::layout::{BEST_COMPRESSION, BUFFER_BYTES, Layout, Limits, Major};
use crate::binary::scalar::{ByteOrder, Precision};
use crate::binary::variable::{MOST_VARIABLES, Numbers, TOO_MANY_VARIABLES, Variable};
use crate::error::{Fault, excerpt};
use crate::memory::array::Array;
use crate::memory::tensor::{Entries, Tensor};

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
            numbers: header.class.dense().ok().map(|(numbers, _)| numbers),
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
        .read_array(memory)
        .map_err(|fault| fault.read_error_as_damage(FORMAT))
}

pub(crate) fn load_tensor(file: &File, order: ByteOrder, variable: &Variable, memory: u64) -> Result<Tensor, Fault> {
    Opened::at(file, order, variable.place)?
        .read_tensor(memory)
        .map_err(|fault| fault.read_error_as_damage(FORMAT))
}

/// The elements of a variable that come before its numbers.
struct Header {
    name: String,
    shape: Vec<usize>,
    class: Class,
}

impl Header {
    fn dense(&self) -> Result<(Numbers, Precision), Fault> {
        self.class.dense().map_err(|refusal| refusal.of_variable(&self.name))
    }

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
            class,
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

    fn read_array(mut self, memory: u64) -> Result<Array, Fault> {
        let name = self.header.name.clone();
        let (numbers, precision) = self.header.dense()?;
        numbers
            .check_real_matrix(&self.header.shape)
            .map_err(|refusal| refusal.of_variable(&name))?;

        let (layout, limits, _) = self.next_part(precision, memory)?;
        let array = layout.read(&name, &mut self.rest.stream, limits)?;
        self.rest.finish()?;
        Ok(array)
    }

    /// The imaginary part follows the whole of the real one, and may be stored in another type.
    fn read_tensor(mut self, memory: u64) -> Result<Tensor, Fault> {
        let name = self.header.name.clone();
        let (numbers, precision) = self.header.dense()?;
        let memory = if numbers == Numbers::Complex {
            memory / 2
        } else {
            memory
        };

        let (layout, limits, tag) = self.next_part(precision, memory)?;
        let real = layout.read_flat(&name, &mut self.rest.stream, limits, Numbers::Real)?;
        let entries = match numbers {
            Numbers::Real => Entries::Real(real),
            Numbers::Complex => {
                self.rest.skip_padding(&tag)?;
                let (layout, limits, _) = self.next_part(precision, memory)?;
                let imaginary = layout.read_flat(&name, &mut self.rest.stream, limits, Numbers::Real)?;
                Entries::Complex(
                    real.into_iter()
                        .zip(imaginary)
                        .map(|(re, im)| Complex64::new(re, im))
                        .collect(),
                )
            }
        };
        self.rest.finish()?;
        layout.into_tensor(entries)
    }

    /// Reads the tag of the real or the imaginary part.
    fn next_part(&mut self, precision: Precision, memory: u64) -> Result<(Layout, Limits, Tag), Fault> {
        let tag = self.rest.tag()?;
        let layout = Layout {
            shape: self.header.shape.clone(),
            encoding: self.rest.encoding(&tag)?,
            major: Major::Column,
            precision,
        };
        if layout.stored_bytes() < tag.bytes.into() {
            return Err(damaged("a variable has more numbers than its shape"));
        }

        let stored = self.most_bytes.min(tag.bytes.into());
        Ok((layout, Limits { stored, memory }, tag))
    }
}
