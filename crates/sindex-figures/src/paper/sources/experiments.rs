//! Sweep files by name, and the folders that keep their trials.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use sindex_io::Replace;
use sindex_lab::{Control, LabError, REVISION, Results, Scale, Shard, Sweep};

use crate::error::FigureError;

/// The bytes of a hash in a folder's name: enough to tell apart the edits of one file.
const HASH_BYTES: usize = 3;

/// A sweep that some figure needs, and the folder in which the figure looks for its trials.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct StoredSweep {
    /// The name of the sweep file that it comes from.
    pub experiment: &'static str,
    /// The file's cells.
    pub sweep: Sweep,
    /// Where its trials are kept.
    pub folder: PathBuf,
}

impl StoredSweep {
    /// Runs the trials that the folder lacks, and gives all.
    pub(crate) fn execute(&self, control: &Control) -> Result<Results, LabError> {
        self.sweep.execute(&self.folder, Shard::WHOLE, control)
    }
}

/// The sweep files of a reproduction, at one scale.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Experiments<'a> {
    /// The name and text of each.
    pub(crate) files: &'a [(&'a str, &'a str)],
    /// The reproduction's folder.
    pub(crate) folder: &'a Path,
    pub(crate) scale: Scale,
    pub(crate) replace: Replace,
}

impl Experiments<'_> {
    /// An experiment as one sweep. An edited experiment gets a new folder, and so does one whose engines have changed.
    pub(crate) fn whole(&self, experiment: &'static str) -> Result<StoredSweep, FigureError> {
        let sweep = self.parse(experiment)?;
        let prefix = format!("{experiment}-{}-", self.scale.name());
        let sweeps = self.folder.join("sweeps");

        let siblings = std::fs::read_dir(&sweeps).into_iter().flatten().flatten();
        let siblings = siblings.filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix));
        let today = sweeps.join(format!("{prefix}{}", short_hash(&sweep)));
        Ok(StoredSweep {
            experiment,
            folder: begun_folder(&sweep, today, || siblings.map(|entry| entry.path()).collect()),
            sweep,
        })
    }

    fn parse(&self, experiment: &str) -> Result<Sweep, FigureError> {
        let Some((_, text)) = self.files.iter().find(|(name, _)| *name == experiment) else {
            return Err(FigureError::MissingExperiment(experiment.into()));
        };
        Ok(Sweep::parse(text, self.scale)?.replacing(self.replace))
    }
}

/// A folder's name depends on the engines, so one that began under other choices of `auto` is among the `others`.
fn begun_folder(sweep: &Sweep, today: PathBuf, others: impl FnOnce() -> Vec<PathBuf>) -> PathBuf {
    if today.exists() {
        return today;
    }
    let begun = others().into_iter().filter(|folder| sweep.began(folder));
    begun.min().unwrap_or(today)
}

fn short_hash(sweep: &Sweep) -> String {
    let mut hasher = Sha256::new_with_prefix(REVISION.to_le_bytes());
    for cell in sweep.cells() {
        hasher.update(cell.digest());
    }
    let hash = hasher.finalize();
    hash.iter().take(HASH_BYTES).map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_that_began_on_another_engine_is_found_unless_the_engines_have_changed() {
        let root = tempfile::tempdir().unwrap();
        let stored = |text: &str| {
            let experiments = Experiments {
                files: &[("small", text)],
                folder: root.path(),
                scale: Scale::Standard,
                replace: Replace::Own,
            };
            experiments.whole("small").unwrap()
        };

        let old = stored("d = 4\nsteps = 3\nengine = 'plain'");
        old.execute(&Control::new()).unwrap();
        // The first mention is the request, and the second the choice.
        crate::testing::edit_manifest(&old.folder, |text| text.replacen("plain", "auto", 1));
        assert_eq!(stored("d = 4\nsteps = 3").folder, old.folder);
        assert_ne!(stored("d = 4\nsteps = 4").folder, old.folder);

        crate::testing::edit_manifest(&old.folder, |text| {
            text.replace(&format!("\"revision\":{REVISION},"), "")
        });
        assert_ne!(stored("d = 4\nsteps = 3").folder, old.folder);
    }
}
