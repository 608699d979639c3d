//! Which trials a part holds, so that planning need not parse it. An index only saves time: one that is missing, old or
//! damaged is made up for from the part, and tables never rest on one.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::seal::Seal;
use super::trial_set::TrialSet;

/// The folder of the indices, among sindex's records. Its number is their format version.
const INDICES: &str = "index-1";
/// Fewer bytes of a part than this are parsed about as fast as its index is saved.
pub(super) const WORTH_INDEXING: u64 = 1 << 16;

/// What the first `length` bytes of a part hold. They end with a line, and a part only grows.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Index {
    pub(super) length: u64,
    part_crc32: u32,
    pub(super) lines: usize,
    /// The lines that are no sound record, counted from 1.
    pub(super) damaged_lines: Vec<usize>,
    pub(super) trials: TrialSet,
}

impl Index {
    pub(super) fn load(folder: &Path, part: &Path) -> Option<Self> {
        let bytes = std::fs::read(path_of_index(folder, part)).ok()?;
        if !Seal::Line.is_intact(&bytes) {
            return None;
        }
        serde_json::from_slice(&bytes).ok()
    }

    /// A failure costs later readers only time, and is no reason to stop.
    pub(super) fn save(&mut self, folder: &Path, part: &Path) {
        self.trials.tidy();
        let _ = sindex_io::write_atomically(&path_of_index(folder, part), |out| {
            let mut bytes = Vec::new();
            Seal::Line.write(self, &mut bytes)?;
            out.write_all(&bytes)
        });
    }

    /// Takes in the next line of the part.
    pub(super) fn pass(&mut self, line: &[u8]) {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.part_crc32);
        hasher.update(line);
        self.part_crc32 = hasher.finalize();
        self.length += line.len() as u64;
        self.lines += 1;
    }

    /// Whether the part still begins with the very bytes that were indexed.
    pub(super) fn is_true_of(&self, part: &Path) -> io::Result<bool> {
        let indexed = File::open(part)?.take(self.length);
        Ok(sindex_io::checksum(indexed)? == (self.length, self.part_crc32))
    }
}

fn path_of_index(folder: &Path, part: &Path) -> PathBuf {
    let name = Path::new(part.file_name().unwrap_or_default()).with_extension("index");
    folder.join(sindex_io::RECORDS).join(INDICES).join(name)
}
