//! From a written grid to the settings of each cell.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use super::nesting::STRUCTURE_KEYS;
use super::scale::Scale;
use super::search::Find;
use super::tree::{Item, Table, at_line};
use crate::error::LabError;
use crate::settings::{IdleKey, Settings, canonical};
use sindex_data::{FreeMemory, OutOfMemory};

const MAX_CELLS: usize = 200_000;
/// What a cell takes in all its forms: as settings, in the manifest and as a plan or a row of results.
const CELL_BYTES: f64 = 12e3;

/// The values of one setting.
#[derive(Debug, Clone)]
struct Axis {
    key: &'static str,
    /// Shared, since every series starts from a copy of the common axes.
    values: Rc<[String]>,
    line: Option<usize>,
}

/// The axes of one series, in the order of the file.
#[derive(Debug, Clone, Default)]
pub(super) struct Series {
    pub(super) label: Option<String>,
    /// The key of which only the best value is reported.
    pub(super) best_of: Option<&'static str>,
    /// What is searched. That setting's axis then holds only the first end of its range.
    pub(super) find: Option<Find>,
    /// The keys `find` and `within` as they were written.
    searched_key: Option<&'static str>,
    within: Option<String>,
    axes: Vec<Axis>,
}

pub(super) struct Grid {
    pub(super) series: Vec<Series>,
    pub(super) points: Vec<GridPoint>,
}

/// One combination of values.
pub(super) struct GridPoint {
    /// The index of its series.
    pub(super) series: usize,
    pub(super) settings: Settings,
}

impl Grid {
    /// Each cell's settings are `base` with the cell's values.
    pub(super) fn new(table: &Table, scale: Scale, base: &Settings) -> Result<Self, LabError> {
        if table.is_empty() {
            let problem = "the file sets no key; give at least one, such as d = [64, 128]";
            return Err(LabError::SweepFile(problem.into()));
        }
        let mut series = all_series(table, scale)?;
        series.iter_mut().try_for_each(Series::take_range)?;

        let size = series.iter().map(Series::size).fold(0, usize::saturating_add);
        check_size(size)?;
        series.iter().try_for_each(Series::check_best_of)?;
        check_memory(&series)?;

        let points = points(&series, base)?;
        Ok(Self { series, points })
    }
}

fn check_size(cells: usize) -> Result<(), LabError> {
    if cells > MAX_CELLS {
        let problem = format!("the grid has more than {MAX_CELLS} cells; split it into several sweeps");
        return Err(LabError::SweepFile(problem));
    }
    Ok(())
}

fn check_memory(all: &[Series]) -> Result<(), LabError> {
    // Under `best_of` each cell has a pilot.
    let with_pilots = |series: &Series| series.size() * if series.best_of.is_some() { 2 } else { 1 };
    Ok(check_room_for(all.iter().map(with_pilots).sum())?)
}

/// Refuses a sweep whose searches bring it to too many `cells`.
pub(super) fn check_rungs(cells: usize) -> Result<(), LabError> {
    if cells > MAX_CELLS {
        let problem = format!("the searches have more than {MAX_CELLS} values to try; raise this, or split the sweep");
        return Err(LabError::setting("within", problem));
    }
    Ok(check_room_for(cells)?)
}

fn check_room_for(cells: usize) -> Result<(), OutOfMemory> {
    let free = FreeMemory::now();
    free.check(cells as f64 * CELL_BYTES, || {
        let most = (free.bytes() as f64 / CELL_BYTES).floor();
        format!("the grid has {cells} cells and {most} would fit, so split it into several sweeps")
    })
}

/// Each `[[series]]` laid over the common keys, or those keys alone.
fn all_series(table: &Table, scale: Scale) -> Result<Vec<Series>, LabError> {
    let mut common = Series::default();
    let tables = common.apply(table, scale)?;
    if tables.is_empty() {
        return Ok(vec![common]);
    }

    let mut all = Vec::new();
    for table in tables {
        let mut series = common.clone();
        series.apply(table, scale)?;
        if series.label.is_none() {
            let problem = format!("series {} needs a `label`", all.len() + 1);
            return Err(LabError::SweepFile(problem));
        }
        all.push(series);
    }
    Ok(all)
}

/// Methods with different keys share a file: a key that some cell uses is dropped from those that cannot.
fn points(all: &[Series], base: &Settings) -> Result<Vec<GridPoint>, LabError> {
    let mut points = Vec::new();
    let mut used = HashSet::new();
    let mut dropped: BTreeMap<&str, (&Series, IdleKey)> = BTreeMap::new();
    for (index, series) in all.iter().enumerate() {
        for cell in 0..series.size() {
            let mut settings = series.cell(cell, base);
            for idle in settings.idle_keys().map_err(|error| series.locate(error))? {
                settings.values.remove(idle.key);
                dropped.insert(idle.key, (series, idle));
            }
            used.extend(settings.values.keys().copied());
            points.push(GridPoint {
                series: index,
                settings,
            });
        }
    }

    match dropped.into_values().find(|(_, idle)| !used.contains(idle.key)) {
        Some((series, idle)) => Err(series.locate(idle.into())),
        None => Ok(points),
    }
}

impl Series {
    /// Points an error about a setting at the line that gave it.
    pub(super) fn locate(&self, error: LabError) -> LabError {
        let line = match &error {
            LabError::Setting { key, .. } => self.axis(key).and_then(|axis| axis.line),
            _ => None,
        };
        at_line(line, error)
    }

    fn axis(&self, key: &str) -> Option<&Axis> {
        self.axes.iter().find(|axis| axis.key == key)
    }

