//! `sweep.json`: the list of a folder's cells.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, ErrorKind};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::seal::Seal;
use crate::engines::REVISION;
use crate::error::LabError;
use crate::settings::{DesignKind, Loss, Resolved, is_built_in_rule};
use crate::stats::Within;

pub(super) const MANIFEST: &str = "sweep.json";
/// The format version of a sweep's folder. From 2 on, `sweep.json` and each new record carry a checksum.
const FORMAT: u32 = 4;
/// What a folder is written as if it has nothing newer, so that earlier programs read it: with searches, and without.
const FORMAT_WITH_SEARCHES: u32 = 3;
const FORMAT_WITHOUT_SEARCHES: u32 = 2;
const FORMAT_WITHOUT_CHECKSUMS: u32 = 1;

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

/// A cell's place in a search.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Rung {
    /// The index of its search.
    pub(super) search: usize,
    /// The value of the setting that is searched.
    pub(super) value: f64,
}

/// A search, as `sweep.json` lists it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct SearchEntry {
    pub(super) key: String,
    pub(super) within: Within,
    /// The most that it may spend.
    pub(super) trials: usize,
    /// The other keys as they were given, less the one under `best_of`.
    pub(super) given: Given,
    /// Under `best_of`, its place among the searches, and the key that is tuned with its value here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) role: Option<Role>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) tuned: Option<(String, String)>,
}

impl SearchEntry {
    /// The index of the first search of its tuning, given its own.
    pub(super) fn leader(&self, index: usize) -> usize {
        self.role.map_or(index, |role| role.first_candidate)
    }

    pub(super) fn is_pilot(&self) -> bool {
        self.role.is_some_and(|role| role.is_pilot)
    }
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) rung: Option<Rung>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Manifest {
    format: u32,
    version: String,
    /// The [`REVISION`] of the engines that began the folder.
    #[serde(default)]
    pub(super) revision: u32,
    pub(super) cells: Vec<Entry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) searches: Vec<SearchEntry>,
    #[serde(default, skip_serializing)]
    crc32: Option<String>,
}

impl Manifest {
    pub(super) fn new(cells: Vec<Entry>, searches: Vec<SearchEntry>) -> Self {
        Self {
            format: match searches.is_empty() {
                _ if cells.iter().any(|cell| needs_format_4(&cell.settings)) => FORMAT,
                false => FORMAT_WITH_SEARCHES,
                true => FORMAT_WITHOUT_SEARCHES,
            },
            version: env!("CARGO_PKG_VERSION").into(),
            revision: REVISION,
            cells,
            searches,
            crc32: None,
        }
    }

    pub(super) fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        Seal::Page.write(self, &mut bytes)?;
        Ok(bytes)
    }

    /// `None` if the folder has none.
    pub(super) fn read(folder: &Path) -> Result<Option<Self>, LabError> {
        let bytes = Self::read_bytes(folder)?;
        bytes.map(|bytes| Self::parse(folder, &bytes)).transpose()
    }

    /// The file's bytes, with the line ends that it was written with; `None` if the folder has none.
    pub(super) fn read_bytes(folder: &Path) -> Result<Option<Vec<u8>>, LabError> {
        match std::fs::read(folder.join(MANIFEST)) {
            Ok(mut bytes) => {
                bytes.retain(|&byte| byte != b'\r');
                Ok(Some(bytes))
            }
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(LabError::folder(
                folder,
                format!("cannot be used as a sweep's folder: {error}"),
            )),
        }
    }

    pub(super) fn parse(folder: &Path, bytes: &[u8]) -> Result<Self, LabError> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }

        let path = folder.join(MANIFEST);
        let damaged = |detail: &dyn std::fmt::Display| {
            let remedy = "move it away and run the sweep again, which keeps finished trials";
            LabError::folder(&path, format!("is damaged, or not a sweep's ({detail}); {remedy}"))
        };

        // A later format need not have the keys of this one.
        let parsed: Result<Self, _> = serde_json::from_slice(bytes);
        let format = match &parsed {
            Ok(manifest) => manifest.format,
            Err(_) => serde_json::from_slice(bytes).map_or(FORMAT, |Version { format }| format),
        };
        if format > FORMAT {
            let problem = format!("has format {format}, and this program reads up to {FORMAT}; upgrade sindex");
            return Err(LabError::folder(&path, problem));
        }

        // Either sign calls for the check, so that one changed byte cannot turn it off.
        let manifest = parsed.map_err(|error| damaged(&error))?;
        let has_checksum = format != FORMAT_WITHOUT_CHECKSUMS || manifest.crc32.is_some();
        if has_checksum && !Seal::Page.is_intact(bytes) {
            return Err(damaged(&"its checksum does not match"));
        }
        Ok(manifest)
    }

    /// Whether `stored` need not be replaced by this one.
    pub(super) fn says_the_same_as(&self, stored: &Self) -> bool {
        self.format == stored.format && self.cells == stored.cells && self.searches == stored.searches
    }

    pub(super) fn note_on_revision(&self) -> Option<String> {
        let note = "this folder was begun by a version whose engines have changed since, as the changelog says; its \
                    trials are kept, and a new folder would compute them again";
        (self.revision != REVISION).then(|| note.into())
    }

    /// Refuses a folder that holds anything but cells of this sweep.
    pub(super) fn check(&self, stored: &Self, folder: &Path) -> Result<(), LabError> {
        let wanted: HashSet<&str> = self.cells.iter().map(|cell| cell.digest.as_str()).collect();
        if let Some(stranger) = stored.cells.iter().find(|cell| !wanted.contains(cell.digest.as_str())) {
            let difference = self.difference_from(&stranger.settings);
            let remedy = "keep those in the sweep, or choose another folder";
            return Err(LabError::folder(
                folder,
                format!("holds results of other settings ({difference}); {remedy}"),
            ));
        }
        Ok(())
    }

    /// What sets `stranger` apart from the nearest of these cells.
    fn difference_from(&self, stranger: &Resolved) -> String {
        let mut old = stranger.to_map();
        old.retain(|key, _| match key.as_str() {
            "trials" | "success" => false,
            "goal" => stranger.stop_overlap.is_some(),
            _ => true,
        });
        let differences = |cell: &Entry| -> Vec<String> {
            let new = cell.settings.to_map();
            let changed = old.iter().filter(|&(key, value)| new.get(key) != Some(value));
            let describe = |(key, value): (&String, &Value)| match value {
                Value::Null => format!("no {key}"),
                value => format!("{key} = {value}"),
            };
            changed.map(describe).collect()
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
}

fn needs_format_4(settings: &Resolved) -> bool {
    let has_new_records = settings.is_limit() || settings.observe.is_some() || settings.record_per_doubling.is_some();
    let has_new_data = settings.inputs != "gaussian" || settings.teacher_prior != "unit" || settings.has_wide_teacher();
    let has_new_training = settings.persistence.is_some() || settings.own_init.is_some();
    has_new_records || has_new_data || has_new_training || settings.design == DesignKind::Streamed
}

/// What these settings name that may not be built in.
fn own_names(settings: &Resolved) -> Vec<String> {
    let mut names = vec![settings.link.clone(), settings.student.clone()];
    names.retain(|name| sindex_network::Teacher::parse(name).is_err());
    names.extend((settings.loss == Loss::Own).then(|| settings.loss_name()));
    names.extend((!is_built_in_rule(&settings.rule)).then(|| settings.rule.clone()));
    names.extend(settings.own_init.iter().chain(&settings.observe).cloned());
    names
}
