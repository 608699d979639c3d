//! One output file that the user names.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::atomic::write_atomically;
use super::ledger::Ledger;
use super::look::Look;
use super::outputs::failure;
use super::standing::Standing;
use crate::error::{Fault, IoError, Obstacle};

/// A file that the user names outright. It may lie anywhere, so no records are begun beside it: it replaces an empty
/// file, or one with the look of its kind. Where a receipt already speaks of the name, the receipt decides.
#[derive(Debug)]
pub struct NamedFile {
    ledger: Ledger,
    look: Look,
    inputs: Vec<PathBuf>,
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

        let file = Self {
            ledger: Ledger::new(folder, Path::new(name)),
            look,
            inputs,
        };
        file.check()?;
        Ok(file)
    }

    /// Has `write` make the file, whole or not at all, at the path that it is given.
    pub fn write(self, write: impl FnOnce(&Path) -> Result<(), IoError>) -> Result<(), IoError> {
        let path = &self.ledger.file;
        self.check()?;

        // Without a new receipt, the command that owns this name would take the file for an edited one.
        let receipts = self.ledger.receipts().map_err(failure(path))?;
        let Some(receipt) = receipts.first() else {
            return write(path);
        };
        let draft = self.ledger.new_draft().map_err(failure(path))?;
        write(&draft).map_err(|error| error.fault.in_file(path))?;
        self.ledger.land(draft, &receipt.command).map_err(failure(path))
    }

    /// [`write`](Self::write) with these contents.
    pub fn write_bytes(self, bytes: &[u8]) -> Result<(), IoError> {
        self.write(|path| write_atomically(path, |out| out.write_all(bytes)))
    }

    fn check(&self) -> Result<(), IoError> {
        let path = &self.ledger.file;
        // Scripts make an empty file to get a temporary name.
        let is_empty = path.metadata().is_ok_and(|file| file.len() == 0);

        let obstacle = match Standing::of(&self.ledger, &self.look, &self.inputs).map_err(failure(path))? {
            Standing::Protected(Obstacle::Foreign | Obstacle::Changed) if is_empty => return Ok(()),
            Standing::Protected(obstacle) => obstacle,
            Standing::Recorded { command } if !self.look.is_at(path) => Obstacle::OtherCommand { command },
            _ => return Ok(()),
        };
        Err(Fault::Protected(obstacle).in_file(path))
    }
}
