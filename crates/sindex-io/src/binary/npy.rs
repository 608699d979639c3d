//! NumPy's `.npy` format: a signature, a version, the length of a header, the header, and the numbers.
//!
//! The header is a Python dictionary with three keys. They are looked up rather than parsed as Python, so that
//! neither deep nesting nor a huge shape costs anything.

use std::io::Read;

use super::layout::{Layout, Limits, Major};
use super::scalar::{ByteOrder, Encoding, Scalar};
use super::variable::Numbers;
use crate::error::Fault;
use crate::memory::array::Array;
use crate::memory::tensor::Tensor;
use crate::refusal::Refusal;

pub(crate) const SIGNATURE: &[u8] = b"\x93NUMPY";
/// A major and a minor version follow the signature.
const VERSION_BYTES: usize = 2;
/// In bytes. The header of a matrix has about a hundred.
const LONGEST_HEADER: u32 = 1 << 20;

const STRUCTURED: Refusal = Refusal::new(
    "a structured array",
    "save numpy.lib.recfunctions.structured_to_unstructured of it",
);
const LONG_COMPLEX: Refusal = Refusal::new("complex in extended precision", "save it with .astype(complex)");
const OBJECTS: Refusal = Refusal::new(
    "an object array",
    "save it as numbers, with .astype(float) or for a sparse matrix .toarray()",
);
const NOT_NUMBERS: Refusal = Refusal::new("not an array of ordinary numbers", "save it with .astype(float)");
const TRAILING_DATA: Refusal = Refusal::new(
    "an array followed by more data, as when numpy.save is called twice on one file",
    "save several arrays with numpy.savez(file, X=X, y=y)",
);

fn damaged(detail: impl ToString) -> Fault {
    Fault::damaged("NumPy", detail)
}

/// Reads the one array of a stream, which must be real and have at most two axes. Faults call it `name`.
pub(crate) fn read(name: &str, stream: &mut dyn Read, limits: Limits) -> Result<Array, Fault> {
    let (layout, numbers, limits) = Header::read(stream)?.into_layout(name, limits)?;
    numbers
        .check_real_matrix(&layout.shape)
        .map_err(|refusal| refusal.of_variable(name))?;

    let array = layout.read(name, stream, limits)?;
    check_end(stream)?;
    Ok(array)
}

/// The same for any array of numbers.
pub(crate) fn read_tensor(name: &str, stream: &mut dyn Read, limits: Limits) -> Result<Tensor, Fault> {
    let (layout, numbers, limits) = Header::read(stream)?.into_layout(name, limits)?;

    let tensor = layout.read_tensor(name, stream, limits, numbers)?;
    check_end(stream)?;
    Ok(tensor)
}

/// Whether a stream opens with the header of a complex array.
pub(crate) fn is_complex(stream: &mut dyn Read) -> bool {
    Header::read(stream).is_ok_and(|header| header.numbers() == Some(Numbers::Complex))
}

/// Reaching the end also verifies an archive's checksum.
fn check_end(stream: &mut dyn Read) -> Result<(), Fault> {
    match stream.read(&mut [0])? {
        0 => Ok(()),
        _ => Err(TRAILING_DATA.of_file()),
    }
}

