//! One output file that the user names.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::atomic::{draft_beside, write_atomically};
use super::ledger::{Ledger, note_on_copies};
use super::look::Look;
use super::outputs::failure;
use super::seal::seal;
use super::standing::Standing;
use crate::error::{Fault, IoError, Obstacle};

/// A file that the user names outright. It may lie anywhere, so it carries its own checksum in the place of a receipt.
///
/// It replaces an empty file, or one of its kind that has not been edited. Of one with that look and no checksum, as
/// 0.1.0 wrote them, a copy is kept. Where a receipt already speaks of the name, the receipt decides.
#[derive(Debug)]
pub struct NamedFile {
    ledger: Ledger,
    look: Look,
    inputs: Vec<PathBuf>,
    note: Option<String>,
}

impl NamedFile {
    /// The file at `path`, or the one that a link there leads to. It is refused if it may not be replaced.
    pub fn claim(path: &Path, look: Look, inputs: Vec<PathBuf>) -> Result<Self, IoError> {
        let target = if path.is_symlink() && path.is_file() {
            path.canonicalize().map_err(failure(path))?
        } else {
            path.into()
        };
        let (Some(folder), Some(name)) = (target.parent(), target.file_name()) else {
            return Err(Fault::Protected(Obstacle::NotAFile).in_file(path));
        };

        let mut file = Self {
            ledger: Ledger::new(folder, Path::new(name)),
            look,
            inputs,
            note: None,
        };
        if let Standing::Unrecorded { is_sealed: false, .. } = file.check()? {
            file.note = note_on_copies(folder, &[&name.to_string_lossy()]);
        }
        Ok(file)
    }

    /// What to tell a user once it is written.
    pub fn note(&self) -> Option<String> {
        self.note.clone()
    }

    /// Has `write` make the file, whole or not at all, at the path that it is given.
    pub fn write(self, write: impl FnOnce(&Path) -> Result<(), IoError>) -> Result<(), IoError> {
        let path = &self.ledger.file;
        let standing = self.check()?;

        // Without a new receipt, the command that owns this name would take the file for an edited one.
        let owner = self.ledger.receipts().map_err(failure(path))?.pop();
        let draft = match owner {
            Some(_) => self.ledger.new_draft(),
            None => draft_beside(path).map(|draft| draft.into_temp_path()),
        };
        let draft = draft.map_err(failure(path))?;
        write(&draft).map_err(|error| error.fault.in_file(path))?;
        seal(&draft).map_err(failure(path))?;

        if let Standing::Unrecorded {
            version,
            fingerprint,
            is_sealed: false,
        } = standing
        {
            self.ledger.keep_copy(&version, &fingerprint)?;
        }
        let landed = match owner {
            Some(receipt) => self.ledger.land(draft, &receipt.command),
            None => draft.persist(path).map_err(Into::into),
        };
        landed.map_err(failure(path))
    }

    /// [`write`](Self::write) with these contents.
    pub fn write_bytes(self, bytes: &[u8]) -> Result<(), IoError> {
        self.write(|path| write_atomically(path, |out| out.write_all(bytes)))
    }

    fn check(&self) -> Result<Standing, IoError> {
        let path = &self.ledger.file;
        // Scripts make an empty file to get a temporary name.
        let is_empty = path.metadata().is_ok_and(|file| file.len() == 0);

        let obstacle = match Standing::of(&self.ledger, &self.look, &self.inputs).map_err(failure(path))? {
            Standing::Protected(Obstacle::Foreign | Obstacle::Changed) if is_empty => return Ok(Standing::Absent),
            Standing::Protected(obstacle) => obstacle,
            Standing::Recorded { command } if !self.look.is_at(path) => Obstacle::OtherCommand { command },
            standing => return Ok(standing),
        };
        Err(Fault::Protected(obstacle).in_file(path))
    }
}
