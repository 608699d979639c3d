//! Output folders, and the files in them.

use std::path::Path;

use sindex_io::{Outputs, Replace, is_recorded};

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
            Self::Run => is_recorded(folder, "settings.json"),
            Self::Sweep => folder.join("sweep.json").exists(),
            Self::Fit => is_recorded(folder, "fit.json"),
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
pub(crate) fn claim_folder(outputs: Outputs, rivals: &[Contents], force: bool) -> Result<Outputs, CommandError> {
    let outputs = outputs.replacing(Replace::forced_if(force));
    let folder = outputs.folder();
    if let Some(found) = rivals.iter().find(|rival| !force && rival.are_in(folder)) {
        return Err(CommandError::FolderInUse {
            path: folder.into(),
            contents: found.description(),
        });
    }
    make_folder(folder)?;
    outputs.check()?;
    outputs.check_writable()?;
    Ok(outputs)
}
