//! NumPy's `.npy` format.
//!
//! The header is a Python dictionary with three keys. They are looked up rather than parsed as Python, so that
//! neither deep nesting nor a huge shape costs anything.

use std::io::Read;

use crate::binary::{ByteOrder, Layout, Scalar};
use crate::error::Obstacle;
use crate::{Array, Fault};

const LONGEST_HEADER: u32 = 1 << 20;

const STRUCTURED: Obstacle = Obstacle {
    kind: "a structured array",
    remedy: "save numpy.lib.recfunctions.structured_to_unstructured of it",
};
const COMPLEX: Obstacle = Obstacle {
    kind: "complex",
    remedy: "only real data is supported; if the imaginary part is zero, save its .real",
};
const OBJECT: Obstacle = Obstacle {
    kind: "an object array",
    remedy: "save it as numbers, with .astype(float) or for a sparse matrix .toarray()",
};
const OTHER: Obstacle = Obstacle {
    kind: "not an array of ordinary numbers",
    remedy: "save it with .astype(float)",
};

pub(crate) struct Header {
    pub(crate) shape: Vec<usize>,
    pub(crate) stored: Result<(Scalar, ByteOrder), Obstacle>,
    column_major: bool,
    bytes: u64,
}

impl Header {
    pub(crate) fn read(stream: &mut dyn Read) -> Result<Self, Fault> {
        let damaged = |detail: &str| Fault::damaged("NumPy", detail);
        let mut fill = |bytes: &mut [u8]| stream.read_exact(bytes).map_err(|error| Fault::damaged("NumPy", error));
        let (mut magic, mut length) = ([0; 8], [0; 4]);
        fill(&mut magic)?;
        let length_bytes = match magic.strip_prefix(b"\x93NUMPY") {
            Some([1, _]) => 2,
            Some([2 | 3, _]) => 4,
            _ => return Err(damaged("its signature or version is unknown")),
        };
        fill(&mut length[..length_bytes])?;
        let length = u32::from_le_bytes(length);
        if length > LONGEST_HEADER {
            return Err(damaged("its header is longer than 1 MB"));
        }
        let mut text = vec![0; length as usize];
        fill(&mut text)?;
        let bytes = (magic.len() + length_bytes + text.len()) as u64;
        Self::parse(&String::from_utf8_lossy(&text).replace('"', "'"), bytes)
            .ok_or_else(|| damaged("its header does not give a type, an order and a shape"))
    }

    fn parse(text: &str, bytes: u64) -> Option<Self> {
        let after = |key: &str| Some(text.split_once(key)?.1.trim_start().strip_prefix(':')?.trim_start());
        let description = after("'descr'")?;
        if description.starts_with('[') {
            return Some(Self {
                shape: Vec::new(),
                stored: Err(STRUCTURED),
                column_major: false,
                bytes,
            });
        }
        let sizes = after("'shape'")?
            .strip_prefix('(')?
            .split_once(')')?
            .0
            .split(',')
            .map(str::trim);
        // Python 2 wrote long integers with an L.
        let sizes = sizes
            .filter(|size| !size.is_empty())
            .map(|size| size.trim_end_matches('L').parse().ok());
        let shape: Vec<usize> = sizes.collect::<Option<_>>()?;
        let column_major = match after("'fortran_order'")? {
            order if order.starts_with("True") => true,
            order if order.starts_with("False") => false,
            _ => return None,
        };
        let code = description.strip_prefix('\'')?.split_once('\'')?.0;
        let stored = if shape.len() > 2 {
            Err(Obstacle::DIMENSIONS)
        } else {
            storage(code)
        };
        Some(Self {
            shape,
            stored,
            column_major,
            bytes,
        })
    }
}

fn storage(code: &str) -> Result<(Scalar, ByteOrder), Obstacle> {
    let scalar = match code.trim_start_matches(['<', '>', '|', '=']) {
        "f8" => Scalar::F64,
        "f4" => Scalar::F32,
        "f2" => Scalar::F16,
        "i8" => Scalar::I64,
        "i4" => Scalar::I32,
        "i2" => Scalar::I16,
        "i1" => Scalar::I8,
        "u8" => Scalar::U64,
        "u4" => Scalar::U32,
        "u2" => Scalar::U16,
        "u1" | "b1" => Scalar::U8,
        other if other.starts_with('c') => return Err(COMPLEX),
        other if other.starts_with('O') => return Err(OBJECT),
        _ => return Err(OTHER),
    };
    Ok((
        scalar,
        if code.starts_with('>') {
            ByteOrder::Big
        } else {
            ByteOrder::Little
        },
    ))
}

/// Reads one array from a stream of `held` bytes, into at most `memory` bytes.
pub(crate) fn read(name: &str, stream: &mut dyn Read, held: u64, memory: u64) -> Result<Array, Fault> {
    let Header {
        shape,
        stored,
        column_major,
        bytes,
    } = Header::read(stream)?;
    let (scalar, order) = stored.map_err(|obstacle| obstacle.of(name))?;
    let layout = Layout {
        shape,
        scalar,
        order,
        column_major,
        single: scalar.fits_single(),
    };
    let array = layout.read(name, stream, held.saturating_sub(bytes), memory)?;
    // Reaching the end also verifies an archive's checksum.
    if stream.read(&mut [0])? > 0 {
        return Err(Fault::Format {
            kind: "an array followed by more data, as when numpy.save is called twice on one file",
            remedy: "save several arrays with numpy.savez(file, X=X, y=y)",
        });
    }
    Ok(array)
}
