//! Opening a file of any supported kind.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use crate::kind::{self, Kind};
use crate::{Archive, Array, Fault, IoError, Table, npy, text};

/// Reads files within a memory limit. Their first bytes tell their kind, whatever their name.
#[derive(Debug, Clone)]
pub struct Reader {
    memory: u64,
}

/// What a file holds.
#[derive(Debug)]
#[non_exhaustive]
pub enum Contents {
    /// The array of an `.npy` file.
    Array(Array),
    /// The variables of an `.npz` or MAT file, not yet loaded.
    Archive(Archive),
    /// The rows of a text file.
    Table(Table),
}

impl Default for Reader {
    fn default() -> Self {
        Self::new()
    }
}

impl Reader {
    /// Reads arrays of up to 64 GB.
    pub fn new() -> Self {
        Self { memory: 64_000_000_000 }
    }

    /// Refuses an array that needs more than `bytes`, from its header alone if it has one.
    pub fn with_memory(self, bytes: u64) -> Self {
        Self { memory: bytes }
    }

    /// Reads an array or a table, or lists an archive.
    pub fn open(&self, path: &Path) -> Result<Contents, IoError> {
        self.contents(path).map_err(|fault| fault.at(path))
    }

    fn contents(&self, path: &Path) -> Result<Contents, Fault> {
        let (file, mut head) = (File::open(path)?, Vec::new());
        (&file).take(kind::HEAD_BYTES).read_to_end(&mut head)?;
        let (metadata, stream) = (file.metadata()?, head.as_slice().chain(&file));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(match kind::of(&head)? {
            Kind::Text => Contents::Table(text::read(&name, stream, self.memory)?),
            _ if !metadata.is_file() => {
                return Err(Fault::Format {
                    kind: "binary data in a pipe",
                    remedy: "save it to a file first",
                });
            }
            Kind::Npy => Contents::Array(npy::read(
                &name,
                &mut BufReader::new(stream),
                metadata.len(),
                self.memory,
            )?),
            Kind::Zip => Contents::Archive(Archive::npz(path, file, self.memory)?),
            Kind::Mat(order) => Contents::Archive(Archive::mat(path, file, order, self.memory)?),
        })
    }
}
