//! Drawing a problem.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sindex_io::{Array, Look, NamedFile};
use sindex_lab::{FORMAT, KEYS, LabError, Resolved, Settings};

use crate::commands::common::files::make_folder;
use crate::commands::common::text::describe_problem;
use crate::commands::error::CommandError;
use crate::commands::outcome::Outcome;

/// Draws the X, y and θ* of a run's first trial: `sindex sample`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SampleCommand {
    settings: Settings,
    file: Option<PathBuf>,
}

impl SampleCommand {
    /// The problem of these settings, none of which may be about training.
    pub fn new(settings: Settings) -> Self {
        Self { settings, file: None }
    }

    /// Also writes the arrays as an `.npz` file, with the link and the noise.
    pub fn with_file(mut self, file: impl Into<PathBuf>) -> Self {
        self.file = Some(file.into());
        self
    }

    /// Draws the arrays.
    pub fn execute(self) -> Result<SampleOutcome, CommandError> {
        refuse_training_keys(&self.settings)?;
        let run = self.settings.untrained().with("design", "stored")?.resolve()?;
        if let Some(folder) = self.file.as_deref().and_then(Path::parent) {
            make_folder(folder)?;
        }
        let claim = |path| NamedFile::claim(path, Look::Npz, run.input_files()).map_err(LabError::writing);
        let file = self.file.as_deref().map(claim).transpose()?;

        let arrays = run.sample()?;

        let note = file.as_ref().and_then(NamedFile::note);
        if let Some(file) = file {
            file.write(|path| run.write_sample(path, &arrays))
                .map_err(LabError::writing)?;
        }
        Ok(SampleOutcome {
            settings: run.settings().clone(),
            arrays,
            file: self.file,
            note,
        })
    }
}

fn refuse_training_keys(settings: &Settings) -> Result<(), LabError> {
    let mut training_keys = KEYS.iter().filter(|key| !key.describes_problem);
    match training_keys.find(|key| settings.get(key.name).is_some()) {
        Some(key) => Err(LabError::setting(
            key.name,
            "a sample is not trained on; leave this out",
        )),
        None => Ok(()),
    }
}

/// A drawn problem.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SampleOutcome {
    /// Every setting's final value.
    pub settings: Resolved,
    /// `X`, `y` and `theta_star`, by name.
    pub arrays: Vec<(&'static str, Array)>,
    /// The file that they were written to.
    pub file: Option<PathBuf>,
    note: Option<String>,
}

impl Outcome for SampleOutcome {
    fn summary(&self) -> String {
        let problem = describe_problem(&self.settings);
        match &self.file {
            Some(file) => format!("Wrote {}: {problem}", file.display()),
            None => problem,
        }
    }

    fn to_json(&self) -> Value {
        let file = self.file.as_ref().map(|file| file.display().to_string());
        json!({ "format": FORMAT, "settings": self.settings, "file": file })
    }

    fn notes(&self) -> Vec<String> {
        Vec::from_iter(self.note.clone())
    }
}
