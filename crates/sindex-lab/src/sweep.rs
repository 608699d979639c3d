//! The checked cells of a sweep file.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::contest::{PILOT_SEED_BIT, Role};
use crate::grid::Grid;
use crate::resolve::MAX_TRIALS;
use crate::{LabError, Run, Scale};

const MAX_FILE_BYTES: u64 = 4 << 20;

/// One point of a grid.
#[derive(Clone)]
#[non_exhaustive]
pub struct Cell {
    /// The label of its series.
    pub label: Option<String>,
    /// Its settings.
    pub run: Run,
    /// Names everything that its trials depend on.
    pub(crate) digest: String,
    pub(crate) role: Option<Role>,
    pub(crate) given: std::collections::BTreeMap<String, String>,
}

impl Cell {
    /// A name for everything that the cell's trials depend on.
    #[doc(hidden)]
    pub fn digest(&self) -> &str {
        &self.digest
    }

    /// The sweep of this cell alone.
    #[doc(hidden)]
    pub fn alone(&self) -> Sweep {
        Sweep {
            cells: vec![Self {
                label: None,
                role: None,
                ..self.clone()
            }],
        }
    }
}

/// The cells of a sweep file, each checked.
#[derive(Clone)]
pub struct Sweep {
    pub(crate) cells: Vec<Cell>,
}

fn digest(run: &Run, data: &[u8]) -> String {
    let mut settings = run.settings.to_map();
    // Keys that are unset or neutral are left out, so that a key added later does not orphan stored results.
    settings.retain(|key, value| match key.as_str() {
        "trials" | "data" | "labels" | "target" | "success" => false,
        "student" => *value != run.settings.link,
        "noise" => *value != 0.0,
        "init" => *value != "random",
        _ => !value.is_null(),
    });
    settings.sort_keys();
    let hash = Sha256::new()
        .chain_update(serde_json::Value::Object(settings).to_string())
        .chain_update(data)
        .finalize();
    hash[..10].iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Sweep {
    /// Reads a sweep file. A relative `data` or `labels` path is taken from the file's folder.
    pub fn read(path: &Path, scale: Scale) -> Result<Self, LabError> {
        Self::read_copy(path, scale, path.parent().unwrap_or(Path::new("")))
    }

    /// Reads a copy of a sweep file whose original lies in `home`.
    #[doc(hidden)]
    pub fn read_copy(path: &Path, scale: Scale, home: &Path) -> Result<Self, LabError> {
        let fail = |problem: String| LabError::Data {
            path: path.into(),
            problem,
        };
        if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES) {
            return Err(fail("a sweep file is at most 4 MB".into()));
        }
        let text = std::fs::read_to_string(path)
            .map_err(|error| fail(format!("{error}; a sweep file is TOML, saved as UTF-8")))?;
        Self::parse_in(&text, scale, home).map_err(|error| fail(error.to_string()))
    }

    /// Parses the text of a sweep file.
    pub fn parse(text: &str, scale: Scale) -> Result<Self, LabError> {
        Self::parse_in(text, scale, Path::new(""))
    }

    fn parse_in(text: &str, scale: Scale, folder: &Path) -> Result<Self, LabError> {
        let Grid { series, cells: grid } = Grid::parse(text, scale)?;
        let (mut cells, mut seen, mut files) = (Vec::new(), HashSet::new(), HashMap::new());
        let mut contests = HashMap::new();
        for (index, settings) in grid {
            let mut resolve = || -> Result<(Run, Vec<u8>), LabError> {
                let file = ["data", "labels", "target", "precision"].map(|key| settings.get(key).map(String::from));
                if !files.contains_key(&file) {
                    let located = ["data", "labels"]
                        .into_iter()
                        .filter_map(|key| Some((key, folder.join(settings.get(key)?))))
                        .try_fold(settings.clone(), |all, (key, path)| all.with(key, path.display()))?;
                    let data = located.load_data()?;
                    files.insert(
                        file.clone(),
                        (data.as_ref().map(|data| data.fingerprint()).unwrap_or_default(), data),
                    );
                }
                let (fingerprint, data) = &files[&file];
                Ok((settings.resolve_with(data.clone())?, fingerprint.clone()))
            };
            let (mut run, fingerprint) = resolve().map_err(|error| series[index].locate(error))?;
            let given = settings
                .0
                .iter()
                .filter(|&(&key, _)| Some(key) != series[index].best_of)
                .map(|(key, value)| (key.to_string(), value.clone()));
            let given: std::collections::BTreeMap<String, String> = given.collect();
            let cell = |run: &Run, role: Option<Role>| Cell {
                given: given.clone(),
                label: series[index].label.clone(),
                digest: digest(run, &fingerprint),
                run: run.clone(),
                role,
            };
            if !seen.insert((
                series[index].label.clone(),
                digest(&run, &fingerprint),
                run.settings.trials,
            )) {
                continue;
            }
            if series[index].best_of.is_none() {
                cells.push(cell(&run, None));
                continue;
            }
            let contest = *contests.entry((index, given.clone())).or_insert(cells.len());
            cells.push(cell(
                &run,
                Some(Role {
                    contest,
                    is_pilot: false,
                }),
            ));
            run.settings.seed ^= PILOT_SEED_BIT;
            run.settings.record_every = 0;
            cells.push(cell(
                &run,
                Some(Role {
                    contest,
                    is_pilot: true,
                }),
            ));
        }
        if cells.iter().map(|cell| cell.run.settings.trials as u64).sum::<u64>() > MAX_TRIALS {
            return Err(LabError::SweepFile(format!(
                "the sweep has more than {MAX_TRIALS} trials; split it into several"
            )));
        }
        Ok(Self { cells })
    }

    /// The cells, in the order of the file. Under `best_of`, each candidate is followed by its pilot.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }
}
