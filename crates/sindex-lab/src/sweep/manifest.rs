//! `sweep.json`: the list of a folder's cells.

use std::collections::{BTreeMap, HashSet};
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::parts::{PARTS, write_failure};
use crate::error::LabError;
use crate::format::{FORMAT, write_json};
use crate::settings::{DESCENT, Loss, Resolved};

const MANIFEST: &str = "sweep.json";

/// The keys of a cell as the sweep file gave them, less the one under `best_of`.
pub(super) type Given = BTreeMap<String, String>;

/// A cell's place under `best_of`. Each pilot directly follows its candidate in the list of cells.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Role {
    /// The index of the first of its rivals, which names their tuning.
    #[serde(rename = "contest")]
    pub(super) first_candidate: usize,
    pub(super) is_pilot: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) digest: String,
    pub(super) label: Option<String>,
    /// What was asked for.
    pub(super) given: Given,
    /// What it came to, with the choices of `auto`.
    pub(super) settings: Resolved,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) role: Option<Role>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Manifest {
    format: u32,
    version: String,
    pub(super) cells: Vec<Entry>,
}

impl Manifest {
    pub(super) fn new(cells: Vec<Entry>) -> Self {
        Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            cells,
        }
    }

    /// `None` if the folder has none.
    pub(super) fn read(folder: &Path) -> Result<Option<Self>, LabError> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }

        let path = folder.join(MANIFEST);
        let bytes = match std::fs::read(&path) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => {
                return Err(LabError::folder(
                    folder,
                    format!("cannot be used as a sweep's folder: {error}"),
                ));
            }
        };

        let damaged = |error: serde_json::Error| {
            let remedy = "delete it and run the sweep again, which keeps finished trials";
            LabError::folder(&path, format!("is damaged ({error}); {remedy}"))
        };
        let Version { format } = serde_json::from_slice(&bytes).map_err(damaged)?;
        if format != FORMAT {
            let problem = format!("has format {format}, and this program reads {FORMAT}; upgrade sindex");
            return Err(LabError::folder(&path, problem));
        }
        serde_json::from_slice(&bytes).map(Some).map_err(damaged)
    }

    /// Refuses a folder that holds anything but cells of this sweep. Returns what it holds.
    pub(super) fn check(&self, folder: &Path) -> Result<Option<Self>, LabError> {
        let Some(stored) = Self::read(folder)? else {
            if folder.join("results.csv").exists() && !folder.join(PARTS).exists() {
                let problem = "holds a results.csv that no sweep made; choose another folder";
                return Err(LabError::folder(folder, problem));
            }
            return Ok(None);
        };

        let wanted: HashSet<&str> = self.cells.iter().map(|cell| cell.digest.as_str()).collect();
        if let Some(stranger) = stored.cells.iter().find(|cell| !wanted.contains(cell.digest.as_str())) {
            let difference = self.difference_from(&stranger.settings);
            let remedy = "keep those in the sweep, or choose another folder";
            return Err(LabError::folder(
                folder,
                format!("holds results of other settings ({difference}); {remedy}"),
            ));
        }
        Ok(Some(stored))
    }

    /// What sets `stranger` apart from the nearest of these cells.
    fn difference_from(&self, stranger: &Resolved) -> String {
        let mut old = stranger.to_map();
        old.retain(|key, _| !matches!(key.as_str(), "trials" | "success"));
        let differences = |cell: &Entry| -> Vec<String> {
            let new = cell.settings.to_map();
            let changed = old.iter().filter(|&(key, value)| new.get(key) != Some(value));
            let mut differences: Vec<String> = changed.map(|(key, value)| format!("{key} = {value}")).collect();
            if stranger.rule == DESCENT && cell.settings.rule != DESCENT {
                differences.push(format!("rule = {DESCENT:?}"));
            }
            differences
        };
        let fewest = self
            .cells
            .iter()
            .map(differences)
            .min_by_key(Vec::len)
            .unwrap_or_default();
        if !fewest.is_empty() {
            return fewest.join(", ");
        }

        // The settings agree, so the difference lies in something that they only name.
        let mut causes = Vec::new();
        if stranger.data.is_some() {
            causes.push("other contents of the data file".to_string());
        }
        causes.extend(
            own_names(stranger)
                .into_iter()
                .map(|name| format!("another definition of {name}")),
        );
        causes.dedup();
        causes.join(", or ")
    }

    /// Makes the folder this sweep's.
    pub(super) fn claim(&self, folder: &Path) -> Result<(), LabError> {
        match self.check(folder)? {
            Some(stored) if stored.cells == self.cells => Ok(()),
            Some(_) => write_json(&folder.join(MANIFEST), self),
            None => self.claim_empty(folder),
        }
    }

    /// Of two processes that find the folder empty, the second must see the first one's claim.
    fn claim_empty(&self, folder: &Path) -> Result<(), LabError> {
        std::fs::create_dir_all(folder)
            .map_err(|error| LabError::folder(folder, format!("cannot be made: {error}")))?;
        let draft = tempfile::NamedTempFile::new_in(folder).map_err(write_failure(folder))?;
        let draft = draft.into_temp_path();
        write_json(&draft, self)?;

        let path = folder.join(MANIFEST);
        match draft.persist_noclobber(&path) {
            Ok(()) => Ok(()),
            Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => self.claim(folder),
            Err(failure) => Err(write_failure(&path)(failure.error)),
        }
    }
}

/// The links, loss and rule of these settings that are not built in.
fn own_names(settings: &Resolved) -> Vec<String> {
    let mut names = vec![settings.link.clone(), settings.student.clone()];
    names.retain(|name| sindex_links::parse(name).is_err());
    names.extend((settings.loss == Loss::Own).then(|| settings.loss_name()));
    names.extend((settings.rule != DESCENT).then(|| settings.rule.clone()));
    names
}
