//! Output folders, and the files in them.

use std::path::Path;

use sindex_io::{Look, Outputs};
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
    fn are_in(self, folder: &Path) -> bool {
        match self {
            Self::Run => Look::json("settings").is_at(&folder.join("settings.json")),
            Self::Sweep => folder.join("sweep.json").exists(),
            Self::Fit => Look::json("theta").is_at(&folder.join("fit.json")),
            Self::Figures => folder.join("sections").exists() && folder.join("index.html").exists(),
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

/// Makes the folder of `outputs`, unless it holds any of `rivals`, or a file that they may not replace.
pub(crate) fn claim_folder(outputs: Outputs, rivals: &[Contents]) -> Result<Outputs, CommandError> {
    let folder = outputs.folder();
    if let Some(found) = rivals.iter().find(|rival| rival.are_in(folder)) {
        return Err(CommandError::FolderInUse {
            path: folder.into(),
            contents: found.description(),
        });
    }
    make_folder(folder)?;
    outputs.check().map_err(LabError::writing)?;
    outputs.check_writable().map_err(LabError::writing)?;
    Ok(outputs)
}

/// Puts the drafts of `outputs` in place. Returns notes on files beside them that are not theirs.
pub(crate) fn commit(outputs: Outputs) -> Result<Vec<String>, CommandError> {
    Ok(outputs.commit().map_err(LabError::writing)?)
}
