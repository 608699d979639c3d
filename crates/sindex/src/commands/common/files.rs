//! Output folders, and the files in them.

use std::io::Write;
use std::path::Path;

use sindex_lab::LabError;

use crate::commands::error::CommandError;

/// The results of a command, as found in a folder.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Contents {
    Run,
    Sweep,
    Fit,
    Figures,
}

impl Contents {
    /// A name in the folder that only this command writes.
    fn marker(self) -> &'static str {
        match self {
            Self::Run => "settings.json",
            Self::Sweep => "sweep.json",
            Self::Fit => "fit.json",
            Self::Figures => "sections",
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Run => "a run",
            Self::Sweep => "a sweep",
            Self::Fit => "a fit",
            Self::Figures => "the report of some figures",
        }
    }
}

/// Makes an output folder. Commands do so first, so that no work is spent on a result that cannot be saved.
pub(crate) fn make_folder(folder: &Path) -> Result<(), CommandError> {
    std::fs::create_dir_all(folder).map_err(|cause| CommandError::MakeFolder {
        path: folder.into(),
        cause,
    })
}

/// Makes an output folder, unless it holds any of `at_risk`, whose files would be overwritten.
pub(crate) fn claim_folder(folder: &Path, at_risk: &[Contents]) -> Result<(), CommandError> {
    if let Some(found) = at_risk.iter().find(|other| folder.join(other.marker()).exists()) {
        return Err(CommandError::FolderInUse {
            path: folder.into(),
            contents: found.description(),
        });
    }
    make_folder(folder)
}

/// Writes a file whole or not at all.
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<(), CommandError> {
    sindex_io::write_atomically(path, |out| out.write_all(bytes)).map_err(LabError::writing)?;
    Ok(())
}
