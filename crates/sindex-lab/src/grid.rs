//! From a sweep file to the settings of each cell.

use std::collections::{BTreeMap, HashSet};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::{LabError, Settings, keys};

const MAX_CELLS: usize = 200_000;

/// Which size of an experiment to run. A sweep file's `[quick]` and `[full]` tables override its keys.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Scale {
    /// A first look.
    Quick,
    /// The file's own keys.
    #[default]
    Standard,
    /// Larger dimensions and more trials.
    Full,
}

impl std::fmt::Display for Scale {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(self.name())
    }
}

impl Scale {
    /// `quick`, `standard` or `full`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Quick => "quick",
            Self::Standard => "standard",
            Self::Full => "full",
        }
    }
}

#[derive(Debug, Clone)]
struct Axis {
    key: &'static str,
    values: Vec<String>,
    line: usize,
}

/// The axes of one series, in the order of the file.
#[derive(Debug, Clone, Default)]
pub(crate) struct Series {
    pub(crate) label: Option<String>,
    /// The key of which only the best value is reported.
    pub(crate) best_of: Option<&'static str>,
    axes: Vec<Axis>,
}

pub(crate) struct Grid {
    pub(crate) series: Vec<Series>,
    /// Each cell's series and settings.
    pub(crate) cells: Vec<(usize, Settings)>,
}

fn at_line(line: usize, error: LabError) -> LabError {
    LabError::Line {
        line,
        error: Box::new(error),
    }
}

impl Series {
    /// Points an error about a setting at the line that gave it.
    pub(crate) fn locate(&self, error: LabError) -> LabError {
        let LabError::Setting { key, .. } = &error else {
            return error;
        };
        match self.axes.iter().find(|axis| axis.key == *key) {
            Some(axis) => at_line(axis.line, error),
            None => error,
        }
    }

    /// Lays `table` over the axes so far. Returns its `[[series]]`, if it has any.
    fn apply<'a>(
        &mut self,
        table: &'a DeTable<'a>,
        scale: Scale,
        text: &str,
    ) -> Result<Vec<&'a DeTable<'a>>, LabError> {
        let (mut series, mut scaled, mut seen) = (Vec::new(), None, HashSet::new());
        for (name, value) in table {
            let line = text[..name.span().start].matches('\n').count() + 1;
            let key = keys::canonical(name.get_ref(), &["series", "label", "best_of", "quick", "full"])
                .map_err(|error| at_line(line, error))?;
            let fail = |problem: &str| at_line(line, LabError::setting(key, problem));
            if !seen.insert(key) {
                return Err(fail("is given twice; keep one"));
            }
            match (key, value.get_ref()) {
                ("quick" | "full", DeValue::Table(table)) => {
                    // The other scale's keys are checked too, so that a slip shows before the long run.
                    self.clone().apply(table, scale, text)?;
                    scaled = scaled.or((key == scale.name()).then_some(table));
                }
                ("series", DeValue::Array(tables)) if tables.iter().all(|table| table.get_ref().is_table()) => {
                    series = tables.iter().filter_map(|table| table.get_ref().as_table()).collect();
                }
                ("series", _) => return Err(fail("write each series as a [[series]] table")),
                ("quick" | "full", _) => return Err(fail("must be a table of keys")),
                ("best_of", _) => {
                    let name = scalar(value).ok_or_else(|| fail("must name one key, such as \"eta\""))?;
                    let rival = keys::canonical(&name, &[]).map_err(|error| at_line(line, error))?;
                    if matches!(rival, "seed" | "trials") {
                        return Err(fail(
                            "the best seed or number of trials is only luck; name a setting such as \"eta\"",
                        ));
                    }
                    self.best_of = Some(rival);
                }
                ("label", _) => self.label = Some(scalar(value).ok_or_else(|| fail("must be text"))?),
                (_, found) => {
                    let values = found
                        .as_array()
                        .map_or_else(|| vec![scalar(value)], |list| list.iter().map(scalar).collect());
                    let values: Vec<String> = values
                        .into_iter()
                        .collect::<Option<_>>()
                        .ok_or_else(|| fail("must be a number, text, or a list of those"))?;
                    if values.is_empty() {
                        return Err(fail("the list is empty; give at least one value"));
                    }
                    let inherited_rival =
                        |other: &str| matches!((key, other), ("n", "delta") | ("delta", "n")) && !seen.contains(other);
                    self.axes.retain(|axis| !inherited_rival(axis.key));
                    match self.axes.iter_mut().find(|axis| axis.key == key) {
                        Some(axis) => *axis = Axis { key, values, line },
                        None => self.axes.push(Axis { key, values, line }),
                    }
                }
            }
        }
        let replacement = scaled.map(|table| self.apply(table, scale, text)).transpose()?;
        Ok(replacement.filter(|series| !series.is_empty()).unwrap_or(series))
    }

    fn size(&self) -> usize {
        self.axes
            .iter()
            .fold(1, |size, axis| size.saturating_mul(axis.values.len()))
    }

    /// Cell number `index`; the last axis varies fastest.
    fn cell(&self, mut index: usize) -> Settings {
        let mut settings = Settings::new();
        for axis in self.axes.iter().rev() {
            settings
                .0
                .insert(axis.key, axis.values[index % axis.values.len()].clone());
            index /= axis.values.len();
        }
        settings
    }
}

