//! Whose the file is that lies where an output would go.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::ledger::{Ledger, fingerprint};
use super::look::Look;
use super::seal::Seal;
use crate::error::Obstacle;

#[derive(Debug)]
pub(super) enum Standing {
    Absent,
    /// It is just as this command of sindex wrote it.
    Recorded {
        command: String,
    },
    /// It looks like sindex's, and has no receipt.
    Unrecorded {
        version: File,
        fingerprint: String,
        /// Without a seal, nothing shows that it has not been edited.
        is_sealed: bool,
    },
    Protected(Obstacle),
}

impl Standing {
    /// That of the ledger's file, which has `look` if it is sindex's.
    pub(super) fn of(ledger: &Ledger, look: &Look, inputs: &[PathBuf]) -> io::Result<Self> {
        loop {
            match ledger.file.symlink_metadata() {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::Absent),
                Err(error) => return Err(error),
                Ok(entry) if entry.is_symlink() => return Ok(Self::Protected(Obstacle::Link)),
                Ok(entry) if !entry.is_file() => return Ok(Self::Protected(Obstacle::NotAFile)),
                Ok(_) => {}
            }
            let Some(version) = open(&ledger.file)? else {
                return Ok(Self::Absent);
            };

            // If another process has replaced this version meanwhile, it may have dropped its receipt too.
            let standing = Self::of_version(&version, ledger, look, inputs);
            if matches!(standing, Ok(Self::Recorded { .. })) || open(&ledger.file)?.as_ref() == Some(&version) {
                return standing;
            }
        }
    }

    fn of_version(version: &Handle, ledger: &Ledger, look: &Look, inputs: &[PathBuf]) -> io::Result<Self> {
        // Opening an input that is a pipe could wait for ever.
        let is_this = |input: &PathBuf| input.is_file() && Handle::from_path(input).is_ok_and(|read| read == *version);
        if inputs.iter().any(is_this) {
            return Ok(Self::Protected(Obstacle::Input));
        }

        let file = version.as_file();
        let receipts = ledger.receipts()?;
        let was_recorded = receipts.iter().any(|receipt| receipt.has_landed);
        if !was_recorded && !look.fits(file)? {
            return Ok(Self::Protected(Obstacle::Foreign));
        }

        let fingerprint = fingerprint(file)?;
        Ok(
            match receipts.into_iter().find(|receipt| receipt.fingerprint == fingerprint) {
                Some(receipt) => Self::Recorded {
                    command: receipt.command,
                },
                None if was_recorded => Self::Protected(Obstacle::Changed),
                None => match Seal::of(file)? {
                    Seal::Broken => Self::Protected(Obstacle::Changed),
                    seal => Self::Unrecorded {
                        version: file.try_clone()?,
                        fingerprint,
                        is_sealed: seal == Seal::Intact,
                    },
                },
            },
        )
    }
}

fn open(path: &Path) -> io::Result<Option<Handle>> {
    match Handle::from_path(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        handle => handle.map(Some),
    }
}
