//! Opening a file of named arrays.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use crate::{Array, Fault, IoError, npy};

/// Reads `.npz` files within a memory limit.
#[derive(Debug, Clone)]
pub struct Reader {
    memory: u64,
    wanted: Option<Vec<String>>,
}

impl Default for Reader {
    fn default() -> Self {
        Self::new()
    }
}

pub(crate) fn reserve(name: &str, needed: u128, available: &mut u64) -> Result<(), Fault> {
    if needed > u128::from(*available) {
        return Err(Fault::TooLarge { name: name.into(), needed, available: *available });
    }
    *available -= needed as u64;
    Ok(())
}

impl Reader {
    /// Reads every array, up to 64 GB in all.
    pub fn new() -> Self {
        Self { memory: 64_000_000_000, wanted: None }
    }

    /// Refuses, from its header alone, a file that needs more than `bytes`.
    pub fn with_memory(self, bytes: u64) -> Self {
        Self { memory: bytes, ..self }
    }

    /// Skips arrays that have none of these names, in any letter case.
    pub fn with_names(self, names: &[&str]) -> Self {
        Self { wanted: Some(names.iter().map(|name| name.to_lowercase()).collect()), ..self }
    }

    /// The arrays of the file, with their names.
    pub fn read(&self, path: &Path) -> Result<Vec<(String, Array)>, IoError> {
        self.read_npz(path).map_err(|fault| fault.at(path))
    }

    fn read_npz(&self, path: &Path) -> Result<Vec<(String, Array)>, Fault> {
        let damaged = |error: zip::result::ZipError| Fault::damaged(".npz", error);
        let mut archive = zip::ZipArchive::new(BufReader::new(File::open(path)?)).map_err(damaged)?;
        let (mut arrays, mut available) = (Vec::new(), self.memory);
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(damaged)?;
            let name = entry.name().map_err(damaged)?.trim_end_matches(".npy").to_string();
            if self.wanted.as_ref().is_none_or(|wanted| wanted.contains(&name.to_lowercase())) {
                let (held, mut stream) = (entry.size(), BufReader::with_capacity(1 << 16, entry));
                let array = npy::read(&name, &mut stream, held, &mut available)?;
                // The checksum is verified on reaching the end.
                stream.read(&mut [0]).map_err(|error| Fault::damaged(".npz", error))?;
                arrays.push((name, array));
            }
        }
        Ok(arrays)
    }
}
