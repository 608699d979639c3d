//! `parts/`: a folder's finished trials.
//!
//! Each process appends to its own file, one JSON line for each trial, under the digest of its cell. Nothing is locked
//! and nothing is rewritten, so a kill costs at most one torn line, and processes on a shared file system cannot harm
//! each other.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::error::LabError;
use crate::point::PathPoint;
use crate::run::TrialResult;

pub(super) const PARTS: &str = "parts";
const SYNC_EVERY: Duration = Duration::from_secs(1);
/// Random letters in a part's name: enough that no two processes pick the same.
const NAME_LENGTH: usize = 12;

#[derive(Serialize, Deserialize)]
struct Line {
    cell: String,
    result: TrialResult,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    path: Vec<PathPoint>,
}

/// Finished trials, by cell digest and index.
#[derive(Default)]
pub(super) struct Finished(HashMap<String, HashMap<usize, TrialResult>>);

impl Finished {
    pub(super) fn read(folder: &Path) -> Result<Self, LabError> {
        let mut finished = Self::default();
        for part in list_parts(folder).map_err(|error| LabError::folder(folder, error))? {
            finished
                .read_part(&part)
                .map_err(|error| LabError::folder(&part, error))?;
        }
        Ok(finished)
    }

    fn read_part(&mut self, part: &Path) -> io::Result<()> {
        for line in BufReader::new(File::open(part)?).split(b'\n') {
            // A torn line is simply a trial still to do.
            let Ok(Line { cell, result, path }) = serde_json::from_slice(&line?) else {
                continue;
            };
            let trials = self.0.entry(cell).or_default();
            trials.entry(result.trial).or_insert(TrialResult { path, ..result });
        }
        Ok(())
    }

    pub(super) fn get(&self, digest: &str, trial: usize) -> Option<&TrialResult> {
        self.0.get(digest)?.get(&trial)
    }
}

fn list_parts(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let listing = match std::fs::read_dir(folder.join(PARTS)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        listing => listing?,
    };
    let mut paths: Vec<PathBuf> = listing.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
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
    synced: Instant,
}

impl Part {
    pub(super) fn create(folder: &Path) -> Result<Self, LabError> {
        let parts = folder.join(PARTS);
        Self::create_in(&parts).map_err(write_failure(&parts))
    }

    fn create_in(parts: &Path) -> io::Result<Self> {
        std::fs::create_dir_all(parts)?;
        let (file, path) = tempfile::Builder::new()
            .prefix("")
            .rand_bytes(NAME_LENGTH)
            .suffix(".jsonl")
            .make_in(parts, |path| File::create_new(path))?
            .keep()?;
        Ok(Self {
            file,
            path,
            synced: Instant::now(),
        })
    }

    pub(super) fn append(&mut self, digest: &str, trials: Vec<TrialResult>) -> Result<(), LabError> {
        self.write_lines(digest, trials).map_err(write_failure(&self.path))
    }

    fn write_lines(&mut self, digest: &str, trials: Vec<TrialResult>) -> io::Result<()> {
        let mut bytes = Vec::new();
        for mut result in trials {
            let line = Line {
                cell: digest.into(),
                path: std::mem::take(&mut result.path),
                result,
            };
            serde_json::to_writer(&mut bytes, &line)?;
            bytes.push(b'\n');
        }
        self.file.write_all(&bytes)?;

        if self.synced.elapsed() > SYNC_EVERY {
            self.synced = Instant::now();
            self.file.sync_data()?;
        }
        Ok(())
    }
}
