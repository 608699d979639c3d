//! Writing files whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::{Array, Fault, IoError, Values};

/// Makes `path`, and any folder above it, from what `fill` writes. On any failure an older file stays as it was.
pub fn write_atomically(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<(), IoError> {
    let write = || -> io::Result<()> {
        let folder = path
            .parent()
            .filter(|parent| !parent.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        let mut writer = BufWriter::new(file.as_file());
        fill(&mut writer)?;
        writer.into_inner()?.sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(|error| Fault::System(error).at(path))
}

/// The magic string and version 1.0 of the `.npy` format.
const NPY_START: &[u8] = b"\x93NUMPY\x01\x00";
/// NumPy pads a header so that the numbers start at a multiple of this many bytes.
const NPY_ALIGNMENT: usize = 64;

fn write_npy_header(dtype: &str, shape: &[usize], out: &mut impl Write) -> io::Result<()> {
    let sizes: String = shape.iter().map(|size| format!("{size}, ")).collect();
    let dictionary = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({sizes}), }}");

    let preamble = NPY_START.len() + size_of::<u16>();
    let length = (preamble + dictionary.len() + "\n".len()).next_multiple_of(NPY_ALIGNMENT) - preamble;
    let stated_length = u16::try_from(length).map_err(|_| io::Error::other("the array has too many axes"))?;

    out.write_all(NPY_START)?;
    out.write_all(&stated_length.to_le_bytes())?;
    writeln!(out, "{dictionary:width$}", width = length - 1)
}

fn encode(array: &Array, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    match array.values() {
        Values::F64(values) => {
            write_npy_header("<f8", array.shape(), &mut out)?;
            values
                .iter()
                .try_for_each(|value| out.write_all(&value.to_le_bytes()))?;
        }
        Values::F32(values) => {
            write_npy_header("<f4", array.shape(), &mut out)?;
            values
                .iter()
                .try_for_each(|value| out.write_all(&value.to_le_bytes()))?;
        }
    }
    out.flush()
}

/// Writes what `numpy.save` would.
pub fn write_npy(path: &Path, array: &Array) -> Result<(), IoError> {
    write_atomically(path, |out| encode(array, out))
}

/// Writes what `numpy.savez` would.
pub fn write_npz(path: &Path, arrays: &[(&str, &Array)]) -> Result<(), IoError> {
    write_atomically(path, |out| {
        let mut archive = zip::ZipWriter::new(out);
        let options = zip::write::SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Stored)
            .large_file(true);
        for (name, array) in arrays {
            archive.start_file(format!("{name}.npy"), options)?;
            encode(array, &mut archive)?;
        }
        archive.finish()?;
        Ok(())
    })
}

/// Writes lines of cells as CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe.
pub fn write_csv(
    path: &Path,
    lines: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
) -> Result<(), IoError> {
    write_atomically(path, |out| {
        let mut writer = csv::Writer::from_writer(out);
        for line in lines {
            for cell in line {
                let cell = cell.as_ref();
                if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && cell.parse::<f64>().is_err() {
                    writer.write_field(format!("'{cell}"))?;
                } else {
                    writer.write_field(cell)?;
                }
            }
            writer.write_record(None::<&[u8]>)?;
        }
        writer.flush()
    })
}
