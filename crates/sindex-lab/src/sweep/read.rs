//! Making a sweep from a file, from its text, or from a table in memory.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Map, Value};

use super::cells::{Cell, Request, Sweep};
use super::grid::{Grid, GridPoint, Series, check_rungs};
use super::nesting;
use super::scale::Scale;
use super::search::{MakeCell, SearchPoint, Searches};
use super::tree::{self, Table};
use crate::engines;
use crate::error::LabError;
use crate::run::Run;
use crate::settings::{KeyUse, MAX_TRIALS, Registry, Settings};
use sindex_data::{DataError, Dataset, ReadOptions};

const MAX_FILE_BYTES: u64 = 4 << 20;

impl Sweep {
    /// Reads a sweep file. A relative `data` or `labels` path is taken from the file's folder.
    pub fn read(path: &Path, scale: Scale) -> Result<Self, LabError> {
        Self::read_with(path, scale, &Registry::builtin())
    }

    /// [`Sweep::read`] with a program's own names.
    pub fn read_with(path: &Path, scale: Scale, registry: &Registry) -> Result<Self, LabError> {
        Self::read_copy(path, scale, path.parent().unwrap_or(Path::new("")), registry)
    }

    /// Reads a copy of a sweep file whose original lies in `home`.
    pub fn read_copy(path: &Path, scale: Scale, home: &Path, registry: &Registry) -> Result<Self, LabError> {
        let fault = |problem: String| {
            LabError::Data(DataError::File {
                path: path.into(),
                problem,
            })
        };
        if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES) {
            return Err(fault("a sweep file is at most 4 MB".into()));
        }
        let text = std::fs::read_to_string(path)
            .map_err(|error| fault(format!("{error}; a sweep file is TOML, saved as UTF-8")))?;

        let sweep = tree::from_toml(&text).and_then(|table| Self::from_tree(&table, scale, home, registry));
        sweep.map_err(|error| fault(error.to_string()))
    }

    /// Parses the text of a sweep file.
    pub fn parse(text: &str, scale: Scale) -> Result<Self, LabError> {
        Self::parse_with(text, scale, &Registry::builtin())
    }

    /// [`Sweep::parse`] with a program's own names.
    pub fn parse_with(text: &str, scale: Scale, registry: &Registry) -> Result<Self, LabError> {
        Self::from_tree(&tree::from_toml(text)?, scale, Path::new(""), registry)
    }

    /// The sweep that a file with these keys and values describes.
    pub fn from_table(table: &Map<String, Value>, scale: Scale, registry: &Registry) -> Result<Self, LabError> {
        Self::from_tree(&tree::from_map(table), scale, Path::new(""), registry)
    }

    /// The keys that have no effect, and the choices made about each data file, each once.
    pub fn notes(&self) -> Vec<String> {
        let mut seen = HashSet::new();
        let mut notes = self.key_notes.clone();

        for run in self.cells.iter().map(|cell| &cell.run) {
            let file = run.settings().data.as_deref().unwrap_or_default();
            let unseen = run.notes().iter().filter(|&note| seen.insert((file, note)));
            notes.extend(unseen.map(|note| format!("{file}: {note}")));
        }
        notes
    }

    fn from_tree(table: &Table, scale: Scale, home: &Path, registry: &Registry) -> Result<Self, LabError> {
        registry.check()?;
        nesting::check(table, scale)?;
        let grid = Grid::new(table, scale, &Settings::new().with_registry(registry))?;

        let mut files = DataFiles {
            home,
            loaded: HashMap::new(),
            paths: Vec::new(),
        };
        let mut requests = Vec::new();
        let mut key_use = KeyUse::default();
        let mut searches = Searches::default();
        for point in grid.points {
            let series = &grid.series[point.series];
            let mut make = |settings: &Settings| cell(settings, series, &mut files);
            let made = requests_at(&point, series, &mut searches, &mut make).map_err(|error| series.locate(error))?;
            if let Some(request) = made.first() {
                key_use.add(&point.settings, &request.cell.run.plan);
            }
            if series.find.is_some() {
                // One point shows what its series will come to, long before all its cells are made.
                check_rungs((made.len() * series.size()).max(requests.len() + made.len()))?;
            }
            requests.extend(made);
        }

        let mut sweep = Self::new(requests, searches.entries);
        sweep.inputs = files.paths;
        let goal_note = sweep.cells.iter().find_map(|cell| cell.run.plan.goal_note.clone());
        sweep.key_notes = key_use.notes().chain(goal_note).collect();
        let of_cells = sweep.cells.iter().map(|cell| cell.run.settings().trials);
        let of_searches = sweep.searches.iter().map(|search| search.trials);
        if of_cells.chain(of_searches).map(|trials| trials as u64).sum::<u64>() > MAX_TRIALS {
            let problem = format!("the sweep has more than {MAX_TRIALS} trials; split it into several");
            return Err(LabError::SweepFile(problem));
        }
        Ok(sweep)
    }
}

/// The one cell at a point of the grid, or the rungs of its search.
fn requests_at(
    point: &GridPoint,
    series: &Series,
    searches: &mut Searches,
    make: MakeCell,
) -> Result<Vec<Request>, LabError> {
    let Some(find) = &series.find else {
        return Ok(vec![Request {
            cell: make(&point.settings)?,
            tuned_series: series.best_of.map(|_| point.series),
        }]);
    };
    let point = SearchPoint {
        find,
        settings: &point.settings,
        series: point.series,
        best_of: series.best_of,
    };
    searches.add(&point, make)
}

fn cell(settings: &Settings, series: &Series, files: &mut DataFiles) -> Result<Cell, LabError> {
    let Loaded { data, fingerprint } = files.load(settings)?;
    let plan = engines::choose(settings.plan(data)?)?;

    let untuned = settings.values.iter().filter(|&(&key, _)| Some(key) != series.best_of);
    let given = untuned.map(|(key, value)| (key.to_string(), value.clone())).collect();
    Ok(Cell::new(
        series.label.clone(),
        Run { plan },
        given,
        Arc::new(settings.clone()),
        fingerprint,
    ))
}

/// The settings that say which data set a cell has, with those of [`ReadOptions`].
const DATA_KEYS: [&str; 5] = ["data", "inputs", "labels", "target", "precision"];

/// Reads each data set once, however many cells use it.
struct DataFiles<'a> {
    home: &'a Path,
    loaded: HashMap<Vec<Option<String>>, Loaded>,
    paths: Vec<PathBuf>,
}

#[derive(Clone)]
struct Loaded {
    data: Option<Arc<Dataset>>,
    fingerprint: Arc<[u8]>,
}

impl DataFiles<'_> {
    fn load(&mut self, settings: &Settings) -> Result<Loaded, LabError> {
        let keys = DATA_KEYS.iter().chain(ReadOptions::KEYS);
        let values = keys.map(|key| settings.get(key).map(String::from));
        let place = match self.loaded.entry(values.collect()) {
            Entry::Occupied(known) => return Ok(known.get().clone()),
            Entry::Vacant(place) => place,
        };

        let mut located = settings.clone();
        let files = [
            ("data", settings.get("data")),
            ("labels", settings.get("labels")),
            ("inputs", settings.inputs_file()),
        ];
        for (key, path) in files {
            if let Some(path) = path {
                located = located.with(key, self.home.join(path).display())?;
                self.paths.push(self.home.join(path));
            }
        }
        let data = located.load_data()?;
        let fingerprint = data.as_ref().map(|data| data.fingerprint()).unwrap_or_default().into();
        Ok(place.insert(Loaded { data, fingerprint }).clone())
    }
}
