//! Drawing a problem.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};
use sindex_io::{Array, NamedFile, Replace};
use sindex_lab::{FORMAT, KEYS, LabError, Resolved, Settings};

use crate::commands::common::context::Context;
use crate::commands::common::fields::path;
use crate::commands::common::files::make_folder;
use crate::commands::common::keywords::Keywords;
use crate::commands::common::keywords::group::OfProblem;
use crate::commands::common::text::describe_problem;
use crate::commands::error::CommandError;
use crate::commands::outcome::Outcome;

/// Draws the X, y and θ* of a run's first trial: `sindex sample`.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[allow(
    rustdoc::broken_intra_doc_links,
    reason = "the fields' comments are the program's help"
)]
pub struct SampleRequest {
    /// The file to write, with X, y, theta_star, link and noise
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE.npz", required = true))]
    #[serde(deserialize_with = "path")]
    pub out: Option<PathBuf>,

    /// Replace any file in the way but an input
    #[cfg_attr(feature = "cli", arg(long))]
    pub force: bool,

    /// The settings, by name
    #[cfg_attr(feature = "cli", command(flatten))]
    pub settings: Keywords<OfProblem>,
}

impl SampleRequest {
    /// Draws the arrays.
    pub fn execute(self, context: &Context) -> Result<SampleOutcome, CommandError> {
        let settings = context.settings(&self.settings)?;
        refuse_training_keys(&settings)?;
        let run = settings.untrained().with("design", "stored")?.resolve()?;
        if let Some(folder) = self.out.as_deref().and_then(Path::parent) {
            make_folder(folder)?;
        }
        let claim = |path| NamedFile::claim(path, run.input_files(), Replace::forced_if(self.force));
        let file = self.out.as_deref().map(claim).transpose()?;

        let arrays = run.sample()?;
        if let Some(file) = file {
            file.write(|path| run.write_sample(path, &arrays))?;
        }
        Ok(SampleOutcome {
            settings: run.settings().clone(),
            arrays,
            file: self.out,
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
}
