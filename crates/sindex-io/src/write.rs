//! Writing files whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use npyz::WriterBuilder;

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

fn encode(array: &Array, out: impl Write) -> io::Result<()> {
    fn typed<T: npyz::AutoSerialize + Copy>(shape: &[u64], values: &[T], out: impl Write) -> io::Result<()> {
        let mut writer = npyz::WriteOptions::new()
            .default_dtype()
            .shape(shape)
            .writer(BufWriter::new(out))
            .begin_nd()?;
        writer.extend(values.iter().copied())?;
        writer.finish()
    }
    let shape: Vec<u64> = array.shape().iter().map(|&size| size as u64).collect();
    match array.values() {
        Values::F64(values) => typed(&shape, values, out),
        Values::F32(values) => typed(&shape, values, out),
    }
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
