//! Whose the file is that lies where an output would go.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::ledger::{Ledger, fingerprint};
use super::seal::Seal;
use crate::error::Obstacle;

/// What an output may take the place of.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Replace {
    /// A file that sindex wrote, and that has not been edited.
    #[default]
    Own,
    /// Any file or link but an input.
    Anything,
}

impl Replace {
    /// What the option `force` asks for.
    pub fn forced_if(force: bool) -> Self {
        if force { Self::Anything } else { Self::Own }
    }

    pub(super) fn overrides(self, obstacle: &Obstacle) -> bool {
        self == Self::Anything && obstacle.yields_to_force()
    }
}

#[derive(Debug)]
pub(super) enum Standing {
    Absent,
    /// A receipt says that it is just as this command of sindex wrote it.
    Recorded {
        command: String,
    },
    /// It has no receipt, and its seal says so.
    Sealed,
    Protected(Obstacle),
}

impl Standing {
    /// That of the ledger's file.
    pub(super) fn of(ledger: &Ledger, inputs: &[PathBuf]) -> io::Result<Self> {
        let is_input = |input: &PathBuf| {
            // Opening a pipe could wait for ever.
            input.is_file() && ledger.file.is_file() && same_file::is_same_file(input, &ledger.file).unwrap_or(false)
        };
        if inputs.iter().any(is_input) {
            return Ok(Self::Protected(Obstacle::Input));
        }

        loop {
            match ledger.file.symlink_metadata() {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::Absent),
                Err(error) => return Err(error),
                Ok(entry) if entry.is_symlink() && is_file_or_nothing(&ledger.file) => {
                    return Ok(Self::Protected(Obstacle::Link));
                }
                Ok(entry) if !entry.is_file() => return Ok(Self::Protected(Obstacle::NotAFile)),
                Ok(_) => {}
            }
            let Some(version) = open(&ledger.file)? else {
                return Ok(Self::Absent);
            };

            // If another process has replaced this version meanwhile, it may have dropped its receipt too.
            let standing = Self::of_version(&version, ledger);
            if matches!(standing, Ok(Self::Recorded { .. })) || open(&ledger.file)?.as_ref() == Some(&version) {
                return standing;
            }
        }
    }

    fn of_version(version: &Handle, ledger: &Ledger) -> io::Result<Self> {
        let (file, receipts) = (version.as_file(), ledger.receipts()?);
        let was_recorded = receipts.iter().any(|receipt| receipt.has_landed);

        if !receipts.is_empty() {
            let fingerprint = fingerprint(file)?;
            if let Some(receipt) = receipts.into_iter().find(|receipt| receipt.fingerprint == fingerprint) {
                let command = receipt.command;
                return Ok(Self::Recorded { command });
            }
        }
        if was_recorded {
            return Ok(Self::Protected(Obstacle::Changed));
        }
        Ok(match Seal::of(file)? {
            Seal::Intact => Self::Sealed,
            Seal::Broken => Self::Protected(Obstacle::Changed),
            Seal::Missing => Self::Protected(Obstacle::Foreign),
        })
    }
}

/// A link such as `/dev/stdout` leads to a device, and must stay whatever is asked.
fn is_file_or_nothing(link: &Path) -> bool {
    link.is_file() || !link.exists()
}

fn open(path: &Path) -> io::Result<Option<Handle>> {
    match Handle::from_path(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        handle => handle.map(Some),
    }
}
