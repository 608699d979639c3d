//! The files that a command keeps in a folder.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::atomic::write_atomically;
use super::ledger::{Ledger, note_on_copies};
use super::look::Look;
use super::standing::Standing;
use crate::error::{Fault, IoError, Obstacle};

/// Every file that a command may write in a folder. It replaces or removes only what that command wrote before.
///
/// [`check`](Self::check) comes before the work. After it, each file is [drafted](Self::draft), and all are
/// [committed](Self::commit) together, so that a failure on the way leaves the earlier results whole.
#[derive(Debug)]
pub struct Outputs {
    folder: PathBuf,
    command: &'static str,
    files: Vec<Output>,
    inputs: Vec<PathBuf>,
}

#[derive(Debug)]
struct Output {
    name: String,
    ledger: Ledger,
    look: Look,
    is_witness: bool,
    is_due: bool,
    draft: Option<TempPath>,
}

impl Outputs {
    /// No files yet of `command`, which is one word.
    pub fn new(folder: &Path, command: &'static str) -> Self {
        Self {
            folder: folder.into(),
            command,
            files: Vec::new(),
            inputs: Vec::new(),
        }
    }

    /// Adds a file. One of this name that has no receipt counts as the command's if it has `look`.
    pub fn with_file(mut self, name: &str, look: Look) -> Self {
        self.files.push(Output {
            name: name.into(),
            ledger: Ledger::new(&self.folder, Path::new(name)),
            look,
            is_witness: false,
            is_due: true,
            draft: None,
        });
        self
    }

    /// Adds the file that shows a folder to be this command's. The looks of the others then count only while it too is
    /// there without a receipt.
    pub fn with_witness(self, name: &str, look: Look) -> Self {
        let mut outputs = self.with_file(name, look);
        if let Some(witness) = outputs.files.last_mut() {
            witness.is_witness = true;
        }
        outputs
    }

    /// Says that this time there will be no such file, so that the user's own of that name is no obstacle.
    pub fn without(mut self, name: &str) -> Self {
        for file in self.files.iter_mut().filter(|file| file.name == name) {
            file.is_due = false;
        }
        self
    }

    /// Adds files that the command reads, which it neither replaces nor removes.
    pub fn with_inputs(mut self, inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.inputs.extend(inputs.into_iter().map(Into::into));
        self
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Refuses if a file that is due would replace anything but the command's own. Nothing is written.
    pub fn check(&self) -> Result<(), IoError> {
        self.standings(|file| file.is_due).map(drop)
    }

    /// Refuses a folder that exists but cannot be written to. Nothing is left in it.
    pub fn check_writable(&self) -> Result<(), IoError> {
        let probe = tempfile::tempfile_in(Path::new(".").join(&self.folder));
        probe.map(drop).map_err(failure(&self.folder))
    }

    /// Has `write` make the next version of a file, at the path that it is given.
    pub fn draft(&mut self, name: &str, write: impl FnOnce(&Path) -> Result<(), IoError>) -> Result<(), IoError> {
        let path = self.folder.join(name);
        let Some(file) = self.files.iter_mut().find(|file| file.name == name) else {
            return Err(failure(&path)(io::Error::other(
                "it is not among the command's outputs",
            )));
        };

        let draft = file.ledger.new_draft().map_err(failure(&path))?;
        write(&draft).map_err(|error| error.fault.in_file(&path))?;
        file.draft = Some(draft);
        Ok(())
    }

    /// [`draft`](Self::draft) with these contents.
    pub fn draft_bytes(&mut self, name: &str, bytes: &[u8]) -> Result<(), IoError> {
        self.draft(name, |path| write_atomically(path, |out| out.write_all(bytes)))
    }

    /// Puts the drafts in place, and removes the command's earlier files that have none. Returns a note on each file
    /// that could pass for one of these results, but may not be removed, and one on any copies that were kept.
    pub fn commit(self) -> Result<Vec<String>, IoError> {
        // The work may have taken long, and the folder may have changed since it was checked.
        let standings = self.standings(|file| file.draft.is_some())?;

        // Stale files go first and the witness last, so that after a kill it still speaks for those that are left.
        let mut files: Vec<(Output, Standing)> = self.files.into_iter().zip(standings).collect();
        files.sort_by_key(|(file, _)| (file.is_witness, file.draft.is_some()));

        let is_copied = |(_, standing): &&(Output, Standing)| matches!(standing, Standing::Unrecorded { .. });
        let copied = files.iter().filter(is_copied).map(|(file, _)| file.name.as_str());
        let mut notes = Vec::from_iter(note_on_copies(&self.folder, &Vec::from_iter(copied)));
        for (Output { ledger, draft, .. }, standing) in files {
            if let Standing::Unrecorded {
                version, fingerprint, ..
            } = &standing
            {
                ledger.keep_copy(version, fingerprint)?;
            }
            match (draft, standing) {
                (Some(draft), _) => ledger.land(draft, self.command).map_err(failure(&ledger.file))?,
                (None, Standing::Absent) => {}
                (None, Standing::Protected(_)) => notes.push(format!(
                    "{} is not from this {}, and was left as it is",
                    ledger.file.display(),
                    self.command
                )),
                (None, _) => ledger.remove_file().map_err(failure(&ledger.file))?,
            }
        }
        Ok(notes)
    }

    /// The standing of each file, unless one that `is_replaced` is protected.
    fn standings(&self, is_replaced: impl Fn(&Output) -> bool) -> Result<Vec<Standing>, IoError> {
        let mut looks_count = true;
        for witness in self.files.iter().filter(|file| file.is_witness) {
            looks_count &= matches!(self.standing(witness, &witness.look)?, Standing::Unrecorded { .. });
        }

        let no_look = Look::NONE;
        let checked = |file: &Output| {
            let look = if looks_count { &file.look } else { &no_look };
            match self.standing(file, look)? {
                Standing::Protected(obstacle) if is_replaced(file) => {
                    Err(Fault::Protected(obstacle).in_file(&file.ledger.file))
                }
                standing => Ok(standing),
            }
        };
        self.files.iter().map(checked).collect()
    }

    fn standing(&self, file: &Output, look: &Look) -> Result<Standing, IoError> {
        let standing = Standing::of(&file.ledger, look, &self.inputs).map_err(failure(&file.ledger.file))?;
        Ok(match standing {
            Standing::Recorded { command } if command != self.command => {
                Standing::Protected(Obstacle::OtherCommand { command })
            }
            standing => standing,
        })
    }
}

pub(super) fn failure(path: &Path) -> impl Fn(io::Error) -> IoError {
    |error| Fault::System(error).in_file(path)
}
