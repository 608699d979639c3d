//! `parts/`: a folder's finished trials.
//!
//! Each process appends to its own file, one JSON line for each trial, under the digest of its cell. Nothing is locked
//! and nothing is rewritten, so a kill costs at most one torn line, and processes on a shared file system cannot harm
//! each other.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::index::{Index, WORTH_INDEXING};
use super::record::{Content, Damage, SEALED_ENDING, read_lines, write_record};
use crate::error::LabError;
use crate::run::TrialResult;
use sindex_data::FreeMemory;

pub(super) const PARTS: &str = "parts";
const SYNC_EVERY: Duration = Duration::from_secs(1);
/// Random letters in a part's name: enough that no two processes pick the same.
const NAME_LENGTH: usize = 12;
/// The memory that trials take on their way into tables, for each byte of their records.
const HELD_PER_STORED_BYTE: f64 = 3.0;

pub(super) fn stored_bytes(parts: &[PathBuf]) -> u64 {
    parts.iter().filter_map(|part| Some(part.metadata().ok()?.len())).sum()
}

/// Finished trials, by cell digest and index.
#[derive(Default)]
pub(super) struct Finished {
    /// Boxed, since a table has room for up to twice its entries, and copies them as it grows.
    trials: HashMap<String, HashMap<usize, Box<TrialResult>>>,
    pub(super) damage: Damage,
}

impl Finished {
    pub(super) fn read(folder: &Path) -> Result<Self, LabError> {
        let parts = list_parts(folder)?;
        let stored = stored_bytes(&parts) as f64;
        FreeMemory::now().check(HELD_PER_STORED_BYTE * stored, || {
            format!(
                "that is to read the trials in {}, which are kept; do so with more memory",
                folder.display()
            )
        })?;
        Self::read_cells(&parts, |_| true)
    }

    /// The trials in `parts` of the cells whose digest `is_wanted`.
    pub(super) fn read_cells(parts: &[PathBuf], is_wanted: impl Fn(&str) -> bool) -> Result<Self, LabError> {
        let mut finished = Self::default();
        for part in parts {
            let mut number = 0;
            let read = read_lines(part, 0, |line| {
                number += 1;
                if line.claimed_digest().is_some_and(|digest| !is_wanted(digest)) {
                    return;
                }
                match line.content() {
                    Content::Trial { digest, result } => finished.insert(&digest, result),
                    Content::Damaged => finished.damage.add(part, number),
                    Content::Nothing => {}
                }
            });
            read.map_err(|error| LabError::folder(part, error))?;
        }
        Ok(finished)
    }

    /// Of two records of one trial, the first counts.
    pub(super) fn insert(&mut self, digest: &str, result: TrialResult) {
        let trials = self.trials.entry(digest.into()).or_default();
        trials.entry(result.trial).or_insert_with(|| result.into());
    }

    pub(super) fn get(&self, digest: &str, trial: usize) -> Option<&TrialResult> {
        self.trials.get(digest)?.get(&trial).map(Box::as_ref)
    }
}

pub(super) fn list_parts(folder: &Path) -> Result<Vec<PathBuf>, LabError> {
    let parts = folder.join(PARTS);
    let listing = match std::fs::read_dir(&parts) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        listing => listing.and_then(|listing| listing.map(|entry| Ok(entry?.path())).collect()),
    };

    let mut paths: Vec<PathBuf> = listing.map_err(|error| LabError::folder(parts, error))?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    paths.sort();
    Ok(paths)
}

pub(super) fn write_failure(path: &Path) -> impl Fn(io::Error) -> LabError {
    |error| LabError::Write {
        path: path.into(),
        cause: error.to_string(),
    }
}

/// This process's part.
pub(super) struct Part {
    file: File,
    path: PathBuf,
    folder: PathBuf,
    index: Index,
    /// The length of the part when its index was last saved.
    saved_length: u64,
    synced: Instant,
    /// After a torn line nothing more is written, since the next record would be joined to it.
    failure: Option<String>,
}

impl Part {
    pub(super) fn create(folder: &Path) -> Result<Self, LabError> {
        let parts = folder.join(PARTS);
        let (file, path) = create_file_in(&parts).map_err(write_failure(&parts))?;
        Ok(Self {
            file,
            path,
            folder: folder.into(),
            index: Index::default(),
            saved_length: 0,
            synced: Instant::now(),
            failure: None,
        })
    }

    pub(super) fn append(&mut self, digest: &str, trials: Vec<TrialResult>) -> Result<(), LabError> {
        if self.failure.is_none() {
            self.failure = self.write_lines(digest, trials).err().map(|error| error.to_string());
        }
        match &self.failure {
            Some(cause) => Err(LabError::Write {
                path: self.path.clone(),
                cause: cause.clone(),
            }),
            None => Ok(()),
        }
    }

    fn write_lines(&mut self, digest: &str, trials: Vec<TrialResult>) -> io::Result<()> {
        let mut bytes = Vec::new();
        for result in trials {
            let start = bytes.len();
            self.index.trials.add(digest, result.trial);
            write_record(digest, result, &mut bytes)?;
            self.index.pass(&bytes[start..]);
        }
        self.file.write_all(&bytes)?;

        if self.synced.elapsed() > SYNC_EVERY {
            self.file.sync_data()?;
            if self.index.length - self.saved_length > WORTH_INDEXING {
                self.save_index();
            }
            self.synced = Instant::now();
        }
        Ok(())
    }

    /// Lets other machines see all that was appended, and learn of it without parsing it.
    pub(super) fn publish(&mut self) -> Result<(), LabError> {
        self.file.sync_data().map_err(write_failure(&self.path))?;
        self.save_index();
        Ok(())
    }

    fn save_index(&mut self) {
        self.index.save(&self.folder, &self.path);
        self.saved_length = self.index.length;
    }
}

fn create_file_in(parts: &Path) -> io::Result<(File, PathBuf)> {
    std::fs::create_dir_all(parts)?;
    let file = tempfile::Builder::new()
        .prefix("")
        .rand_bytes(NAME_LENGTH)
        .suffix(SEALED_ENDING)
        .make_in(parts, |path| File::create_new(path))?;
    Ok(file.keep()?)
}
