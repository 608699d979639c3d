//! One output file that the user names.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::atomic::{draft_beside, write_atomically};
use super::ledger::Ledger;
use super::outputs::failure;
use super::seal::{can_be_sealed, seal};
use super::standing::{Replace, Standing};
use crate::error::{Fault, IoError, Obstacle};

/// A picture or an archive that the user names outright. It may lie anywhere, so it carries a mark with its own checksum
/// in the place of a receipt.
///
/// It replaces an empty file, or such a one that has not been edited. Where a receipt already speaks of the name, the
/// receipt decides.
#[derive(Debug)]
pub struct NamedFile {
    ledger: Ledger,
    inputs: Vec<PathBuf>,
    replace: Replace,
}

impl NamedFile {
    /// The file at `path`, or the one that a link there leads to. It is refused if it may not be replaced.
    pub fn claim(path: &Path, inputs: Vec<PathBuf>, replace: Replace) -> Result<Self, IoError> {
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
            inputs,
            replace,
        };
        file.check().map(|()| file)
    }

    /// Has `write` make the file, whole or not at all, at the path that it is given.
    pub fn write(self, write: impl FnOnce(&Path) -> Result<(), IoError>) -> Result<(), IoError> {
        let path = &self.ledger.file;
        self.check()?;

        // Without a new receipt, the command that owns this name would take the file for an edited one.
        let owner = self.ledger.receipts().map_err(failure(path))?.pop();
        let draft = match owner {
            Some(_) => self.ledger.new_draft(),
            None => draft_beside(path).map(|draft| draft.into_temp_path()),
        };
        let draft = draft.map_err(failure(path))?;
        write(&draft).map_err(|error| error.fault.in_file(path))?;
        seal(&draft).map_err(failure(path))?;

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

    fn check(&self) -> Result<(), IoError> {
        let path = &self.ledger.file;
        // Scripts make an empty file to get a temporary name.
        let is_empty = path.metadata().is_ok_and(|file| file.len() == 0);

        let obstacle = match Standing::of(&self.ledger, &self.inputs).map_err(failure(path))? {
            Standing::Protected(Obstacle::Foreign | Obstacle::Changed) if is_empty => return Ok(()),
            Standing::Protected(obstacle) => obstacle,
            Standing::Recorded { command } if !can_be_sealed(path).map_err(failure(path))? => {
                Obstacle::OtherCommand { command }
            }
            _ => return Ok(()),
        };
        match self.replace.overrides(&obstacle) {
            true => Ok(()),
            false => Err(Fault::Protected(obstacle).in_file(path)),
        }
    }
}
