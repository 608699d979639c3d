//! A sweep in its folder: whether it may write there, and its tables.

use std::borrow::Cow;
use std::io::{ErrorKind, Write};
use std::path::Path;

use sindex_io::{Outputs, Replace};

use super::cells::Sweep;
use super::inventory::{Inventory, Verify};
use super::manifest::{MANIFEST, Manifest};
use super::parts::{Finished, write_failure};
use super::progress::Progress;
use super::results::Results;
use super::tables::write_tables;
use crate::error::LabError;

/// A folder that holds no cells but those of a sweep.
pub(super) struct Folder<'a> {
    pub(super) path: &'a Path,
    /// The sweep, with each default and each `auto` settled as the folder records it.
    pub(super) sweep: Cow<'a, Sweep>,
    pub(super) manifest: Manifest,
    /// Whether it had a valid `sweep.json` when it was opened.
    was_begun: bool,
    /// The `sweep.json` of `manifest`.
    wanted: Vec<u8>,
    /// The bytes of a `sweep.json` that were found to say the same, if they are not just those.
    equivalent: Option<Vec<u8>>,
}

impl<'a> Folder<'a> {
    /// Nothing is written, and the folder need not exist.
    pub(super) fn open(asked: &'a Sweep, path: &'a Path) -> Result<Self, LabError> {
        let (manifest, found) = (asked.manifest(), Manifest::read_bytes(path)?);
        let mut folder = Self {
            path,
            sweep: Cow::Borrowed(asked),
            was_begun: found.is_some(),
            wanted: manifest.to_bytes().map_err(write_failure(path))?,
            equivalent: None,
            manifest,
        };

        // Nearly always the folder is new, or has the very bytes that this sweep would write: then none are parsed.
        let Some(bytes) = found.filter(|bytes| *bytes != folder.wanted) else {
            return Ok(folder);
        };
        let stored = Manifest::parse(path, &bytes)?;
        folder.sweep = asked.adopting(&stored);
        if let Cow::Owned(adopted) = &folder.sweep {
            folder.manifest = adopted.manifest();
        }
        if matches!(folder.sweep, Cow::Owned(_)) || folder.manifest.revision != stored.revision {
            folder.manifest.revision = stored.revision;
            folder.wanted = folder.manifest.to_bytes().map_err(write_failure(path))?;
        }

        folder.manifest.check(&stored, path)?;
        folder.sweep.check_defaults(&stored, path)?;
        folder.equivalent = folder.manifest.says_the_same_as(&stored).then_some(bytes);
        Ok(folder)
    }

    /// Refuses a folder in which a table would replace a file of the user's.
    pub(super) fn check_tables(&self) -> Result<(), LabError> {
        self.sweep
            .tables(self.path, self.was_begun)
            .check()
            .map_err(LabError::writing)
    }

    /// Makes the folder this sweep's. Another process may have changed it since it was opened.
    pub(super) fn claim(&self) -> Result<(), LabError> {
        let file = self.path.join(MANIFEST);
        let found = Manifest::read_bytes(self.path)?;
        if let Some(bytes) = &found {
            if *bytes == self.wanted || found == self.equivalent {
                return Ok(());
            }
            self.manifest.check(&Manifest::parse(self.path, bytes)?, self.path)?;
        }

        if file.is_symlink() {
            let problem = "this is a symbolic link, so it is not replaced; move it away, or write somewhere else";
            return Err(LabError::folder(file, problem));
        }
        match found {
            Some(_) => self.write_manifest(&file),
            None => self.claim_empty(&file),
        }
    }

    /// Of two processes that find the folder empty, the second must see the first one's claim.
    fn claim_empty(&self, file: &Path) -> Result<(), LabError> {
        std::fs::create_dir_all(self.path)
            .map_err(|error| LabError::folder(self.path, format!("cannot be made: {error}")))?;
        let draft = tempfile::NamedTempFile::new_in(self.path).map_err(write_failure(self.path))?;
        let draft = draft.into_temp_path();
        self.write_manifest(&draft)?;

        match draft.persist_noclobber(file) {
            Ok(()) => Ok(()),
            Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => self.claim(),
            Err(failure) => Err(write_failure(file)(failure.error)),
        }
    }

    fn write_manifest(&self, file: &Path) -> Result<(), LabError> {
        sindex_io::write_atomically(file, |out| out.write_all(&self.wanted)).map_err(LabError::writing)
    }

    /// Which trials it holds. Only for a folder that is claimed, since indices may be written.
    pub(super) fn inventory(&self, verify: Verify) -> Result<Inventory, LabError> {
        let mut inventory = Inventory::take(self.path, verify)?;
        inventory.save_indices(self.path);
        Ok(inventory)
    }

    /// Writes the tables from all that it holds.
    pub(super) fn tabulate(&self) -> Result<Results, LabError> {
        self.claim()?;
        let results = self.write_tables(self.gather()?)?;
        if results.is_complete() {
            return Ok(results);
        }

        // Another process may have finished meanwhile, and these tables may just have replaced its full ones.
        if !Progress::of(&self.manifest, &self.inventory(Verify::All)?.trials).is_complete() {
            return Ok(results);
        }
        let latest = self.gather()?;
        if latest.is_complete() {
            self.write_tables(latest)
        } else {
            Ok(results)
        }
    }

    fn gather(&self) -> Result<Results, LabError> {
        let results = Results::gather(&self.manifest, &Finished::read(self.path)?);
        Ok(results.with_note(self.sweep.note_on_defaults()))
    }

    fn write_tables(&self, mut results: Results) -> Result<Results, LabError> {
        let mut tables = self.sweep.tables(self.path, self.was_begun);
        write_tables(&results, &mut tables)?;
        results.notes.extend(tables.commit().map_err(LabError::writing)?);
        Ok(results)
    }
}

impl Sweep {
    /// The same, with tables that may take the place of these files. Trials are never replaced.
    pub fn replacing(self, replace: Replace) -> Self {
        Self { replace, ..self }
    }

    /// Refuses a folder in which a table would replace a file of the user's.
    pub fn check_tables(&self, folder: &Path) -> Result<(), LabError> {
        Folder::open(self, folder)?.check_tables()
    }

    fn tables(&self, folder: &Path, was_begun: bool) -> Outputs {
        let mut tables = Outputs::new(folder, "sweep")
            .with_inputs(&self.inputs)
            .with_files([
                "summary.csv",
                "results.csv",
                "overlaps.csv",
                "thresholds.csv",
                "trajectory.csv",
            ])
            .replacing(self.replace);
        // Elsewhere a table without a receipt is a copy that the user has put there.
        if was_begun {
            tables = tables.vouched_for();
        }
        if !self.cells.iter().any(|cell| cell.run.settings().is_network()) {
            tables = tables.without("overlaps.csv");
        }
        if self.searches.is_empty() {
            tables = tables.without("thresholds.csv");
        }
        let records_paths = self.cells.iter().any(|cell| cell.run.settings().record_every > 0);
        if records_paths {
            tables
        } else {
            tables.without("trajectory.csv")
        }
    }
}
