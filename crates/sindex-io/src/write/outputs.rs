//! The files that a command keeps in a folder.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::atomic::write_atomically;
use super::ledger::{Ledger, note_on_copies};
use super::standing::{Replace, Standing};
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
    replace: Replace,
    /// Whether a file with no receipt counts as the command's.
    is_vouched_for: bool,
}

#[derive(Debug)]
struct Output {
    name: String,
    ledger: Ledger,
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
            replace: Replace::Own,
            is_vouched_for: false,
        }
    }

    /// Adds files of these names.
    pub fn with_files(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.files.extend(names.into_iter().map(|name| Output {
            name: name.as_ref().into(),
            ledger: Ledger::new(&self.folder, Path::new(name.as_ref())),
            is_due: true,
            draft: None,
        }));
        self
    }

    /// Sets what the files that are due may take the place of.
    pub fn replacing(self, replace: Replace) -> Self {
        Self { replace, ..self }
    }

    /// Says that something else shows the folder to be this command's. A file that is due then also replaces one that has
    /// no receipt. That may have been edited, so a copy of it is kept.
    pub fn vouched_for(mut self) -> Self {
        self.is_vouched_for = true;
        self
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

        let (mut notes, mut copied) = (Vec::new(), Vec::new());
        for (
            Output {
                name, ledger, draft, ..
            },
            standing,
        ) in self.files.into_iter().zip(standings)
        {
            match (draft, standing) {
                (Some(draft), standing) => {
                    if self.is_vouched_for && matches!(standing, Standing::Protected(Obstacle::Foreign)) {
                        ledger.keep_copy()?;
                        copied.push(name);
                    }
                    ledger.land(draft, self.command).map_err(failure(&ledger.file))?;
                }
                (None, Standing::Absent) => {}
                (None, Standing::Recorded { .. }) => ledger.remove_file().map_err(failure(&ledger.file))?,
                (None, Standing::Sealed | Standing::Protected(_)) => notes.push(format!(
                    "{} is not from this {}, and was left as it is",
                    ledger.file.display(),
                    self.command
                )),
            }
        }
        notes.extend(note_on_copies(&self.folder, &copied));
        Ok(notes)
    }

    /// The standing of each file, unless one that `is_replaced` is protected.
    fn standings(&self, is_replaced: impl Fn(&Output) -> bool) -> Result<Vec<Standing>, IoError> {
        let checked = |file: &Output| match self.standing(file)? {
            Standing::Protected(obstacle) if is_replaced(file) && !self.overrides(&obstacle) => {
                Err(Fault::Protected(obstacle).in_file(&file.ledger.file))
            }
            standing => Ok(standing),
        };
        self.files.iter().map(checked).collect()
    }

    fn overrides(&self, obstacle: &Obstacle) -> bool {
        self.replace.overrides(obstacle) || (self.is_vouched_for && matches!(obstacle, Obstacle::Foreign))
    }

    fn standing(&self, file: &Output) -> Result<Standing, IoError> {
        let standing = Standing::of(&file.ledger, &self.inputs).map_err(failure(&file.ledger.file))?;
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