/// The one string of a stream, as `numpy.save` writes a `str`. `None` if it holds anything else.
pub(super) fn read_text(stream: &mut dyn Read) -> Result<Option<String>, Fault> {
    let header = Header::read(stream)?;
    let Some(letters) = header.text_length.filter(|_| header.shape.is_empty()) else {
        return Ok(None);
    };

    // Asking for one byte more reaches the end, which verifies an archive's checksum.
    let length = u64::from(letters) * size_of::<char>() as u64;
    let mut bytes = Vec::new();
    stream.take(length + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 != length {
        return Err(damaged("a text is not as long as its header says"));
    }

    let codes = ByteOrder::Little.words(&bytes).into_iter();
    Ok(codes.take_while(|&code| code != 0).map(char::from_u32).collect())
}

/// Everything that comes before the numbers.
pub(super) struct Header {
    pub(super) shape: Vec<usize>,
    /// How the numbers are stored, or why they cannot be read.
    dtype: Result<(Encoding, Numbers), Refusal>,
    major: Major,
    /// The characters of each entry, if the entries are text of a modest length.
    text_length: Option<u16>,
    /// Its length, from the start of the signature.
    bytes: u64,
}

impl Header {
    pub(super) fn read(stream: &mut dyn Read) -> Result<Self, Fault> {
        let mut start = [0; SIGNATURE.len() + VERSION_BYTES];
        stream.read_exact(&mut start).map_err(damaged)?;
        let length_bytes = match start.strip_prefix(SIGNATURE) {
            Some([1, _]) => size_of::<u16>(),
            Some([2 | 3, _]) => size_of::<u32>(),
            _ => return Err(damaged("its signature or version is unknown")),
        };

        let mut length = [0; size_of::<u32>()];
        stream.read_exact(&mut length[..length_bytes]).map_err(damaged)?;
        let length = u32::from_le_bytes(length);
        if length > LONGEST_HEADER {
            return Err(damaged("its header is longer than 1 MB"));
        }

        let mut text = vec![0; length as usize];
        stream.read_exact(&mut text).map_err(damaged)?;
        let bytes = (start.len() + length_bytes + text.len()) as u64;

        let dictionary = String::from_utf8_lossy(&text).replace('"', "'");
        Self::parse(&dictionary, bytes).ok_or_else(|| damaged("its header does not give a type, an order and a shape"))
    }

    pub(super) fn numbers(&self) -> Option<Numbers> {
        self.dtype.ok().map(|(_, numbers)| numbers)
    }

    /// Also gives the limits of what follows the header.
    fn into_layout(self, name: &str, limits: Limits) -> Result<(Layout, Numbers, Limits), Fault> {
        let (encoding, numbers) = self.dtype.map_err(|refusal| refusal.of_variable(name))?;
        let layout = Layout {
            shape: self.shape,
            encoding,
            major: self.major,
            precision: encoding.scalar.precision(),
        };
        let stored = limits.stored.saturating_sub(self.bytes);
        Ok((layout, numbers, Limits { stored, ..limits }))
    }

    fn parse(dictionary: &str, bytes: u64) -> Option<Self> {
        let dtype = value_of(dictionary, "'descr'")?;
        // The fields of a structured array could have the other keys as their names.
        if dtype.starts_with('[') {
            return Some(Self {
                shape: Vec::new(),
                dtype: Err(STRUCTURED),
                major: Major::Row,
                text_length: None,
                bytes,
            });
        }

        let dtype = enclosed(dtype, '\'', '\'')?;
        let shape = parse_shape(value_of(dictionary, "'shape'")?)?;
        let major = parse_fortran_order(value_of(dictionary, "'fortran_order'")?)?;
        Some(Self {
            shape,
            dtype: parse_dtype(dtype),
            major,
            text_length: dtype.strip_prefix("<U").and_then(|length| length.parse().ok()),
            bytes,
        })
    }
}

/// The rest of the dictionary, from the value of `key` on.
fn value_of<'a>(dictionary: &'a str, key: &str) -> Option<&'a str> {
    let (_, after_key) = dictionary.split_once(key)?;
    let value = after_key.trim_start().strip_prefix(':')?;
    Some(value.trim_start())
}

/// What stands between the `open` that starts `text` and the next `close`.
fn enclosed(text: &str, open: char, close: char) -> Option<&str> {
    let (inside, _) = text.strip_prefix(open)?.split_once(close)?;
    Some(inside)
}

fn parse_shape(tuple: &str) -> Option<Vec<usize>> {
    // Python 2 wrote long integers with an L.
    let parse_size = |size: &str| size.trim_end_matches('L').parse().ok();

    let sizes = enclosed(tuple, '(', ')')?.split(',').map(str::trim);
    sizes.filter(|size| !size.is_empty()).map(parse_size).collect()
}

fn parse_fortran_order(value: &str) -> Option<Major> {
    if value.starts_with("True") {
        return Some(Major::Column);
    }
    value.starts_with("False").then_some(Major::Row)
}

/// A dtype such as `<f8` is a byte order, a letter for the kind, and the bytes of one number.
fn parse_dtype(dtype: &str) -> Result<(Encoding, Numbers), Refusal> {
    let order = if dtype.starts_with('>') {
        ByteOrder::Big
    } else {
        ByteOrder::Little
    };

    let kind = dtype.trim_start_matches(['<', '>', '|', '=']);
    let scalar = match kind {
        "f8" | "c16" => Scalar::F64,
        "f4" | "c8" => Scalar::F32,
        "f2" => Scalar::F16,
        "i8" => Scalar::I64,
        "i4" => Scalar::I32,
        "i2" => Scalar::I16,
        "i1" => Scalar::I8,
        "u8" => Scalar::U64,
        "u4" => Scalar::U32,
        "u2" => Scalar::U16,
        "u1" | "b1" => Scalar::U8,
        other if other.starts_with('c') => return Err(LONG_COMPLEX),
        other if other.starts_with('O') => return Err(OBJECTS),
        _ => return Err(NOT_NUMBERS),
    };
    let numbers = if kind.starts_with('c') {
        Numbers::Complex
    } else {
        Numbers::Real
    };
    Ok((Encoding { scalar, order }, numbers))
}
