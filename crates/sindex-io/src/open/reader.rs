//! Opening a file of any supported kind.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use super::kind::{HEAD_BYTES, Kind};
use crate::binary::archive::{Archive, Format};
use crate::binary::layout::Limits;
use crate::binary::npy;
use crate::error::{Fault, IoError};
use crate::memory::array::Array;
use crate::memory::table::Table;
use crate::refusal::Refusal;
use crate::text;

/// Bytes for one array: a large workstation's memory.
const DEFAULT_MEMORY: u64 = 64_000_000_000;

/// A binary file's promises are checked against its length, which a pipe does not have.
const BINARY_PIPE: Refusal = Refusal::new("binary data in a pipe", "save it to a file first");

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
        Self { memory: DEFAULT_MEMORY }
    }

    /// Refuses an array that needs more than `bytes`, from its header alone if it has one.
    pub fn with_memory(self, bytes: u64) -> Self {
        Self { memory: bytes }
    }

    /// Reads an array or a table, or lists an archive.
    pub fn open(&self, path: &Path) -> Result<Contents, IoError> {
        self.contents(path).map_err(|fault| fault.in_file(path))
    }

    fn contents(&self, path: &Path) -> Result<Contents, Fault> {
        let file = File::open(path)?;
        let mut head = Vec::new();
        (&file).take(HEAD_BYTES).read_to_end(&mut head)?;

        let metadata = file.metadata()?;
        let kind = Kind::of(&head)?;
        if kind != Kind::Text && !metadata.is_file() {
            return Err(BINARY_PIPE.of_file());
        }

        // A pipe cannot be rewound, so the head is put back in front of the rest.
        let stream = head.as_slice().chain(&file);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let memory = self.memory;
        match kind {
            Kind::Text => text::read(&name, stream, memory).map(Contents::Table),
            Kind::Npy => {
                let stored = metadata.len();
                npy::read(&name, &mut BufReader::new(stream), Limits { stored, memory }).map(Contents::Array)
            }
            Kind::Zip => Archive::list(path, file, Format::Npz, memory).map(Contents::Archive),
            Kind::Mat(order) => Archive::list(path, file, Format::Mat(order), memory).map(Contents::Archive),
        }
    }
}
