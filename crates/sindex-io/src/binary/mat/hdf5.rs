//! MAT 7.3, which is HDF5 behind MATLAB's header. A variable is a data set of the root group, with its axes reversed
//! and its class in an attribute. A complex one is a compound of `real` and `imag`.

use std::fs::File;
use std::sync::Arc;

use hdf5_reader::{Attribute, Dataset, Datatype, FileStorage, Hdf5File, OpenOptions};

use super::class::Class;
use crate::binary::layout::{Layout, Limits, Major};
use crate::binary::scalar::{ByteOrder, Encoding, Scalar};
use crate::binary::variable::{MOST_VARIABLES, Numbers, TOO_MANY_VARIABLES, Variable};
use crate::error::{Fault, excerpt};
use crate::memory::array::Array;
use crate::memory::tensor::Tensor;
use crate::refusal::Refusal;

const CLASS: &str = "MATLAB_class";
/// A data set with this attribute holds the shape of an empty array, in place of entries.
const EMPTY: &str = "MATLAB_empty";
const SPARSE: &str = "MATLAB_sparse";
/// The insides of cells and objects lie in groups whose names begin so.
const HIDDEN: char = '#';

const EMPTY_ARRAY: Refusal = Refusal::new("empty", "save the data again");
const UNREADABLE: Refusal = Refusal::new(
    "damaged, or laid out as only the first releases with MAT 7.3 did",
    "load it in MATLAB and save it again",
);

fn damaged(detail: impl ToString) -> Fault {
    Fault::damaged("MAT 7.3", excerpt(&detail.to_string()))
}

fn open(file: &File, memory: u64) -> Result<Hdf5File, Fault> {
    let storage = FileStorage::from_file(file.try_clone()?).map_err(damaged)?;
    let memory = usize::try_from(memory).unwrap_or(usize::MAX);
    let options = OpenOptions::default()
        .with_max_read_bytes(memory)
        .with_max_chunk_bytes(memory);
    Hdf5File::from_storage_with_options(Arc::new(storage), options).map_err(damaged)
}

pub(crate) fn list(file: &File, memory: u64) -> Result<Vec<Variable>, Fault> {
    let root = open(file, memory)?.root_group().map_err(damaged)?;
    let (groups, datasets) = root.members().map_err(damaged)?;
    if groups.len() + datasets.len() > MOST_VARIABLES {
        return Err(TOO_MANY_VARIABLES.of_file());
    }

    let variable = |name: &str, shape, numbers| Variable {
        name: name.trim_start_matches('/').into(),
        shape,
        numbers,
        place: 0,
    };
    let of_dataset = |dataset: &Dataset| match class_of(dataset).dense() {
        Ok((numbers, _)) if dataset.attribute(EMPTY).is_err() => {
            variable(dataset.name(), shape_of(dataset), Some(numbers))
        }
        _ => variable(dataset.name(), Vec::new(), None),
    };
    let of_groups = groups.iter().map(|group| variable(group.name(), Vec::new(), None));
    let all = datasets.iter().map(of_dataset).chain(of_groups);
    Ok(all.filter(|variable| !variable.name.starts_with(HIDDEN)).collect())
}

pub(crate) fn load(file: &File, variable: &Variable, memory: u64) -> Result<Array, Fault> {
    let stored = Stored::find(file, variable, memory)?;
    let name = &variable.name;
    stored
        .numbers
        .check_real_matrix(&stored.layout.shape)
        .map_err(|refusal| refusal.of_variable(name))?;

    let (bytes, limits) = stored.bytes(name, memory)?;
    stored.layout.read(name, &mut &bytes[..], limits)
}

pub(crate) fn load_tensor(file: &File, variable: &Variable, memory: u64) -> Result<Tensor, Fault> {
    let stored = Stored::find(file, variable, memory)?;

    let (bytes, limits) = stored.bytes(&variable.name, memory)?;
    stored
        .layout
        .read_tensor(&variable.name, &mut &bytes[..], limits, stored.numbers)
}

/// A dense variable, not yet read.
struct Stored {
    dataset: Dataset,
    layout: Layout,
    numbers: Numbers,
}

