//! Writing NumPy's `.npy` and `.npz` files.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::atomic::write_atomically;
use crate::binary::npy::SIGNATURE;
use crate::error::IoError;
use crate::memory::array::{Array, Values};
use crate::memory::tensor::{Entries, Tensor};

/// Version 1.0 of the format, which states the header's length in two bytes.
const VERSION: [u8; 2] = [1, 0];
/// NumPy pads a header so that the numbers start at a multiple of this many bytes.
const ALIGNMENT: usize = 64;

/// Writes what `numpy.save` would.
pub fn write_npy(path: &Path, array: &Array) -> Result<(), IoError> {
    write_atomically(path, |out| encode(array, out))
}

/// The same for an array that may be complex.
pub fn write_npy_tensor(path: &Path, tensor: &Tensor) -> Result<(), IoError> {
    let (dtype, parts) = match tensor.entries() {
        Entries::Real(values) => ("<f8", &values[..]),
        Entries::Complex(values) => ("<c16", bytemuck::cast_slice(values)),
    };

    write_atomically(path, |out| {
        let mut out = BufWriter::new(out);
        write_header(dtype, tensor.shape(), &mut out)?;
        parts
            .iter()
            .try_for_each(|part: &f64| out.write_all(&part.to_le_bytes()))?;
        out.flush()
    })
}

/// Writes what `numpy.savez` would.
pub fn write_npz(path: &Path, arrays: &[(&str, &Array)]) -> Result<(), IoError> {
    write_npz_with_texts(path, arrays, &[])
}

/// The same with named strings after the arrays, which `numpy.load` opens without pickle.
pub fn write_npz_with_texts(path: &Path, arrays: &[(&str, &Array)], texts: &[(&str, &str)]) -> Result<(), IoError> {
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .large_file(true);

    write_atomically(path, |out| {
        let mut archive = ZipWriter::new(out);
        for (name, array) in arrays {
            archive.start_file(format!("{name}.npy"), options)?;
            encode(array, &mut archive)?;
        }
        for (name, text) in texts {
            archive.start_file(format!("{name}.npy"), options)?;
            encode_text(text, &mut archive)?;
        }
        archive.finish()?;
        Ok(())
    })
}

/// NumPy stores a string as UTF-32.
fn encode_text(text: &str, mut out: impl Write) -> io::Result<()> {
    write_header(&format!("<U{}", text.chars().count()), &[], &mut out)?;

    let bytes: Vec<u8> = text
        .chars()
        .flat_map(|letter| u32::from(letter).to_le_bytes())
        .collect();
    out.write_all(&bytes)
}

fn encode(array: &Array, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);

    match array.values() {
        Values::F64(values) => {
            write_header("<f8", array.shape(), &mut out)?;
            for value in values {
                out.write_all(&value.to_le_bytes())?;
            }
        }
        Values::F32(values) => {
            write_header("<f4", array.shape(), &mut out)?;
            for value in values {
                out.write_all(&value.to_le_bytes())?;
            }
        }
    }
    out.flush()
}

fn write_header(dtype: &str, shape: &[usize], out: &mut impl Write) -> io::Result<()> {
    let sizes: String = shape.iter().map(|size| format!("{size}, ")).collect();
    let dictionary = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({sizes}), }}");

    let preamble = SIGNATURE.len() + VERSION.len() + size_of::<u16>();
    let length = (preamble + dictionary.len() + "\n".len()).next_multiple_of(ALIGNMENT) - preamble;
    let stated_length = u16::try_from(length).map_err(|_| io::Error::other("the array has too many axes"))?;

    out.write_all(SIGNATURE)?;
    out.write_all(&VERSION)?;
    out.write_all(&stated_length.to_le_bytes())?;
    writeln!(out, "{dictionary:width$}", width = length - 1)
}