    /// Lays `table` over the axes so far. Returns its `[[series]]`, if it has any.
    fn apply<'a>(&mut self, table: &'a Table, scale: Scale) -> Result<Vec<&'a Table>, LabError> {
        let mut series = Vec::new();
        let mut overrides = None;
        let mut seen = HashSet::new();
        for item in table {
            let key = canonical(&item.name, STRUCTURE_KEYS).map_err(|error| at_line(item.line, error))?;
            let fault = |problem: &str| at_line(item.line, LabError::setting(key, problem));
            if !seen.insert(key) {
                return Err(fault("is given twice; keep one"));
            }

            match key {
                "quick" | "full" => {
                    let table = item.value.as_table().ok_or_else(|| fault("must be a table of keys"))?;
                    if key == scale.name() {
                        overrides = Some(table);
                    } else {
                        // The other scale's keys are checked too, so that a slip shows before the long run.
                        self.clone().apply(table, scale)?;
                    }
                }
                "series" => {
                    let tables = item.value.as_tables();
                    series = tables.ok_or_else(|| fault("write each series as a [[series]] table"))?;
                }
                "label" => self.label = Some(item.value.as_scalar().ok_or_else(|| fault("must be text"))?.into()),
                "best_of" => self.best_of = Some(tuned_key(item).map_err(|error| at_line(item.line, error))?),
                "find" => {
                    let name = item
                        .value
                        .as_scalar()
                        .ok_or_else(|| fault("must name one key, such as \"delta\""))?;
                    self.searched_key = Some(canonical(name, &[]).map_err(|error| item.locate(error))?);
                }
                "within" => {
                    let text = item
                        .value
                        .as_scalar()
                        .ok_or_else(|| fault("must be one number, or a share"))?;
                    self.within = Some(text.into());
                }
                _ => {
                    let values = match key {
                        "columns" | "observe" => item.value.as_lists(),
                        _ => item
                            .value
                            .as_scalars()
                            .map(|values| values.into_iter().map(String::from).collect()),
                    };
                    let values = values.ok_or_else(|| fault("must be a number, text, or a list of those"))?;
                    if values.is_empty() {
                        return Err(fault("the list is empty; give at least one value"));
                    }
                    self.drop_inherited_rival(key, &seen);
                    self.set_axis(Axis {
                        key,
                        values: values.into(),
                        line: item.line,
                    });
                }
            }
        }

        let Some(overrides) = overrides else {
            return Ok(series);
        };
        let replacement = self.apply(overrides, scale)?;
        Ok(if replacement.is_empty() { series } else { replacement })
    }

    /// `n` and `delta` say the same thing, so each overrides the other from an outer table.
    fn drop_inherited_rival(&mut self, key: &str, own_keys: &HashSet<&str>) {
        let rival = match key {
            "n" => "delta",
            "delta" => "n",
            _ => return,
        };
        if !own_keys.contains(rival) {
            self.axes.retain(|axis| axis.key != rival);
        }
    }

    fn set_axis(&mut self, axis: Axis) {
        match self.axes.iter_mut().find(|old| old.key == axis.key) {
            Some(old) => *old = axis,
            None => self.axes.push(axis),
        }
    }

    /// Moves the range of the searched key out of its axis.
    fn take_range(&mut self) -> Result<(), LabError> {
        let Some(key) = self.searched_key else {
            let idle = |_| {
                Err(LabError::setting(
                    "within",
                    "only a search has a precision; add `find`, or leave this out",
                ))
            };
            return self.within.as_ref().map_or(Ok(()), idle);
        };
        if self.best_of == Some(key) {
            return Err(LabError::setting(
                "best_of",
                format!("`{key}` is searched; name another key"),
            ));
        }

        let axis = self.axes.iter_mut().find(|axis| axis.key == key);
        let values = axis.as_ref().map_or(&[][..], |axis| &axis.values);
        self.find = Some(Find::new(key, values, self.within.as_deref())?);
        if let Some(axis) = axis {
            axis.values = axis.values[..1].into();
        }
        Ok(())
    }

    fn check_best_of(&self) -> Result<(), LabError> {
        match self.best_of {
            Some(key) if self.axis(key).is_none() => {
                let problem = format!("`{key}` has no values to choose from; give it a list");
                Err(LabError::setting("best_of", problem))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn size(&self) -> usize {
        self.axes
            .iter()
            .map(|axis| axis.values.len())
            .fold(1, usize::saturating_mul)
    }

    /// Cell number `index`; the last axis varies fastest.
    fn cell(&self, mut index: usize, base: &Settings) -> Settings {
        let mut settings = base.clone();
        for axis in self.axes.iter().rev() {
            let value = &axis.values[index % axis.values.len()];
            settings.values.insert(axis.key, value.clone());
            index /= axis.values.len();
        }
        settings
    }
}

/// The key that `best_of` names.
fn tuned_key(item: &Item) -> Result<&'static str, LabError> {
    let fault = |problem: &str| LabError::setting("best_of", problem);
    let name = item
        .value
        .as_scalar()
        .ok_or_else(|| fault("must name one key, such as \"eta\""))?;
    match canonical(name, &[])? {
        "seed" | "trials" => Err(fault(
            "the best seed or number of trials is only luck; name a setting such as \"eta\"",
        )),
        "success" | "goal" | "record_every" | "observe" => Err(fault(
            "that key changes no trial, so none of its values is best; name a setting such as \"eta\"",
        )),
        key => Ok(key),
    }
}
