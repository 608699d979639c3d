//! A folder's record of the files that sindex wrote in it.
//!
//! Each version of a file gets a receipt: an empty file whose name holds the command, the length and the checksum. The
//! version is first a draft beside its receipt, and is then renamed into place. So wherever a process is killed, the
//! file in place has a receipt; and no two processes write to one file, so none needs a lock.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::atomic::write_atomically;
use crate::error::{Fault, IoError};

/// The hidden folder in which sindex keeps its records.
pub const RECORDS: &str = ".sindex";
/// The folder of the receipts. Its number is their format version.
const RECEIPTS: &str = "written-1";
/// The folder of copies of files that were replaced though they had no receipt.
const REPLACED: &str = "replaced";
const DRAFT_PREFIX: &str = "draft.";
/// Random letters in a draft's name: enough that no two processes pick the same.
const TOKEN_LENGTH: usize = 12;
const READ_BUFFER_BYTES: usize = 1 << 16;

/// The length and the CRC-32 of all that `reader` gives.
pub fn checksum(reader: impl Read) -> io::Result<(u64, u32)> {
    let mut reader = BufReader::with_capacity(READ_BUFFER_BYTES, reader);
    let mut hasher = crc32fast::Hasher::new();
    let mut length = 0;
    loop {
        let bytes = reader.fill_buf()?;
        let count = bytes.len();
        if count == 0 {
            return Ok((length, hasher.finalize()));
        }
        hasher.update(bytes);
        length += count as u64;
        reader.consume(count);
    }
}

/// Whether `folder` has a file of this `name`, and a record that sindex wrote one.
pub fn is_recorded(folder: &Path, name: &str) -> bool {
    let ledger = Ledger::new(folder, Path::new(name));
    ledger.file.exists() && ledger.receipts().is_ok_and(|receipts| !receipts.is_empty())
}

/// What a receipt says of a file's contents.
pub(super) fn fingerprint(mut file: &File) -> io::Result<String> {
    file.rewind()?;
    let (length, crc) = checksum(file)?;
    Ok(format!("{length}-{crc:08x}"))
}

/// What to tell a user if [copies were kept](Ledger::keep_copy) of these files of `folder`.
pub(super) fn note_on_copies(folder: &Path, names: &[String]) -> Option<String> {
    let files = match names {
        [] => return None,
        [name] => name.clone(),
        [name, others @ ..] => format!("{name} and {} more", others.len()),
    };
    let copies = folder.join(RECORDS).join(REPLACED);
    Some(format!(
        "nothing showed whether the earlier {files} had been edited, so {} keeps what was replaced",
        copies.display()
    ))
}

/// One version of a file that sindex wrote, or is about to put in place.
#[derive(Debug)]
pub(super) struct Receipt {
    path: PathBuf,
    pub(super) command: String,
    pub(super) fingerprint: String,
    /// Whether its draft has been put in place.
    pub(super) has_landed: bool,
}

impl Receipt {
    fn parse(path: PathBuf) -> Option<Self> {
        let words: Vec<&str> = path.file_name()?.to_str()?.split('.').collect();
        let [command, fingerprint, token] = words[..] else {
            return None;
        };
        Some(Self {
            command: command.into(),
            fingerprint: fingerprint.into(),
            has_landed: !path.with_file_name(format!("{DRAFT_PREFIX}{token}")).exists(),
            path,
        })
    }
}

/// The record of one file.
#[derive(Debug)]
pub(super) struct Ledger {
    /// The file itself.
    pub(super) file: PathBuf,
    receipts: PathBuf,
    /// The path of a kept copy, less its ending.
    copy_stem: PathBuf,
}

impl Ledger {
    pub(super) fn new(folder: &Path, name: &Path) -> Self {
        let records = folder.join(RECORDS);
        Self {
            file: folder.join(name),
            // With another ending, a search for `*.csv` does not find it.
            receipts: records.join(RECEIPTS).join(name).with_added_extension("receipts"),
            copy_stem: records.join(REPLACED).join(name),
        }
    }

    pub(super) fn receipts(&self) -> io::Result<Vec<Receipt>> {
        let listing = match fs::read_dir(&self.receipts) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            listing => listing?,
        };
        let paths: Vec<PathBuf> = listing.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
        Ok(paths.into_iter().filter_map(Receipt::parse).collect())
    }

    /// An empty file for the next version, which is removed unless it is [landed](Self::land).
    pub(super) fn new_draft(&self) -> io::Result<TempPath> {
        fs::create_dir_all(&self.receipts)?;
        let draft = tempfile::Builder::new()
            .prefix(DRAFT_PREFIX)
            .rand_bytes(TOKEN_LENGTH)
            .make_in(&self.receipts, |path| File::create_new(path))?;
        Ok(draft.into_temp_path())
    }

    /// Puts a draft in place, as the work of `command`.
    pub(super) fn land(&self, draft: TempPath, command: &str) -> io::Result<()> {
        let fingerprint = fingerprint(&File::open(&draft)?)?;
        let token = draft.extension().unwrap_or_default().to_string_lossy();
        let receipt = self.receipts.join(format!("{command}.{fingerprint}.{token}"));
        File::create_new(&receipt)?;

        self.supersede(|| {
            if let Some(folder) = self.file.parent() {
                fs::create_dir_all(folder)?;
            }
            draft.persist(&self.file).map_err(|failure| {
                // Once the draft is gone, its receipt would pass for that of a version that has landed.
                let _ = fs::remove_file(&receipt);
                failure.error
            })
        })
    }

    pub(super) fn remove_file(&self) -> io::Result<()> {
        self.supersede(|| remove_if_there(&self.file))
    }

    /// Changes the file, and drops the receipts of the versions that had landed before. A version that another process
    /// is still drafting may land later, and keeps its receipt.
    fn supersede(&self, change: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        let earlier = self.receipts()?;
        change()?;
        earlier
            .iter()
            .filter(|receipt| receipt.has_landed)
            .try_for_each(|receipt| remove_if_there(&receipt.path))
    }

    /// Keeps a copy of the file, under a name that no other version has.
    pub(super) fn keep_copy(&self) -> Result<(), IoError> {
        let failure = |error| Fault::System(error).in_file(&self.file);
        let mut version = File::open(&self.file).map_err(failure)?;
        let fingerprint = fingerprint(&version).map_err(failure)?;
        write_atomically(&self.copy_stem.with_added_extension(fingerprint), |out| {
            version.rewind()?;
            io::copy(&mut version, out).map(drop)
        })
    }
}

/// Another process may have been quicker.
fn remove_if_there(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}
