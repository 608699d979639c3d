//! Sweep files by name, and the folders that keep their trials.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use sindex_lab::{Cell, Control, LabError, Results, Scale, Shard, Sweep};

use crate::error::FigureError;

/// The bytes of a hash in a folder's name: enough to tell apart the edits of one file.
const HASH_BYTES: usize = 3;

/// A sweep that some figure needs, and the folder in which the figure looks for its trials.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct StoredSweep {
    /// The name of the sweep file that it comes from.
    pub experiment: &'static str,
    /// The file's cells, or one of them.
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
}

impl Experiments<'_> {
    /// An experiment as one sweep. An edited experiment gets a new folder.
    pub(crate) fn whole(&self, experiment: &'static str) -> Result<StoredSweep, FigureError> {
        let sweep = self.parse(experiment)?;
        let folder = format!("sweeps/{experiment}-{}-{}", self.scale.name(), short_hash(&sweep));
        Ok(StoredSweep {
            experiment,
            sweep,
            folder: self.folder.join(folder),
        })
    }

    /// Each cell of an experiment as a sweep of its own. Figures and scales that want the same trials share a folder.
    pub(crate) fn single_cells(&self, experiment: &'static str) -> Result<Vec<StoredSweep>, FigureError> {
        let sweep = self.parse(experiment)?;
        let alone = |cell: &Cell| StoredSweep {
            experiment,
            sweep: cell.alone(),
            folder: self.cell_folder(cell),
        };
        Ok(sweep.cells().iter().map(alone).collect())
    }

    pub(crate) fn cell_folder(&self, cell: &Cell) -> PathBuf {
        self.folder.join("sweeps/cells").join(cell.digest())
    }

    pub(crate) fn parse(&self, experiment: &str) -> Result<Sweep, FigureError> {
        let Some((_, text)) = self.files.iter().find(|(name, _)| *name == experiment) else {
            return Err(FigureError::MissingExperiment(experiment.into()));
        };
        Ok(Sweep::parse(text, self.scale)?)
    }
}

fn short_hash(sweep: &Sweep) -> String {
    let mut hasher = Sha256::new();
    for cell in sweep.cells() {
        hasher.update(cell.digest());
    }
    let hash = hasher.finalize();
    hash.iter().take(HASH_BYTES).map(|byte| format!("{byte:02x}")).collect()
}