fn scalar(value: &Spanned<DeValue>) -> Option<String> {
    match value.get_ref() {
        DeValue::String(text) => Some(text.to_string()),
        DeValue::Float(number) => Some(number.as_str().into()),
        DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
            .ok()
            .map(|number| number.to_string()),
        _ => None,
    }
}

impl Grid {
    pub(crate) fn parse(text: &str, scale: Scale) -> Result<Self, LabError> {
        let table = DeTable::parse(text).map_err(|error| LabError::SweepFile(error.to_string()))?;
        if table.get_ref().is_empty() {
            return Err(LabError::SweepFile(
                "the file sets no key; give at least one, such as d = [64, 128]".into(),
            ));
        }
        let mut common = Series::default();
        let mut series = Vec::new();
        for table in common.apply(table.get_ref(), scale, text)? {
            let mut own = Series {
                label: None,
                ..common.clone()
            };
            if !own.apply(table, scale, text)?.is_empty() || own.label.is_none() {
                return Err(LabError::SweepFile(format!(
                    "series {} needs a `label`, and no series inside it",
                    series.len() + 1
                )));
            }
            series.push(own);
        }
        if series.is_empty() {
            series.push(common);
        }
        if series
            .iter()
            .fold(0usize, |cells, series| cells.saturating_add(series.size()))
            > MAX_CELLS
        {
            return Err(LabError::SweepFile(format!(
                "the grid has more than {MAX_CELLS} cells; split it into several sweeps"
            )));
        }
        if let Some(key) = series
            .iter()
            .find_map(|one| one.best_of.filter(|&key| one.axes.iter().all(|axis| axis.key != key)))
        {
            return Err(LabError::setting(
                "best_of",
                format!("`{key}` has no values to choose from; give it a list"),
            ));
        }
        // Methods with different knobs share a file: a key that some cell uses is dropped from those that cannot.
        let (mut cells, mut used, mut idle) = (Vec::new(), HashSet::new(), BTreeMap::new());
        for (index, one) in series.iter().enumerate() {
            for mut settings in (0..one.size()).map(|cell| one.cell(cell)) {
                for (key, why) in settings.idle_keys().map_err(|error| one.locate(error))? {
                    settings.0.remove(key);
                    idle.insert(key, (one, why));
                }
                used.extend(settings.0.keys().copied());
                cells.push((index, settings));
            }
        }
        if let Some((key, (one, why))) = idle.into_iter().find(|(key, _)| !used.contains(key)) {
            return Err(one.locate(LabError::setting(key, why)));
        }
        Ok(Self { series, cells })
    }
}
