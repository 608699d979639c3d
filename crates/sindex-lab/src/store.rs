//! A sweep's folder.
//!
//! `sweep.json` lists the cells. Each process appends finished trials to its own file in `parts/`, one JSON line
//! each, under a digest of the cell's settings. Nothing is locked and nothing is rewritten, so a kill costs at most
//! one torn line, and processes on a shared file system cannot harm each other.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::{FORMAT, LabError, PathPoint, Resolved, TrialResult};

const MANIFEST: &str = "sweep.json";
const SYNC_EVERY: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) digest: String,
    pub(crate) label: Option<String>,
    /// The keys as the sweep file gave them, less the one under `best_of`.
    pub(crate) given: std::collections::BTreeMap<String, String>,
    pub(crate) settings: Resolved,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) role: Option<crate::contest::Role>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    format: u32,
    version: String,
    pub(crate) cells: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Line {
    cell: String,
    result: TrialResult,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    path: Vec<PathPoint>,
}

/// Finished trials, by cell digest and index.
pub(crate) type Finished = HashMap<String, HashMap<usize, TrialResult>>;

pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<(), LabError> {
    sindex_io::write_atomically(path, |out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        writeln!(out)
    })
    .map_err(LabError::writing)
}

fn write_failure(path: &Path) -> impl Fn(std::io::Error) -> LabError {
    |error| LabError::Write {
        path: path.into(),
        cause: error.to_string(),
    }
}

impl Manifest {
    pub(crate) fn new(cells: Vec<Entry>) -> Self {
        Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            cells,
        }
    }

    pub(crate) fn read(folder: &Path) -> Result<Option<Self>, LabError> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let path = folder.join(MANIFEST);
        let bytes = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => bytes
                .map_err(|error| LabError::folder(folder, format!("cannot be used as a sweep's folder: {error}")))?,
        };
        let damaged = |error: serde_json::Error| {
            LabError::folder(
                &path,
                format!("is damaged ({error}); delete it and run the sweep again, which keeps finished trials"),
            )
        };
        match serde_json::from_slice::<Version>(&bytes).map_err(damaged)?.format {
            FORMAT => serde_json::from_slice(&bytes).map(Some).map_err(damaged),
            format => Err(LabError::folder(
                &path,
                format!("has format {format}, and this program reads {FORMAT}; upgrade sindex"),
            )),
        }
    }

    /// Refuses a folder that holds anything but cells of this sweep. Returns what it holds.
    pub(crate) fn check(&self, folder: &Path) -> Result<Option<Self>, LabError> {
        let Some(stored) = Self::read(folder)? else {
            if folder.join("results.csv").exists() && !folder.join("parts").exists() {
                return Err(LabError::folder(
                    folder,
                    "holds a results.csv that no sweep made; choose another folder",
                ));
            }
            return Ok(None);
        };
        let wanted: std::collections::HashSet<&str> = self.cells.iter().map(|cell| cell.digest.as_str()).collect();
        let Some(other) = stored.cells.iter().find(|cell| !wanted.contains(cell.digest.as_str())) else {
            return Ok(Some(stored));
        };
        let old = other.settings.to_map();
        let differences = |cell: &Entry| -> Vec<String> {
            let new = cell.settings.to_map();
            old.iter()
                .filter(|&(key, value)| !matches!(key.as_str(), "trials" | "success") && new.get(key) != Some(value))
                .map(|(key, value)| format!("{key} = {value}"))
                .collect()
        };
        let fewest = self
            .cells
            .iter()
            .map(differences)
            .min_by_key(Vec::len)
            .filter(|keys| !keys.is_empty());
        let what = fewest.map_or_else(|| "other contents of the data file".into(), |keys| keys.join(", "));
        Err(LabError::folder(
            folder,
            format!("holds results of other settings ({what}); keep those in the sweep, or choose another folder"),
        ))
    }

    /// Makes the folder this sweep's.
    pub(crate) fn claim(&self, folder: &Path) -> Result<(), LabError> {
        let path = folder.join(MANIFEST);
        match self.check(folder)? {
            Some(stored) if stored.cells == self.cells => return Ok(()),
            Some(_) => write_json(&path, self)?,
            None => {
                std::fs::create_dir_all(folder)
                    .map_err(|error| LabError::folder(folder, format!("cannot be made: {error}")))?;
                // Of two processes that find the folder empty, the second must see the first one's claim.
                let draft = tempfile::NamedTempFile::new_in(folder)
                    .map_err(write_failure(folder))?
                    .into_temp_path();
                write_json(&draft, self)?;
                match draft.persist_noclobber(&path) {
                    Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => return self.claim(folder),
                    claimed => claimed.map_err(|failure| write_failure(&path)(failure.error))?,
                }
            }
        }
        Ok(())
    }
}

fn parts(folder: &Path) -> Result<Vec<PathBuf>, LabError> {
    let listing = match std::fs::read_dir(folder.join("parts")) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        listing => listing.and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect()),
    };
    let mut paths: Vec<PathBuf> = listing.map_err(|error| LabError::folder(folder, error))?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    paths.sort();
    Ok(paths)
}

pub(crate) fn finished(folder: &Path) -> Result<Finished, LabError> {
    let mut finished = Finished::new();
    for path in parts(folder)? {
        let unreadable = |error: std::io::Error| LabError::folder(&path, error);
        for line in BufReader::new(File::open(&path).map_err(unreadable)?).split(b'\n') {
            // A torn line is simply a trial still to do.
            if let Ok(Line { cell, result, path }) = serde_json::from_slice(&line.map_err(unreadable)?) {
                finished
                    .entry(cell)
                    .or_default()
                    .entry(result.trial)
                    .or_insert(TrialResult { path, ..result });
            }
        }
    }
    Ok(finished)
}

/// This process's file in `parts/`.
pub(crate) struct Log {
    file: File,
    path: PathBuf,
    synced: Instant,
}

impl Log {
    pub(crate) fn create(folder: &Path) -> Result<Self, LabError> {
        let folder = folder.join("parts");
        let create = || -> std::io::Result<(File, PathBuf)> {
            std::fs::create_dir_all(&folder)?;
            Ok(tempfile::Builder::new()
                .prefix("")
                .rand_bytes(12)
                .suffix(".jsonl")
                .make_in(&folder, |path| File::create_new(path))?
                .keep()?)
        };
        let (file, path) = create().map_err(write_failure(&folder))?;
        Ok(Self {
            file,
            path,
            synced: Instant::now(),
        })
    }

    pub(crate) fn append(&mut self, digest: &str, trials: Vec<TrialResult>) -> Result<(), LabError> {
        let append = || -> std::io::Result<()> {
            let mut bytes = Vec::new();
            for mut result in trials {
                serde_json::to_writer(
                    &mut bytes,
                    &Line {
                        cell: digest.into(),
                        path: std::mem::take(&mut result.path),
                        result,
                    },
                )?;
                bytes.push(b'\n');
            }
            self.file.write_all(&bytes)?;
            if self.synced.elapsed() > SYNC_EVERY {
                self.synced = Instant::now();
                self.file.sync_data()?;
            }
            Ok(())
        };
        append().map_err(write_failure(&self.path))
    }
}