impl Stored {
    fn find(file: &File, variable: &Variable, memory: u64) -> Result<Self, Fault> {
        let name = &variable.name;
        let root = open(file, memory)?.root_group().map_err(damaged)?;
        if let Ok(group) = root.group(name) {
            let class = match (
                group.attribute(SPARSE),
                class_name(group.attribute(CLASS).ok()).as_str(),
            ) {
                (Ok(_), _) => Class::Sparse,
                (_, "struct") => Class::Struct,
                _ => Class::OtherObject,
            };
            class.dense().map_err(|refusal| refusal.of_variable(name))?;
        }

        let dataset = root.dataset(name).map_err(damaged)?;
        let (numbers, precision) = class_of(&dataset)
            .dense()
            .map_err(|refusal| refusal.of_variable(name))?;
        if dataset.attribute(EMPTY).is_ok() {
            return Err(EMPTY_ARRAY.of_variable(name));
        }
        let layout = Layout {
            shape: shape_of(&dataset),
            encoding: encoding_of(dataset.dtype()).ok_or_else(|| damaged("a variable's type is not its class"))?,
            major: Major::Column,
            precision,
        };
        Ok(Self {
            dataset,
            layout,
            numbers,
        })
    }

    /// The unpacked bytes, and the limits for what is made of them while they are held.
    fn bytes(&self, name: &str, memory: u64) -> Result<(Vec<u8>, Limits), Fault> {
        let stored = self.dataset.raw_byte_len().map_err(damaged)? as u64;
        if stored > memory / 2 {
            return Err(Fault::TooLarge {
                name: excerpt(name),
                needed: 2 * u128::from(stored),
                available: memory,
            });
        }
        let bytes = self
            .dataset
            .read_raw_bytes()
            .map_err(|_| UNREADABLE.of_variable(name))?;
        let memory = memory - stored;
        Ok((bytes, Limits { stored, memory }))
    }
}

fn class_name(attribute: Option<Attribute>) -> String {
    attribute
        .and_then(|attribute| attribute.read_string().ok())
        .unwrap_or_default()
}

fn class_of(dataset: &Dataset) -> Class {
    let numbers = match dataset.dtype() {
        Datatype::Compound { .. } => Numbers::Complex,
        _ => Numbers::Real,
    };
    Class::named(&class_name(dataset.attribute(CLASS).ok()), numbers)
}

fn shape_of(dataset: &Dataset) -> Vec<usize> {
    let sizes = dataset.shape().iter().rev();
    sizes.map(|&size| usize::try_from(size).unwrap_or(usize::MAX)).collect()
}

/// Of a number, or of each part of a complex one.
fn encoding_of(datatype: &Datatype) -> Option<Encoding> {
    let Datatype::Compound { size, fields } = datatype else {
        return real_encoding_of(datatype);
    };
    let [real, imaginary] = &fields[..] else {
        return None;
    };

    let encoding = real_encoding_of(&real.datatype)?;
    let part = encoding.scalar.bytes() as u32;
    let is_pair =
        real.datatype == imaginary.datatype && [real.byte_offset, imaginary.byte_offset, *size] == [0, part, 2 * part];
    (is_pair && real.name == "real").then_some(encoding)
}

fn real_encoding_of(datatype: &Datatype) -> Option<Encoding> {
    let (scalar, order) = match *datatype {
        Datatype::FloatingPoint { size: 8, byte_order } => (Scalar::F64, byte_order),
        Datatype::FloatingPoint { size: 4, byte_order } => (Scalar::F32, byte_order),
        Datatype::FixedPoint {
            size,
            signed,
            byte_order,
        } => {
            let candidates = match signed {
                true => [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64],
                false => [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64],
            };
            (
                candidates.into_iter().find(|scalar| scalar.bytes() == size.into())?,
                byte_order,
            )
        }
        _ => return None,
    };

    let order = match order {
        hdf5_reader::ByteOrder::LittleEndian => ByteOrder::Little,
        hdf5_reader::ByteOrder::BigEndian => ByteOrder::Big,
    };
    Some(Encoding { scalar, order })
}
